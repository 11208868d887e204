package operator_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"parley/agents/llm/llmtest"
	"parley/channels"
	"parley/channels/channeltest"
	"parley/channels/telegram"
	"parley/internal/config"
	"parley/internal/gateway"
	"parley/internal/logging"
	"parley/internal/playground"
	"parley/internal/store"
	"parley/internal/web/operator"
	"parley/internal/web/route"
	"parley/scope/sandbox"
)

// The routes' ordinary use is tested on the whole program, in cmd/parley.

func TestMain(m *testing.M) {
	sandbox.Init()
	goleak.VerifyTestMain(m)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, settings string) (running *gateway.Gateway, model *llmtest.Server, closeStore func() error) {
	t.Parallel()
	model = llmtest.NewServer(t)
	path := filepath.Join(t.TempDir(), "config.yaml")
	must(t, os.WriteFile(path, fmt.Appendf(nil, `
stateDir: state
providers: [{id: test, api: openai, baseUrl: "%s/v1", apiKey: none, models: [{id: one}]}]
agents: {defaults: {model: test/one}}
%s`, model.URL(), settings), 0o600))
	cfg, err := config.Load(path, func(string) (string, bool) { return "", false }, channels.Platforms{telegram.Platform})
	must(t, err)
	db, err := store.OpenMemory(t.Context())
	must(t, err)
	closeStore = sync.OnceValue(db.Close)
	running, err = gateway.Start(t.Context(), cfg, db, logging.New(io.Discard, cfg.Log, cfg.Secrets()))
	must(t, err)
	t.Cleanup(func() {
		running.Playground.Close()
		running.Router.Close()
		must(t, closeStore())
	})
	return running, model, closeStore
}

func get(t *testing.T, running *gateway.Gateway, path string) (status int, body string) {
	t.Helper()
	for _, r := range operator.Routes(running) {
		if r.Method != http.MethodGet || r.Path != path {
			continue
		}
		answer := httptest.NewRecorder()
		err := r.Handle(answer, httptest.NewRequest(r.Method, path, nil), route.Caller{Operator: true})
		if refusal, ok := errors.AsType[*route.Refusal](err); ok {
			return refusal.Status, refusal.Detail
		}
		must(t, err)
		return answer.Code, answer.Body.String()
	}
	return http.StatusNotFound, ""
}

func TestWithoutItsDatabaseTheGatewayIsNotReadyButHasMetrics(t *testing.T) {
	running, _, closeStore := start(t, "")
	must(t, closeStore())
	if status, body := get(t, running, "/readyz"); status != http.StatusServiceUnavailable {
		t.Errorf("/readyz: %d %s", status, body)
	}
	if _, body := get(t, running, "/metrics"); !strings.Contains(body, "parley_cost_usd_total") || strings.Contains(body, "parley_inbox_depth") {
		t.Errorf("/metrics: %s", body)
	}
}

func TestAnOutageShowsInTheAccountsHealthAndNotInReadiness(t *testing.T) {
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer down.Close()
	running, _, _ := start(t, fmt.Sprintf(`channels: {telegram: {botToken: "1:some-token", apiUrl: %q}}`, down.URL))
	var listening sync.WaitGroup
	defer listening.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	listening.Go(func() { running.Router.Run(ctx) })
	channeltest.Until(t, "the account is reconnecting", func() bool {
		_, body := get(t, running, "/api/operator/channels")
		return strings.Contains(body, `"reconnecting"`) && strings.Contains(body, `"error"`) && strings.Contains(body, "keeps trying")
	})
	if status, body := get(t, running, "/readyz"); status != http.StatusOK {
		t.Errorf("/readyz: %d %s", status, body)
	}
}

func TestClosingThePlaygroundEndsItsTurnForGood(t *testing.T) {
	running, model, _ := start(t, "")
	never := make(chan struct{})
	model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Hold: never} })
	saying := playground.Saying{Text: "hello", Mention: true}
	_, err := running.Playground.Say(t.Context(), saying)
	must(t, err)
	channeltest.Until(t, "the model is asked", func() bool { return len(model.Requests()) == 1 })
	running.Playground.Close()
	if _, err := running.Playground.Say(t.Context(), saying); err == nil {
		t.Error("a closed playground took a message")
	}
}
