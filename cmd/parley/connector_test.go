package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"parley/channels/channeltest"
)

const (
	privateNote = "the key is under the mat"
	readNote    = `laptop__read_file {"path":"note.txt"}`
	writeNote   = `laptop__write_file {"path":"new.txt","content":"hello"}`
	notOffered  = "is not available in this turn"
)

var pairingCommand = regexp.MustCompile(`parley connect (\S+) --code (\w+) --folder \.`)

// laptop is someone's own machine: a home without a gateway's config, and `parley connect` in it.
type laptop struct {
	*world
	process *exec.Cmd
}

func (w *world) newLaptop() *laptop {
	home := w.t.TempDir()
	l := &laptop{world: &world{t: w.t, dir: filepath.Join(home, "shared")}}
	l.env = []string{asParley + "=1", "HOME=" + home, "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
	l.write("note.txt", privateNote)
	l.write("../outside.txt", "not on offer")
	w.t.Cleanup(func() {
		l.crash()
		if w.t.Failed() || strings.Contains(l.output.String(), "DATA RACE") {
			w.t.Errorf("the connector printed:\n%s", l.output.String())
		}
	})
	return l
}

// pairingArguments returns those of the command that a text holds.
func pairingArguments(t *testing.T, text string, more ...string) []string {
	t.Helper()
	found := pairingCommand.FindString(text)
	if found == "" {
		t.Fatalf("%q holds no command to pair with", text)
	}
	return slices.Concat(strings.Fields(found)[1:], []string{"--name", "laptop"}, more)
}

// pairLaptop runs the command that a person gets in their DM.
func (w *world) pairLaptop(owner channeltest.Person, more ...string) *laptop {
	w.t.Helper()
	w.awaitOutput("/healthz")
	return w.newLaptop().connect(pairingArguments(w.t, w.askInDM(owner, "/connector add"), more...)...)
}

func (l *laptop) connect(args ...string) *laptop {
	l.t.Helper()
	before := l.timesOnline()
	l.process = l.command(args...)
	l.process.Stdout, l.process.Stderr = &l.output, &l.output
	l.must(l.process.Start())
	l.until("the connector is online", func() bool { return l.timesOnline() > before })
	return l
}

func (l *laptop) timesOnline() int { return strings.Count(l.output.String(), "Online at") }

func (l *laptop) exitStatus() int {
	_ = l.process.Wait() // the status says how it ended
	status := l.process.ProcessState.ExitCode()
	l.process = nil
	return status
}

func (l *laptop) crash() {
	if l.process != nil {
		_ = l.process.Process.Kill() // it may have ended already
		l.exitStatus()
	}
}

func (l *laptop) interrupt() {
	l.t.Helper()
	l.must(l.process.Process.Signal(syscall.SIGINT))
	equal(l.t, "the connector's exit status", l.exitStatus(), 0)
}

func (l *laptop) awaitRemoval() {
	l.t.Helper()
	l.awaitOutput("has been removed at the gateway; to pair it again")
	equal(l.t, "the connector's exit status", l.exitStatus(), exitFailure)
}

// credential returns the one that is saved, and its file.
func (l *laptop) credential() (secret, file string) {
	l.t.Helper()
	files := slices.Concat(l.glob("../.config/parley/connectors/*.json"), l.glob("../Library/*/parley/connectors/*.json"))
	if len(files) != 1 {
		l.t.Fatalf("the saved pairings are %v", files)
	}
	saved, err := os.ReadFile(files[0])
	l.must(err)
	var pairing struct{ Credential string }
	l.must(json.Unmarshal(saved, &pairing))
	return pairing.Credential, files[0]
}

func (l *laptop) glob(pattern string) []string {
	files, err := filepath.Glob(l.path(pattern))
	l.must(err)
	return files
}

func (w *world) connectors() (listed []connectorRecord) {
	w.t.Helper()
	w.must(json.Unmarshal([]byte(w.mustCLI("connector", "list", "--json")), &listed))
	return listed
}

// frontDoor is a reverse proxy with a lasting address. It leads to where lead last pointed it.
func frontDoor(t *testing.T) (address string, lead func(gateway string)) {
	var target atomic.Pointer[url.URL]
	server := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(target.Load()) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(server.Close)
	return server.URL, func(gateway string) {
		target.Store(&url.URL{Scheme: "http", Host: strings.TrimPrefix(gateway, "http://")})
	}
}

// addressOfStart returns that of the nth gateway that was started.
func (w *world) addressOfStart(n int) string {
	w.t.Helper()
	w.until("the gateway listens", func() bool { return strings.Count(w.output.String(), "/healthz") >= n })
	return healthAddress.FindAllStringSubmatch(w.output.String(), -1)[n-1][1]
}

func TestAConnectorServesAFileToItsOwnerAndNobodyElse(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.startWithTools("access: {tools: {guest: {allow: ['*']}}}")
		w.awaitOutput("/healthz")
		offer := w.next(func() { w.Invoke(mia, 0, "connector add") })
		l := w.newLaptop().connect(pairingArguments(t, offer.Text)...)
		has(t, w.askInDM(mia, readNote), privateNote)
		w.until("the machine shows the call", func() bool { return strings.Contains(l.output.String(), `read_file {"path":"note.txt"}`) })

		has(t, w.askInRoom(mia, readNote), notOffered)
		has(t, w.askInDM(ada, readNote), notOffered)
		has(t, w.askInDM(gus, readNote), notOffered)
		has(t, w.threadOperator().run(readNote).said(), notOffered)
		equal(t, "calls served", strings.Count(l.output.String(), "read_file"), 1)
		equal(t, "posts with the note", len(w.postsWith(privateNote)), 1)
	})
}

