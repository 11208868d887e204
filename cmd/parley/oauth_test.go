package main

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/channels/channeltest"
	"parley/internal/oauthtest"
	"parley/internal/store"
	"parley/internal/store/postgrestest"
)

func TestTwoPeopleInOneRoomEachActAsThemselves(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		o := w.withNotes(oauthtest.Options{}).run("agents: {defaults: {groupChat: {threadMode: 'off'}}}")
		inRoom := func(from channeltest.Person, text string) saying {
			return saying{From: from, Room: 1, Mention: true, Text: text}
		}
		link := o.linkFor(inRoom(ada, "/connect NOTES"))
		o.await("privately")
		has(t, o.newVisitor().visit(http.StatusOK, "GET", link), "Ada", w.person(ada))
		has(t, o.newVisitor().signIn(link, "ada-at-work"), "notes is connected")
		has(t, o.result(inRoom(ada, "notes__whoami")), "whoami ran as ada-at-work")

		link = o.linkFor(inRoom(mia, "notes__whoami"))
		equal(t, "what Mia is offered", fmt.Sprint(o.offered()), "[notes__connect_account]")
		answer := o.awaitNew("result: ", func() { o.newVisitor().signIn(link, "mia-at-home") })
		has(t, answer.Text, "whoami ran as mia-at-home")
		equal(t, "where Mia is answered", answer.Chat, w.RoomID(1))
		for _, message := range o.lastRequest().Messages {
			if message.Role == llm.Tool {
				lacks(t, message.Text, "ada-at-work")
			}
		}

		o.notes.ExpireTokens()
		has(t, o.result(inRoom(ada, "notes__echo")), "echo ran as ada-at-work with Bearer")
		has(t, o.result(inRoom(mia, "notes__whoami")), "whoami ran as mia-at-home")
		counts := o.notes.Counts()
		equal(t, "calls", fmt.Sprint(counts.Calls), "[ada-at-work whoami mia-at-home whoami ada-at-work echo mia-at-home whoami]")
		equal(t, "registrations, refreshes and replays", fmt.Sprint(counts.Registrations, counts.Refreshes, counts.Replays), "1 2 0")
		for _, post := range o.postsWith("/oauth/") {
			equal(t, "a link is in the room", post.Chat == w.RoomID(1), false)
		}
	})
}

func TestALinkWorksOnceAndInOneBrowser(t *testing.T) {
	needsSQLite(t)
	o := onTelegram(t).withNotes(oauthtest.Options{}).run("")
	marked := channeltest.Person{Number: mia.Number, Name: "<b>Mia"}
	link, own, other := o.linkFor(saying{From: marked, Text: "/connect notes"}), o.newVisitor(), o.newVisitor()
	has(t, other.visit(http.StatusOK, "GET", link), "&lt;b&gt;Mia")
	other.visit(http.StatusOK, "HEAD", link)
	other.visit(http.StatusGone, "GET", link+"X")

	abandoned, callback := own.consent(link, "mia"), own.consent(link, "mia")
	own.visit(http.StatusGone, "GET", abandoned)
	has(t, other.visit(http.StatusGone, "POST", link), "expired")
	has(t, other.visit(http.StatusForbidden, "GET", callback), "another browser")
	own.visit(http.StatusGone, "GET", strings.Split(callback, "?")[0])
	own.visit(http.StatusOK, "GET", callback)
	own.visit(http.StatusGone, "GET", callback)
	own.visit(http.StatusGone, "POST", link)

	link = o.linkFor(saying{From: ada, Text: "/connect notes"})
	own.visit(http.StatusBadGateway, "GET", strings.Replace(own.consent(link, "ada"), "iss=http", "iss=https", 1))
	o.await("is not connected")
	lacks(t, o.mustCLI("oauth", "list"), "Ada")

	link = o.linkFor(saying{From: ada, Text: "/connect notes"})
	callback = own.consent(link, "ada")
	db, err := store.Open(t.Context(), o.path("state/parley.db"))
	o.must(err)
	o.must(db.Update(t.Context(), func(tx store.Tx) error {
		was, err := tx.ConsentLinks().Get(fmt.Sprintf("%x", sha256.Sum256([]byte(path.Base(link)))))
		expired := was
		expired.Expires = time.Now()
		return errors.Join(err, tx.ConsentLinks().Swap(was, expired))
	}))
	o.must(db.Close())
	own.visit(http.StatusGone, "GET", link)
	own.visit(http.StatusGone, "GET", callback)
}

