package discord

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"parley/channels"
	"parley/channels/channeltest"
)

// settle does what delivery does with a send of unknown outcome, and checks that the reply is then
// the last of so many posts.
func (b *bench) settle(reply channels.Reply, wantPosts int) {
	b.t.Helper()
	id, found, err := b.adapter.Find(b.t.Context(), reply)
	must(b.t, err)
	if !found {
		id = b.post(reply).ID
	}
	if posts := b.Posts(); len(posts) != wantPosts || posts[wantPosts-1].ID != id {
		b.t.Errorf("settled as %q (found: %t); want the last of %d posts in %+v", id, found, wantPosts, posts)
	}
}

func aged(reply channels.Reply) channels.Reply {
	reply.Created = reply.Created.Add(-time.Hour)
	return reply
}

func eachLoss(t *testing.T, test func(*bench, channeltest.Mishap)) {
	t.Parallel()
	t.Run("answer lost", func(t *testing.T) { test(newBench(t), channeltest.AnswerLost) })
	t.Run("request lost", func(t *testing.T) { test(newBench(t), channeltest.RequestLost) })
}

func TestFindTellsTwinsApartByNonceAfterARestart(t *testing.T) {
	eachLoss(t, func(b *bench, mishap channeltest.Mishap) {
		first, second := b.reply(b.room(), "same"), b.reply(b.room(), "same")
		b.post(first)
		b.sendInto(mishap, second)
		b.restart()
		b.settle(second, 2)
	})
}

func TestFindTellsTwinsApartByMemoryOnceTheNonceIsGone(t *testing.T) {
	eachLoss(t, func(b *bench, mishap channeltest.Mishap) {
		b.post(b.reply(b.room(), "same"))
		second := aged(b.reply(b.room(), "same"))
		b.sendInto(mishap, second)
		b.ForgetNonces()
		b.settle(second, 2)
	})
}

func TestFindTellsPlaceholdersApartWithNeitherNonceNorMemory(t *testing.T) {
	eachLoss(t, func(b *bench, mishap channeltest.Mishap) {
		b.post(b.reply(b.room(), placeholder))
		second := aged(b.reply(b.room(), placeholder))
		b.sendInto(mishap, second)
		b.ForgetNonces()
		b.restart()
		b.settle(second, 2)
	})
}

func TestFindPassesOverAMessageThatAnEditMadeATwin(t *testing.T) {
	eachLoss(t, func(b *bench, mishap channeltest.Mishap) {
		streamed := b.post(b.reply(b.room(), placeholder))
		must(b.t, b.adapter.Edit(b.t.Context(), streamed.ID, b.reply(b.room(), "same")))
		second := aged(b.reply(b.room(), "same"))
		b.sendInto(mishap, second)
		b.ForgetNonces()
		b.restart()
		b.settle(second, 2)
	})
}

func TestFindTellsFilesApart(t *testing.T) {
	eachLoss(t, func(b *bench, mishap channeltest.Mishap) {
		b.post(b.upload(b.room(), "one.png", "first"))
		second := aged(b.upload(b.room(), "two.png", "second"))
		b.sendInto(mishap, second)
		b.ForgetNonces()
		b.restart()
		b.settle(second, 2)
	})
}

func TestFindTellsTwinsApartByWhatTheyQuote(t *testing.T) {
	eachLoss(t, func(b *bench, mishap channeltest.Mishap) {
		b.RefuseThreads(1)
		b.post(b.reply(b.question(), "same"))
		second := aged(b.reply(b.question(), "same"))
		b.sendInto(mishap, second)
		b.ForgetNonces()
		b.restart()
		b.settle(second, 2)
	})
}

func TestFindPagesPastOtherPeoplesWords(t *testing.T) {
	eachLoss(t, func(b *bench, mishap channeltest.Mishap) {
		reply := aged(b.reply(b.room(), "same"))
		for range 2*historyPage + 5 {
			b.Say(channeltest.Saying{From: ada, Room: 1, Text: "same"})
		}
		b.sendInto(mishap, reply)
		b.ForgetNonces()
		b.restart()
		b.settle(reply, 1)
	})
}

func TestFindLooksInANewThread(t *testing.T) {
	eachLoss(t, func(b *bench, mishap channeltest.Mishap) {
		reply := aged(b.reply(b.question(), "answer"))
		b.sendInto(mishap, reply)
		b.ForgetNonces()
		b.restart()
		b.settle(reply, 1)
	})
}

func TestFindSettlesAnAnswerToACommand(t *testing.T) {
	eachLoss(t, func(b *bench, mishap channeltest.Mishap) {
		stop := b.listen()
		b.post(b.reply(b.invoke(1), "same"))
		reply := b.reply(b.invoke(1), "same")
		b.sendInto(mishap, reply)
		stop()
		b.restart()
		b.settle(reply, 2)
	})
}

func TestFindGoesByDiscordsClock(t *testing.T) {
	b := newBench(t)
	post := b.post(b.reply(b.room(), "same"))
	for lead, want := range map[time.Duration]string{
		2 * time.Hour: "",      // by that clock, the post precedes the reply
		0:             post.ID, // by this one, it follows
	} {
		b.override("GET", "/users/@me", answering(200, `{"id":"`+channeltest.DiscordBotID+`"}`, "Date: "+time.Now().Add(lead).UTC().Format(http.TimeFormat)))
		b.restart()
		if id, _, err := b.adapter.Find(t.Context(), aged(b.reply(b.room(), "same"))); err != nil || id != want {
			t.Errorf("with a lead of %v: %q, %v", lead, id, err)
		}
	}
}

func TestFindWithoutHistory(t *testing.T) {
	b := newBench(t)
	reply := b.reply(b.question(), "answer")
	if _, found, err := b.adapter.Find(t.Context(), reply); found || err != nil || b.ThreadTitle(reply.To.Thread) != "" {
		t.Errorf("before the thread exists: %t, %v", found, err)
	}
	b.sendInto(channeltest.AnswerLost, reply)
	b.override("GET", "/messages", answering(500, ""))
	if _, _, err := b.adapter.Find(t.Context(), reply); err == nil {
		t.Error("a failed search counts as an answer")
	}
	b.override("GET", "/messages", refusing(403, 50001))
	b.settle(reply, 1)
}

func TestFindDoesNotTakeAnotherReplyForAPreviewThatBeginsAlike(t *testing.T) {
	b := newBench(t)
	preview := b.reply(b.room(), "Yes.")
	preview.Preview, preview.Created = &channels.Preview{Markdown: "Yes."}, time.Now().Add(-time.Hour)
	b.post(b.reply(b.room(), "Yes."))
	b.restart()
	if id, found, err := b.adapter.Find(t.Context(), preview); found || err != nil {
		t.Errorf("before it is sent, Find gives %q, %v", id, err)
	}
	sent := b.post(preview)
	b.restart()
	if id, _, err := b.adapter.Find(t.Context(), preview); id != sent.ID || err != nil {
		t.Errorf("Find gives %q, %v; want %q", id, err, sent.ID)
	}
	full := b.reply(b.room(), strings.Repeat("x", longestMessage))
	full.Preview = preview.Preview
	b.post(full)
}
