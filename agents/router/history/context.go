// Package history keeps what was said in rooms for the turns that follow, up to date with edits and
// deletions, and fetches what was said while the bot was away.
package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"parley/agents/llm"
	"parley/agents/router/gate"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
)

const (
	maxRemarkBytes  = 2000
	maxRepliedBytes = 16 << 10
	maxContextBytes = 32 << 10
)

// Tx is what history stores.
type Tx interface {
	gate.Tx
	Chatter() state.Chatter
	Alerts() state.Alerts
	Conversations() state.Conversations
	Inbox() state.Inbox
}

// RemarkOf returns a message as it is kept, whole.
func RemarkOf(a gate.Arrival) state.Remark {
	m := a.Message
	return state.Remark{
		Sender: a.Who.Speaker, Bot: m.Sender.Bot, MessageID: m.ID, Edited: m.Edited,
		Text: m.Text, Forwards: m.Forwards, Album: m.Album, Attachments: m.Attachments,
	}
}

// Keep holds an unanswered message for the next mention in its place.
func Keep(tx Tx, a gate.Arrival) error {
	keep := a.For.GroupChat.HistoryLimit
	if keep == 0 {
		return nil
	}
	return tx.Chatter().Add(a.Where.Home, asChatter(RemarkOf(a)), keep)
}

// asChatter leaves the part of an album whole, since a later part may turn it into a question.
func asChatter(remark state.Remark) state.Remark {
	if remark.Album != "" {
		return shortened(remark, maxRepliedBytes)
	}
	return shortened(remark, maxRemarkBytes)
}

// AddContext gives an item what the room has said since the last mention, and the message that this one replies to.
func AddContext(tx Tx, g gate.Gate, a gate.Arrival, item *state.Item) (err error) {
	m := a.Message
	var remarks, parts, context []state.Remark
	if !m.Place.Direct {
		if remarks, err = tx.Chatter().Take(a.Where.Home); err != nil {
			return err
		}
	}
	var gap state.Remark
	for i, remark := range remarks {
		gap.Missing, remark.Missing = gap.Missing+remark.Missing, 0
		switch {
		case remark.MessageID == "", m.Quoted != nil && m.Quoted.ID == remark.MessageID:
		case m.Album != "" && remark.Album == m.Album: // its earlier parts, which had no mention
			remark.Use = state.Asks
			parts = append(parts, remark)
		case len(remarks)-i > a.For.GroupChat.HistoryLimit:
			gap.Missing++
		default:
			context = append(context, shortened(remark, maxRemarkBytes))
		}
	}
	if m.Quoted != nil {
		replied, _, err := quoted(tx, g, m.Place.Account, *m.Quoted)
		if err != nil {
			return err
		}
		replied.Use = state.RepliedTo
		context = append(context, shortened(replied, maxRepliedBytes))
	}
	item.Sources = slices.Concat([]state.Remark{gap}, context, parts, item.Sources)
	Compose(item, a.For.Model())
	return nil
}

// ThreadContext returns an item's context with a thread's earlier messages in place of the room's.
func ThreadContext(tx Tx, g gate.Gate, item state.Item, earlier []channels.Quote, model llm.Spec) ([]session.Quote, error) {
	own := slices.DeleteFunc(slices.Clone(item.Sources), func(source state.Remark) bool { return source.Use == state.Overheard })
	if len(own) == 0 {
		return item.Input.Context, nil
	}
	item.Sources = nil
	for i, message := range earlier {
		remark, blocked, err := quoted(tx, g, item.ReplyTo.Account, message)
		if err != nil {
			return nil, err
		}
		maxBytes := maxRemarkBytes
		if i == 0 {
			remark.Use, maxBytes = state.BeginsThread, maxRepliedBytes
		}
		if !blocked && !slices.ContainsFunc(own, func(source state.Remark) bool { return source.MessageID == message.ID }) {
			item.Sources = append(item.Sources, shortened(remark, maxBytes))
		}
		item.Sources = append(item.Sources, state.Remark{Missing: message.Skipped})
	}
	item.Sources = append(item.Sources, own...)
	Compose(&item, model)
	return item.Input.Context, nil
}

func quoted(tx Tx, g gate.Gate, on channels.Account, message channels.Quote) (remark state.Remark, blocked bool, err error) {
	remark = state.Remark{
		MessageID: message.ID, Bot: message.Sender.Bot, ByUs: message.ByUs,
		Text: message.Text, Forwards: message.Forwards, Attachments: message.Attachments,
	}
	if message.ByUs {
		return remark, false, nil
	}
	who, err := g.Identify(tx, on, message.Sender)
	remark.Sender = who.Speaker
	return remark, who.Blocked, err
}