func TestAWaitingTurnOutlastsARestartAndGetsTheRealTools(t *testing.T) {
	o := onTelegram(t).withNotes(oauthtest.Options{}).run("agents: {defaults: {model: other/three, tools: {allow: [notes__whoami]}}}")
	o.model.Script(func(r llmtest.Request) llmtest.Reply {
		if last := r.Messages[len(r.Messages)-1]; strings.Contains(last.Text, "ran as") {
			return llmtest.Reply{Text: "result: " + last.Text}
		}
		return llmtest.Reply{Thinking: "musing", Calls: []llm.ToolCall{{Name: r.Tools[0], Arguments: "{}"}}}
	})
	link := o.linkFor(saying{From: mia, Text: "who am I?"})
	has(t, o.ask(saying{From: mia, Text: "/status"}).Text, "waiting for a service")
	has(t, o.ask(saying{From: ada, Text: "/approve"}).Text, "No such request")
	o.killOnceSent()
	o.restart()
	o.until("it listens again", func() bool { return strings.Count(o.output.String(), "/healthz") == 2 })
	base := strings.TrimSuffix(threadUser{world: o.world}.apiURL(), "/api")
	o.newVisitor().signIn(base+link[strings.Index(link, "/oauth/"):], "mia")
	o.await("result: whoami ran as mia")
	o.stop()
	var sessions []struct{ ID string }
	o.must(json.Unmarshal([]byte(o.mustCLI("sessions", "list", "--json")), &sessions))
	equal(t, "turns", strings.Count(o.mustCLI("sessions", "export", sessions[0].ID), `"turn/start"`), 1)
	o.mustCLI("sessions", "replay", sessions[0].ID)
}

func TestAWaitBlocksNobodyAndConnectingApprovesNothing(t *testing.T) {
	o := onTelegram(t).withNotes(oauthtest.Options{}).run("")
	link := o.linkFor(saying{From: mia, Room: 1, Mention: true, Text: "notes__post"})
	o.awaitNew("re: hello", func() { o.Say(saying{From: ada, Room: 1, Mention: true, Text: "hello"}) })
	o.connect(ada)
	o.awaitNew("Approval needed", func() { o.newVisitor().signIn(link, "Mia") })
	equal(t, "calls before the approval", len(o.notes.Counts().Calls), 0)

	// An approved call that is turned away waits for its asker, and needs no second approval.
	o.notes.Withdraw("Mia")
	post := o.awaitNew("/oauth/connect/", func() { o.Say(saying{From: ada, Room: 1, Text: "/approve"}) })
	equal(t, "who is asked", post.Chat, o.DirectID(mia))
	o.newVisitor().signIn(connectLink.FindString(post.Text), "Mia")
	o.await("result: post ran as Mia")
	equal(t, "calls", fmt.Sprint(o.notes.Counts().Calls), "[Mia post]")
}

