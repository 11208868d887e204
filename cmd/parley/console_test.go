package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"parley/agents/llm/llmtest"
	"parley/channels/channeltest"
)

func TestConsole(t *testing.T) {
	t.Parallel()
	browser := startChromium(t)
	for name, test := range map[string]func(*testing.T, *tab){
		"signs in and out":                  consoleSignsInAndOut,
		"creates an agent and chats":        consoleCreatesAnAgent,
		"streams and stops":                 consoleStreamsAndStops,
		"approves a command":                consoleApprovesACommand,
		"reopens a thread after a restart":  consoleReopensAThread,
		"shows markup as text":              consoleShowsMarkupAsText,
		"shows todos, files and the mode":   consoleShowsTodosAndFiles,
		"shows the playground's rules":      consoleShowsPlaygroundRules,
		"pairs, inspects and forks a guest": consoleFollowsAChannel,
		"pairs and removes a connector":     consolePairsAConnector,
		"connects a service":                consoleConnectsAService,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, channeltest.NewTelegram(t))
			w.obeyTools()
			test(t, newTab(w, browser))
		})
	}
}

func TestConsoleAtBothWidths(t *testing.T) {
	t.Parallel()
	browser := startChromium(t)
	for name, test := range map[string]func(*testing.T, *tab){
		"pairing":   consolePairsOnlyWhoWasChosen,
		"approvals": consoleRunsOnlyWhatWasRead,
		"edits":     consoleLosesNoEdit,
		"sending":   consoleSendsOnce,
		"reloads":   consoleOutlastsAReload,
		"commands":  consoleTakesCommands,
		"calls":     consoleSaysWhatBecameOfCalls,
		"files":     consoleShowsFilesAsTheyAre,
		"forks":     consoleForksAndFindsThreads,
		"rooms":     consoleStandsInForARoom,
		"records":   consoleSaysWhatBecameOfMessages,
		"schedules": consoleManagesSchedules,
		"questions": consoleTeachesAnAnswer,
	} {
		for _, width := range []int{1280, 320} {
			t.Run(fmt.Sprint(name, " ", width), func(t *testing.T) {
				w := newWorld(t, channeltest.NewTelegram(t))
				w.obeyTools()
				b := newTab(w, browser)
				b.resize(width, 760)
				test(t, b)
			})
		}
	}
}

func consoleSignsInAndOut(t *testing.T, b *tab) {
	b.start("")
	_, bare := b.link(1)
	b.visit(bare)
	b.fill("Admin token", "wrong")
	b.press("Sign in")
	b.see("[role=alert]", "not the admin token")

	b.signIn(1)
	lacks(t, b.eval(`() => location.href`), "token")
	equal(t, "what scripts can read", b.eval(`() => document.cookie + localStorage.length + sessionStorage.length`), "00")
	b.visit(bare)
	b.press("Sign out")
	b.see("h1", "Sign in")
	b.visit(bare)
	b.fill("Admin token", strings.TrimSpace(b.mustCLI("token", "show")))
	b.press("Sign in")
	b.press("Agents")
	b.see(".empty", "agentsApi")
}

func consoleCreatesAnAgent(t *testing.T, b *tab) {
	b.start("agentsApi: {enabled: true}")
	b.signIn(1)
	b.press("Agents")
	b.press("New agent")
	b.fill("Name", "Poet")
	b.fill("Soul", "You answer in rhyme.")
	b.press("Create agent")
	b.press("Edit poet")
	b.fill("Model", "test/two")
	b.press("Save")
	b.see(".agent", "test/two")

	b.press("Chat with poet")
	b.send("a **bold** start")
	b.see(".bot strong", "bold")
	b.see(".threads li", "poet")
	has(t, b.lastRequest().System, "You answer in rhyme.")
	equal(t, "the model", b.lastRequest().Model, "two")
}

func consoleStreamsAndStops(t *testing.T, b *tab) {
	b.start("")
	b.signIn(1)
	b.send("hello")
	b.see(".bot", "re: hello")
	b.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "Once upon a time", Stall: true} })
	b.send("tell a story")
	b.see(".bot", "Once upon")
	b.obeyTools()
	b.send("and then")
	b.see(".waiting", "and then")
	b.press("Stop")
	b.see(".bot", "re: and then")
	b.see(".bot", "Once upon")
	lacks(t, b.eval(`() => document.querySelector(".feed").innerText`), "Queued")
	equal(t, "the requests", len(b.model.Requests()), 3)
}

func consoleApprovesACommand(t *testing.T, b *tab) {
	b.start("")
	b.signIn(1)
	b.send(`bash {"command": "echo $((6 * 7))"}`)
	b.see(".approval", "echo $((6 * 7))")
	equal(t, "the requests before the approval", len(b.model.Requests()), 1)
	b.press("Approve")
	b.see(".bot", "42")

	b.send(`bash {"command": "echo $((7 * 111))"}`)
	b.see(".approval", "7 * 111")
	b.press("Approvals")
	b.see(".page .approval", "7 * 111")
	b.press("Deny")
	b.see(".empty", "Nothing waits")
	b.awaitRequests(4)
	b.pressIn(".side a", "Chat")
	b.pressIn(".threads a", "bash")
	b.see(".call", "denied")
	lacks(t, b.lastRequest().Messages[len(b.lastRequest().Messages)-1].Text, "777")
}

