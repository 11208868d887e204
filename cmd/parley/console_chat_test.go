package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"parley/agents/llm/llmtest"
)

func consoleOutlastsAReload(t *testing.T, b *tab) {
	b.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "Once upon a time", Stall: true} })
	b.start("")
	b.signIn(1)
	b.send("tell a story")
	b.see(".bot", "Once upon")
	b.obeyTools()
	b.send("never mind")
	b.send("and then")
	b.seeOnly(".waiting p", "never mind|and then")
	b.fill("Message", "half a thought")
	b.reloadPage()
	b.see(".bot", "Once upon")
	b.seeTyped("half a thought")
	b.fits()
	b.press("Cancel")
	b.seeOnly(".waiting p", "and then")
	b.press("Stop")
	b.see(".bot", "re: and then")
	b.reloadPage()
	b.see(".bot", "Once upon")
	b.seeOnly(".user p, .aside", "tell a story|Stopped.|and then")
	has(t, b.mustCLI("sessions", "replay", strings.TrimPrefix(b.eval(`() => location.hash`), "#/chat/")), "and then")

	b.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Status: http.StatusUnauthorized} })
	b.replace("Message", "")
	b.offer("drop", "notes.txt", "the tide is at six")
	b.send("try this")
	b.see(".notice.bad", "API key")
	b.fits()
	b.obeyTools()
	b.press("Retry")
	b.see(".bot", "re: try this")
	b.seeOnly(".user p, .notice.bad", "tell a story|and then|try this")
	equal(t, "notes of the file", strings.Count(string(b.lastRequest().Body), "saved as"), 1)

	b.model.Script(func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"300"}}}
	})
	b.send("in an outage")
	b.see(".notice.warn", "not answering")
	b.obeyTools()
	b.press("Retry now")
	b.see(".bot", "re: in an outage")
}

func consoleTakesCommands(t *testing.T, b *tab) {
	b.write("agent/skills/haiku/SKILL.md", "---\nname: haiku\ndescription: Writes a haiku\n---\nUse three lines.")
	b.start("agents: {list: [{id: main, workspace: work, agentDir: agent}, {id: helper}]}")
	b.signIn(1)
	for _, typed := range [][2]string{
		{"/help", "/compact"}, {"/model test/two", "test/two"}, {"/status", "Model: test/two"}, {"/allow", "only in a room"},
		{"/nonsense", "don't know"}, {"/usage", "token"}, {"/memory", "no notes"}, {"/stop", "nothing to stop"}, {"/mode plan", "plan"},
	} {
		b.send(typed[0])
		b.seeOnly(".reply > .row code", typed[0])
		b.see(".reply .markdown", typed[1])
		b.fits()
	}
	equal(t, "the requests", len(b.model.Requests()), 0)
	b.send("/note the tide is at six")
	b.see(".waiting", "A note")
	b.send("/haiku on the tide")
	b.see(".bot", "re: on the tide")
	has(t, string(b.lastRequest().Body), "Use three lines.", "the tide is at six", `"model":"two"`)

	// The plan was given as text.
	b.press("Carry out the plan")
	b.see(".bot", "re: I confirm")
	equal(t, "the model may write", slices.Contains(b.lastRequest().Tools, "write_file"), true)
	b.send("/tmp is full again")
	b.see(".bot", "re: /tmp is full again")
	b.seeOnly(".working", "")
	b.send("/agent helper")
	b.see(".room > header small", "helper")
	b.send("/new")
	b.seeOnly("h1, .bot", "Untitled")
}

func consoleSaysWhatBecameOfCalls(_ *testing.T, b *tab) {
	b.start("")
	b.signIn(1)
	const badges = ".call .badge"
	b.send(`bash {"command": "exit 3"}`)
	b.see(".approval", "exit 3")
	b.send("meanwhile")
	b.see(".bot", "re: meanwhile")
	b.seeOnly(badges, "waiting")
	b.press("Approve")
	b.see(".bot", "Exit status 3")
	b.send(`bash {"command": "echo no"}`)
	b.see(".approval", "echo no")
	b.send("/deny")
	b.see(".bot", "denied it")
	b.send(`bash {"command": "echo ran > begun; sleep 60"}`)
	b.press("Approve")
	b.until("the command runs", func() bool { return b.read("work/begun") != "" })
	b.press("Stop")
	b.see(".aside", "Stopped.")
	b.reload("agents: {defaults: {tools: {approvalTimeout: 1s}}}")
	b.send(`bash {"command": "echo late"}`)
	b.see(".aside", "Nobody decided")
	b.seeOnly(badges, "approved later|failed: exit 3|denied|stopped|expired")
	b.fits()
}