func TestAWaitEnds(t *testing.T) {
	t.Parallel()
	t.Run("when it is declined", func(t *testing.T) {
		o := onTelegram(t).withNotes(oauthtest.Options{}).run("")
		has(t, o.newVisitor().signIn(o.linkFor(saying{From: mia, Text: "notes__whoami"}), ""), "declined")
		o.await("chose not to connect notes")
	})
	t.Run("on stop", func(t *testing.T) {
		o := onTelegram(t).withNotes(oauthtest.Options{}).run("")
		link := o.linkFor(saying{From: mia, Text: "notes__whoami"})
		has(t, o.ask(saying{From: mia, Text: "/stop"}).Text, "Stopped")
		o.newVisitor().signIn(link, "mia")
		o.stop()
		equal(t, "model requests", len(o.model.Requests()), 1)
	})
	t.Run("on expiry", func(t *testing.T) {
		o := onTelegram(t).withNotes(oauthtest.Options{}).run("agents: {defaults: {tools: {approvalTimeout: 50ms}}}")
		link := o.linkFor(saying{From: mia, Text: "notes__whoami"})
		o.await("was not connected in time")
		o.newVisitor().signIn(link, "mia")
		o.stop()
		equal(t, "calls", len(o.notes.Counts().Calls), 0)
	})
}

func TestAnOutageKeepsAGrantAndARefusalAsksAgain(t *testing.T) {
	o := onTelegram(t).withNotes(oauthtest.Options{}).run("")
	o.connect(mia)
	const three = "notes__whoami notes__echo notes__whoami"
	has(t, o.result(saying{From: mia, Text: "notes__whoami"}), "ran as Mia")

	o.notes.SetDown(true)
	o.notes.ExpireTokens()
	failed := o.result(saying{From: mia, Text: "notes__whoami"})
	has(t, failed, "nothing was done", "try again later")
	o.notes.SetDown(false)
	equal(t, "calls that ran", strings.Count(o.result(saying{From: mia, Text: three}), "ran as Mia"), 3)
	equal(t, "refreshes", o.notes.Counts().Refreshes, 1)

	o.notes.Withdraw("Mia")
	link := o.linkFor(saying{From: mia, Text: three})
	lacks(t, o.mustCLI("oauth", "list"), "Mia")
	o.notes.ForgetClients()
	answer := o.awaitNew("result: ", func() { o.newVisitor().signIn(link, "Other") })
	equal(t, "calls that went on", strings.Count(answer.Text, "ran as Other"), 3)
	equal(t, "registrations", o.notes.Counts().Registrations, 2)

	link = o.linkFor(saying{From: mia, Text: "notes__audit"})
	o.newVisitor().signIn(link, "Other")
	o.await("audit ran as Other")
}

func TestARefusedResourceNamesItsRemedyAndTheRemedyWorks(t *testing.T) {
	o := onTelegram(t).withNotes(oauthtest.Options{}).run("")
	o.connect(mia)
	whoami, connect := saying{From: mia, Text: "notes__whoami"}, saying{From: ada, Text: "/connect notes"}
	has(t, o.result(whoami), "ran as Mia")
	browser := o.newVisitor()
	callback := browser.consent(o.linkFor(connect), "Ada")

	o.notes.ActLikeEntra("api://notes")
	o.notes.ExpireTokens()
	has(t, browser.visit(http.StatusBadGateway, "GET", callback), "oauth.resource")
	has(t, browser.visit(http.StatusBadGateway, "GET", browser.consent(o.linkFor(connect), "Ada")), "oauth.resource")
	has(t, o.result(whoami), "oauth.resource")
	o.until("the log names the remedy for each", func() bool { return strings.Count(o.output.String(), "oauth.resource") >= 3 })

	restartWith := func(keys string) {
		o.stop()
		o.start(strings.Replace(o.config(""), "oauth: true", "oauth: {"+keys+"}", 1))
	}
	signInAndRefresh := func() {
		o.connect(ada)
		o.notes.ExpireTokens()
		has(t, o.result(saying{From: ada, Text: "notes__whoami"}), "ran as Ada")
	}
	restartWith("resource: false, scopes: [basic]")
	has(t, o.result(whoami), "ran as Mia") // with the grant from before
	has(t, o.result(saying{From: mia, Text: "notes__audit"}), "add to oauth.scopes")
	signInAndRefresh()

	restartWith("resource: 'api://notes'")
	signInAndRefresh()
}

