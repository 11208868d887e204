package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"parley/agents/llm"
	"parley/channels/channeltest"
)

func consolePairsOnlyWhoWasChosen(t *testing.T, b *tab) {
	const pairing = "channels: {CHANNEL: {dmPolicy: pairing%s}}"
	o := b.start(fmt.Sprintf(pairing, "")).asOperator()
	for n := 11; n <= 16; n++ {
		b.ask(saying{From: channeltest.Person{Number: n, Name: fmt.Sprint("Stranger", n)}, Text: "let me in"})
	}
	b.signIn(1)
	b.open("pairing")
	b.pointAt("Approve as admin", 0)
	b.inOneMoment(func() {
		b.click()
		b.see("dialog h2", "Make Stranger11 (telegram:11) an admin?")
		b.click()
	})
	b.fits()
	lacks(t, o.get("pairings"), `"rank":"admin"`)
	b.pressIn("dialog button", "Approve as admin")
	b.see("td", "Make member")
	b.clickTwice("Approve")

	// A poll takes a row away from under the pointer, and then one just before the pointer gets there.
	poll := func(person string) {
		o.call("DELETE", "pairings/"+person, "", 204)
		b.until("the row is gone", func() bool { return !strings.Contains(b.texts("td"), person) })
	}
	b.pointAt("Approve", 0)
	poll("telegram:13")
	b.click()
	b.see(".toast", "that click did nothing")
	there := b.page.Mouse.Position()
	b.must(b.page.Mouse.MoveTo(proto.Point{}))
	b.inOneMoment(func() {
		poll("telegram:14")
		b.must(b.page.Mouse.MoveTo(there))
		b.click()
	})
	b.seeOnly("td[data-label=Rank]", "admin|member")
	equal(t, "people who are paired", strings.Count(o.get("pairings"), `"rank"`), 2)
	b.fits()

	b.reload(fmt.Sprintf(pairing, `, allowFrom: ["11"]`))
	b.reloadPage()
	b.press("Revoke")
	b.see("dialog", "The config still admits them as a member, by allowFrom")
	b.pointAt("Revoke", 1)
	b.inOneMoment(func() {
		b.click()
		b.see(".notice", "Stranger11 (telegram:11) is no longer paired. The config still admits")
		b.click()
	})
	b.seeOnly("td[data-label=Rank], dialog", "member")
}

func consoleRunsOnlyWhatWasRead(t *testing.T, b *tab) {
	o := b.start("").asOperator()
	b.showing(touch("first"), touch("second"))
	b.signIn(1)
	b.send("show")
	b.see(".approval", "first")
	b.clickTwice("Approve")
	b.see(".approval", "second")
	b.fits()

	b.showing(touch("third"))
	b.threadOperator().run("show")
	b.open("approvals")
	b.seeOnly(".approval pre", "echo ran > second|echo ran > third")
	b.clickTwice("Always allow")
	b.see("td", "echo ran > second")
	b.until("the second has run", func() bool { return b.read("work/second") != "" })
	has(t, o.get("/api/approvals"), "third")
	b.fits()
	b.press("Revoke")
	b.see("main", "There are none")
	equal(t, "the standing approvals", o.get("standing-approvals"), "[]\n")
	equal(t, "what the third has written", b.read("work/third"), "")
}

func consoleLosesNoEdit(t *testing.T, b *tab) {
	o := b.start("agentsApi: {enabled: true}").asOperator()
	o.call("POST", "/api/agents", `{"name": "poet", "soul": "old soul"}`, 201)
	b.signIn(1)
	b.open("agents/edit/poet")
	b.fill("Description", "It rhymes")
	o.call("PUT", "/api/agents/poet", `{"soul": "new soul"}`, 200)
	b.press("Save")
	b.see(".agent", "It rhymes")
	b.fits()
	has(t, o.get("/api/agents/poet"), "new soul")

	b.press("Edit poet")
	b.replace("Soul", "my soul")
	o.call("PUT", "/api/agents/poet", `{"soul": "their soul"}`, 200)
	b.press("Save")
	b.see("form pre", "their soul")
	b.fits()
	has(t, o.get("/api/agents/poet"), "their soul")
	b.press("Save")
	b.see(".agent", "It rhymes")
	has(t, o.get("/api/agents/poet"), "my soul")

	b.write("config.yaml", b.read("config.yaml")+"nonsense: 1\n")
	b.awaitOutput("is not applied")
	b.open("channels")
	b.see("[role=alert]", "nonsense")
	b.fits()
	b.reload(`channels: {telegram: {botToken: "1:mistyped"}}`)
	b.see(".card .notice", "BotFather")
	b.seeOnly("[role=alert]", "")
	lacks(t, b.texts("main"), "restart")

	b.stop()
	b.eval(`() => document.querySelector("[aria-label=Menu]").click()`)
	b.press("Sign out")
	b.see("dialog", "You are still signed in")
	b.fits()
}

func consoleSendsOnce(t *testing.T, b *tab) {
	o := b.start("").asOperator()
	b.signIn(1)
	b.offer("paste", "notes.txt", "the tide is at six")
	b.fill("Message", "read this")
	for _, lost := range []string{"/threads", "/uploads", "/runs"} {
		b.loseAnswer(lost)
		b.focus("textarea", "Message")
		b.must(b.page.Keyboard.Type(input.Enter))
		b.see("[role=alert]", "it will not run twice")
		b.seeTyped("read this")
	}
	b.fits()
	b.reloadPage()
	b.see(".attachment", "notes.txt")
	b.send("")
	b.see(".bot", "re: read this")

	b.loseAnswer("/runs")
	b.send("once more")
	b.see("[role=alert]", "does not answer")
	b.send("")
	b.seeTyped("")
	b.send("once more")
	b.seeOnly(".bot", "re: read this|re: once more|re: once more")
	b.seeOnly(".upload", "notes.txt")
	equal(t, "the requests", len(b.model.Requests()), 3)
	equal(t, "the threads", strings.Count(o.call("POST", "/api/threads/search", "", 200), `"thread_id"`), 1)

	b.unfold()
	b.press("Delete notes.txt")
	b.see("dialog h2", "Delete notes.txt?")
	b.fits()
	b.pressIn("dialog button", "Delete")
	b.seeOnly(".upload", "")
}

func touch(name string) llm.ToolCall {
	return llm.ToolCall{Name: "bash", Arguments: fmt.Sprintf(`{"command": "echo ran > %s"}`, name)}
}
