package mcp

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"parley/agents/llm"
	"parley/agents/tools"
	"parley/agents/tools/mcp/oauth"
	"parley/internal/oauthtest"
)

type fixedToken string

func (f fixedToken) Token(context.Context, string) (string, error) { return string(f), nil }
func (fixedToken) Want(context.Context, []string) error            { return nil }

func TestPersonalSessionsAreBoundedAndTheirToolsOutliveThem(t *testing.T) {
	t.Parallel()
	double := oauthtest.New(t, oauthtest.Options{})
	server := NewPersonal(Settings{Name: "notes", Transport: HTTP, URL: double.URL(), OAuth: &oauth.Settings{}}, slog.New(slog.DiscardHandler))
	defer server.Close()
	server.limit = 1
	count := func() int {
		server.mu.Lock()
		defer server.mu.Unlock()
		return len(server.sessions)
	}
	sets := map[string]*tools.Set{}
	for _, account := range []string{"ann", "bob"} {
		listed, err := server.Tools(t.Context(), tools.Asker{}, account, fixedToken(double.Grant(t, oauth.Settings{}, account).AccessToken))
		if sets[account] = tools.NewSet(listed...); err != nil || count() != 1 {
			t.Fatalf("%d sessions: %v", count(), err)
		}
	}
	for account, set := range sets {
		if result := set.Run(t.Context(), tools.Env{}, llm.ToolCall{Name: "notes__whoami"}); result.Text != "whoami ran as "+account {
			t.Errorf("%s got %q", account, result.Text)
		}
	}
	if _, err := server.Tools(t.Context(), tools.Asker{}, "eve", fixedToken("made-up")); !errors.Is(err, oauth.ErrUnauthorized) {
		t.Errorf("with a bad token: %v", err)
	}

	server.idle = time.Millisecond
	busy, _ := server.acquire("eve", nil)
	if _, err := server.Tools(t.Context(), tools.Asker{}, "ann", nil); !errors.Is(err, errCrowded) {
		t.Errorf("beside a session in use: %v", err)
	}
	server.release(busy)
	for deadline, look := time.Now().Add(time.Minute), time.Tick(time.Millisecond); count() > 0; <-look {
		if time.Now().After(deadline) {
			t.Fatal("the idle session stays open")
		}
	}
}
