package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"parley/agents/llm"
	"parley/agents/router/delivery"
	"parley/agents/router/gate"
	"parley/agents/router/history"
	"parley/agents/router/phrases"
	"parley/agents/router/rooms"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
	"parley/heartbeat"
)

const (
	maxFailures = 5
	maxBackOff  = 6 * time.Hour
	// maxAlertBytes is how much of a report is kept to compare the next with.
	maxAlertBytes = 8000
)

// Finish records how a run's turn has ended, and posts what it has to say.
func (j *Jobs) Finish(c Change, item state.Item, answer session.Answer) error {
	run, err := c.Runs().In(item.Session)
	e := &entry{Change: c, jobs: j, now: now()}
	if err == nil {
		e.job, err = c.Jobs().Get(run.Job)
	}
	if errors.Is(err, state.ErrNotFound) {
		return nil // the job has been removed
	} else if err != nil {
		return err
	}
	// Reasoning can use up the output limit, and the silence that is left is no all-clear.
	visible, silent := answer.Visible()
	cutOff := answer.Finish == llm.Truncated && visible == "" && !silent
	switch err = j.unlessPaused(c, item.ReplyTo); {
	case errors.Is(err, pausedThere):
		run.Outcome, run.Detail, e.job.Checked, err = state.RunSkipped, err.Error(), "", nil
	case err != nil:
	case answer.Reason == session.Answered && !cutOff:
		run.Outcome, err = e.report(item, answer, run.Requested)
	default:
		err = e.giveUp(&run, answer)
	}
	if err != nil {
		return err
	}
	return errors.Join(c.Runs().Update(run), save(c, e.job))
}

func (e *entry) report(item state.Item, answer session.Answer, requested bool) (state.RunOutcome, error) {
	if err := e.succeed(); err != nil {
		return "", err
	}
	// An all-clear at the end is the verdict on all that was said on the way to it.
	if last, _ := session.Visible(answer.Text); last != "" {
		if _, alerts := heartbeat.Report(last); !alerts {
			answer.Asides = nil
		}
	}
	visible, silent := answer.Visible()
	text, deliver := heartbeat.Report(visible)
	last := e.job.Alert
	// A schedule may say the same each day on purpose. A job that watches something must not.
	if (e.job.Origin == state.FromHeartbeat || e.job.Checked != "") && !e.job.Retargeted {
		e.job.Alert = session.Clip(text, maxAlertBytes)
	}
	switch {
	case visible == "" && !silent:
		return state.RunQuiet, e.apologize()
	case !deliver:
		return state.RunQuiet, nil
	case last != "" && gist(last) == gist(e.job.Alert) && !requested:
		return state.RunRepeated, nil
	default:
		return state.RunSent, e.announce(item.ReplyTo, text, rooms.Addressees(item))
	}
}

// gist leaves out letter case, spacing and emphasis, which a model varies without meaning anything.
func gist(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("*_`", r) })
	return strings.TrimRight(strings.Join(words, ""), ".!。")
}

// giveUp forgets the check's output, which no model has dealt with.
func (e *entry) giveUp(run *state.Run, answer session.Answer) error {
	e.job.Checked = ""
	if err := e.apologize(); err != nil {
		return err
	}
	switch answer.Reason {
	case session.OverBudget: // the next day mends that, and the admins have been told
		run.Outcome, run.Detail = state.RunSkipped, "a spending limit is reached"
		return nil
	case session.Stopped:
		run.Outcome, run.Detail = state.RunStopped, "it was stopped, or its request for approval expired"
	case session.Answered:
		run.Outcome, run.Detail = state.RunFailed, "the model reached its output limit before it answered"
	case session.ModelFailed:
		run.Outcome, run.Detail = state.RunFailed, fmt.Sprintf("the model failed (%v)", answer.Failure)
	default:
		run.Outcome, run.Detail = state.RunFailed, fmt.Sprintf("its turn ended unfinished (%v)", answer.Reason)
	}
	return e.fail(run.Detail)
}

func (e *entry) announce(to channels.Address, text string, addressees *channels.Addressees) error {
	if to.Account.Platform == "" {
		return nil
	}
	messages := e.compose(delivery.Draft{To: to, Text: text, ByAgent: true, Addressees: addressees})
	text = channels.Unescape(text)
	a, err := e.jobs.Gate.ArriveWithin(e, channels.Message{Place: to.Place})
	if err == nil && !to.Direct && (a.Where.Admitted() || a.Where.Chat.Name != "") { // so it is a room
		err = history.KeepPost(e, a.For.GroupChat, a.Where.Home, state.Remark{Text: text, Job: e.job.ID}, messages)
	} else if errors.Is(err, gate.ErrNoAccount) {
		return nil
	}
	e.Post(messages...)
	return cmp.Or(err, history.KeepAlert(e, e.jobs.Gate, to, text, e.now))
}

