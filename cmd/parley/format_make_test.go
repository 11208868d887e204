package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/channels/channeltest"
	"parley/internal/oauthtest"
	"parley/internal/store/postgrestest"
)

var makeFormat = flag.Bool("make-format", false, "write "+formatDir+" and its like anew, which is never done once that format is released")

// formatMaker uses a gateway until it has stored something of every kind.
type formatMaker struct {
	oauthWorld
	telegram *channeltest.Telegram
	facts    formatFacts
}

func TestFormat1IsMade(t *testing.T) {
	m := newFormatMaker(t)
	m.use()
	m.finish()
	m.facts.Rows = m.migrateToPostgres()
	for table, rows := range m.facts.Rows {
		if rows == 0 {
			t.Errorf("nothing here fills the table %s", table)
		}
	}
	m.save(formatDir)
}

func TestFormat1IsMadeOnPostgres(t *testing.T) {
	m := newFormatMaker(t)
	url := postgrestest.Start(t).NewDatabase(t)
	m.database = formatOnPostgres(url)
	m.use()
	// A second open turn takes the last worker, so that the next one stays in the queue.
	asked := len(m.model.Requests())
	m.Say(saying{From: mia, Text: "another open turn"})
	m.awaitRequests(asked + 1)
	before := m.mustCLI("why", "--json")
	m.Say(saying{From: gil, Text: "a queued turn"})
	m.until("it is stored", func() bool { return m.mustCLI("why", "--json") != before })
	m.finish()
	m.save(postgresFormatDir)

	dump, err := exec.Command("pg_dump", "--no-owner", "--no-privileges", "--rows-per-insert=1000", url).Output()
	m.must(err)
	m.checkForPaths("the dump", dump)
	has(t, string(dump), "'running'", "'available'")
	dump = regexp.MustCompile(`(?m)^(--.*|\\\w*restrict .*|)\n`).ReplaceAll(dump, nil)
	m.must(os.WriteFile(filepath.Join(postgresFormatDir, "parley.sql"), dump, 0o644))
}

func newFormatMaker(t *testing.T) *formatMaker {
	if !*makeFormat {
		t.Skip("needs -make-format")
	}
	telegram := channeltest.NewTelegram(t)
	return &formatMaker{oauthWorld: newWorld(t, telegram).withNotes(oauthtest.Options{}), telegram: telegram}
}

func (m *formatMaker) use() {
	m.model.Script(formatReply)
	m.startBots()
	m.admitPeople()
	m.converse()
	m.useTheAPI()
	m.connectServices()
	m.leaveWorkOpen()
}

func (m *formatMaker) finish() {
	m.kill()
	m.mustCLI("migrate", "agents") // so that both ways to keep an agent hold it
	m.leaveAnErasure()
	m.facts.Requests = m.replayAll()
	m.checkEventTypes()
}

func formatReply(r llmtest.Request) llmtest.Reply {
	switch {
	case isSummaryRequest(r):
		return llmtest.Reply{Text: "They spoke of fruit."}
	case strings.HasSuffix(r.LastLine(), " open turn"):
		return llmtest.Reply{Text: "Half of a reply", Stall: true}
	case r.LastLine() == "a dear one":
		return llmtest.Reply{Text: "That was dear.", Usage: llm.Usage{Input: 10, Output: 1_000_000}}
	}
	reply := obedientReply(r)
	reply.Thinking = "private musing"
	return reply
}

// startBots adds Discord, for which Parley stores more than for Telegram.
func (m *formatMaker) startBots() {
	discord, picture := channeltest.NewDiscord(m.t), m.smallPicture()
	avatar := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "image/png")
		_, _ = w.Write(picture) // the wait for the avatar would fail
	}))
	m.t.Cleanup(avatar.Close)
	m.configure(m.config(strings.Replace(formatConfig, "id: main", fmt.Sprintf("id: main, identity: {avatarUrl: %q}", avatar.URL), 1) + fmt.Sprintf(`
limits: {turnsPerMinute: 100, maxConcurrentTurns: 2, dailyTokens: {person: 1000000}}
channels: {telegram: {dmPolicy: pairing, groupPolicy: allowlist, streaming: true}, discord: {%s}}`, credentials(discord))))
	m.restart()
	m.until("the avatar is set", func() bool { return len(discord.Avatars()) > 0 })
}

func (m *formatMaker) dm(from channeltest.Person, text, answer string) channeltest.Post {
	m.t.Helper()
	return m.awaitNew(answer, func() { m.Say(saying{From: from, Text: text}) })
}

func (m *formatMaker) admitPeople() {
	for _, person := range []channeltest.Person{mia, gus, gil} {
		code := regexp.MustCompile(`[A-Z2-9]{8}`).FindString(m.dm(person, "hello", "pair approve").Text)
		m.mustCLI("pair", "approve", code)
	}
	m.dm(channeltest.Person{Number: 5, Name: "Guest"}, "hello", "pair approve")
	m.next(func() { m.Invoke(ada, 1, "allow") })
	m.telegram.Push("message", `{"message_id":900,"date":1800000000,"chat":{"id":-5,"type":"group"},"migrate_to_chat_id":-100}`)
}

