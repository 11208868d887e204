package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"parley/agents"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/channels/channeltest"
	"parley/internal/models"
	"parley/internal/store"
)

// modelAttempts is how often a call must fail before its turn waits.
const modelAttempts = 3

// logbook is what a round's session logs and receipts say.
type logbook struct {
	requests map[string]bool // by hash
	// waits counts, by chat, the people who may have been told that their turn waits for a model.
	waits map[string]int
	// succeeded holds the marks of the calls that the model was told had worked.
	succeeded map[string]bool
	// tasks counts the sessions of each task's mark. A task is awaited if a result's turn has started it.
	tasks   map[string]int
	awaited map[string]bool
	// commands counts, by chat, those that the gateway took and whose answer the audit has yet to see.
	commands map[string]int
}

// showing is one appearance of a mark: the post, and how many marks the platform had shown before it.
type showing struct {
	channeltest.Post
	position int
}

// audit compares what people got, and what the tools did, with what was asked.
func (r *faultRun) audit() {
	logs := r.readLogs()
	for _, request := range r.model.Requests() {
		if !logs.requests[fmt.Sprintf("%x", sha256.Sum256(request.Body))] {
			r.t.Errorf("NOT LOGGED: the model's request for %s", openQuestions(request))
		}
	}
	shown := map[string][]showing{}
	for _, service := range r.services {
		r.auditPosts(service, logs, shown)
	}
	for _, a := range r.asked {
		r.total.add("messages", 1)
		r.auditAnswer(a, logs, shown)
		r.auditEffect(a, logs, shown)
	}
	r.auditStorm()
	r.auditDeadlocks()
	for chat, unanswered := range logs.commands {
		// Without the bot in the channel, only a secret that a kill takes from memory can answer.
		if unanswered != 0 && chat != r.slack.RoomID(unjoinedRoom) {
			r.t.Errorf("UNANSWERED: %d commands that were taken in %s", unanswered, chat)
		}
	}
}

func (r *faultRun) readLogs() logbook {
	logs := logbook{
		requests: map[string]bool{}, waits: map[string]int{}, succeeded: map[string]bool{},
		tasks: map[string]int{}, awaited: map[string]bool{}, commands: map[string]int{},
	}
	db, done := r.openStore()
	defer done()
	r.must(db.View(r.t.Context(), func(tx store.Tx) error {
		decisions, err := tx.Receipts().Recent(state.ReceiptFilter{})
		if err = cmp.Or(err, r.auditGuests(tx, decisions)); err != nil {
			return err
		}
		for _, decision := range decisions {
			if decision.Outcome == state.RanCommand {
				logs.commands[decision.Place.Chat]++
			}
		}
		sessions, err := tx.Sessions().List(state.SessionFilter{})
		for _, record := range sessions {
			events, err := tx.Sessions().Events(record.ID)
			if err != nil {
				return err
			}
			r.replay(record.ID, events)
			logs.readCalls(events)
			r.readTurns(logs, record, events)
		}
		return err
	}))
	return logs
}

func (r *faultRun) replay(id session.ID, events []session.Event) {
	for _, err := range agents.Replay(events, models.Encoder) {
		if r.total.add("model requests replayed", 1); err != nil {
			r.t.Errorf("NO REPLAY: session %s: %v", id, err)
		}
	}
	if _, open := session.Rebuild(events).Turn(); open {
		r.t.Errorf("UNANSWERED: session %s has an open turn", id)
	}
}

func (l logbook) readCalls(events []session.Event) {
	var (
		opener   session.InputID
		ofResult bool
	)
	marks := map[string]string{}
	for _, event := range events {
		switch data := event.Data.(type) {
		case session.TurnStart:
			opener = data.Input
		case session.StepStart:
			l.requests[data.Hash] = true
		case session.UserMessage:
			if data.Input == opener {
				ofResult = strings.HasPrefix(data.Text, "(The background task has ended")
			}
			if data.Text != "" && markWord.FindString(data.Text) == data.Text {
				l.tasks[data.Text]++
			}
		case session.AssistantMessage:
			for _, call := range data.Calls {
				marks[call.ID] = markWord.FindString(call.Arguments)
				l.awaited[marks[call.ID]] = ofResult
			}
		case session.ToolResult:
			if data.Text == "The file is on its way." || strings.HasPrefix(data.Text, "[Exit status 0]") || strings.HasPrefix(data.Text, "It has started") && !data.Failed {
				l.succeeded[marks[data.CallID]] = true
			}
		}
	}
}

