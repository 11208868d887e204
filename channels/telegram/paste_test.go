package telegram_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"parley/channels"
	"parley/channels/channeltest"
)

// typed is a text that a person sends some seconds into a test. Messages are numbered from 1.
type typed struct {
	text         string
	second, from int
}

func (m typed) numbered(id int) string {
	return fmt.Sprintf(`{"message_id":%d,"date":%d,%s,"from":{"id":%d},"text":%q}`, id, 1800000000+m.second, inRoom, 1001+m.from, m.text)
}

func (b *bench) pushAll(messages []typed) {
	for i, m := range messages {
		b.Push("message", m.numbered(i+1))
	}
}

func ofLength(units int) string { return strings.Repeat("é", units) }

// albums names each album by a letter, in the order in which they appear, and none by a dash.
func albums(messages []channels.Message) (letters string) {
	seen := []string{""}
	for _, m := range messages {
		if !slices.Contains(seen, m.Album) {
			seen = append(seen, m.Album)
		}
		letters += string("-ABC"[slices.Index(seen, m.Album)])
	}
	return letters
}

func TestWhichMessagesAreOnePaste(t *testing.T) {
	t.Parallel()
	full, short := typed{text: ofLength(4096)}, typed{text: "the end"}
	for name, test := range map[string]struct {
		messages []typed
		want     string
		commands int
	}{
		"cut at the limit":          {messages: []typed{full, full, short}, want: "AAA"},
		"cut at a paragraph":        {messages: []typed{{text: ofLength(2049)}, {text: ofLength(2100), second: 1}}, want: "AA"},
		"counted in UTF-16":         {messages: []typed{{text: strings.Repeat("🌧", 2048)}, short}, want: "AA"},
		"ordinary messages":         {messages: []typed{{text: ofLength(1900)}, short, short}, want: "---"},
		"two that would have fit":   {messages: []typed{{text: ofLength(3000)}, short}, want: "A-"},
		"a message after the end":   {messages: []typed{full, short, short}, want: "AA-"},
		"a later message":           {messages: []typed{full, {text: "next", second: 3}}, want: "A-"},
		"a later paste":             {messages: []typed{full, {text: full.text, second: 9}, {text: "end", second: 9}}, want: "ABB"},
		"someone else in between":   {messages: []typed{full, {text: "hi", from: 1}, short}, want: "A-A"},
		"a command after it":        {messages: []typed{full, {text: "/stop"}, short}, want: "A--", commands: 1},
		"a command that leads it":   {messages: []typed{{text: "/review " + ofLength(4088)}, short}, want: "AA", commands: 1},
		"a part led by a path":      {messages: []typed{full, {text: "/tmp is full"}}, want: "AA"},
		"a part that is no command": {messages: []typed{full, {text: "/reset\nis the next line"}}, want: "AA"},
	} {
		b := newBench(t, channels.CommandInfo{Name: "stop"}, channels.CommandInfo{Name: "reset"})
		b.pushAll(test.messages)
		b.supervise(t)
		b.awaitAcknowledgement(t)
		got := b.receiver.Messages()
		letters := albums(got)
		if commands := slices.DeleteFunc(got, func(m channels.Message) bool { return m.Command == nil }); letters != test.want || len(commands) != test.commands {
			t.Errorf("%s: the albums are %s, with %d commands", name, letters, len(commands))
		}
	}
}

func TestAPasteKeepsItsAlbumWhenDeliveredAgainOrEdited(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	full := typed{text: ofLength(4096)}
	b.Push("message", full.numbered(1))
	b.Push("message", full.numbered(2))
	b.Push("message", typed{text: "the end"}.numbered(3))
	b.Push("message", typed{text: "apart"}.numbered(4))
	// The first part is confirmed, so that the others come again without it.
	err := b.channel.Listen(t.Context(), receiverFunc(func(ctx context.Context, m channels.Message) error {
		if m.ID == "2" {
			b.receiver.FailNext(1)
		}
		return b.receiver.Handle(ctx, m)
	}))
	if !errors.Is(err, channeltest.ErrNotStored) {
		t.Fatalf("Listen: %v", err)
	}
	b.Push("edited_message", typed{text: "the new end"}.numbered(3))
	b.Push("edited_message", full.numbered(9))
	b.supervise(t)
	b.awaitAcknowledgement(t)
	if got := albums(b.receiver.Attempts()); got != "AAAA-A-" {
		t.Errorf("the albums are %s", got)
	}
}
