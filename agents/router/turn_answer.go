package router

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"parley/agents/llm"
	"parley/agents/router/approvals"
	"parley/agents/router/budget"
	"parley/agents/router/delivery"
	"parley/agents/router/phrases"
	"parley/agents/router/rooms"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
	"parley/scope"
)

// showProgress leaves out heartbeats, most of which say nothing.
func (h *host) showProgress(ctx context.Context) {
	via, reachable := h.router.setup.Accounts.Get(h.opener.ReplyTo.Account)
	if !reachable || h.opener.Unattended || h.record.Parent != "" || h.opener.Input.Status == session.Halted {
		return
	}
	var humanDelay time.Duration
	if h.progress == nil {
		humanDelay = h.agent.Identity().HumanDelay.Pick()
	}
	h.progress = h.router.composer.ShowProgress(ctx, h.router.db.Registry, via, h.opener, h.agent.Identity(), humanDelay)
}

// endProgress waits out the human delay, and makes sure that nothing shows after the answer.
func (h *host) endProgress(ctx context.Context, speaks bool) error {
	if speaks {
		if err := h.progress.Linger(ctx); err != nil {
			return err
		}
	}
	h.progress.Stop()
	h.previewed = h.previewed || h.progress.Previewed()
	return nil
}

// askApproval returns the step that asks for a call to be approved, or for a service to be connected.
func (h *host) askApproval(item state.Item, answer session.Answer) func(Change) error {
	item.Input.Text, item.Input.Context, item.Attachments, item.Sources = "", nil, nil, nil
	said, _ := answer.Visible()
	asides := h.router.composer.Compose(delivery.Draft{To: item.ReplyTo, From: h.agent.Identity(), Text: said, ByAgent: true, Answers: item.Receipt})
	approval := state.Approval{ApprovalAsked: *answer.Approval, Agent: h.agent.ID(), Session: h.record.ID, Turn: item.Input.ID, Item: item}
	approval.Connector, approval.Workspace = h.machineFor(approval.Call), h.workspace()
	return func(c Change) error {
		// A /stop that came after the turn last looked must not leave a request behind.
		if err := c.Inbox().Move(h.record.ID, approval.Turn, session.Claimed, session.Claimed); err != nil {
			return err
		}
		inPlace := func(messages []state.Outgoing) ([]state.Outgoing, error) {
			return delivery.EndPreview(c, h.record.ID, slices.Concat(asides, messages))
		}
		if approval.Choice != nil {
			return h.router.approvals.Offer(c, h.agent, approval, inPlace)
		} else if approval.Consent == nil {
			return h.router.approvals.Request(c, h.agent, approval, inPlace)
		}
		messages, err := h.router.grants.Ask(c, h.agent, approval)
		if err == nil {
			messages, err = inPlace(messages)
		}
		c.Post(messages...)
		return errors.Join(err, approvals.Add(c, approval))
	}
}

// composer speaks the language of the person whose message has opened the turn.
func (h *host) composer() delivery.Composer { return h.router.composer.For(h.opener.Sender) }

// draft turns an answer into what the chat gets to see. An empty Text is silence.
func (h *host) draft(item state.Item, answer session.Answer) delivery.Draft {
	text, silent := answer.Visible()
	composer := h.router.composer.For(item.Sender)
	draft := delivery.Draft{To: item.ReplyTo, From: h.agent.Identity(), Text: text, ByAgent: true, Answers: item.Receipt, Addressees: rooms.Addressees(item)}
	switch {
	case len(answer.Plan) > 0:
		draft.Text += "\n\n" + composer.Text(phrases.Plan, answer.Plan, composer.Prefix(item.ReplyTo))
		draft.Buttons = []channels.Button{{Label: composer.Text(phrases.ConfirmButton), Command: "/confirm " + answer.Plan.ID(), Primary: true}}
	case silent, text == "" && answer.Shown && answer.Finish != llm.Truncated && answer.Finish != llm.Declined:
	case text == "":
		draft.Text, draft.ByAgent = notice(composer, h.meter, answer, item), false
	case answer.Reason != session.Answered:
		draft.Text += "\n\n" + notice(composer, h.meter, answer, item)
	case answer.Finish == llm.Truncated:
		draft.Text += "\n\n" + composer.Text(phrases.CutShort)
	}
	return draft
}

