package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/channels"
	"parley/channels/channeltest"
)

// use has the model make a call in a turn, and returns its result as the model got it. Room 0 is a DM.
func (w *world) use(from channeltest.Person, room int, tool, arguments string) string {
	w.t.Helper()
	before := len(w.postsWith("result: "))
	w.Say(saying{From: from, Room: room, Mention: room > 0, Text: tool + " {" + arguments + "}"})
	w.awaitPostsWith("result: ", before+1)
	messages := w.lastRequest().Messages
	return messages[len(messages)-1].Text
}

// startTeam is startWithTools with answers that do not repeat a result, which would then be a room's history.
func (w *world) startTeam() {
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		if r.Messages[len(r.Messages)-1].Role == llm.Tool {
			return llmtest.Reply{Text: "result: fine"}
		}
		return obedientReply(r)
	})
	w.start("")
}

func chatArgument(id string) string { return fmt.Sprintf(`"chat": %q`, id) }

func TestARoomsHistoryIsSearchedAndPaged(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.startTeam()
		w.Say(saying{From: ada, Room: 1, Text: "We decided to move the Launches."})
		gone := w.Say(saying{From: mia, Room: 1, Text: "launch code plum"})
		w.Edit(gone, saying{From: mia, Room: 1, Text: "never mind"})
		for i := range 130 {
			w.Say(saying{From: gus, Room: 1, Text: fmt.Sprintf("chatter %d.", i)})
		}
		found := w.use(gus, 1, "read_chat", `"query": "launch decision"`)
		has(t, found, "move the Launches", "Ada", "admin")
		lacks(t, found, "plum", "chatter")
		all := w.use(mia, 1, "read_chat", `"since": "2h"`)
		for page := all; strings.Contains(page, "call again"); all += page {
			page = w.use(mia, 1, "read_chat", `"since": "2h", "until": `+regexp.MustCompile(`until ("[^"]+")`).FindStringSubmatch(page)[1])
		}
		for i := range 130 {
			equal(t, fmt.Sprint("copies of line ", i), strings.Count(all, fmt.Sprintf("chatter %d.", i)), 1)
		}
		has(t, w.use(mia, 1, "read_chat", `"since": "soon"`), "is not a time")
		has(t, w.use(mia, 1, "read_chat", `"since": "2020-01-01", "until": "2020-01-02"`), "No messages")
	})
}

func TestADigestOfAQuietDayIsNotPosted(t *testing.T) {
	w := onTelegram(t)
	answer := make(chan string, 3)
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		if r.Messages[len(r.Messages)-1].Role == llm.Tool {
			return llmtest.Reply{Text: <-answer}
		}
		return llmtest.Reply{Calls: []llm.ToolCall{toolCall("read_chat", `{"since": "24h"}`)}}
	})
	w.start(`schedules: [{id: digest, cron: "@yearly", prompt: Sum up., target: CHANNEL, to: "ROOM1"}]`)
	run := func(text, outcome string) {
		answer <- text
		before := strings.Count(w.mustCLI("schedule", "history", "digest"), outcome)
		w.mustCLI("schedule", "run", "digest")
		w.until("the run has ended", func() bool { return strings.Count(w.mustCLI("schedule", "history", "digest"), outcome) > before })
	}
	run("Nothing happened.", "quiet")
	run("POST_ANYWAY: Nobody has written.", "sent")
	w.Say(saying{From: mia, Room: 1, Text: "The kiln is fixed."})
	w.awaitRules(1)
	run("The kiln works.", "sent")
	w.await("The kiln works.")
	equal(t, "posts", len(w.Posts()), 2)
	equal(t, "the first", w.Posts()[0].Text, "Nobody has written.")
}

func (w *world) awaitRules(n int) {
	w.t.Helper()
	w.until("the messages are stored", func() bool { return len(w.rules(n)) >= n })
}

