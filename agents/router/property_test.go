package router_test

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"parley/agents"
	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/agents/router"
	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/agents/tools"
	"parley/channels"
	"parley/internal/models"
	"parley/internal/store"
	"parley/scope"
)

// The seed fixes what people do and where the crashes fall. How that interleaves with the turns is
// left to the scheduler, and the properties must hold for every interleaving.
func TestEveryRequestIsValidAndReplaysAndNoToolRunsTwice(t *testing.T) {
	var seen sync.Map
	t.Run("seeds", func(t *testing.T) {
		for seed := range uint64(8) {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				trial := newTrial(t, seed)
				for range 150 {
					trial.act()
				}
				trial.finish()
				trial.check(&seen)
			})
		}
	})
	for _, kind := range []string{"compaction", "approval/decided", "steer", "inject", "stopped", "awaiting-approval", "outcome unknown", "overflow"} {
		if _, happened := seen.Load(kind); !happened {
			t.Errorf("no trial came to %q, so it proves less than it should", kind)
		}
	}
}

type trial struct {
	t        *testing.T
	random   *rand.Rand
	db       *store.Store
	model    *llmtest.Server
	gateway  setup.Gateway
	process  *mortalStore
	router   *router.Router
	messages int
	calls    atomic.Int64

	mu   sync.Mutex
	runs map[string]int
}

func (r *trial) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func newTrial(t *testing.T, seed uint64) *trial {
	r := &trial{t: t, random: rand.New(rand.NewPCG(seed, 0)), model: llmtest.NewServer(t), runs: map[string]int{}}
	var err error
	r.db, err = store.OpenMemory(t.Context())
	r.must(err)
	t.Cleanup(func() { r.must(r.db.Close()) })
	r.model.Script(r.answer)
	quiet := slog.New(slog.DiscardHandler)
	r.gateway = setup.Gateway{
		Accounts: []setup.Account{{Channel: &silentChannel{}, Rules: rules.Account{DMPolicy: rules.DMOpen, GroupPolicy: rules.GroupOpen}}},
		Agents:   setup.Agents{Default: "main", Configured: []setup.Agent{{Agent: r.newAgent(seed, quiet), GroupChat: rules.GroupChat{RespondToMentions: true, RespondToBotCommands: true}}}},
		Limits:   rules.Limits{MaxConcurrentTurns: 4}, Timezone: time.UTC, Logger: quiet,
		Access: rules.Access{Admins: []rules.Principal{{Platform: platform, ID: "admin"}}, Members: []rules.Principal{{Platform: platform, ID: "member"}}},
	}
	r.restart()
	return r
}

func (r *trial) newAgent(seed uint64, logger *slog.Logger) *agents.Agent {
	provider := llm.ProviderSettings{ID: "p", API: llm.Anthropic, BaseURL: r.model.URL(), APIKey: "key", Models: []llm.ModelSettings{{ID: "m", ContextWindow: 4000}}}
	if seed%2 == 0 {
		provider.API, provider.BaseURL = llm.OpenAI, provider.BaseURL+"/v1"
	}
	folders, err := scope.New("main", r.t.TempDir(), scope.Settings{})
	r.must(err)
	everything := tools.Policy{Allow: []string{"*"}}
	agent, err := agents.New(agents.Settings{
		ID: "main", Scope: folders, Thinking: llm.ThinkingLow, MaxSteps: 6, Timezone: time.UTC, Logger: logger,
		Models: models.Source{Catalog: llm.NewCatalog([]llm.ProviderSettings{provider}, func(string) string { return "" })},
		Model:  llm.Choice{Primary: "p/m"},
		Tools: agents.Tools{
			Installed: func() *tools.Set {
				return tools.NewSet(r.tool("look", true), r.tool("write", false), r.tool("deploy", false))
			},
			Own: everything, Member: everything, Guest: tools.Policy{Allow: []string{"look"}},
			Approval: tools.Approval{Ask: []string{"deploy"}, ApprovalTimeout: time.Hour},
		},
	})
	r.must(err)
	return agent
}

