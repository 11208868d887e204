package history

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"parley/agents/router/gate"
	"parley/agents/router/state"
	"parley/agents/session"
)

// Revise brings what is kept of the message up to date, or removes it if it is deleted: in the room's
// history, and in the inputs that wait for a turn. Earlier is what was decided on it, if anything.
func Revise(tx Tx, a gate.Arrival, earlier state.Receipt) error {
	items, err := tx.Inbox().InChat(a.Message.Place.Account, a.Message.Place.Chat) // first, since others lock a session before its lines
	if err != nil {
		return err
	}
	line, err := tx.History().Of(a.Where.Home, a.Message.ID)
	if line.ID != 0 && a.Message.Deleted {
		err = tx.History().Remove(line.ID)
	} else if line.ID != 0 {
		err = tx.History().Replace(line.ID, shortened(revised(a, line.Remark, state.Receipt{}), maxRepliedBytes))
	}
	for i := 0; i < len(items) && err == nil; i++ {
		if items[i].Input.Status == session.Waiting {
			err = reviseItem(tx, a, items[i], earlier)
		}
	}
	return err
}

// Reopen undoes what was decided on a message that was only kept as context, so that it can be decided anew.
func Reopen(tx Tx, a gate.Arrival, earlier state.Receipt) error {
	line, err := tx.History().Of(a.Where.Home, a.Message.ID)
	if line.ID != 0 {
		err = tx.History().Remove(line.ID)
	}
	if err != nil {
		return err
	}
	return tx.Receipts().Remove(earlier.ID)
}

func revised(a gate.Arrival, kept state.Remark, earlier state.Receipt) state.Remark {
	m := a.Message
	if m.Edited.Before(kept.Edited) { // an older version, delivered late
		return kept
	} else if m.Command != nil && earlier.Rule == "command" {
		m.Text = m.Command.Args
	}
	kept.Edited, kept.Text, kept.Names, kept.Forwards, kept.Attachments = m.Edited, m.Text, m.Names, m.Forwards, m.Attachments
	return kept
}

func reviseItem(tx Tx, a gate.Arrival, item state.Item, earlier state.Receipt) error {
	at := slices.IndexFunc(item.Sources, func(source state.Remark) bool { return source.MessageID == a.Message.ID })
	switch {
	case at < 0:
		return nil
	case a.Message.Deleted:
		item.Sources = slices.DeleteFunc(item.Sources, func(source state.Remark) bool { return source.MessageID == a.Message.ID })
	case item.Sources[at].Use == state.Asks:
		item.Sources[at] = revised(a, item.Sources[at], earlier)
	default:
		item.Sources[at] = shortened(revised(a, item.Sources[at], earlier), maxRepliedBytes)
	}
	if !slices.ContainsFunc(item.Sources, func(source state.Remark) bool { return source.Use == state.Asks }) {
		return errors.Join(tx.Receipts().SetEnding(item.Receipt, state.Deleted), tx.Inbox().Remove(item.Input.ID))
	}
	if Compose(&item, a.For.Model()); item.ReplyTo.NewThread != "" {
		item.ReplyTo.NewThread = ThreadTitle(a, item.Input.Text)
	}
	return tx.Inbox().Replace(item)
}

// ThreadTitle returns the title of the thread that is opened for a question.
func ThreadTitle(a gate.Arrival, question string) string {
	const maxRunes = 60
	title := []rune(strings.Join(strings.Fields(question), " "))
	if len(title) > maxRunes {
		return string(title[:maxRunes-1]) + "…"
	}
	return cmp.Or(string(title), a.For.Identity().Name)
}
