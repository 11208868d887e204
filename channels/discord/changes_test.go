package discord

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"parley/channels"
	"parley/channels/channeltest"
)

// reportsOf returns what an act makes the adapter report of a room, or of a thread in it.
func (b *bench) reportsOf(thread string, act func()) []channels.Message {
	b.t.Helper()
	before := len(b.receiver.Messages())
	act()
	b.hear(channeltest.Saying{Room: 1, Thread: thread, Mention: true, Text: "that is all"})
	all := b.receiver.Messages()
	return all[before : len(all)-1]
}

func TestAnEditIsTheWholeMessageAgain(t *testing.T) {
	b := newBench(t)
	b.listen()
	thread := b.StartThread(1)
	want := b.hear(channeltest.Saying{Room: 1, Thread: thread, Text: "by barge"})
	got := b.reportsOf(thread, func() {
		b.Edit(channeltest.Said{ID: want.ID}, channeltest.Saying{Mention: true, Text: "by air"})
	})[0]
	want.Text, want.Mentioned, want.Edited = "by air", true, got.Edited
	if diff := cmp.Diff([]channels.Message{want, want}, []channels.Message{got, b.missed(want.Place, time.Time{})[0]}); diff != "" || got.Edited.IsZero() {
		t.Errorf("edited at %v; live and missed (-want +got):\n%s", got.Edited, diff)
	}
}

func TestOnlyUpdatesThatSaySomethingAreReported(t *testing.T) {
	b := newBench(t)
	b.listen()
	fresh := fmt.Sprintf(`{"id":"%d","guild_id":"$guild","channel_id":"$room",`, idBefore(time.Now()))
	const old, answer = `{"id":"9","guild_id":"$guild","channel_id":"$room",`, `"type":20,"author":{"id":"5","bot":true},"interaction_metadata":{"id":"4"},`
	got := b.reportsOf("", func() {
		own := b.post(b.reply(b.room(), "mine"))
		must(t, b.adapter.Edit(t.Context(), own.ID, b.reply(b.room(), "still mine")))
		must(t, b.adapter.Delete(t.Context(), own.ID, b.room()))
		b.raw("MESSAGE_UPDATE", old+`"author":{"id":"7"},"content":"<@$bot> https://a.test","embeds":[{"title":"A"}],"pinned":true}`)
		b.raw("MESSAGE_UPDATE", fresh+`"author":{"id":"7"},"content":"now with a thread","flags":32}`)
		b.raw("MESSAGE_CREATE", fresh+answer+`"flags":128}`)
		b.raw("MESSAGE_UPDATE", fresh+answer+`"embeds":[{"type":"rich","title":"Sunny"}]}`)
		b.raw("MESSAGE_UPDATE", fresh+`"author":{"id":"7"},"content":"https://a.test","embeds":[{"type":"link","title":"A"}]}`)
	})
	if len(got) != 2 || got[0].Text != "# Sunny" || len(got[1].Forwards) != 1 || !got[1].Edited.IsZero() {
		t.Errorf("the reports are %+v", got)
	}
}

func TestDeletionsNameTheChatOfTheirMessage(t *testing.T) {
	b := newBench(t)
	old := b.StartPost("Old", nil, channeltest.Saying{From: ada, Text: "from before"})
	b.listen()
	thread := b.question()
	b.post(b.reply(thread, "answer"))
	direct, single, last := b.say(0, "", "x"), b.say(1, thread.Thread, "x"), b.say(1, thread.Thread, "x")
	b.Delete(direct)
	b.Delete(single)
	b.raw("MESSAGE_DELETE_BULK", `{"ids":["1","2"],"guild_id":"$guild","channel_id":"$room"}`)
	b.DeleteThread(thread.Thread)
	b.DeleteThread(old.ID)
	want := []channeltest.Said{direct, single, last, old, {Chat: b.RoomID(1), ID: "1"}, {Chat: b.RoomID(1), ID: "2"}}
	var got []channeltest.Said
	channeltest.Until(t, "all are reported", func() bool {
		got = nil
		for _, report := range b.receiver.Messages() {
			said := channeltest.Said{Chat: report.Place.Chat, ID: report.ID}
			if report.Deleted && report.BotID == channeltest.DiscordBotID && report.Place.Direct == (said == direct) && !slices.Contains(got, said) {
				got = append(got, said)
			}
		}
		return len(got) >= len(want)
	})
	for _, lists := range [][]channeltest.Said{want, got} {
		slices.SortFunc(lists, func(a, b channeltest.Said) int { return compareIDs(a.ID, b.ID) })
	}
	if !slices.Equal(got, want) {
		t.Errorf("deleted are %v, want %v", got, want)
	}
}

func TestANewTitleIsAnEditOfTheForumPost(t *testing.T) {
	b := newBench(t)
	b.listen()
	post := b.receiver.AwaitSaid(t, b.StartPost("My key is plum", nil, channeltest.Saying{From: ada, Text: "see title"}))
	rename := func(title string) {
		b.raw("THREAD_UPDATE", fmt.Sprintf(`{"id":%q,"type":11,"guild_id":"$guild","parent_id":%q,"name":%q}`, post.ID, post.Place.Chat, title))
	}
	got := b.reportsOf(post.ID, func() { rename("My key is plum"); rename("Solved") })
	if len(got) != 1 || got[0].Text != "[forum post: Solved]\nsee title" || got[0].Edited.IsZero() || got[0].Place != post.Place {
		t.Errorf("the reports are %+v", got)
	}
	got = b.reportsOf(post.ID, func() { b.Delete(channeltest.Said{ID: post.ID}); rename("Gone") })
	if len(got) != 1 || !got[0].Deleted {
		t.Errorf("without a first message, the reports are %+v", got)
	}
}

func TestRemovingAnAppsEmbedsIsAnEdit(t *testing.T) {
	b := newBench(t)
	b.listen()
	card := b.hearRaw(`"author":{"id":"5","bot":true},"embeds":[{"title":"The key is plum"}]`)
	got := b.reportsOf("", func() {
		b.raw("MESSAGE_UPDATE", `{"id":"`+card.ID+`","guild_id":"$guild","channel_id":"$room","author":{"id":"5","bot":true},"flags":4}`)
	})
	if len(got) != 1 || got[0].Text != "" || got[0].Edited.IsZero() {
		t.Errorf("the reports are %+v", got)
	}
}
