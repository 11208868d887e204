package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"go.yaml.in/yaml/v3"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/channels"
	"parley/channels/channeltest"
	"parley/internal/store/postgrestest"
	"parley/scope/sandbox"
)

// These tests run the whole program as a process of its own, against the loopback doubles.

const (
	asParley = "PARLEY_TEST_RUN_MAIN"
	modelKey = "sk-test-model-key"
)

// In the base config Ada is an admin and Mia a member.
var (
	ada = channeltest.Person{Number: 1, Name: "Ada"}
	mia = channeltest.Person{Number: 2, Name: "Mia"}
	gus = channeltest.Person{Number: 3, Name: "Gus"}
	gil = channeltest.Person{Number: 4, Name: "Gil"}
)

type saying = channeltest.Saying

func TestMain(m *testing.M) {
	sandbox.Init()
	if os.Getenv(asParley) != "" {
		playSurroundings()
		main()
	}
	os.Exit(runTests(m))
}

// world is a folder with a config, a chat service, a model, and the gateway between them.
type world struct {
	channeltest.Service
	t       *testing.T
	dir     string
	model   *llmtest.Server
	env     []string
	output  lockedBuffer
	gateway *exec.Cmd
	// thread is where askInRoom writes, if it is set.
	thread string
	// database is a line of the base config, and empty for SQLite.
	database string
}

func newWorld(t *testing.T, service channeltest.Service) *world {
	if testing.Short() {
		t.Skip("it starts the whole program")
	}
	w := &world{Service: service, t: t, dir: t.TempDir(), model: llmtest.NewServer(t)}
	w.env = []string{asParley + "=1", "HOME=" + w.path("home"), "PATH=" + os.Getenv("PATH"), "PARLEY_LISTEN=127.0.0.1:0", "GORACE=atexit_sleep_ms=0"}
	if sharedPostgres != nil {
		w.onPostgres(sharedPostgres)
	}
	t.Cleanup(func() {
		w.kill()
		w.checkSecrets()
		if t.Failed() || strings.Contains(w.output.String(), "DATA RACE") {
			t.Errorf("the gateway printed:\n%s\nposts: %+v", w.output.String(), w.Posts())
		}
	})
	return w
}

func onTelegram(t *testing.T) *world {
	t.Parallel()
	return newWorld(t, channeltest.NewTelegram(t))
}

// inSharedThread is for tests of a conversation that guests share with others, which takes a thread.
func inSharedThread(t *testing.T) *world {
	t.Parallel()
	w := newWorld(t, channeltest.NewSlack(t))
	w.thread = w.Say(saying{From: mia, Room: 1, Text: "a thread"}).ID
	return w
}

func onEachPlatform(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	for name, service := range map[string]func(*testing.T) channeltest.Service{
		"telegram": func(t *testing.T) channeltest.Service { return channeltest.NewTelegram(t) },
		"discord":  func(t *testing.T) channeltest.Service { return channeltest.NewDiscord(t) },
		"slack":    func(t *testing.T) channeltest.Service { return channeltest.NewSlack(t) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, service(t)))
		})
	}
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

func (w *world) write(name, text string) {
	w.t.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	w.must(os.WriteFile(w.path(name), []byte(text), 0o600))
}

// read returns "" for a missing file.
func (w *world) read(name string) string {
	text, _ := os.ReadFile(w.path(name))
	return string(text)
}

func (w *world) person(p channeltest.Person) string { return string(w.Platform()) + ":" + w.UserID(p) }

func credentials(service channeltest.Service) string {
	keys := map[channels.Platform][]string{
		channels.Telegram: {"botToken"}, channels.Discord: {"token"}, channels.Slack: {"botToken", "appToken"},
	}[service.Platform()]
	text := fmt.Sprintf("apiUrl: %q", service.URL())
	for i, key := range keys {
		text += fmt.Sprintf(", %s: %q", key, service.Tokens()[i])
	}
	return text
}