// readTurns fails on a turn that has given up, since no outage of the run is long enough for that.
func (r *faultRun) readTurns(logs logbook, record state.Session, events []session.Event) {
	failures, people := 0, len(faultPeople)
	if record.Place.Direct {
		people = 1
	}
	for _, event := range events {
		switch data := event.Data.(type) {
		case session.StepEnd:
			if data.Failure != "" {
				failures++
			}
		case session.TurnEnd:
			if failures >= modelAttempts {
				logs.waits[record.Place.Chat] += people
			}
			if failures = 0; data.Reason == session.ModelFailed && record.Parent == "" {
				r.t.Errorf("GAVE UP: a turn of session %s: %s", record.ID, data.Failure)
			}
		}
	}
}

// noticesAllowed returns how often a chat may have each of the gateway's own sentences.
func (r *faultRun) noticesAllowed(chat string, logs logbook) map[string]int {
	hours := 1 + int(time.Since(r.began.Truncate(time.Hour))/time.Hour)
	return map[string]int{askersNotice: logs.waits[chat], adminsNotice: hours, "limit is used": 1, "limit is reached": 1, "A request was refused": 1}
}

// auditPosts notes where each mark shows. Any other post must be a notice that was due.
func (r *faultRun) auditPosts(service channeltest.Service, logs logbook, shown map[string][]showing) {
	posts := slices.DeleteFunc(service.Posts(), func(post channeltest.Post) bool { return r.guests.chats[post.Chat] || r.isOfStorm(service, post) })
	others, cutOff, position := map[string][]channeltest.Post{}, map[string]int{}, 0
	for i, post := range posts {
		marks := markWord.FindAllString(post.Text+" "+post.FileName, -1)
		for _, mark := range marks {
			position++
			shown[mark] = append(shown[mark], showing{post, position})
		}
		if len(post.Versions) > 1 {
			r.total.add("replies that were previewed", 1)
		}
		if len(marks) > 0 {
			continue
		}
		if others[post.Chat] = append(others[post.Chat], post); r.lastBeforeKill(post, posts[i+1:]) {
			cutOff[post.Chat]++
		}
	}
	for chat, posts := range others {
		extra, doubts := r.surplus(posts, r.noticesAllowed(chat, logs)), r.lostAnswers.of(chat)+cutOff[chat]
		if len(extra) > 0 && (service.Platform() != channels.Telegram || len(extra) > doubts) {
			r.t.Errorf("TWICE: after %d doubts, %s on %s has too many of %+v", doubts, chat, service.Platform(), extra)
		}
		r.total.add("twice: Telegram notices and placeholders", len(extra))
	}
}

// surplus returns the placeholders, and the notices beyond those allowed.
func (r *faultRun) surplus(posts []channeltest.Post, allowed map[string]int) (extra []channeltest.Post) {
	notices := slices.Collect(maps.Keys(allowed))
	for _, post := range posts {
		at := slices.IndexFunc(notices, func(notice string) bool { return strings.Contains(post.Text, notice) })
		switch {
		case at >= 0 && allowed[notices[at]] > 0:
			if allowed[notices[at]]--; notices[at] == askersNotice {
				r.total.add("people told that their turn waits for a model", 1)
			}
		case at >= 0, isPlaceholder(post):
			extra = append(extra, post)
		default:
			r.t.Errorf("STRAY: %+v", post)
		}
	}
	return extra
}

// lastBeforeKill reports whether a kill can have left a post in doubt. A place's sends go out one at a time.
func (r *faultRun) lastBeforeKill(post channeltest.Post, later []channeltest.Post) bool {
	next := slices.IndexFunc(later, func(other channeltest.Post) bool { return other.Chat == post.Chat && other.Thread == post.Thread })
	return next >= 0 && r.killsBetween(post.At, later[next].At) > 0
}

