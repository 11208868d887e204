package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"parley/channels/channeltest"
	"parley/internal/store"
	"parley/internal/store/postgrestest"
)

// These hold a state folder as the first release wrote it, the second with a dump of its database. Every later one
// must open them: see "Stored formats" in docs/install.md.
const (
	formatDir         = "testdata/format1"
	postgresFormatDir = "testdata/format1-postgres"
)

// formatFacts are what was true of such a folder when it was made. Its secrets open nothing else.
type formatFacts struct {
	Rows       map[string]int `json:"rowsByTable,omitempty"`
	Requests   map[string]int `json:"requestsBySession"`
	AdminToken string         `json:"adminToken"`
	UserToken  string         `json:"userToken"`
	Connector  string         `json:"connectorCredential"`
	Approval   string         `json:"waitingApproval"`
	ServiceURL string         `json:"serviceUrl"`
}

// The approval must still wait, however old the folder is.
const formatConfig = `
agentsApi: {enabled: true}
access: {members: []}
agents:
  defaults: {sandbox: {mode: 'off'}, tools: {approvalTimeout: 36500d}}
  list: [{id: main}]
`

const (
	standingCall = `bash {"command":"echo always"}`
	waitingCall  = `bash {"command":"echo at last"}`
)

func TestFormat1Opens(t *testing.T) {
	w, facts := withFormat1(t)
	w.checkFormat1(facts, "")
}

func TestFormat1MovesToPostgres(t *testing.T) {
	w, facts := withFormat1(t)
	rows := w.migrateToPostgres()
	rows["chatter"] = rows["history"]
	for table, want := range facts.Rows {
		equal(t, "rows of "+table, rows[table], want)
	}
	w.checkFormat1(facts, fmt.Sprintf("agentStorage: {backend: db}\nencryptionKey: %s\nserver: {token: %s}\n",
		strings.TrimSpace(w.read("state/encryption-key")), facts.AdminToken))
}

// Its queue has two jobs that a node was running when it was killed, and one that waited for a worker.
func TestFormat1OpensOnPostgres(t *testing.T) {
	w := onTelegram(t)
	facts, url := w.copyFormat(postgresFormatDir), postgrestest.Start(t).NewDatabase(t)
	dump, err := os.ReadFile(filepath.Join(postgresFormatDir, "parley.sql"))
	w.must(err)
	postgrestest.Exec(t, url, string(dump))
	w.putOffRevocation(store.OpenPostgres(t.Context(), url))
	w.database = formatOnPostgres(url)
	w.checkFormat1(facts, "", "another open turn", "a queued turn")
}

func formatOnPostgres(url string) string {
	return fmt.Sprintf("\ndatabase: {backend: postgres, postgresUrl: %q}\nencryptionKey: the-key-that-all-nodes-share", url)
}

func withFormat1(t *testing.T) (*world, formatFacts) {
	w := onTelegram(t)
	facts := w.copyFormat(formatDir)
	w.putOffRevocation(store.Open(t.Context(), w.path("state/parley.db")))
	w.database = ""
	return w, facts
}

func (w *world) copyFormat(dir string) (facts formatFacts) {
	w.must(os.CopyFS(w.path("state"), os.DirFS(filepath.Join(dir, "state"))))
	text, err := os.ReadFile(filepath.Join(dir, "facts.json"))
	w.must(err)
	w.must(json.Unmarshal(text, &facts))
	return facts
}

// putOffRevocation closes the database. The provider that the revocation is for is gone, and its port may be
// someone else's now.
func (w *world) putOffRevocation(db *store.Store, err error) {
	w.must(err)
	w.must(errors.Join(db.Update(w.t.Context(), func(tx store.Tx) error {
		pending, err := tx.Revocations().List()
		equal(w.t, "revocations", len(pending), 1)
		for _, revocation := range pending {
			revocation.Due = time.Now().AddDate(1, 0, 0)
			err = errors.Join(err, tx.Revocations().Put(revocation))
		}
		return err
	}), db.Close()))
}