// shortened gives a remark's own words and its forwards equal shares of maxBytes.
func shortened(remark state.Remark, maxBytes int) state.Remark {
	if remark.Size() <= maxBytes {
		return remark
	}
	share := maxBytes / (len(remark.Forwards) + min(len(remark.Text), 1))
	remark.Text, remark.Forwards = shorten(remark.Text, share), slices.Clone(remark.Forwards)
	for i, forward := range remark.Forwards {
		remark.Forwards[i].Text = shorten(forward.Text, share)
	}
	return remark
}

// shorten leaves out a text's middle, and says how much that was.
func shorten(text string, maxBytes int) string {
	const bytesOfNote = 40
	if len(text) <= maxBytes {
		return text
	}
	half := max(maxBytes-bytesOfNote, 0) / 2
	start, end := strings.ToValidUTF8(text[:half], ""), strings.ToValidUTF8(text[len(text)-half:], "")
	return fmt.Sprintf("%s [… %d characters are left out …] %s", start, utf8.RuneCountInString(text[len(start):len(text)-len(end)]), end)
}

// Compose makes an item's text, context and attachments from its sources.
func Compose(item *state.Item, model llm.Spec) {
	item.Sources = fit(item.Sources, model)
	item.Input.Context, item.Attachments = nil, nil
	var (
		texts    []string
		forwards bool
	)
	for _, source := range item.Sources {
		item.Input.Context = append(item.Input.Context, quotes(source)...)
		if source.Use == state.Asks {
			texts, forwards = append(texts, source.Lead+source.Text), forwards || len(source.Forwards) > 0
		}
		item.Attachments = append(item.Attachments, files(source)...)
	}
	if item.Input.Text = strings.TrimSpace(strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")); forwards {
		item.Input.Text = cmp.Or(item.Input.Text, "(forwards what is quoted, and adds nothing)")
	}
}

// files returns the attachments of a remark that its turn opens.
func files(remark state.Remark) (all []channels.Attachment) {
	for _, file := range remark.Attachments {
		if len(remark.Forwards) > 0 {
			file.Author = cmp.Or(remark.Forwards[0].Origin, "unknown")
		} else if remark.Use == state.RepliedTo {
			file.Author = cmp.Or(remark.Sender.Name, "unknown")
		}
		if remark.Use == state.Asks || remark.Use == state.RepliedTo && !remark.ByUs && file.Kind != channels.Other {
			all = append(all, file)
		}
	}
	return all
}

// quotes returns what a model gets of a remark as quotations, which is all but the asker's own words.
func quotes(remark state.Remark) (all []session.Quote) {
	if remark.Missing > 0 {
		return []session.Quote{{Missing: remark.Missing}}
	}
	text := remark.Text
	for _, attachment := range remark.Attachments {
		text += fmt.Sprintf(" (attached: %.100s)", attachment.Name)
	}
	own := remark.Sender.Quote(strings.TrimSpace(text))
	if remark.ByUs {
		own.Name, own.About = "assistant", "you"
	} else if remark.Bot {
		own.About += ", a bot"
	}
	if own.RepliedTo = remark.Use == state.RepliedTo; own.Text != "" && remark.Use != state.Asks {
		all = append(all, own)
	}
	for _, forward := range remark.Forwards {
		all = append(all, session.Quote{
			Name: cmp.Or(forward.Origin, "unknown"), ForwardedBy: cmp.Or(own.Name, "someone"), Text: forward.Text, RepliedTo: own.RepliedTo,
		})
	}
	return all
}

// fit keeps the newest of what was overheard that fills about a quarter of the model's window at most.
// One gap stands for each run of what is left out.
func fit(sources []state.Remark, model llm.Spec) (kept []state.Remark) {
	const bytesOfLabel = 90
	room := min(model.ContextWindow, maxContextBytes)
	for _, source := range sources {
		if source.Use == state.RepliedTo || source.Use == state.BeginsThread {
			room -= source.Size() + bytesOfLabel
		}
	}
	for _, source := range slices.Backward(sources) {
		if source.Use == state.Overheard && source.MessageID != "" {
			if room -= source.Size() + bytesOfLabel; room < 0 {
				source = state.Remark{Missing: 1}
			}
		}
		switch last := len(kept) - 1; {
		case source.Missing > 0 && last >= 0 && kept[last].Missing > 0:
			kept[last].Missing += source.Missing
		case source.Missing > 0 || source.MessageID != "" || source.Use != state.Overheard:
			kept = append(kept, source)
		}
	}
	slices.Reverse(kept)
	return kept
}
