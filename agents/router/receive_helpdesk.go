package router

import (
	"context"
	"time"

	"parley/agents/router/delivery"
	"parley/agents/router/gate"
	"parley/agents/router/helpdesk"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
	"parley/internal/words"
)

const (
	// A question that is typed as several lines is one, if each follows within linesWait.
	linesWait, longestLines = 3 * time.Second, 30 * time.Second
	// Those who join within this time of a welcome have that one to read.
	welcomeAgainAfter = 10 * time.Minute
)

func (in *incoming) ticketOf(senderID string) (helpdesk.Ticket, error) {
	return helpdesk.TicketOf(in.tx, in.Where.Home, in.Via.Channel.Limits(), senderID)
}

// deskFacts says what a message is to a help desk, and whether the bot has stepped back from its sender.
func (in *incoming) deskFacts() (desk gate.Desk, err error) {
	m := in.Message
	desk.Staffed = in.Where.IsHelpDesk() && !m.Sender.Bot
	if m.Place.Direct || m.Command != nil || !desk.Staffed && !in.For.Handoff.IsSet() {
		return desk, nil
	}
	ticket, err := in.ticketOf(m.Sender.ID)
	if desk.SteppedBack = ticket.HasSteppedBack(); desk.Staffed {
		desk.FollowsUp, desk.Thanks = !ticket.IsThread() && ticket.IsAnswered(), words.IsThanks(m.Text) && len(m.Attachments) == 0
		desk.Opens = (!ticket.IsThread() || m.ID == m.Place.Thread) && len(words.Keywords(m.Text)) > 0
	}
	return desk, err
}

// stepBack leaves an asker to the person who has replied to them.
func (in *incoming) stepBack() error {
	m := in.Message
	if !in.Where.IsHelpDesk() || m.Sender.Bot || m.Command != nil {
		return nil
	}
	asker := m.Sender.ID
	if m.Quoted != nil && !m.Quoted.ByUs {
		asker = m.Quoted.Sender.ID
	}
	ticket, err := in.ticketOf(asker)
	if err != nil || ticket.HasSteppedBack() || !ticket.IsThread() && (asker == m.Sender.ID || !ticket.IsAnswered()) {
		return err
	}
	if ticket.IsThread() {
		if conversation, err := in.conversation(); err != nil || conversation.Starter == "" || conversation.Starter == in.Who.ID {
			return err
		}
	}
	ticket.SteppedBack = in.Now
	return ticket.Save(in.tx)
}

// continuesLines reports whether the message is a further line of a question that still waits for more.
func (in *incoming) continuesLines(item state.Item) bool {
	m := in.Message
	return item.Room.ForHelpDesk && item.Room.Place == in.Where.Home && item.Input.Status == session.Waiting &&
		item.NotBefore.After(in.Now) && item.JoinUntil.After(in.Now) && m.Command == nil && !m.AddressesOthers
}

// takeThumb makes no write for the many reactions that are to other messages.
func (in *incoming) takeThumb(ctx context.Context) error {
	m, db := in.Message, in.router.db
	q, err := txn.Read(ctx, db, func(tx Tx) (state.Question, error) { return tx.Questions().AnsweredBy(m.Place, m.ID) })
	if err != nil || q.ID == 0 || in.Who.Blocked || m.Sender.Bot {
		return err
	}
	rating := state.Down
	if m.Thumb.Up {
		rating = state.Up
	}
	return txn.Update(ctx, db, func(tx Tx) error {
		if m.Thumb.Removed {
			return tx.Questions().Unrate(q.ID, in.Who.ID, rating)
		}
		return tx.Questions().Rate(q.ID, in.Who.ID, rating)
	})
}

func (in *incoming) welcome(ctx context.Context) error {
	// It goes by the time of the join, since catching up reports again those that were passed over.
	where, isDue := in.Where, func(chat state.PlaceSettings) bool { return in.Message.Time.Sub(chat.Welcomed) > welcomeAgainAfter }
	if where.Room.Welcome == "" || where.Paused() || in.Via.Rules.GroupPolicy == rules.GroupDisabled || in.Who.Blocked || in.Message.Sender.Bot ||
		in.Now.Sub(in.Message.Time) > welcomeAgainAfter || !isDue(where.Chat) {
		return nil
	}
	return txn.Update(ctx, in.router.db, func(c Change) error {
		return gate.ChangePlace(c, where.ChatPlace(), func(chat *state.PlaceSettings) {
			if isDue(*chat) {
				chat.Welcomed = in.Now
				in.router.composer.Say(c, delivery.Draft{To: channels.Address{Place: in.Message.Place}, Text: where.Room.Welcome, From: in.For.Identity(), ByAgent: true})
			}
		})
	})
}