// unlessSaid drops a notice that has been given today: a spent budget's to the same person, and any in a
// room where the bot was not addressed. An admin hears each time, and can do something about it.
func (h *host) unlessSaid(c Change, item state.Item, answer session.Answer, notice []state.Outgoing) ([]state.Outgoing, error) {
	subject := fmt.Sprint(item.ReplyTo.Account, " ", item.ReplyTo.Chat, " ", notice[0].Chunk.Plain)
	switch {
	case isOverheard(item) && (answer.Reason != session.OverBudget || !h.meter.OwnLimit):
	case answer.Reason == session.OverBudget && item.Input.Speaker.Rank < scope.Admin:
		subject += item.Input.Speaker.ID
	default:
		return notice, nil
	}
	if first, err := c.Notices().First(budget.Today(h.router.setup.Timezone), subject); !first {
		return nil, err
	}
	return notice, nil
}

// isOverheard reports whether an item's speaker may not be waiting for the bot at all.
func isOverheard(item state.Item) bool {
	return item.Room.Unaddressed && item.Input.Speaker.Rank == scope.Guest || item.Room.ForHelpDesk
}

// Notice returns the sentence for a logged turn that ended with no text to show.
func Notice(composer delivery.Composer, answer session.Answer) string {
	return notice(composer, &budget.Meter{}, answer, state.Item{})
}

// notice says why a turn has no text to show.
func notice(composer delivery.Composer, meter *budget.Meter, answer session.Answer, item state.Item) string {
	phrase, to := phrases.EmptyAnswer, item.ReplyTo
	switch answer.Reason {
	case session.Stopped, session.AwaitingApproval:
		return "" // the chat knows already
	case session.ModelFailed:
		if answer.BlamesHistory && !item.Room.Borrowed {
			return composer.Text(phrases.HistoryRefused, composer.Prefix(to))
		}
		return composer.Text(phrases.ModelFailure(answer.Failure), composer.Prefix(to))
	case session.Compacted:
		phrase = phrases.Compacted
	case session.OutOfSteps:
		phrase = phrases.OutOfSteps
	case session.Repeating:
		phrase = phrases.Repeating
	case session.Broken:
		phrase = phrases.Broken
	case session.OverBudget:
		if phrase = phrases.BudgetSpent; meter.TooLarge && item.Room.Borrowed {
			phrase = phrases.TooLargeHere
		} else if meter.TooLarge {
			return composer.Text(phrases.TooLargeForBudget, composer.Prefix(to))
		} else if meter.OwnLimit {
			phrase = phrases.YourBudgetSpent
		}
	case session.Answered:
		if answer.Finish == llm.Declined {
			phrase = phrases.Declined
		}
	}
	return composer.Text(phrase)
}

func (h *host) poster(to channels.Address) delivery.ArtifactPoster {
	return delivery.ArtifactPoster{Composer: h.composer(), LinkBase: h.router.setup.ArtifactsURL, Session: h.record.ID, To: to, From: h.agent.Identity()}
}

// artifacts returns the step that stores the events' artifacts, and posts them, in the transaction that
// logs the events. Those of a job wait for its report.
func (h *host) artifacts(events []session.Event) func(Change) error {
	made := session.ArtifactsIn(events)
	var posting delivery.Posting
	if !h.opener.Unattended {
		posting = h.poster(h.opener.ReplyTo).Render(made)
	}
	return func(c Change) error {
		for _, artifact := range made {
			if err := c.Artifacts().Add(h.record.ID, artifact); err != nil {
				return err
			}
		}
		return posting.Post(c, c.Artifacts())
	}
}

// report returns the step that ends a job's run. Its artifacts follow its report, so that a quiet run stays quiet.
func (h *host) report(ctx context.Context, item state.Item, answer session.Answer) (func(Change) error, error) {
	events, err := txn.Read(ctx, h.router.db, func(tx Tx) ([]session.Event, error) { return tx.Sessions().Events(h.record.ID) })
	answer = rooms.UnlessQuiet(answer, events)
	finish := func(c Change) error { return h.router.jobs.Finish(c, item, answer) }
	if !answer.Shown || err != nil {
		return finish, err
	}
	made, err := txn.Read(ctx, h.router.db, func(tx Tx) ([]session.Artifact, error) { return h.storedArtifacts(tx, events) })
	posting := h.poster(item.ReplyTo).Render(made)
	return func(c Change) error {
		if err := finish(c); err != nil {
			return err
		}
		if run, err := c.Runs().In(h.record.ID); errors.Is(err, state.ErrNotFound) {
			return nil // the job has been removed
		} else if err != nil || run.Outcome != state.RunSent {
			return err
		}
		return posting.Post(c, c.Artifacts())
	}, err
}

// storedArtifacts returns all of the session's with their content. Each run of a job has a session of its own.
func (h *host) storedArtifacts(tx Tx, events []session.Event) (made []session.Artifact, err error) {
	made = session.ArtifactsIn(events)
	for i := 0; i < len(made) && err == nil; i++ {
		made[i].Content, err = tx.Artifacts().Content(h.record.ID, made[i].Path)
	}
	return made, err
}
