package turns

import (
	"context"
	"slices"

	"parley/agents/llm"
	"parley/agents/router/internal/approvals"
	"parley/agents/router/internal/delivery"
	"parley/agents/router/internal/hub"
	"parley/agents/router/internal/phrases"
	"parley/agents/router/internal/preview"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
)

// answer renders an answer, and returns the step that posts it within the turn's transaction.
func (h *host) answer(ctx context.Context, answer session.Answer) (post func(*hub.Change) error, err error) {
	if answer.Postponed {
		return h.postpone, h.beforeAnswer(ctx, false)
	}
	item := h.opener
	if at := slices.IndexFunc(h.items, func(item state.Item) bool { return item.Input.ID == answer.To }); at >= 0 {
		item.ReplyTo, item.Decision = h.items[at].ReplyTo, h.items[at].Decision
	}
	if asked := answer.Approval; asked != nil {
		item.Input.Text, item.Input.Context, item.Attachments, item.Sources = "", nil, nil, nil
		said, _ := answer.Visible()
		asides := h.Hub.Courier.Compose(delivery.Draft{To: item.ReplyTo, From: h.agent.Identity(), Text: said, ByAgent: true})
		approval := state.Approval{ApprovalAsked: *asked, Agent: h.agent.ID(), Session: h.record.ID, Turn: item.Input.ID, Item: item}
		approval.Connector = h.machines.running(asked.Call)
		return func(c *hub.Change) error {
			// A /stop that came after the turn last looked must not leave a request behind.
			if err := c.Inbox().Move(approval.Turn, session.Claimed, session.Claimed); err != nil {
				return err
			}
			return approvals.Request(c, h.agent, approval, func(messages []state.Outgoing) ([]state.Outgoing, error) {
				return preview.Finish(c.Tx, h.record.ID, slices.Concat(asides, messages))
			})
		}, h.beforeAnswer(ctx, true)
	}
	if item.Unattended {
		return h.report(ctx, item, answer)
	}
	messages := h.Hub.Courier.Compose(h.draft(item, answer))
	ending := string(answer.Reason)
	if answer.Reason == session.Answered && len(messages) == 0 {
		ending = "silent"
	}
	return func(c *hub.Change) error {
		if ending != string(session.Answered) && ending != string(session.Compacted) {
			if err := c.Decisions().SetEnding(item.Decision, ending); err != nil {
				return err
			}
		}
		messages, err := preview.Finish(c.Tx, h.record.ID, messages)
		c.Post(messages...)
		return err
	}, h.beforeAnswer(ctx, len(messages) > 0)
}

// draft turns an answer into what the chat gets to see. An empty Text is silence.
func (h *host) draft(item state.Item, answer session.Answer) delivery.Draft {
	text, silent := answer.Visible()
	draft := delivery.Draft{To: item.ReplyTo, From: h.agent.Identity(), Text: text, ByAgent: true}
	switch {
	case len(answer.Plan) > 0:
		draft.Text += "\n\n" + h.Hub.Text(phrases.Plan, answer.Plan, h.Hub.Prefix(item.ReplyTo))
		draft.Buttons = []channels.Button{{Label: h.Hub.Text(phrases.ConfirmButton), Command: "/confirm " + answer.Plan.ID(), Primary: true}}
	case silent, text == "" && answer.Shown && answer.Finish != llm.Truncated && answer.Finish != llm.Declined:
	case text == "":
		draft.Text, draft.ByAgent = notice(h.Hub, h.meter, answer, h.Hub.Prefix(item.ReplyTo)), false
	case answer.Reason != session.Answered:
		draft.Text += "\n\n" + notice(h.Hub, h.meter, answer, h.Hub.Prefix(item.ReplyTo))
	case answer.Finish == llm.Truncated:
		draft.Text += "\n\n" + h.Hub.Text(phrases.CutShort)
	}
	return draft
}
