package router

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"parley/agents/router/delivery"
	"parley/agents/router/helpdesk"
	"parley/agents/router/history"
	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/agents/tools"
	"parley/channels"
	"parley/internal/words"
)

const unaddressedNote = "They have not addressed you. Write only NO_REPLY unless they are asking for help, and you have some for them."

// consult gives the opener its passages, and reports whether it is to be answered. A help desk stays out of
// what it has nothing on, unless it is in a conversation with the asker already.
func (h *host) consult(ctx context.Context) (answers bool, err error) {
	input := &h.opener.Input
	var background session.Background
	if query := helpdesk.Query(h.opener); h.consults() && !words.IsThanks(query) {
		if background, err = h.reference.Background(ctx, query, h.agent.ModelFor(input.Options).ContextWindow); ctx.Err() != nil {
			return false, ctx.Err()
		} else if err != nil {
			h.logger.Error("could not search the knowledge", "error", err)
		}
		via, _ := h.router.setup.Accounts.Get(h.opener.ReplyTo.Account)
		h.question = helpdesk.NewQuestion(h.agent, via.Channel, h.opener, query)
		h.question.Sources = h.reference.Shown()
	}
	if len(background.Texts) > 0 {
		input.Background = append(input.Background, background)
	}
	if !h.opener.Room.ForHelpDesk {
		return true, nil
	}
	input.Background = append(input.Background, session.Background{Lead: unaddressedNote})
	ticket, err := txn.Read(ctx, h.router.db, h.ticket)
	if err == nil && (ticket.HasSteppedBack() || len(background.Texts) == 0 && !ticket.IsAnswered()) {
		return false, h.update(ctx, func(c Change) error { return h.passOver(c, ticket) })
	}
	return err == nil, err
}

func (h *host) consults() bool {
	input := h.opener.Input
	return h.reference != nil && h.record.Parent == "" && !h.opener.Unattended && input.ResultOf == nil && (input.Kind == session.Followup || input.Kind == session.Steer) &&
		h.agent.Offers(helpdesk.SearchTool, input.Speaker.Rank, input.Options, h.reference.Tools()...)
}

func (h *host) ticket(tx Tx) (helpdesk.Ticket, error) {
	place := h.opener.ReplyTo.Place
	if h.opener.Room.Conversation != "" {
		place.Chat = h.opener.Room.Place.Chat
	}
	var limits channels.Limits
	if via, found := h.router.setup.Accounts.Get(place.Account); found {
		limits = via.Channel.Limits()
	}
	return helpdesk.TicketOf(tx, place, limits, h.opener.Sender.ID)
}

// passOver makes ordinary talk of the opener again, and leaves no session behind that it alone has opened.
func (h *host) passOver(c Change, ticket helpdesk.Ticket) error {
	item, ending := h.opener, state.SteppedBack
	if err := c.Inbox().Move(h.record.ID, item.Input.ID, session.Waiting, session.Waiting); err != nil { // a further line may have replaced it
		return err
	}
	if !ticket.HasSteppedBack() {
		ending = string(state.NothingFound)
		if err := helpdesk.PassOver(c, h.question, h.question.MessageID == item.Room.Place.Thread); err != nil {
			return err
		}
	}
	if err := errors.Join(history.Detach(c, item), c.Receipts().SetEnding(item.Receipt, ending), c.Inbox().Remove(item.Input.ID)); err != nil {
		return err
	}
	return c.Sessions().RemoveUnused(h.record.ID)
}

// endQuestion records an answer, and returns the question that its messages may be rated for, or 0.
func (h *host) endQuestion(c Change, answer session.Answer, draft delivery.Draft) (session.InputID, error) {
	ending := helpdesk.Ending{Failed: answer.Reason != session.Answered, Cost: h.meter.Total}
	if draft.ByAgent {
		ending.Answer = draft.Text
	}
	if h.opener.Room.AtHelpDesk && ending.Answer != "" {
		ticket, err := h.ticket(c)
		if ticket.Answered = time.Now(); err != nil {
			return 0, err
		} else if err := ticket.Save(c); err != nil {
			return 0, err
		}
	}
	if h.reference == nil {
		return 0, nil
	}
	ending.Sources = h.reference.Shown()
	c.After(func() { h.meter.Total = state.Amount{} })
	if listed, err := helpdesk.End(c, h.opener.Input.ID, ending); !listed || ending.Answer == "" {
		return 0, err
	}
	return h.opener.Input.ID, nil
}

// offerFeedback lets people rate an answer, and ask for a person.
func (h *host) offerFeedback(messages []state.Outgoing, question session.InputID) {
	via, found := h.router.setup.Accounts.Get(h.opener.ReplyTo.Account)
	if question == 0 || len(messages) == 0 || !found {
		return
	}
	last := &messages[len(messages)-1]
	if via.Channel.Limits().TellsOfThumbs {
		for i := range messages {
			messages[i].Question = question
		}
	} else {
		last.Buttons = append(last.Buttons,
			channels.Button{Label: "👍", Command: fmt.Sprint("/rate ", question, " ", state.Up)},
			channels.Button{Label: "👎", Command: fmt.Sprint("/rate ", question, " ", state.Down)})
	}
	if h.agent.Handoff.IsSet() && !h.handedOver {
		last.Buttons = append(slices.Clip(last.Buttons), channels.Button{Label: h.composer().Text(phrases.HumanButton), Command: "/human"})
	}
}

type handOverArguments struct {
	Summary string `json:"summary" jsonschema:"what they need, and what has been tried"`
}

var handOver = sync.OnceValue(func() tools.Declaration[handOverArguments] {
	return tools.Declare[handOverArguments](tools.Definition{
		Name: "hand_over", AnyMode: true, Description: "Call a person from the team: when asked to, or when you cannot help, as with an account or a payment.",
	})
})

func (h *host) handOverTool() []tools.Tool {
	if !h.agent.Handoff.IsSet() || !h.isAttended() {
		return nil
	}
	return []tools.Tool{handOver().Bind(func(ctx context.Context, _ tools.Env, args handOverArguments) (string, error) {
		item := h.opener
		call := helpdesk.Call{Agent: h.agent, Asker: item.Input.Speaker, From: item.ReplyTo, Summary: args.Summary, Question: item.Input.ID}
		via, _ := h.router.setup.Accounts.Get(item.ReplyTo.Account)
		call.Link, call.From.Invocation = helpdesk.LinkTo(via.Channel, item), ""
		var refusal error
		err := h.update(ctx, func(c Change) (err error) {
			if call.Ticket, err = h.ticket(c); err == nil {
				refusal, err = h.router.desk.HandOver(c, call)
			}
			return err
		})
		h.handedOver = err == nil
		return "They are notified. Tell the person in a sentence that someone will come.", errors.Join(refusal, err)
	})}
}