type arguments struct {
	Token string `json:"token"`
}

func (r *trial) tool(name string, readOnly bool) tools.Tool {
	return tools.Define(tools.Definition{Name: name, ReadOnly: readOnly}, func(_ context.Context, env tools.Env, args arguments) (string, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.runs[args.Token]++
		return "for " + env.Rank.String() + " only " + strings.Repeat("<&> 雨 ", 60), nil
	})
}

// answer goes by a hash of the request, and refuses one that is over a window smaller than the configured.
func (r *trial) answer(request llmtest.Request) llmtest.Reply {
	choice := int(crc32.ChecksumIEEE([]byte(fmt.Sprint(request.LastLine(), len(request.Messages)))))
	switch {
	case len(request.Body) > 9000:
		return llmtest.Reply{Status: http.StatusBadRequest, Text: "prompt is too long: over the maximum context length"}
	case len(request.Tools) == 0:
		return llmtest.Reply{Text: "a summary"}
	case choice%2 == 0:
		return llmtest.Reply{Thinking: "musing", Text: "<think>hm</think>done"}
	}
	reply := llmtest.Reply{Thinking: "musing"}
	for i := range 1 + choice/2%3 {
		name := []string{"look", "look", "write", "deploy"}[choice>>(4+2*i)%4]
		reply.Calls = append(reply.Calls, llm.ToolCall{Name: name, Arguments: fmt.Sprintf(`{"token":"%s-%d"}`, name, r.calls.Add(1))})
	}
	return reply
}

// restart begins a process that dies at a random one of its next commits.
func (r *trial) restart() {
	if r.router != nil {
		r.router.Close()
	}
	r.process = &mortalStore{Store: r.db.ForRouter(), died: make(chan struct{}), committed: make(chan struct{}, 1)}
	r.process.commitsLeft.Store(1 << 30)
	r.gateway.Store = r.process
	var err error
	r.router, err = router.Start(r.t.Context(), r.gateway)
	r.must(err)
	r.process.commitsLeft.Store(5 + r.random.Int64N(40))
}

func (r *trial) act() {
	r.messages++
	who := []string{"admin", "member", "guest"}[r.random.IntN(3)]
	texts := []string{"/stop", "/steer turn left", "/note a fact", "/compact", "/mode ask", "/mode agent", "/mode agent", "/approve", "/approve", "/approve", "/deny"}
	text := fmt.Sprint("message ", r.messages)
	if choice := r.random.IntN(2 * len(texts)); choice < len(texts) {
		text = texts[choice]
	}
	place := channels.Place{Account: channels.Account{Platform: platform}, Chat: "room"}
	if r.random.IntN(3) == 0 {
		place.Chat, place.Direct = who, true
	}
	if text == "/approve" || text == "/deny" {
		who, text = "admin", text+" "+r.openApproval()
	}
	message := channels.Message{ID: fmt.Sprint(r.messages), Place: place, Sender: channels.Sender{ID: who, Name: who},
		Text: text, Mentioned: true, Command: channels.ParseCommand(text)}
	for r.router.Handle(r.t.Context(), message) != nil {
		r.restart() // and the platform delivers it again
	}
	r.letTurnsRun(r.random.IntN(6))
}

func (r *trial) openApproval() string {
	open, err := store.Read(r.t.Context(), r.db, func(tx store.Tx) ([]state.Approval, error) { return tx.Approvals().List() })
	if r.must(err); len(open) == 0 {
		return ""
	}
	return open[0].ID
}

// letTurnsRun waits for some commits. With nothing to do there are none, so it soon moves on.
func (r *trial) letTurnsRun(commits int) {
	for range commits {
		select {
		case <-r.process.committed:
		case <-r.process.died:
			return
		case <-time.After(5 * time.Millisecond):
			return
		}
	}
}