func (e *entry) compose(draft delivery.Draft) []state.Outgoing {
	if agent, known := e.jobs.Gate.Agents.Loaded(e.job.Agent); known {
		draft.From = agent.Identity()
	}
	messages := e.jobs.Composer.Compose(draft)
	if draft.ByAgent && len(messages) > 0 {
		messages[0].Job = e.job.ID
	}
	return messages
}

// apologize posts the words of a job that has lost its only run, so that it never vanishes unseen.
func (e *entry) apologize() error {
	if !once(e.job) || !e.job.Next.IsZero() {
		return nil
	}
	to, err := e.jobs.targetOf(e, e.job)
	if maker := e.job.Maker; err == nil && maker != nil {
		err = e.admitMaker(&state.Item{Sender: &maker.Sender})
	}
	if reason, skipped := errors.AsType[skip](err); skipped && reason != otherAgent {
		return nil
	} else if err != nil && !skipped {
		return err
	}
	subject := e.job.Settings.Prompt + e.job.Settings.Message
	if events := e.job.Events; events != nil {
		subject = channels.Unescape(session.Clip(events.Hook+": "+events.Texts[len(events.Texts)-1], maxPromptBytes/4))
	}
	words, _ := phrases.Block(session.Clip(subject, maxPromptBytes))
	e.Post(e.compose(delivery.Draft{To: to, Text: e.jobs.Composer.Text(phrases.NotCarriedOut, Moment(e.job.At), words)})...)
	return nil
}

func (e *entry) succeed() error { return resume(&e.job) }

func resume(job *state.Job) error {
	job.Failures, job.RetryAt = 0, time.Time{}
	if !job.Paused || job.Held {
		return nil
	}
	schedule, err := scheduleOf(*job)
	if err == nil {
		job.Paused = false
		moveTo(job, schedule, job.Mark)
	}
	return err
}

// fail leaves out 0, 1, 3 and then 7 slots, and then pauses the job.
func (e *entry) fail(reason string) error {
	if once(e.job) || e.job.Paused {
		return nil
	}
	if e.job.Failures++; e.job.Failures >= maxFailures {
		e.job.Paused, e.job.Next = true, time.Time{}
		return e.tellOfPause(reason)
	}
	schedule, err := scheduleOf(e.job)
	if err != nil {
		return err
	}
	for _, slot := range schedule.Coming(e.job.Mark, 1<<(e.job.Failures-1)) {
		e.job.RetryAt = slot
	}
	if latest := e.now.Add(maxBackOff); e.job.RetryAt.After(latest) {
		e.job.RetryAt = latest
	}
	return nil
}

func (e *entry) tellOfPause(reason string) error {
	e.After(func() {
		e.jobs.Logger.Error("a job is paused after repeated failures", "job", e.job.ID, "reason", reason)
	})
	admins, err := e.jobs.Gate.Roster.Admins(e)
	if err != nil {
		return err
	}
	told := e.jobs.Gate.DirectAddresses(admins, channels.Account{})
	told = told[:min(len(told), 1)]
	if maker := e.job.Maker; maker != nil && (len(told) == 0 || told[0].User != maker.Sender.ID) {
		told = append(told, maker.ReplyTo)
	}
	for _, to := range told {
		e.Post(e.compose(delivery.Draft{To: to, Text: e.jobs.Composer.Text(phrases.JobPaused, e.job.ID, e.job.Failures, reason, e.jobs.Composer.Prefix(to))})...)
	}
	return nil
}

// NoteDelivery counts a report that did not arrive as a failure of its job. Otherwise a job whose chat
// has thrown the bot out would go on paying for answers that nobody gets.
func (j *Jobs) NoteDelivery(ctx context.Context, id string, failure error) {
	err := txn.Update(ctx, j.DB, func(c Change) (err error) {
		e := &entry{Change: c, jobs: j, now: now()}
		if e.job, err = c.Jobs().Get(id); err != nil || failure == nil && e.job.Undelivered == 0 {
			return err
		}
		if failure == nil {
			e.job.Undelivered = 0
		} else if err := e.undelivered("its report could not be delivered: " + failure.Error()); err != nil {
			return err
		}
		return save(c, e.job)
	})
	if err != nil && !errors.Is(err, state.ErrNotFound) && ctx.Err() == nil {
		j.Logger.Warn("could not record what became of a job's report", "job", id, "error", err)
	}
}

func (e *entry) undelivered(reason string) error {
	runs, err := e.Runs().Of(e.job.ID)
	if at := slices.IndexFunc(runs, func(run state.Run) bool { return run.Outcome == state.RunSent }); at >= 0 {
		runs[at].Outcome, runs[at].Detail = state.RunFailed, reason
		err = e.Runs().Update(runs[at])
	}
	if err != nil {
		return err
	}
	// Each of these runs was taken for a success when its turn ended, which reset the count.
	e.job.Failures, e.job.Alert = e.job.Undelivered, ""
	e.job.Undelivered++
	return e.fail(reason)
}