func TestAConnectorsFolderIsAllThatItOffers(t *testing.T) {
	w := onTelegram(t).startWithTools("")
	l := w.pairLaptop(mia)
	l.must(os.Symlink(l.path("../outside.txt"), l.path("link.txt")))
	for _, path := range []string{"../outside.txt", "link.txt", l.path("../outside.txt")} {
		has(t, w.askInDM(mia, fmt.Sprintf(`laptop__read_file {"path":%q}`, path)), "result: Error: the path leads outside")
	}
	lacks(t, w.askInDM(mia, `laptop__grep {"pattern":"offer"}`), "not on offer")
	has(t, w.askInDM(mia, writeNote), notOffered)

	secret, file := l.credential()
	info, err := os.Stat(file)
	l.must(err)
	equal(t, "the credential's permissions", info.Mode().Perm(), 0o600)
	w.stop()
	lacks(t, w.output.String()+l.output.String()+w.read("state/parley.db")+w.read("state/parley.db-wal"), secret)
}

func TestInASharedSessionAConnectorsCallsStayItsOwners(t *testing.T) {
	w := onTelegram(t).startWithTools("session: {dmScope: main}")
	w.pairLaptop(mia)
	w.pairLaptop(ada).write("note.txt", "ada's own")
	has(t, w.askInDM(mia, readNote), privateNote)
	has(t, w.askInDM(ada, readNote), "ada's own")
	equal(t, "the results that Ada's turn sees", toolResultsIn(w), "ada's own")
	w.askInDM(mia, "hello")
	equal(t, "the results that Mia's turn sees", toolResultsIn(w), privateNote)

	release := w.holdModel("slowly")
	defer release()
	asked := len(w.model.Requests())
	w.Say(saying{From: mia, Text: "slowly"})
	w.awaitRequests(asked + 1)
	has(t, w.askInDM(ada, "/steer read her notes"), "only they may steer it")
}

func toolResultsIn(w *world) (results string) {
	for _, message := range w.lastRequest().Messages {
		if message.CallID != "" {
			results += message.Text
		}
	}
	return results
}

func TestNoUnattendedTurnOrSubAgentGetsAConnector(t *testing.T) {
	w := onTelegram(t).startWithTools("server: {token: hook-token}")
	w.pairLaptop(ada)
	has(t, w.askInDM(ada, readNote), privateNote)
	lacksConnector := func(who string) {
		t.Helper()
		lacks(t, who+": "+strings.Join(w.lastRequest().Tools, " "), "laptop__")
	}

	hook := w.next(func() { w.postHook("main", "hook-token", "", `{"text": "x"}`) })
	equal(t, "the hook's chat", hook.Chat, w.DirectID(ada))
	lacksConnector("a hook")

	has(t, w.askInDM(ada, `schedule {"action":"add","every":"1h","prompt":"look"}`), "Scheduled")
	w.next(func() { w.runJob(w.jobs()[0].ID) })
	lacksConnector("a schedule")

	has(t, w.askInDM(ada, fmt.Sprintf(`spawn_agent {"task":%q}`, readNote)), notOffered)

	w.stop()
	w.start("agents: {defaults: {heartbeat: {every: 1s, prompt: Look round}}}")
	w.until("the heartbeat runs", func() bool { return strings.Contains(w.lastRequest().Messages[0].Text, "Look round") })
	lacksConnector("a heartbeat")
}

