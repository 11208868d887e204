package channeltest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"parley/channels"
)

func reading() clauses {
	return clauses{
		"reads a message alike wherever it shows": readsAlike,
		"keeps a forward apart from its sender":   reportsForward,
		"reports an edit as the whole message":    reportsEdit,
		"reports a deletion":                      reportsDeletion,
		"never reports its own edits":             hidesOwnEdits,
		"counts what it leaves out of a thread":   countsSkipped,
	}
}

// readsAlike takes each sort of message live, as quoted by a reply, and from a thread's history.
func readsAlike(t *testing.T, c *trial) {
	c.listen()
	for want, saying := range map[string]Saying{
		"Disk full|97% is used": {From: contractBot, Card: "Disk full", Text: "97% is used"},
		"hologram":              {From: contractOther, Novelty: "hologram"},
		"":                      {From: contractOther, Forward: &Saying{From: contractPerson, Room: 2, Text: "passed on"}},
	} {
		saying.Room = 1
		live := c.hear(saying)
		lacks := func(word string) bool { return strings.Count(live.Text, word) != 1 }
		if want != "" && slices.ContainsFunc(strings.Split(want, "|"), lacks) || len(live.Attachments) > 0 || live.Sender.Bot != saying.From.Bot {
			t.Errorf("%+v is reported as %+v", saying, live)
		}
		var quotes []channels.Quote
		if c.quotes {
			quotes = append(quotes, *c.hear(Saying{From: contractPerson, Room: 1, ReplyTo: live.ID, Text: "why?"}).Quoted)
		}
		if historian, ok := c.channel.(channels.Historian); ok {
			thread := c.room()
			thread.Thread = live.ID
			c.post(c.reply(channels.Address{Place: thread, NewThread: "About this"}, "ours"))
			asked := c.Say(Saying{From: contractPerson, Room: 1, Thread: live.ID, Text: "why?"})
			earlier, err := historian.Earlier(t.Context(), thread, asked.ID, 10)
			if c.checked(err) != nil || len(earlier) == 0 {
				t.Fatalf("Earlier gives %+v, %v", earlier, err)
			}
			quotes = append(quotes, earlier[0])
		}
		for _, quote := range quotes {
			if quote.Text != live.Text || !slices.Equal(quote.Forwards, live.Forwards) {
				t.Errorf("%+v is quoted as %+v", live, quote)
			}
		}
	}
}

func reportsForward(t *testing.T, c *trial) {
	c.listen()
	for _, original := range []Saying{{Text: "/new"}, {Mention: true, Text: "cancel it all"}} {
		original.From, original.Room = contractOther, 2
		got := c.hear(Saying{From: contractPerson, Room: 1, Forward: &original})
		if len(got.Forwards) != 1 || !strings.Contains(got.Forwards[0].Text, original.Text) || got.Forwards[0].Origin == "" {
			t.Fatalf("the forwards are %+v", got.Forwards)
		}
		c.wantMessage(got, channels.Message{Place: c.room(), Forwards: got.Forwards})
	}
}

func (c *trial) places() []Saying {
	return []Saying{{From: contractPerson}, {From: contractPerson, Room: 1}, {From: contractPerson, Room: 1, Thread: c.StartThread(1)}}
}

func reportsEdit(t *testing.T, c *trial) {
	c.listen()
	for _, saying := range c.places() {
		saying.Text = "by barge"
		said := c.Say(saying)
		want := c.receiver.AwaitSaid(t, said)
		if !want.Edited.IsZero() {
			t.Errorf("a new message was edited at %v", want.Edited)
		}
		saying.Mention, saying.Text = saying.Room != 0, "by airship"
		c.Edit(said, saying)
		got := c.receiver.await(t, "the edit is reported", func(m channels.Message) bool {
			return m.ID == said.ID && m.Place.Chat == said.Chat && !m.Edited.IsZero()
		})
		want.Mentioned, want.Text, want.Edited = saying.Mention, saying.Text, got.Edited
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("the edit (-want +got):\n%s", diff)
		}
	}
}

func reportsDeletion(t *testing.T, c *trial) {
	if !c.deletions {
		t.Skip("the platform does not tell")
	}
	c.listen()
	for _, saying := range c.places() {
		saying.Text = "pasted by mistake"
		said := c.Say(saying)
		want := c.receiver.AwaitSaid(t, said)
		c.Delete(said)
		got := c.receiver.await(t, "the deletion is reported", func(m channels.Message) bool { return m.Deleted && m.ID == said.ID })
		if got.Place.Account != c.account || got.Place.Chat != want.Place.Chat || got.Place.Direct != want.Place.Direct || got.BotID != want.BotID || got.Text != "" {
			t.Errorf("the deletion of %+v is %+v", want, got)
		}
	}
}

func hidesOwnEdits(t *testing.T, c *trial) {
	c.listen()
	to := channels.Address{Place: c.room()}
	c.edit(c.post(c.reply(to, "draft")), c.reply(to, "final"))
	c.hear(Saying{From: contractPerson, Room: 1, Text: "a later message of the same chat"})
	if got := c.receiver.Attempts(); len(got) != 1 {
		t.Errorf("the reports are %+v", got)
	}
}

func countsSkipped(t *testing.T, c *trial) {
	historian, thread := ability[channels.Historian](c), c.room()
	thread.Thread = c.Say(Saying{From: contractOther, Room: 1, Text: "root"}).ID
	c.post(c.reply(channels.Address{Place: thread, NewThread: "A question"}, "ours"))
	var asked Said
	for i := range 120 {
		asked = c.Say(Saying{From: contractPerson, Room: 1, Thread: thread.Thread, Text: fmt.Sprint("reply ", i)})
	}
	for limit, want := range map[int]int{50: 71, 200: 0} {
		quotes, err := historian.Earlier(t.Context(), thread, asked.ID, limit)
		if c.checked(err) != nil || len(quotes) != min(limit, 121) || quotes[0].Skipped != want {
			t.Errorf("with a limit of %d, Earlier gives %d quotes, %v: %+v", limit, len(quotes), err, quotes[:min(len(quotes), 2)])
		}
	}
}
