package history

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"parley/agents/router/gate"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
)

// Revise brings what is kept of the message up to date, or removes it if it is deleted: in the room's
// context, and in the inputs that wait for a turn. Earlier is what was decided on it, if anything.
func Revise(tx Tx, a gate.Arrival, earlier state.Receipt) error {
	if err := changeChatter(tx, a, earlier, func(kept state.Remark) state.Remark { return asChatter(revised(a, kept, earlier)) }); err != nil {
		return err
	}
	items, err := tx.Inbox().InChat(a.Message.Place.Account, a.Message.Place.Chat)
	for i := 0; i < len(items) && err == nil; i++ {
		if items[i].Input.Status == session.Waiting {
			err = reviseItem(tx, a, items[i], earlier)
		}
	}
	return err
}

// Reopen undoes what was decided on a message that was only kept as context, so that it can be decided anew.
func Reopen(tx Tx, a gate.Arrival, earlier state.Receipt) error {
	if err := changeChatter(tx, a, earlier, func(state.Remark) state.Remark { return state.Remark{} }); err != nil {
		return err
	}
	return tx.Receipts().Remove(earlier.ID)
}

func changeChatter(tx Tx, a gate.Arrival, earlier state.Receipt, change func(state.Remark) state.Remark) error {
	if earlier.ID == 0 || earlier.Place.Direct {
		return nil
	}
	place := a.Where.Home
	place.Thread = earlier.Place.Thread // which the notice of a deletion need not tell
	return tx.Chatter().Change(place, a.Message.ID, change)
}

// revised returns the zero Remark for a message that is deleted.
func revised(a gate.Arrival, kept state.Remark, earlier state.Receipt) state.Remark {
	m := a.Message
	switch {
	case m.Deleted:
		return state.Remark{}
	case m.Edited.Before(kept.Edited): // an older version, delivered late
		return kept
	case m.Command != nil && earlier.Rule == "command":
		m.Text = m.Command.Args
	}
	kept.Edited, kept.Text, kept.Forwards, kept.Attachments = m.Edited, m.Text, m.Forwards, m.Attachments
	return kept
}

func reviseItem(tx Tx, a gate.Arrival, item state.Item, earlier state.Receipt) error {
	changed := false
	for i, source := range item.Sources {
		if source.MessageID != a.Message.ID {
			continue
		}
		now := revised(a, source, earlier)
		if source.Use == state.Overheard {
			now = shortened(now, maxRemarkBytes)
		} else if source.Use == state.RepliedTo {
			now = shortened(now, maxRepliedBytes)
		}
		item.Sources[i], changed = now, changed || !reflect.DeepEqual(now, source)
	}
	if !changed {
		return nil
	}
	if !slices.ContainsFunc(item.Sources, func(source state.Remark) bool { return source.Use == state.Asks }) {
		return withdraw(tx, a, item)
	}
	if Compose(&item, a.For.Model()); item.ReplyTo.NewThread != "" {
		item.ReplyTo.NewThread = ThreadTitle(a, item.Input.Text)
	}
	return tx.Inbox().Replace(item)
}

// withdraw removes an item whose messages are all deleted, and gives the room back the context that it took.
func withdraw(tx Tx, a gate.Arrival, item state.Item) error {
	place := a.Where.Home
	if place.Thread = item.ReplyTo.Thread; item.ReplyTo.NewThread != "" {
		place.Thread = ""
	}
	if err := giveBack(tx, a, place, item.Sources); err != nil {
		return err
	}
	if err := tx.Receipts().SetEnding(item.Receipt, state.Deleted); err != nil {
		return err
	}
	return tx.Inbox().Remove(item.Input.ID)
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

func giveBack(tx Tx, a gate.Arrival, place channels.Place, sources []state.Remark) error {
	taken := slices.DeleteFunc(sources, func(source state.Remark) bool { return source.Use != state.Overheard })
	keep := a.For.GroupChat.HistoryLimit
	if keep == 0 || place.Direct {
		return nil
	}
	since, err := tx.Chatter().Take(place)
	for _, remark := range append(taken, since...) {
		if err == nil && remark.MessageID != "" {
			err = tx.Chatter().Add(place, remark, keep)
		}
	}
	return err
}