func TestNobodyElsesTurnUsesAToken(t *testing.T) {
	w := onTelegram(t)
	o := w.withNotes(oauthtest.Options{}).run(fmt.Sprintf(`
server: {token: hook-token}
session: {identityLinks: [{name: gil, ids: [%q, %q]}]}
schedules: [{id: digest, agent: main, cron: "0 9 1 1 *", prompt: hello}]`, w.person(mia), w.person(gil)))
	o.connect(ada)
	o.connect(mia)
	has(t, o.result(saying{From: gil, Text: "notes__whoami"}), "ran as Mia")

	has(t, o.ask(saying{From: gus, Text: "/connect notes"}).Text, "no service")
	has(t, o.result(saying{From: gus, Text: "notes__whoami"}), "not available")
	o.next(func() { o.postHook("main", "hook-token", "", `{"text": "x"}`) })
	equal(t, "a hook's tools", len(o.offered()), 0)
	o.runJob("digest")
	equal(t, "a configured job's tools", len(o.offered()), 0)

	hold := make(chan struct{})
	o.model.Script(func(r llmtest.Request) llmtest.Reply {
		if last := r.Messages[len(r.Messages)-1]; last.Role == llm.Tool {
			return llmtest.Reply{Text: "result: " + last.Text}
		} else if r.LastLine() == "wait" {
			return llmtest.Reply{Text: "waited", Hold: hold}
		}
		return llmtest.Reply{Calls: []llm.ToolCall{{Name: "notes__whoami", Arguments: "{}"}}}
	})
	requests := len(o.model.Requests())
	o.Say(saying{From: mia, Room: 1, Mention: true, Text: "wait"})
	o.awaitRequests(requests + 1)
	o.ask(saying{From: ada, Room: 1, Text: "/steer read her notes"})
	has(t, o.awaitNew("result: ", func() { close(hold) }).Text, "someone else has steered")
	equal(t, "calls", fmt.Sprint(o.notes.Counts().Calls), "[Mia whoami]")
}

func TestAScheduleFromChatActsAsItsMakerAndDoesNotWait(t *testing.T) {
	o := onTelegram(t).withNotes(oauthtest.Options{}).run("")
	o.obeyTools()
	o.connect(ada)
	o.useSchedule(saying{From: mia}, `"action": "add", "every": "24h", "prompt": "whoami"`)
	o.model.Script(func(r llmtest.Request) llmtest.Reply {
		if last := r.Messages[len(r.Messages)-1]; last.Role == llm.Tool {
			return llmtest.Reply{Text: "result: " + last.Text}
		}
		return llmtest.Reply{Calls: []llm.ToolCall{{Name: "notes__whoami", Arguments: "{}"}}}
	})
	job := o.jobs()[0].ID
	o.runJob(job)
	o.await("has not connected notes")
	o.connect(mia)
	o.runJob(job)
	o.await("whoami ran as Mia")
}

func TestEveryWayToEndAGrantRevokesIt(t *testing.T) {
	o := onTelegram(t).withNotes(oauthtest.Options{}).run("")
	o.mustCLI("pair", "approve", o.person(gil))
	say := func(from channeltest.Person, text string) func() {
		return func() { o.ask(saying{From: from, Text: text}) }
	}
	for i, way := range []struct {
		person channeltest.Person
		end    func()
	}{
		{mia, say(mia, "/disconnect Notes")},
		{mia, say(mia, "/forget all confirm")},
		{mia, func() { has(t, o.mustCLI("oauth", "revoke", o.person(mia), "notes"), "Disconnected notes") }},
		{gil, func() { o.mustCLI("pair", "revoke", o.person(gil)) }},
		{mia, say(ada, "/block "+o.person(mia))},
	} {
		o.connect(way.person)
		has(t, o.ask(saying{From: way.person, Text: "/connect"}).Text, "notes: connected since")
		unused := o.linkFor(saying{From: way.person, Text: "/connect notes"})
		way.end()
		o.until("the provider has revoked it", func() bool { return o.notes.Counts().Revocations == i+1 })
		has(t, o.mustCLI("oauth", "list"), "Nobody")
		o.newVisitor().visit(http.StatusGone, "GET", unused)
	}
	has(t, o.ask(saying{From: ada, Text: "/disconnect notes"}).Text, "have not connected")
	has(t, o.ask(saying{From: ada, Text: "/connect nodes"}).Text, "no such service", "notes: not connected")
	_, status := o.cli("", "oauth", "revoke", o.person(ada))
	equal(t, "status", status, exitFailure)
}

