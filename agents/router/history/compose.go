package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"parley/agents/llm"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/scope"
)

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
	room := min(model.ContextWindow, maxContextBytes) // about a quarter of the window
	if item.Input.Speaker.Rank == scope.Guest {
		room = min(room, maxGuestBytes)
	}
	item.Sources = fit(item.Sources, room)
	item.Input.Context, item.Attachments = nil, nil
	var (
		texts    []string
		forwards bool
	)
	for _, source := range item.Sources {
		item.Input.Context = append(item.Input.Context, Quotes(source)...)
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
	referredTo := remark.Use == state.RepliedTo || remark.Use == state.BeginsThread
	for _, file := range remark.Attachments {
		if len(remark.Forwards) > 0 {
			file.Author = cmp.Or(remark.Forwards[0].Origin, "unknown")
		} else if referredTo {
			file.Author = cmp.Or(remark.Sender.Name, "unknown")
		}
		if remark.Use == state.Asks || referredTo && !remark.ByUs && file.Kind != channels.Other {
			all = append(all, file)
		}
	}
	return all
}

// Quotes returns what a model gets of a remark as quotations, which is all but the asker's own words.
func Quotes(remark state.Remark) (all []session.Quote) {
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
		own.About, own.Rank = own.About+", a bot", scope.Guest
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

// fit keeps the newest of what was overheard that there is room for. One gap stands for each run of what is left out.
func fit(sources []state.Remark, room int) (kept []state.Remark) {
	const bytesOfLabel = 90
	for _, source := range sources {
		if source.Use == state.RepliedTo || source.Use == state.BeginsThread {
			room -= source.Size() + bytesOfLabel
		}
	}
	for _, source := range slices.Backward(sources) {
		if source.Use == state.Overheard && source.Missing == 0 {
			if room -= source.Size() + bytesOfLabel; room < 0 {
				source = state.Remark{Missing: 1}
			}
		}
		if last := len(kept) - 1; source.Missing > 0 && last >= 0 && kept[last].Missing > 0 {
			kept[last].Missing += source.Missing
		} else {
			kept = append(kept, source)
		}
	}
	slices.Reverse(kept)
	return kept
}