// configure writes the base config with some YAML merged over it. There, CHANNEL is the platform's
// name, and ROOM1 and ROOM2 are its rooms' ids. Streaming is off, or a slow machine would post a
// placeholder ahead of an answer.
func (w *world) configure(overrides string) {
	w.t.Helper()
	base := fmt.Sprintf(`
stateDir: state
timezone: UTC
channels: {CHANNEL: {%s, dmPolicy: open, groupPolicy: open, pacing: false, streaming: false}}
access: {admins: [%q], members: [%q]}
providers:
  - {id: test, api: openai, baseUrl: "%[4]s/v1", apiKey: %[5]s, models: [{id: one, contextWindow: 100000, price: {input: 2, output: 8}}, {id: two}]}
  - {id: other, api: anthropic, baseUrl: "%[4]s", apiKey: %[5]s, models: [{id: three}]}
agents: {defaults: {model: test/one}, list: [{id: main, workspace: work, agentDir: agent}]}`,
		credentials(w), w.person(ada), w.person(mia), w.model.URL(), modelKey)
	blanks := strings.NewReplacer("CHANNEL", string(w.Platform()), "ROOM1", w.RoomID(1), "ROOM2", w.RoomID(2))
	var merged, extra map[string]any
	w.must(yaml.Unmarshal([]byte(blanks.Replace(base+w.database)), &merged))
	w.must(yaml.Unmarshal([]byte(blanks.Replace(overrides)), &extra))
	mergeInto(merged, extra)
	text, err := yaml.Marshal(merged)
	w.must(err)
	w.write("config.yaml", string(text))
}

func mergeInto(base, extra map[string]any) {
	for key, value := range extra {
		inner, baseIsMap := base[key].(map[string]any)
		if more, isMap := value.(map[string]any); isMap && baseIsMap {
			mergeInto(inner, more)
		} else {
			base[key] = value
		}
	}
}

func (w *world) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	w.must(err)
	command := exec.CommandContext(context.WithoutCancel(w.t.Context()), self, args...)
	command.Dir, command.Env = w.dir, w.env
	return command
}

func (w *world) start(overrides string) *world {
	w.t.Helper()
	w.configure(overrides)
	w.restart()
	return w
}

func (w *world) launch() {
	w.t.Helper()
	w.gateway = w.command()
	w.gateway.Stdout, w.gateway.Stderr = &w.output, &w.output
	w.must(w.gateway.Start())
}

func (w *world) restart() {
	w.t.Helper()
	w.until("the last gateway is gone", func() bool { return !w.Connected() })
	w.launch()
	w.until("the gateway connects", w.Connected)
}

func (w *world) kill() {
	if w.gateway != nil {
		_ = w.gateway.Process.Kill() // it may have ended already
		_ = w.gateway.Wait()         // reports the signal
		w.gateway = nil
	}
}

// killOnceSent waits until the last post is recorded, or Telegram would get it again after the restart.
func (w *world) killOnceSent() {
	w.t.Helper()
	w.awaitOutput("/healthz")
	starts := healthAddress.FindAllStringSubmatch(w.output.String(), -1)
	operatorClient{w, starts[len(starts)-1][1], strings.TrimSpace(w.mustCLI("token", "show"))}.awaitIn("/metrics", "parley_outbox_depth 0")
	w.kill()
}

// stop drains the gateway, after which Posts is all that it had to say.
func (w *world) stop() {
	w.t.Helper()
	w.must(w.gateway.Process.Signal(syscall.SIGTERM))
	w.awaitExit()
}

func (w *world) awaitExit() {
	w.t.Helper()
	w.must(w.gateway.Wait())
	w.gateway = nil
}

// cli runs a command to its end, and returns all that it printed and its exit status.
func (w *world) cli(input string, args ...string) (output string, status int) {
	command := w.command(args...)
	command.Stdin = strings.NewReader(input)
	printed, _ := command.CombinedOutput() // the status says how it ended
	return string(printed), command.ProcessState.ExitCode()
}

func (w *world) mustCLI(args ...string) string {
	w.t.Helper()
	output, status := w.cli("", args...)
	if status != 0 {
		w.t.Fatalf("parley %v ended with %d: %s", args, status, output)
	}
	return output
}