func TestAGrantIsBoundToItsKeyAndItsServer(t *testing.T) {
	needsSQLite(t)
	o := onTelegram(t).withNotes(oauthtest.Options{}).run("")
	o.connect(mia)
	info, err := os.Stat(o.path("state/encryption-key"))
	o.must(err)
	equal(t, "the key's mode", info.Mode().Perm(), 0o600)
	o.mustCLI("backup", "all.zip")
	archive, err := zip.OpenReader(o.path("all.zip"))
	o.must(err)
	equal(t, "the key is in the backup", slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.Contains(f.Name, "encryption-key") }), false)
	o.must(archive.Close())

	key := strings.TrimSpace(o.read("state/encryption-key"))
	o.must(os.Remove(o.path("state/encryption-key")))
	o.linkFor(saying{From: mia, Text: "notes__whoami"})
	has(t, o.mustCLI("oauth", "list"), "wrong-key")
	report, _ := o.cli("", "doctor")
	has(t, report, "does not open 1 of the 1", "Parley registers itself", "server.publicUrl")
	o.ask(saying{From: mia, Text: "/stop"})
	o.stop()
	o.run("encryptionKey: " + key)
	has(t, o.result(saying{From: mia, Text: "notes__whoami"}), "ran as Mia")

	o.stop()
	o.start(strings.Replace(o.config("encryptionKey: "+key), "/mcp", "/mcp?moved", 1))
	o.linkFor(saying{From: mia, Text: "notes__whoami"})
	has(t, o.mustCLI("oauth", "list"), "url-changed")
	equal(t, "calls", len(o.notes.Counts().Calls), 1)
}

func TestAUserOfTheAPIConnectsForThemselves(t *testing.T) {
	o := onTelegram(t).withNotes(oauthtest.Options{}).run("")
	operator, ann := o.threadOperator(), o.threadUser("ann", "member")
	waiting := ann.run("notes__whoami").Approvals[0].ID
	has(t, ann.expect(200, "GET", "/threads/t", ""), `"service":"notes"`, `"status":"interrupted"`)
	equal(t, "what the operator may decide", operator.expect(200, "GET", "/approvals", ""), "[]\n")
	operator.expect(404, "POST", "/approvals/"+waiting, `{"approved": true}`)
	for account, user := range map[string]threadUser{"boss": operator, "ann": ann} {
		var link struct{ URL string }
		o.must(json.Unmarshal([]byte(user.expect(201, "POST", "/services/notes/link", "")), &link))
		o.newVisitor().signIn(link.URL, account)
	}
	o.until("the run goes on", func() bool { return strings.Contains(ann.get("/threads/t").Values.said(), "result: whoami ran as ann") })
	has(t, operator.run("notes__whoami").said(), "ran as boss")
	has(t, ann.expect(200, "GET", "/services", ""), `"connected":true`)
	o.threadUser("guest", "guest").expect(404, "POST", "/services/notes/link", "")

	o.mustCLI("token", "revoke", "ann")
	operator.expect(204, "DELETE", "/services/notes", "")
	operator.expect(404, "DELETE", "/services/notes", "")
	o.until("both are revoked", func() bool { return o.notes.Counts().Revocations == 2 })
	equal(t, "posts", len(o.Posts()), 0)
}