func TestLinkedAccountsShareAConnectorUntilTheLinkIsUndone(t *testing.T) {
	w := onTelegram(t)
	w.startWithTools(fmt.Sprintf("session: {identityLinks: [{name: mia, ids: [%q, %q]}]}", w.person(gil), w.person(mia)))
	w.pairLaptop(mia)
	has(t, w.askInDM(gil, readNote), privateNote)
	has(t, w.askInDM(gil, "/connector"), "laptop is online; tools: 4")
	w.stop()
	w.start("")
	has(t, w.askInDM(gil, "/connector"), "You have no connector")
	has(t, w.askInDM(mia, "/connector"), "laptop has been offline since")
}

func TestOnlyItsOwnerApprovesAWriteOnAMachine(t *testing.T) {
	w := onTelegram(t).startWithTools("")
	mias, adas := w.pairLaptop(mia, "--write"), w.pairLaptop(ada, "--write")
	request := w.askInDM(mia, writeNote)
	has(t, request, "your own machine, so you decide")
	id := approvalIDIn(t, request)
	has(t, w.askInDM(ada, "/approve "+id), "No such request")
	operator := w.threadOperator()
	lacks(t, operator.expect(200, "GET", "/approvals", ""), id)
	operator.expect(404, "POST", "/approvals/"+id, `{"approved": true}`)
	equal(t, "requests posted", len(w.postsWith("Approval needed")), 1)
	equal(t, "the file before the decision", mias.read("new.txt"), "")

	w.Say(saying{From: mia, Text: "/approve always"})
	w.await("Wrote 5 bytes")
	w.await("from now on")
	equal(t, "the file", mias.read("new.txt"), "hello")
	has(t, w.askInDM(mia, writeNote), "Wrote 5 bytes")
	has(t, w.askInDM(mia, "/approvals"), id)
	lacks(t, w.askInDM(ada, "/approvals"), id)
	has(t, w.askInDM(ada, writeNote), "Approval needed")
	equal(t, "the other machine's file", adas.read("new.txt"), "")

	w.askInDM(mia, "/mode ask")
	has(t, w.askInDM(mia, writeNote), notOffered)
	has(t, w.askInDM(mia, readNote), privateNote)
	w.askInDM(mia, "/connector remove laptop")
	lacks(t, w.askInDM(mia, "/approvals"), id)
}

func TestAConnectorOutlastsRestartsOfEitherEnd(t *testing.T) {
	w := onTelegram(t)
	address, lead := frontDoor(t)
	w.startWithTools("server: {publicUrl: " + address + "}")
	lead(w.addressOfStart(1))
	first := pairingArguments(t, w.askInDM(mia, "/connector add"))
	equal(t, "the URL to dial", first[1], address)
	l := w.newLaptop().connect(first...)
	output, _ := l.cli("", "connect")
	has(t, output, "is running already")

	l.interrupt()
	w.awaitOutput("a connector is offline")
	has(t, w.askInDM(mia, readNote), "the connector laptop is offline, so nothing was done")
	has(t, w.askInDM(mia, "/connector"), "laptop has been offline since")
	l.connect(first...).interrupt() // as from the shell's history, with a code that is spent
	l.connect("connect")
	has(t, w.askInDM(mia, readNote), privateNote)

	w.killOnceSent()
	w.restart()
	has(t, w.askInDM(mia, readNote), "is offline")
	lead(w.addressOfStart(2))
	l.until("the connector is back", func() bool { return l.timesOnline() == 4 })
	has(t, w.askInDM(mia, readNote), privateNote)
}

func TestACodeIsPrivateAndWorksOnce(t *testing.T) {
	w := onTelegram(t).startWithTools("")
	w.awaitOutput("/healthz")
	has(t, w.askInRoom(mia, "/connector add"), "in a DM")
	has(t, w.askInDM(gus, "/connector add"), "Only members and admins")
	stale := pairingArguments(t, w.askInDM(mia, "/connector add"))
	fresh := pairingArguments(t, w.askInDM(mia, "/connector add"))
	refused := func(status int, why string, args ...string) {
		t.Helper()
		output, got := w.newLaptop().cli("", args...)
		has(t, output, why)
		equal(t, "the exit status", got, status)
	}
	refused(exitFailure, "the code is wrong, used or expired", stale...)
	refused(exitMisuse, "would give away the credentials", append(fresh, "--folder", "..")...)
	refused(exitMisuse, "no such connector is paired here", "connect")
	w.newLaptop().connect(fresh...)
	refused(exitFailure, "the code is wrong, used or expired", fresh...)

	second := pairingArguments(t, w.askInDM(mia, "/connector add"))
	refused(exitFailure, "choose another with --name", second...)
	w.newLaptop().connect(append(second, "--name", "desk")...)
	equal(t, "connectors", len(w.connectors()), 2)
}