// migrateToPostgres returns how many rows each table has.
func (w *world) migrateToPostgres() map[string]int {
	w.t.Helper()
	w.onPostgres(postgrestest.Start(w.t))
	w.configure(formatConfig + "database: {backend: sqlite}")
	rows := map[string]int{}
	for _, line := range regexp.MustCompile(`(\w+) +(\d+) rows, verified`).FindAllStringSubmatch(w.mustCLI("migrate", "postgres"), -1) {
		rows[line[1]], _ = strconv.Atoi(line[2]) // it is all digits
	}
	return rows
}

// replayAll returns how many requests each session has. The command fails if a hash differs.
func (w *world) replayAll() map[string]int {
	w.t.Helper()
	requests := map[string]int{}
	for _, record := range w.listSessions() {
		requests[string(record.ID)] = strings.Count(w.mustCLI("sessions", "replay", string(record.ID)), "\n")
	}
	return requests
}

// checkFormat1 also expects one answer to each of some further turns that were left.
func (w *world) checkFormat1(facts formatFacts, more string, turns ...string) {
	w.configure(formatConfig + more + fmt.Sprintf("mcpServers: {notes: {url: %q, oauth: true}}", facts.ServiceURL))
	equal(w.t, "replayed requests", fmt.Sprint(w.replayAll()), fmt.Sprint(facts.Requests))
	has(w.t, w.mustCLI("oauth", "list"), w.person(mia), "connected") // which takes decrypting it
	has(w.t, w.mustCLI("pair", "list"), w.person(mia), "member")
	has(w.t, w.mustCLI("why"), "Mia")
	has(w.t, w.mustCLI("usage", "--days", "36500"), "$8.00")
	equal(w.t, "the admin token", w.adminTokenHolder().token, facts.AdminToken)
	jobs := w.jobs()
	if len(jobs) != 1 || len(w.history(jobs[0].ID)) != 1 {
		w.t.Fatalf("want one schedule with one run, got %+v", jobs)
	}

	w.obeyTools()
	w.start(formatConfig + more) // without the service, which is gone
	turns = append(turns, "an unsent reply", "an open turn")
	for _, text := range turns {
		w.await("re: " + text)
	}
	w.checkFormat1Chats(facts)
	w.checkFormat1API(facts)
	w.runJob(jobs[0].ID)
	w.stop()
	for _, text := range turns {
		equal(w.t, "answers to "+text, len(w.postsWith(text)), 1)
	}
	w.replayAll()
}

func (w *world) checkFormat1Chats(facts formatFacts) {
	telegram, isTelegram := w.Service.(*channeltest.Telegram)
	if !isTelegram {
		w.t.Fatal("the folder's chats are on Telegram")
	}
	id := 1_000_000 // the double would number from 1 again, which the gateway has seen
	say := func(from channeltest.Person, text, answer string) {
		w.t.Helper()
		id++
		w.awaitNew(answer, func() {
			telegram.Push("message", fmt.Sprintf(
				`{"message_id":%d,"date":%d,"from":{"id":%d,"first_name":%q},"chat":{"id":%[3]d,"type":"private"},"text":%[5]q}`,
				id, time.Now().Unix(), from.Number, from.Name, text))
		})
	}
	say(ada, "/approve "+facts.Approval, commandResult+"]\nat last")
	say(ada, "/approvals", "echo always")
	say(ada, standingCall, "/approve") // nothing tells who has changed the workspace since it was approved
	say(mia, `memory_search {"query":"tea"}`, "Mia likes green tea")
	has(w.t, string(w.lastRequest().Body), "They spoke of fruit.")
	say(mia, `grep {"pattern":"quince"}`, "quince and medlar")
}

func (w *world) checkFormat1API(facts formatFacts) {
	ann := threadUser{w, facts.UserToken}
	has(w.t, ann.expect(200, "GET", "/agents/poet", ""), "Speak in verse.")
	has(w.t, ann.expect(200, "GET", "/threads/t/uploads/list", ""), "orders.csv")
	artifact := strings.Join(ann.get("/threads/t/state").Values.Artifacts, " ")
	has(w.t, ann.expect(200, "GET", "/threads/t/artifacts/"+artifact, ""), "<h1>Report</h1>")
	has(w.t, ann.run("once more").said(), "re: a first verse", "re: once more")
	w.dialStandIn(w.addressOfStart(1), facts.Connector, slowTool)
}