func consoleConnectsAService(t *testing.T, b *tab) {
	b.withNotes(oauthtest.Options{SignedIn: "boss"}).run("")
	b.signIn(1)
	b.send("notes__whoami")
	b.see(".approval", "notes is not connected")
	opened := b.patient().WaitOpen()
	b.press("Connect notes")
	page, err := opened()
	b.must(err)
	popup := &tab{world: b.world, page: page}
	popup.see("main", "api:default")
	popup.press("Continue to notes")
	popup.see("h1", "notes is connected")
	b.must(page.Context(t.Context()).Close())
	_, err = b.page.Activate()
	b.must(err)
	b.see("main", "result: whoami ran as boss")
	b.press("Services")
	b.press("Disconnect")
	b.see("table", "not connected")
}

func TestASubAgentActsAsWhoeverAskedAndDoesNotWait(t *testing.T) {
	o := onTelegram(t).withNotes(oauthtest.Options{}).run("")
	o.obeyTools()
	o.connect(ada)
	const spawn = `spawn_agent {"task": "notes__whoami {}"}`
	has(t, o.result(saying{From: mia, Text: spawn}), "has not connected notes")
	has(t, o.result(saying{From: ada, Text: spawn}), "whoami ran as Ada")
}

func TestAConfiguredClientAndAPublicURLAreUsed(t *testing.T) {
	o := onTelegram(t).withNotes(oauthtest.Options{NoRegistration: true})
	const public = "https://bots.invalid/parley"
	o.start(o.config("server: {publicUrl: " + public + "}"))
	base := strings.TrimSuffix(threadUser{world: o.world}.apiURL(), "/api")
	_, link, _ := strings.Cut(o.ask(saying{From: mia, Text: "/connect notes"}).Text, public)
	link = base + strings.Fields(link)[0]
	has(t, o.newVisitor().visit(http.StatusBadGateway, "POST", link), "still works")
	o.awaitOutput("set oauth.clientId")

	o.write(".env", "SECRET="+oauthtest.ClientSecret)
	o.configure(strings.Replace(o.config("server: {publicUrl: "+public+"}"), "true", fmt.Sprintf("{clientId: %s, clientSecret: $SECRET}", oauthtest.ClientID), 1))
	o.awaitOutput("config reloaded")
	to, err := url.Parse(o.newVisitor().visit(http.StatusSeeOther, "POST", link))
	o.must(err)
	equal(t, "client", to.Query().Get("client_id"), oauthtest.ClientID)
	equal(t, "callback", to.Query().Get("redirect_uri"), public+"/oauth/callback")
}

func TestASignInCrossesNodes(t *testing.T) {
	w := onTelegram(t)
	w.onPostgres(postgrestest.Start(t))
	o := w.withNotes(oauthtest.Options{})
	o.configure(o.config(""))
	first, second := w.startNode(), w.startNode()
	w.afterFailover("a node connects", w.Connected)
	at := func(n *node, address string) string { return n.url + address[strings.Index(address, "/oauth/"):] }

	browser, link := o.newVisitor(), o.linkFor(saying{From: mia, Text: "notes__whoami"})
	browser.visit(http.StatusOK, "GET", at(second, browser.consent(at(first, link), "mia")))
	o.await("result: whoami ran as mia")
	o.notes.ExpireTokens()
	equal(t, "calls that ran", strings.Count(o.result(saying{From: mia, Text: "notes__whoami notes__echo"}), "ran as mia"), 2)
	o.ask(saying{From: mia, Text: "/disconnect notes"})
	w.afterFailover("the provider has revoked it", func() bool { return o.notes.Counts().Revocations == 1 })
	equal(t, "refreshes", o.notes.Counts().Refreshes, 1)
}
