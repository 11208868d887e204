package intake

import (
	"cmp"
	"reflect"
	"slices"

	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
)

// Revise brings what is kept of the message up to date, or removes it if it is deleted: in the room's
// context, and in the inputs that wait for a turn. Earlier is what was decided on it, if anything.
func (a *Arrival) Revise(earlier state.Decision) error {
	if err := a.changeChatter(earlier, func(kept state.Remark) state.Remark { return asChatter(a.revised(kept, earlier)) }); err != nil {
		return err
	}
	items, err := a.Inbox().InChat(a.Message.Place.Account, a.Message.Place.Chat)
	for i := 0; i < len(items) && err == nil; i++ {
		if items[i].Input.Status == session.Waiting {
			err = a.reviseItem(items[i], earlier)
		}
	}
	return err
}

// Reopen undoes what was decided on a message that was only kept as context, so that it can be decided anew.
func (a *Arrival) Reopen(earlier state.Decision) error {
	if err := a.changeChatter(earlier, func(state.Remark) state.Remark { return state.Remark{} }); err != nil {
		return err
	}
	return a.Decisions().Remove(earlier.ID)
}

func (a *Arrival) changeChatter(earlier state.Decision, change func(state.Remark) state.Remark) error {
	if earlier.ID == 0 || earlier.Place.Direct {
		return nil
	}
	place := a.Where.Home
	place.Thread = earlier.Place.Thread // which the notice of a deletion need not tell
	return a.Chatter().Change(place, a.Message.ID, change)
}

// revised returns the zero Remark for a message that is deleted.
func (a *Arrival) revised(kept state.Remark, earlier state.Decision) state.Remark {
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

func (a *Arrival) reviseItem(item state.Item, earlier state.Decision) error {
	changed := false
	for i, source := range item.Sources {
		if source.MessageID != a.Message.ID {
			continue
		}
		revised := a.revised(source, earlier)
		if source.Use == state.Overheard {
			revised = shortened(revised, maxRemarkBytes)
		} else if source.Use == state.RepliedTo {
			revised = shortened(revised, maxRepliedBytes)
		}
		item.Sources[i], changed = revised, changed || !reflect.DeepEqual(revised, source)
	}
	if !changed {
		return nil
	}
	if !slices.ContainsFunc(item.Sources, func(source state.Remark) bool { return source.Use == state.Asks }) {
		return a.withdraw(item)
	}
	if compose(&item, a.For.Model()); item.ReplyTo.NewThread != "" {
		item.ReplyTo.NewThread = cmp.Or(threadTitle(item.Input.Text), a.For.Identity().Name)
	}
	return a.Inbox().Replace(item)
}

// withdraw removes an item whose messages are all deleted, and gives the room back the context that it took.
func (a *Arrival) withdraw(item state.Item) error {
	place := a.Where.Home
	if place.Thread = item.ReplyTo.Thread; item.ReplyTo.NewThread != "" {
		place.Thread = ""
	}
	if err := a.giveBack(place, item.Sources); err != nil {
		return err
	}
	if err := a.Decisions().SetEnding(item.Decision, state.Deleted); err != nil {
		return err
	}
	return a.Inbox().Remove(item.Input.ID)
}

func (a *Arrival) giveBack(place channels.Place, sources []state.Remark) error {
	taken := slices.DeleteFunc(sources, func(source state.Remark) bool { return source.Use != state.Overheard })
	keep := a.For.GroupChat.HistoryLimit
	if keep == 0 || place.Direct {
		return nil
	}
	since, err := a.Chatter().Take(place)
	for _, remark := range append(taken, since...) {
		if err == nil && remark.MessageID != "" {
			err = a.Chatter().Add(place, remark, keep)
		}
	}
	return err
}