func TestOnlyAMembersTurnNotifiesOthers(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.model.Script(func(llmtest.Request) llmtest.Reply {
			return llmtest.Reply{Text: fmt.Sprintf("@everyone <!channel> <@%s> <@%s> look", w.UserID(ada), w.UserID(gus))}
		})
		w.start("")
		for from, want := range map[channeltest.Person][]string{mia: {w.UserID(ada), w.UserID(gus)}, gus: {w.UserID(gus)}} {
			if post := w.ask(saying{From: from, Room: 1, Mention: true, Text: "hi"}); post.PingsAll || !slices.Equal(post.Pings, want) {
				t.Errorf("%s's turn notified %v, and all: %v", from.Name, post.Pings, post.PingsAll)
			}
		}
		has(t, strings.ToLower(w.lastRequest().System), "you are on "+string(w.Platform()), strings.ToLower(w.RoomID(1)))
	})
}

const colours = `ask_choice {"question": "Which colour?", "options": ["red", "blue"]}`

func TestAChoiceIsPressedOrTypedAlsoAfterARestart(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.startWithTools("")
		question := w.ask(saying{From: mia, Room: 1, Mention: true, Text: colours})
		has(t, question.Text, "Which colour?", "blue")
		w.killOnceSent()
		w.restart()
		has(t, w.next(func() { w.Press(ada, question, "red") }).Text, "for someone else")
		w.Press(mia, question, "blue")
		has(t, w.await("result: ").Text, `"blue"`)

		w.askInDM(gus, colours)
		has(t, w.askInDM(ada, "/approvals"), "No")
		has(t, w.askInDM(gus, "1"), "result: ", "red")
		has(t, w.askInDM(gus, `ask_choice {"question": "Sure?", "options": ["yes"]}`), "2 to 5")
	})
}

func TestAChoiceOutlastsSomeoneElsesTurn(t *testing.T) {
	w := onTelegram(t).startWithTools("")
	question := w.ask(saying{From: mia, Room: 1, Mention: true, Text: colours})
	w.askInRoom(ada, "hello")
	w.askInRoom(mia, "red")
	has(t, w.lastRequest().LastLine(), "Which colour?", `answered "red"`)
	has(t, w.next(func() { w.Press(mia, question, "blue") }).Text, "no longer open")
}

func (w *world) startInBackground() (release func()) {
	hold := make(chan struct{})
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		if strings.Contains(r.System, "You are a sub-agent") {
			return llmtest.Reply{Text: "eleven ferns", Hold: hold}
		} else if strings.Contains(r.Messages[len(r.Messages)-1].Text, "eleven ferns") {
			return llmtest.Reply{Text: "It found eleven."}
		}
		return obedientReply(r)
	})
	w.start("")
	has(w.t, w.askInRoom(mia, `spawn_agent {"task": "count the ferns", "background": true}`), "It has started")
	w.awaitRequests(3)
	return func() { close(hold) }
}

func TestABackgroundTaskReportsOnceAfterACrash(t *testing.T) {
	w := inSharedThread(t)
	release := w.startInBackground()
	has(t, w.askInRoom(mia, "meanwhile"), "re: meanwhile")
	has(t, w.askInRoom(mia, "/status"), "count the ferns")
	lacks(t, w.askInRoom(gus, "/status"), "count the ferns")
	w.killOnceSent()
	w.restart()
	release()
	equal(t, "thread", w.await("It found eleven.").Thread, w.thread)
	w.askInRoom(gus, "what did it say?")
	lacks(t, string(w.lastRequest().Body), "eleven ferns")
	w.stop()
	equal(t, "reports", len(w.postsWith("eleven")), 1)
}

func TestStopEndsABackgroundTask(t *testing.T) {
	w := onTelegram(t)
	defer w.startInBackground()()
	has(t, w.askInRoom(mia, "/stop"), "Stopped")
	w.awaitChildEnd("stopped")
	lacks(t, w.askInRoom(mia, "/status"), "ferns")
	w.stop()
	equal(t, "reports", len(w.postsWith("eleven")), 0)
}

func TestNotesComeUnaskedToTheirAudienceAlone(t *testing.T) {
	for scope, recalled := range map[string]bool{"per-channel-peer": true, "main": false} {
		t.Run(scope, func(t *testing.T) {
			w := onTelegram(t).startWithTools("session: {dmScope: " + scope + "}")
			w.askInDM(mia, `memory_write {"text": "Prefers Basque."}`)
			w.askInDM(mia, "/new")
			w.askInDM(mia, "good morning")
			equal(t, "recalled", strings.Contains(w.lastRequest().Messages[0].Text, "Basque"), recalled)
			w.askInRoom(mia, "good morning")
			lacks(t, string(w.lastRequest().Body), "Basque")
		})
	}
}