func (r *faultRun) auditAnswer(a asking, logs logbook, shown map[string][]showing) {
	var missing []string
	marks, last := a.marks(), 0
	for _, mark := range marks {
		copies := shown[mark]
		if len(copies) == 0 {
			missing = append(missing, mark)
			continue
		}
		if copies[0].Chat != a.chat || copies[0].position < last {
			r.t.Errorf("MISPLACED: %s, asked in %s, is out of order or in %s", mark, a.chat, copies[0].Chat)
		}
		last = copies[0].position
		r.auditCopies(a, mark, copies)
	}
	switch {
	case a.withdrawn && r.heard.of(string(a.query)) > 0:
		r.t.Errorf("NOT WITHDRAWN: the model has read %s", a.query)
	case a.withdrawn, a.is(goneQuestion) && r.heard.of(string(a.query)) == 0:
		r.total.add("messages edited or deleted before their turn, and rightly unanswered", 1)
	case len(missing) == 0:
		if r.total.add("messages answered in full", 1); a.is(commandQuestion) {
			logs.commands[a.chat]--
		}
	case r.slack.Acknowledged(a.commandLine()) && a.chat == r.slack.RoomID(unjoinedRoom):
		r.total.add("slash commands lost: in a Slack channel without the bot, and killed before their answer", 1)
	case a.is(commandQuestion) && a.service.Platform() != channels.Telegram && !r.slack.Acknowledged(a.commandLine()) && !r.discord.Acknowledged(a.commandLine()):
		r.total.add("slash commands lost: never acknowledged, and not offered again", 1)
	default:
		r.t.Errorf("UNANSWERED: %s in %s on %s lacks %s", a.query, a.chat, a.service.Platform(), missing)
	}
}

// auditCopies allows a further copy only where the platform cannot be asked, and only one for each doubt.
func (r *faultRun) auditCopies(a asking, mark string, copies []showing) {
	extra := len(copies) - 1
	if extra < 1 {
		return
	}
	doubts := r.lostAnswers.of(mark) + r.killsBetween(copies[0].At, copies[extra].At)
	switch {
	case extra <= doubts && a.service.Platform() == channels.Telegram:
		if firstMark := markWord.FindString(copies[extra].Text + copies[extra].FileName); mark == firstMark {
			r.total.add("twice: Telegram messages", extra)
		}
	case extra <= doubts && a.chat == r.slack.RoomID(unjoinedRoom):
		r.total.add("twice: Slack commands' answers in a channel without the bot", extra)
	default:
		r.t.Errorf("TWICE: %s shows %d times in %s on %s, after %d doubts", mark, len(copies), a.chat, a.service.Platform(), doubts)
	}
}

func (r *faultRun) auditEffect(a asking, logs logbook, shown map[string][]showing) {
	if _, has := a.call(); !has {
		return
	}
	effects := strings.Count(r.read("work/"+ledger), a.mark(0))
	if a.is(fileQuestion) {
		r.auditCopies(a, a.mark(0), shown[a.mark(0)])
		effects = min(len(shown[a.mark(0)]), 1)
	} else if a.is(taskQuestion) {
		effects = logs.tasks[a.mark(0)]
		r.auditReport(a, logs, shown)
	}
	switch {
	case effects > 1:
		r.t.Errorf("TOOL TWICE: the call of %s ran %d times", a.query, effects)
	case effects == 0 && logs.succeeded[a.mark(0)]:
		r.t.Errorf("NO EFFECT: the call of %s in %s is logged as done", a.query, a.chat)
	case effects == 0:
		r.total.add("tool calls without an effect, and not reported as done", 1)
	default:
		r.total.add("tool calls with one effect", 1)
	}
}

// auditReport wants the result of a task in the background where it was asked for, and no other.
func (r *faultRun) auditReport(a asking, logs logbook, shown map[string][]showing) {
	inBackground := logs.tasks[a.mark(0)] > 0 && !logs.awaited[a.mark(0)]
	if a.query = a.result(); inBackground {
		r.total.add("background tasks", 1)
		r.total.add("messages", 1)
		r.auditAnswer(a, logs, shown)
	} else if len(shown[a.mark(1)]) > 0 {
		r.t.Errorf("STRAY: %s is the result of no task", a.mark(1))
	}
}