func consoleReopensAThread(t *testing.T, b *tab) {
	b.start("")
	b.signIn(1)
	b.send("remember the lighthouse")
	b.see(".bot", "re: remember the lighthouse")
	b.stop()
	b.see("[role=alert]", "does not answer")

	b.restart()
	b.signIn(2)
	b.press("remember the lighthouse")
	b.see(".bot", "re: remember the lighthouse")
	b.send("go on")
	b.see(".bot", "re: go on")
	has(t, b.lastRequest().Messages[0].Text, "lighthouse")

	b.press("Delete the thread")
	b.pressIn("dialog button", "Delete")
	b.see(".threads", "will be listed here")
}

func consoleShowsMarkupAsText(t *testing.T, b *tab) {
	var fetched atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Add(1) }))
	defer elsewhere.Close()
	markup := fmt.Sprintf(`<img src=x onerror="window.ran=1"> <script>window.ran=1</script>

<iframe src="%[1]s/frame"></iframe><style>body{display:none}</style>

[one](javascript:window.ran=1) [two](&#106;avascript:window.ran=1) [three](/api/session) ![four](%[1]s/pixel) *end*`, elsewhere.URL)
	b.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: markup} })
	b.start("")
	b.signIn(1)
	b.send(markup)
	b.see(".bot em", "end")
	b.see(".bot", "<script>window.ran=1</script>")
	b.see(".user", "<img src=x onerror=")

	equal(t, "active elements", b.eval(`() => document.querySelectorAll("main :is(img, script, iframe, style)").length`), "0")
	equal(t, "the links", b.eval(`() => [...document.querySelectorAll(".message a")].map((a) => a.href).join()`), elsewhere.URL+"/pixel")
	equal(t, "what ran", b.eval(`() => typeof window.ran`), "undefined")
	equal(t, "requests to another host", fetched.Load(), 0)
}

func consoleShowsTodosAndFiles(t *testing.T, b *tab) {
	b.start("")
	b.signIn(1)
	b.write("notes.txt", "the tide is at six")
	b.attach(b.path("notes.txt"))
	b.send(`write_todos {"todos": [{"content": "Read the notes", "status": "completed"}, {"content": "Report"}]}`)
	b.see(".bot", "result:")
	b.see(".todo.completed", "Read the notes")
	b.see(".upload", "notes.txt")
	b.see("[role=meter]", "/ 100K")

	_, outputs, _ := strings.Cut(b.lastRequest().System, "only to show them go in ")
	outputs = strings.TrimSuffix(strings.Fields(outputs)[0], ".")
	b.send(fmt.Sprintf(`write_file {"path": %q, "content": "# Tides"}`, outputs+"/report.md"))
	b.pressIn(".panel button", "report.md")
	b.see("dialog h3", "Tides")
	b.press("Close")

	b.tick("Ask")
	b.see(`.composer:has([placeholder^="Ask"])`, "")
	b.send("only look")
	b.see(".bot", "re: only look")
	lacks(t, fmt.Sprint(b.lastRequest().Tools), "write_file")

	b.tick("Plan")
	b.see(`.composer:has([placeholder$="plan"])`, "")
	b.send(`write_todos {"todos": [{"content": "Chart the tides"}]}`)
	b.see(".todo", "Chart the tides")
	b.press("Carry out the plan")
	b.until("the model may write again", func() bool { return slices.Contains(b.lastRequest().Tools, "write_file") })
}

func consoleShowsPlaygroundRules(t *testing.T, b *tab) {
	b.start("")
	b.signIn(1)
	b.press("Playground")
	b.see("h1", "Playground")
	b.send("anyone there?")
	b.see(".verdict", "no-mention")
	b.tick("Mention")
	b.send("and now?")
	b.see(".bot", "re: and now?")
	b.tick("Guest")
	b.send("/allow")
	b.see(".bot", "Only an admin")
	b.see(".verdict .badge", "command")
	equal(t, "the rules", b.eval(`() => [...document.querySelectorAll(".verdict .badge")].map((e) => e.innerText).join()`), "no-mention,mention,command")
	equal(t, "posts on the real channel", len(b.Posts()), 0)
}

func consoleFollowsAChannel(t *testing.T, b *tab) {
	b.start("channels: {CHANNEL: {dmPolicy: pairing}}")
	b.signIn(1)
	code := pairingCode.FindString(b.ask(saying{From: gus, Text: "let me in"}).Text)
	b.press("Pairing")
	b.see("td", code)
	b.press("Approve")
	b.see("td", "Make admin")
	has(t, b.ask(saying{From: gus, Text: "from my phone"}).Text, "re: from my phone")

	b.press("Messages")
	b.see("td", "not-paired")
	b.see("td", "direct-message")
	b.press("Channels")
	b.see(".card .good", "connected")
	b.press("Usage")
	b.see(".share", "main")

	b.pressIn(".side a", "Chat")
	b.press("from my phone")
	b.see("footer", "takes place on Telegram")
	b.press("Session log")
	b.pressIn("summary", "step/start")
	b.press("Show the request")
	b.tick("As sent")
	b.see("dialog pre", string(b.lastRequest().Body))
	b.press("Close")
	b.press("Fork from here")
	b.send("in the fork")
	b.see(".bot", "re: in the fork")
	has(t, b.lastRequest().Messages[0].Text, "from my phone")
	equal(t, "posts about the fork", len(b.postsWith("in the fork")), 0)
}