func TestARepeatingJobLeavesItsThread(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		if w.Platform() == channels.Telegram {
			t.Skip("its topics last")
		}
		w.startWithTools("")
		for _, stays := range []bool{false, true} {
			made := w.useSchedule(saying{From: mia, Room: 1}, fmt.Sprintf(`%s"say %v", "inThread": %[2]v`, addYearly, stays))
			id := regexp.MustCompile(`id (\w+)`).FindStringSubmatch(made.Text)[1]
			post := w.next(func() { w.mustCLI("schedule", "run", id) })
			equal(t, "in a thread", post.Thread != "", stays)
		}
	})
}

func TestAPrivateRoomIsReadOnlyInItselfOrByAMemberInADM(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.MakePrivate(2, mia, gus)
		w.NameRoom(2, "plans")
		w.startTeam()
		w.Say(saying{From: mia, Room: 2, Text: "The budget is 4410."})
		has(t, w.use(gus, 2, "read_chat", ""), "4410")
		has(t, w.use(mia, 0, "read_chat", chatArgument("#plans")), "4410")
		missing := w.use(mia, 1, "read_chat", chatArgument("#nowhere"))
		for name, result := range map[string]string{
			"another room": w.use(mia, 1, "read_chat", chatArgument("#plans")), "an admin who is not in it": w.use(ada, 0, "read_chat", chatArgument(w.RoomID(2))),
			"a guest": w.use(gus, 1, "read_chat", chatArgument(w.RoomID(2))), "a DM": w.use(ada, 0, "read_chat", chatArgument(w.UserID(mia))),
		} {
			equal(t, "the answer to "+name, result, missing)
		}
	})
}

func TestOlderMessagesAreFetchedUnlessTheirAuthorIsForgotten(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		if w.Platform() == channels.Telegram {
			t.Skip("it hands out no earlier messages")
		}
		lastMonth := time.Now().AddDate(0, -1, 0)
		w.Backdate(saying{From: gus, Room: 2, Text: "Postgres is my secret."}, lastMonth)
		w.Backdate(saying{From: ada, Room: 2, Text: "We go with Postgres."}, lastMonth.Add(time.Minute))
		w.startTeam()
		found := w.use(mia, 1, "read_chat", chatArgument(w.RoomID(2))+`, "query": "postgres"`)
		has(t, found, "We go with", "my secret")
		links := regexp.MustCompile(`https://\S+`).FindAllString(found, -1)
		has(t, w.use(mia, 1, "read_chat", chatArgument(links[1])), "We go with")
		w.askInDM(gus, "/forget all confirm")
		found = w.use(mia, 1, "read_chat", chatArgument(w.RoomID(2)))
		has(t, found, "We go with")
		lacks(t, found, "my secret")
	})
}

func TestAPostFromANarrowerAudienceNeedsApproval(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		post := func(text string) string { return fmt.Sprintf(`%s, "text": %q`, chatArgument(w.RoomID(2)), text) }
		inRoom2 := func() []channeltest.Post {
			return slices.DeleteFunc(w.Posts(), func(p channeltest.Post) bool { return p.Chat != w.RoomID(2) })
		}
		w.MakePrivate(3, mia, ada)
		w.startTeam()
		has(t, w.use(gus, 1, "post_message", post("spam")), "not available")
		has(t, w.use(mia, 1, "react", `"emoji": "👀"`), "Done")
		equal(t, "reaction", w.Reactions()[0].Emoji, "👀")
		request := w.ask(saying{From: mia, Room: 3, Mention: true, Text: "post_message {" + post("from the back room") + "}"})
		equal(t, "posts before approval", len(inRoom2()), 0)
		w.Press(ada, request, request.Buttons[0].Label)
		w.until("it is posted", func() bool { return len(inRoom2()) == 1 })
		has(t, inRoom2()[0].Text, "Mia", "from the back room")
		w.awaitPostsWith("result: ", 3)
		w.until("the post has a link", func() bool { return strings.Contains(w.use(ada, 2, "read_chat", `"query": "back room"`), "https://") })
		if w.Platform() != channels.Telegram { // whose groups are private
			has(t, w.use(mia, 1, "post_message", post("in the open")), "on its way")
		}
	})
}
