package playground

import (
	"cmp"
	"context"
	"errors"

	"parley/channels"
)

// loopback stands in for one account, and posts to the board. It leaves Markdown as it is and splits nothing.
type loopback struct {
	account       channels.Account
	board         *board
	commandPrefix string
}

func (l loopback) Account() channels.Account { return l.account }

func (l loopback) Limits() channels.Limits { return channels.Limits{CommandPrefix: l.commandPrefix} }

// Listen has nothing to report, since Say hands the router each message.
func (loopback) Listen(ctx context.Context, _ channels.Receiver) error {
	<-ctx.Done()
	return ctx.Err()
}

func (loopback) Typing(context.Context, channels.Address) error { return nil }

func (l loopback) Send(_ context.Context, reply channels.Reply) (string, error) {
	to := reply.To
	entry := Entry{
		Place: to.Place, Bot: true, Name: cmp.Or(reply.Persona.Name, "Parley"), Text: reply.Chunk.Text,
		ReplyTo: to.ReplyTo, ThreadTitle: to.NewThread, Buttons: reply.Buttons,
	}
	entry.Place.Chat = cmp.Or(to.Chat, to.User)
	if reply.File != nil {
		entry.File = reply.File.Name
	}
	return l.board.add(entry).ID, nil
}

func (l loopback) Edit(_ context.Context, messageID string, reply channels.Reply) error {
	if !l.board.edit(messageID, func(entry *Entry) { entry.Text, entry.Buttons = reply.Chunk.Text, reply.Buttons }) {
		return &channels.SendError{Refusal: channels.Rejected, Err: errors.New("the message is gone")}
	}
	return nil
}

func (l loopback) Delete(_ context.Context, messageID string, _ channels.Address) error {
	l.board.remove(messageID)
	return nil
}