func (r *trial) finish() {
	r.router.Close()
	r.gateway.Store = r.db.ForRouter()
	last, err := router.Start(r.t.Context(), r.gateway)
	r.must(err)
	r.must(last.Drain(r.t.Context()))
	last.Close()
}

func (r *trial) check(seen *sync.Map) {
	replayed, approved := map[string]bool{}, map[string]bool{}
	r.must(r.db.View(r.t.Context(), func(tx store.Tx) error {
		records, err := tx.Sessions().List(state.SessionFilter{})
		for _, record := range records {
			events, eventsErr := tx.Sessions().Events(record.ID)
			left, inboxErr := tx.Inbox().Of(record.ID)
			err = errors.Join(err, eventsErr, inboxErr, checkSettled(events, left))
			for body, replayErr := range agents.Replay(events, models.Encoder) {
				replayed[string(body)], err = true, errors.Join(err, replayErr)
			}
			for _, event := range events {
				note(seen, approved, event)
			}
		}
		return err
	}))
	for _, request := range r.model.Requests() {
		if !replayed[string(request.Body)] {
			r.t.Errorf("a request cannot be rebuilt from the log: %s", request.Body)
		}
		if slices.Equal(request.Tools, []string{"look"}) && strings.Contains(string(request.Body), "for admin only") {
			r.t.Errorf("a guest's request holds an admin's result: %s", request.Body)
		}
	}
	for token, runs := range r.runs {
		if runs > 1 || strings.HasPrefix(token, "deploy") && !approved[fmt.Sprintf(`{"token":%q}`, token)] {
			r.t.Errorf("%s ran %d times, or without an approval", token, runs)
		}
	}
}

// checkSettled allows only notes, and a turn that waits for an approval, to be left.
func checkSettled(events []session.Event, left []state.Item) error {
	turn, open := session.Rebuild(events).Turn()
	if open && turn.Awaits() == "" {
		return errors.New("a turn is still open")
	}
	for _, item := range left {
		if waits := item.Input.Status == session.Waiting; waits && item.Input.Kind != session.Inject || !waits && !open {
			return fmt.Errorf("an input is left: %+v", item.Input)
		}
	}
	return nil
}

func note(seen *sync.Map, approved map[string]bool, event session.Event) {
	kind := event.Type()
	switch e := event.Data.(type) {
	case session.ApprovalDecided:
		approved[e.Call.Arguments] = e.Approved
	case session.UserMessage:
		kind = string(e.Kind)
	case session.TurnEnd:
		kind = string(e.Reason)
	case session.StepEnd:
		kind = string(e.Failure)
	case session.ToolResult:
		if strings.Contains(e.Text, "outcome unknown") {
			kind = "outcome unknown"
		}
	}
	seen.Store(kind, true)
}

// mortalStore stores nothing more after a number of commits, which is all that a crash does to a database.
type mortalStore struct {
	txn.Store
	commitsLeft     atomic.Int64
	died, committed chan struct{}
}

func (s *mortalStore) Update(ctx context.Context, change func(txn.Tx) error) error {
	return s.Store.Update(ctx, func(tx txn.Tx) error {
		left := s.commitsLeft.Add(-1)
		if left == -1 {
			close(s.died)
		}
		if left < 0 {
			return txn.Unavailable(errors.New("the process has died"))
		}
		select {
		case s.committed <- struct{}{}:
		default:
		}
		return change(tx)
	})
}

const platform channels.Platform = "test"

type silentChannel struct{}

func (*silentChannel) Account() channels.Account                            { return channels.Account{Platform: platform} }
func (*silentChannel) Limits() channels.Limits                              { return channels.Limits{} }
func (*silentChannel) Listen(context.Context, channels.Receiver) error      { return nil }
func (*silentChannel) Typing(context.Context, channels.Address) error       { return nil }
func (*silentChannel) Send(context.Context, channels.Reply) (string, error) { return "sent", nil }