func consoleShowsFilesAsTheyAre(t *testing.T, b *tab) {
	const prices = "item;price\npears;-1,50\n=1+1;2,25\n"
	b.start("")
	b.signIn(1)
	b.offer("drop", "prices.csv", prices)
	b.send("")
	b.seeOnly("h1", "prices.csv")
	b.see(".bot", "saved as")
	b.pressIn(".user button", "prices.csv")
	b.seeOnly("dialog td", "pears|-1,50|=1+1|2,25")
	equal(t, "the upload", b.download(), prices)
	b.fits()
	b.press("Close")

	outputs := b.path("state/threads/" + strings.TrimPrefix(b.eval(`() => location.hash`), "#/chat/") + "/user-data/outputs/")
	writeAndOpen := func(name, content string) {
		results := strings.Count(b.texts(".bot"), "result:")
		b.send(fmt.Sprintf(`write_file {"path": %q, "content": %q}`, outputs+"/"+name, content))
		b.until("the file is written", func() bool { return strings.Count(b.texts(".bot"), "result:") > results })
		b.unfold()
		b.pressIn(".panel button", name)
	}
	for _, width := range []string{"40", "80"} {
		writeAndOpen("logo.svg", `<svg xmlns="http://www.w3.org/2000/svg" height="40" width="`+width+`"/>`)
		b.waitFor("a picture as wide as", `(selector, width) => document.querySelector(selector)?.naturalWidth == width`, "dialog img", width)
		b.press("Close")
	}
	writeAndOpen("out.csv", prices)
	b.see("dialog td", "=1+1")
	equal(t, "the table", b.download(), "item;price\npears;-1,50\n'=1+1;2,25\n")
	b.press("Close")

	long := strings.Repeat("wide", 40)
	b.showing(artifactCall("table", long, "sum,note\n=1+1,"+long), artifactCall("code", "a.js", "let a = 1;"))
	b.send("show")
	b.press("Enlarge wide")
	b.see("dialog td", "=1+1")
	has(t, b.download(), "'=1+1,")
	b.fits()
	b.press("Close")
	b.send(long)
	b.see(".bot", "re: wide")
	b.fits()
}

func consoleForksAndFindsThreads(_ *testing.T, b *tab) {
	b.start("")
	b.askInDM(mia, "/mode ask")
	b.askInDM(mia, "from my phone")
	b.askInDM(mia, "where is the Überraschung <hidden>?")
	b.signIn(1)
	b.send("first words")
	b.see(".bot", "re: first words")
	b.press("Rename the thread")
	b.replace("Title", "Tide tables")
	b.fits()
	b.press("Save")
	b.seeOnly("h1", "Tide tables")
	b.tick("Plan")
	b.see(`.composer:has([placeholder$="plan"])`, "")

	b.open("sessions")
	b.see("td", "Mia")
	b.fits()
	b.press("Tide tables")
	b.pressIn("summary", "step/start")
	b.fits()
	b.press("Fork from here")
	b.seeOnly("h1, .aside", "Fork of Tide tables|This fork was made before the answer was finished.")
	b.seeOnly(".choice label:has(:checked)", "Agent")
	b.fits()

	b.open("chat")
	b.fill("Search all threads", "<hidden> überraschung")
	b.seeOnly(".threads a > .clip:first-child", "from my phone")
	b.see(".excerpt", "Überraschung")
	b.fits()
	b.press("from my phone")
	b.press("Continue in a fork")
	b.seeOnly("h1, .choice label:has(:checked)", "Fork of from my phone|Ask")
}