func (w *world) until(what string, holds func() bool) {
	w.t.Helper()
	channeltest.Until(w.t, what, holds)
}

func (w *world) postsWith(text string) []channeltest.Post {
	return slices.DeleteFunc(w.Posts(), func(p channeltest.Post) bool { return !strings.Contains(p.Text, text) })
}

func (w *world) await(text string) channeltest.Post {
	w.t.Helper()
	w.until("a post says "+text, func() bool { return len(w.postsWith(text)) > 0 })
	return w.postsWith(text)[0]
}

func (w *world) awaitOutput(text string) {
	w.t.Helper()
	w.until("the gateway prints "+text, func() bool { return strings.Contains(w.output.String(), text) })
}

// next does something, and returns the next post.
func (w *world) next(do func()) channeltest.Post {
	w.t.Helper()
	before := len(w.Posts())
	do()
	w.until("the bot posts", func() bool { return len(w.Posts()) > before })
	return w.Posts()[before]
}

// ask says something, and returns the next post in its chat.
func (w *world) ask(s saying) channeltest.Post {
	w.t.Helper()
	before := len(w.Posts())
	chat, at := w.Say(s).Chat, -1
	w.until("the bot posts there", func() bool { // what is left of an earlier message may still arrive elsewhere
		at = slices.IndexFunc(w.Posts()[before:], func(post channeltest.Post) bool { return post.Chat == chat })
		return at >= 0
	})
	return w.Posts()[before+at]
}

// rules waits until n messages are decided, and returns the rule of each.
func (w *world) rules(n int) []string {
	w.t.Helper()
	var decisions []decisionRecord
	w.until(fmt.Sprint(n, " messages are decided"), func() bool {
		w.must(json.Unmarshal([]byte(w.mustCLI("why", "--json")), &decisions))
		return len(decisions) >= n
	})
	var rules []string
	for _, decision := range decisions {
		rules = append(rules, decision.Rule)
	}
	return rules
}

func (w *world) awaitRequests(n int) {
	w.t.Helper()
	w.until(fmt.Sprint("the model has ", n, " requests"), func() bool { return len(w.model.Requests()) >= n })
}

func (w *world) lastRequest() llmtest.Request {
	w.t.Helper()
	requests := w.model.Requests()
	if len(requests) == 0 {
		w.t.Fatal("the model has had no request")
	}
	return requests[len(requests)-1]
}

// holdModel makes the model wait with its answer to any message that holds text, until release is called.
func (w *world) holdModel(text string) (release func()) {
	hold := make(chan struct{})
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		reply := llmtest.Reply{Text: "re: " + r.LastLine()}
		if strings.Contains(r.LastLine(), text) {
			reply.Hold = hold
		}
		return reply
	})
	return func() { close(hold) }
}

// obeyTools makes the model take a message such as `ls {}` for a tool call, and answer with its result.
func (w *world) obeyTools() {
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		if last := r.Messages[len(r.Messages)-1]; last.Role == llm.Tool {
			return llmtest.Reply{Text: "result: " + last.Text}
		}
		if name, arguments, isCall := strings.Cut(r.LastLine(), " {"); isCall {
			return llmtest.Reply{Thinking: "private musing", Calls: []llm.ToolCall{{Name: name, Arguments: "{" + arguments}}}
		}
		return llmtest.Reply{Text: "re: " + r.LastLine()}
	})
}

func (w *world) checkSecrets() {
	kept := w.output.String()
	_ = filepath.WalkDir(w.path("state"), func(path string, _ fs.DirEntry, _ error) error { // it need not exist
		content, _ := os.ReadFile(path) // folders hold nothing
		kept += string(content)
		return nil
	})
	for _, secret := range append(w.Tokens(), modelKey, postgrestest.Password) {
		if strings.Contains(kept, secret) {
			w.t.Errorf("the output or the state folder holds the secret %q", secret)
		}
	}
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %q", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in %q", part, text)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