func TestARemovedConnectorStopsAndCannotComeBack(t *testing.T) {
	for name, remove := range map[string]func(*world){
		"by its owner":     func(w *world) { w.askInDM(mia, "/connector remove Laptop") },
		"by the operator":  func(w *world) { w.mustCLI("connector", "remove", w.connectors()[0].ID) },
		"with a block":     func(w *world) { w.askInDM(ada, "/block "+w.UserID(mia)) },
		"with all of hers": func(w *world) { w.askInDM(mia, "/forget all confirm") },
	} {
		t.Run(name, func(t *testing.T) {
			w := onTelegram(t).startWithTools("")
			l := w.pairLaptop(mia)
			has(t, w.askInDM(ada, "/connector remove laptop"), "You have no connector of that name")
			remove(w)
			l.awaitRemoval()
			output, _ := l.cli("", "connect")
			has(t, output, "has been removed at the gateway")
			equal(t, "connectors", len(w.connectors()), 0)
		})
	}
}

func TestAUserOfTheAPIHasConnectorsOfTheirOwn(t *testing.T) {
	w := onTelegram(t).startWithTools("")
	ann, bob := w.threadUser("ann", "member"), w.threadUser("bob", "admin")
	w.threadUser("gus", "guest").expect(403, "POST", "/connectors/codes", "")
	l := w.newLaptop().connect(pairingArguments(t, ann.expect(201, "POST", "/connectors/codes", ""), "--write")...)
	has(t, ann.run(readNote).said(), privateNote)
	has(t, bob.run(readNote).said(), notOffered)

	ann.expect(200, "POST", "/approvals/"+ann.run(writeNote).Approvals[0].ID, `{"approved": true}`)
	w.until("the file is written", func() bool { return l.read("new.txt") == "hello" })

	id := w.connectors()[0].ID
	has(t, ann.expect(200, "GET", "/connectors", ""), id, `"online":true`)
	has(t, w.threadOperator().expect(200, "GET", "/connectors", ""), id)
	lacks(t, bob.expect(200, "GET", "/connectors", ""), id)
	bob.expect(404, "DELETE", "/connectors/"+id, "")
	secret, _ := l.credential()
	threadUser{w, secret}.expect(401, "GET", "/connectors", "")
	ann.expect(401, "GET", "/connectors/link", "")

	w.mustCLI("token", "revoke", "ann")
	l.awaitRemoval()
}

func TestTheOperatorMakesACodeForAnyone(t *testing.T) {
	w := onTelegram(t)
	address, lead := frontDoor(t)
	w.startWithTools("server: {publicUrl: " + address + "}")
	lead(w.addressOfStart(1))
	for _, person := range []channeltest.Person{mia, gus} {
		w.newLaptop().connect(pairingArguments(t, w.mustCLI("connector", "add", w.person(person)))...)
	}
	has(t, w.askInDM(mia, readNote), privateNote)
	has(t, w.askInDM(gus, readNote), notOffered) // a guest's tools leave out group:mcp
	has(t, w.mustCLI("connector", "list"), w.person(mia), "online")
	for _, nobody := range []string{"api:nobody", "discord:role:1", "mia"} {
		output, _ := w.cli("", "connector", "add", nobody)
		lacks(t, output, "--code")
	}
}

func consolePairsAConnector(t *testing.T, b *tab) {
	b.start("")
	b.signIn(1)
	b.press("Connectors")
	b.press("Pair a machine")
	b.see("pre", "parley connect")
	l := b.newLaptop().connect(pairingArguments(t, b.eval(`() => document.querySelector("pre").innerText`))...)
	b.see(".badge", "online")
	has(t, b.threadOperator().run(readNote).said(), privateNote)
	b.press("Remove")
	b.see("dialog h2", "Remove the connector")
	b.pressIn("dialog button", "Remove")
	b.see("main", "No machine is paired")
	l.awaitRemoval()
}

func TestInASharedSessionACallThatNeverRanStaysItsOwnersToo(t *testing.T) {
	w := onTelegram(t).startWithTools("session: {dmScope: main}")
	w.pairLaptop(mia, "--write")
	w.pairLaptop(ada, "--write")
	has(t, w.askInDM(mia, writeNote), "Approval needed")
	w.askInDM(ada, "hello")
	for _, message := range w.lastRequest().Messages {
		equal(t, "calls that Ada's turn sees", len(message.Calls), 0)
	}
}
