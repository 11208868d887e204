package router_test

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/agents"
	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/agents/router"
	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/tools"
	"parley/channels"
	"parley/channels/channeltest"
	"parley/internal/models"
	"parley/internal/store"
	"parley/scope"
)

// world is a router in this process, with a real store, a recording channel and a scripted model.
type world struct {
	*testing.T
	*router.Router
	db      *store.Store
	model   *llmtest.Server
	gateway setup.Gateway
	chat    *recorder
	said    int
}

type recorder struct {
	silentChannel
	limits channels.Limits
	mu     sync.Mutex
	posts  []channels.Reply
}

func (r *recorder) Limits() channels.Limits { return r.limits }

func (r *recorder) Listen(ctx context.Context, _ channels.Receiver) error {
	<-ctx.Done()
	return ctx.Err()
}

func (r *recorder) Send(_ context.Context, reply channels.Reply) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.posts = append(r.posts, reply)
	return fmt.Sprint("post", len(r.posts)), nil
}

func newWorld(t *testing.T, adjust func(*world)) *world {
	t.Parallel()
	w := &world{T: t, model: llmtest.NewServer(t), chat: &recorder{}}
	w.model.Script(func(request llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "re " + request.LastLine()} })
	var err error
	w.db, err = store.Open(t.Context(), filepath.Join(t.TempDir(), "parley.db"))
	w.must(err)
	dir, logger := t.TempDir(), slog.New(slog.NewTextHandler(t.Output(), nil))
	folders, err := scope.New("main", dir, scope.Settings{})
	w.must(err)
	provider := llm.ProviderSettings{ID: "p", API: llm.OpenAI, BaseURL: w.model.URL() + "/v1", APIKey: "key", Models: []llm.ModelSettings{{ID: "m"}}}
	agent, err := agents.New(agents.Settings{
		ID: "main", Scope: folders, MaxSteps: 6, Timezone: time.UTC, Logger: logger, Model: llm.Choice{Primary: "p/m"},
		Models: models.Source{Catalog: llm.NewCatalog([]llm.ProviderSettings{provider}, func(string) string { return "" })},
		Tools:  agents.Tools{Installed: func() *tools.Set { return tools.NewSet() }},
	})
	w.must(err)
	w.gateway = setup.Gateway{
		Accounts: setup.Accounts{{Channel: w.chat, Rules: rules.Account{DMPolicy: rules.DMOpen, GroupPolicy: rules.GroupOpen}}},
		Agents: setup.Agents{Default: "main", Configured: []setup.Agent{
			{Agent: agent, GroupChat: rules.GroupChat{RespondToMentions: true, RespondToBotCommands: true, HistoryLimit: 50, Keep: time.Hour}},
		}},
		Access: rules.Access{Admins: []rules.Principal{{Platform: platform, ID: "admin"}}, Members: []rules.Principal{{Platform: platform, ID: "member"}}},
		Limits: rules.Limits{MaxConcurrentTurns: 8}, Timezone: time.UTC, Logger: logger,
		Storage: scope.Storage{StateDir: dir}, Store: w.db.ForRouter(),
	}
	if adjust != nil {
		adjust(w)
	}
	w.Router, err = router.Start(t.Context(), w.gateway)
	w.must(err)
	var running sync.WaitGroup
	running.Go(func() { w.Router.Run(t.Context()) })
	t.Cleanup(func() {
		running.Wait()
		w.Close()
		w.must(w.db.Close())
	})
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// message is a DM, or else a mention in a room.
func (w *world) message(from, room, text string) channels.Message {
	w.said++
	return channels.Message{
		ID: fmt.Sprint(w.said), Place: channels.Place{Account: w.chat.Account(), Chat: cmp.Or(room, from), Direct: room == ""}, Time: time.Now(),
		Sender: channels.Sender{ID: from, Name: from}, Text: text, Mentioned: true, Command: channels.ParseCommand(text),
	}
}

func (w *world) say(from, room, text string) channels.Message {
	w.Helper()
	m := w.message(from, room, text)
	w.must(w.Handle(w.Context(), m))
	return m
}

func (w *world) posts(having string) []channels.Reply {
	w.chat.mu.Lock()
	defer w.chat.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.chat.posts), func(post channels.Reply) bool { return !strings.Contains(post.Chunk.Plain, having) })
}

func (w *world) await(having string) channels.Reply {
	w.Helper()
	channeltest.Until(w.T, "a post has "+having, func() bool { return len(w.posts(having)) > 0 })
	return w.posts(having)[0]
}

func (w *world) receipt(m channels.Message) state.Receipt {
	receipt, err := store.Read(w.Context(), w.db, func(tx store.Tx) (state.Receipt, error) { return tx.Receipts().Of(m) })
	w.must(err)
	return receipt
}

func TestAJoinThatWasPassedOverGetsNoWelcomeWhenItIsReportedAgain(t *testing.T) {
	w := newWorld(t, func(w *world) { w.gateway.Accounts[0].Rules.Rooms = []rules.Room{{ID: "hall", Welcome: "Welcome."}} })
	join := w.message("new", "hall", "")
	welcomed := join.Time.Add(-11 * time.Minute)
	w.must(w.db.Update(w.Context(), func(tx store.Tx) error { return tx.Places().Put(join.Place, state.PlaceSettings{Welcomed: welcomed}) }))
	for _, minutes := range []time.Duration{9, 11} {
		join.Joined, join.Time = true, welcomed.Add(minutes*time.Minute)
		w.must(w.Handle(w.Context(), join))
		chat, err := store.Read(w.Context(), w.db, func(tx store.Tx) (state.PlaceSettings, error) { return tx.Places().Get(join.Place) })
		if w.must(err); chat.Welcomed.After(welcomed) != (minutes > 10) {
			t.Errorf("after a join %d minutes later, the last welcome is from %v", minutes, chat.Welcomed)
		}
	}
	w.await("Welcome.")
}