func (m *formatMaker) converse() {
	m.awaitNew("re: ", func() {
		m.Say(saying{From: mia, Text: "keep this", File: "fruit.txt", Content: []byte("quince and medlar")})
	})
	m.dm(mia, `memory_write {"text":"Mia likes green tea"}`, "result: ")
	m.dm(mia, `write_todos {"todos":[{"content":"Buy plums"}]}`, "result: ")
	m.dm(mia, `write_file {"path":"list.txt","content":"quince and medlar"}`, "result: ")
	m.dm(mia, "/mode plan", "plan")
	m.dm(mia, longText("a plan"), "re: a plan")
	m.dm(mia, "/mode agent", "agent")
	m.dm(mia, "/compact", "now a summary")
	m.dm(mia, "你好, after the summary", "re: ")
	m.useSchedule(saying{From: mia}, addYearly+`"water the plants"`)
	m.runJob(m.jobs()[0].ID)

	m.dm(ada, "/model other/three", "other/three")
	m.dm(ada, "/think low", "low")
	m.dm(ada, "/approve "+approvalIDIn(m.t, m.dm(ada, standingCall, "approve").Text)+" always", commandResult)
	m.awaitNew("result: ", func() {
		m.Say(saying{From: mia, Room: 1, Mention: true, Text: `memory_write {"text":"The room meets on Mondays"}`})
	})
	m.Say(saying{From: gus, Room: 1, Text: "just chatting"})
}

func (m *formatMaker) useTheAPI() {
	admin, ann := m.adminTokenHolder(), m.newTokenHolder("ann", "--rank", "member")
	m.facts.AdminToken, m.facts.UserToken = admin.token, ann.token
	admin.expect(200, "POST /api/session", fmt.Sprintf(`{"token": %q}`, admin.token))
	ann.expect(201, "POST /api/agents", `{"name": "poet", "soul": "Speak in verse."}`)
	ann.expect(200, "POST /api/threads", `{"thread_id": "t", "assistant_id": "poet", "metadata": {"tag": "kept"}}`)
	thread := threadUser{m.world, ann.token}
	thread.upload(200, "orders.csv", "id,item\n1,plum\n")
	thread.run("a first verse")
	thread.run("create_artifact " + artifactCall("html", "Report", "<h1>Report</h1>").Arguments)
	m.threadUser("sam", "member").run("a dear one")
}

func (m *formatMaker) connectServices() {
	m.facts.ServiceURL = m.notes.URL()
	m.connect(mia)
	m.dm(mia, "notes__whoami {}", "whoami ran as Mia")
	m.connect(gus)
	m.notes.SetDown(true)
	m.dm(gus, "/disconnect notes", "notes")
	m.awaitOutput("not revoked at its provider")
	m.linkFor(saying{From: gil, Text: "/connect notes"})

	gateway := m.addressOfStart(1)
	m.facts.Connector = m.pairStandIn(gateway)
	m.dialStandIn(gateway, m.facts.Connector, slowTool)
	m.dm(gil, "/connector add", "parley connect")
}

func (m *formatMaker) leaveWorkOpen() {
	m.facts.Approval = approvalIDIn(m.t, m.dm(ada, waitingCall, "echo at last").Text)
	m.dm(gus, "an open turn", "Half of a reply")
	m.telegram.Intercept("sendMessage", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusTooManyRequests)
		_, _ = fmt.Fprint(w, `{"ok":false,"error_code":429,"description":"Too Many Requests","parameters":{"retry_after":600}}`) // the wait below would fail
	})
	m.Say(saying{From: gil, Text: "an unsent reply"})
	m.awaitOutput("a send failed")
}

// leaveAnErasure deletes a session while its files are on a drive that refuses.
func (m *formatMaker) leaveAnErasure() {
	bucket := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer bucket.Close()
	m.configure(formatConfig + fmt.Sprintf("drive: {backend: s3, s3: {endpoint: %q, bucket: parley, region: test, accessKey: test, secretKey: test}}", bucket.URL))
	for _, record := range m.listSessions() {
		if strings.HasSuffix(record.Owner, ":sam") {
			m.cli("", "sessions", "delete", string(record.ID))
		}
	}
	m.configure(formatConfig)
}

func (m *formatMaker) checkEventTypes() {
	var stored []string
	for id := range m.facts.Requests {
		stored = append(stored, m.eventTypes(id)...)
	}
	for _, name := range strings.Fields(`turn/start turn/end user/message request/header step/start step/end assistant/message
		tool/call tool/result approval/asked approval/decided compaction mode/set todos/set`) {
		if !slices.Contains(stored, name) {
			m.t.Errorf("no log has the event %s", name)
		}
	}
}

func (m *formatMaker) checkForPaths(name string, content []byte) {
	if bytes.Contains(content, []byte(filepath.Dir(m.dir))) {
		m.t.Errorf("%s holds a path of this machine", name)
	}
}

func (m *formatMaker) save(dir string) {
	m.must(filepath.WalkDir(m.path("state"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		} else if strings.HasSuffix(path, ".lock") {
			return os.Remove(path)
		}
		content, err := os.ReadFile(path)
		m.checkForPaths(path, content)
		return err
	}))
	if m.t.Failed() {
		return
	}
	facts, err := json.MarshalIndent(m.facts, "", "  ")
	m.must(err)
	m.must(os.RemoveAll(dir))
	m.must(os.CopyFS(filepath.Join(dir, "state"), os.DirFS(m.path("state"))))
	m.must(os.WriteFile(filepath.Join(dir, "facts.json"), append(facts, '\n'), 0o644))
}
