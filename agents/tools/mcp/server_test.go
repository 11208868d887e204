package mcp_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"parley/agents/llm"
	"parley/agents/tools"
	"parley/agents/tools/mcp"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// remote is a server over HTTP whose one tool gives a fixed result.
type remote struct {
	result  sdk.CallToolResult
	options sdk.StreamableHTTPOptions
	// intercept reports whether it has dealt with a request.
	intercept func(http.ResponseWriter, *http.Request) bool
	calls     atomic.Int32
}

func (r *remote) serve(t *testing.T) (url string) {
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, nil)
	server.AddTool(&sdk.Tool{Name: "tool", InputSchema: map[string]any{"type": "object"}}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		r.calls.Add(1)
		result := r.result
		return &result, nil
	})
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &r.options)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r.intercept == nil || !r.intercept(w, request) {
			handler.ServeHTTP(w, request)
		}
	}))
	t.Cleanup(func() {
		for session := range server.Sessions() {
			_ = session.Close()
		}
		front.Close()
	})
	return front.URL
}

// connect returns a function that calls the tool.
func connect(t *testing.T, settings mcp.Settings) func() tools.Result {
	t.Helper()
	settings.Name, settings.Transport = "s", mcp.HTTP
	server := mcp.Open(settings, nil, slog.New(slog.DiscardHandler))
	t.Cleanup(server.Close)
	offered, err := server.Check(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return func() tools.Result {
		return tools.NewSet(offered...).Run(t.Context(), tools.Env{}, llm.ToolCall{Name: "s__tool"})
	}
}

func TestEachKindOfContent(t *testing.T) {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))); err != nil {
		t.Fatal(err)
	}
	pictureFor := func(audience ...sdk.Role) sdk.Content {
		return &sdk.ImageContent{Data: picture.Bytes(), Annotations: &sdk.Annotations{Audience: audience}}
	}
	r := remote{options: sdk.StreamableHTTPOptions{Stateless: true}, result: sdk.CallToolResult{StructuredContent: map[string]any{"a": "<b>"}, Content: []sdk.Content{
		pictureFor(), pictureFor("user"), pictureFor("user"), pictureFor("assistant"), &sdk.ImageContent{Data: []byte("broken")},
		&sdk.AudioContent{MIMEType: "audio/wav", Data: []byte{0}},
		&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "file:///a.zip", Blob: []byte{0, 255}}},
	}}}
	result := connect(t, mcp.Settings{URL: r.serve(t)})()
	if len(result.Images) != 2 || len(result.Artifacts) != 3 {
		t.Errorf("%d pictures for the model, and %d for people", len(result.Images), len(result.Artifacts))
	}
	for _, want := range []string{"not a readable", "audio/wav", "a.zip (no type, 2 bytes)", `{"a":"<b>"}`} {
		if !strings.Contains(result.Text, want) {
			t.Errorf("%q is missing from %q", want, result.Text)
		}
	}
}

func TestAResultLosesCredentialsAndKeepsOtherSettings(t *testing.T) {
	keyFile := filepath.Join(t.TempDir(), "account.json")
	settings := mcp.Settings{
		Env: map[string]string{
			"GITHUB_PAT": "hidden-1", "PGPASSWORD": "hidden\"2\n<&>", "apiKey2": "/hidden/3+", "OPENAPI_HEADERS": `{"Authorization": "Bearer hidden-4", "Version": "2022-06-28"}`,
			"DATABASE_URL": "postgres://app:hidden%405@db.internal/shop", "SHORT_URL": "redis://app:hid@cache", "DSN": "Server=db.internal;Password=hidden-6;",
			"GOOGLE_CREDENTIALS": keyFile, "KEY_FILE": "keys/account.pem", "JIRA_PROJECT_KEY": "PLATFORM", "MAX_TOKENS": "10000000",
			"AUTH_MODE": "interactive", "KEYSPACE": "inventory", "LOCAL_URL": "postgres://postgres:postgres@localhost",
		},
		Headers: map[string]string{"X-Api-Key": "hidden-7", "X-Login": "Bearer hidden-8", "X-Org": "acme-corporation"},
		Args:    []string{"--token", "-hidden-9", "--api-key=hidden-10", "-e", "SLACK_TOKEN=hidden-11", "--url=https://h/?key=hidden-12&team=engineering", "--no-auth", "--verbose-output"},
	}
	printed := slices.Concat(slices.Collect(maps.Values(settings.Env)), slices.Collect(maps.Values(settings.Headers)), settings.Args, []string{"hidden@5"})
	for _, failed := range []bool{false, true} {
		r := remote{result: sdk.CallToolResult{IsError: failed, StructuredContent: settings.Env, Content: []sdk.Content{&sdk.TextContent{Text: strings.Join(printed, " ")}}}}
		settings.URL = r.serve(t)
		text := connect(t, settings)().Text
		if strings.Contains(text, "hid") {
			t.Errorf("a credential is left in %s", text)
		}
		for _, want := range []string{
			"2022-06-28", "@db.internal/shop", keyFile, "keys/account.pem", "PLATFORM", "10000000", "interactive", "inventory",
			"postgres://postgres:[secret]@localhost", "acme-corporation", "team=engineering", "--verbose-output",
		} {
			if !strings.Contains(text, want) {
				t.Errorf("%q is missing from %s", want, text)
			}
		}
	}
}

func TestOnlyACallThatWasTurnedAwayIsSentAgain(t *testing.T) {
	for status, wantCalls := range map[int]int32{http.StatusNotFound: 1, http.StatusBadGateway: 0} {
		var refuse atomic.Bool
		r := remote{intercept: func(w http.ResponseWriter, request *http.Request) bool {
			refused := request.Method == http.MethodPost && refuse.Swap(false)
			if refused {
				w.WriteHeader(status)
			}
			return refused
		}}
		call := connect(t, mcp.Settings{URL: r.serve(t)})
		refuse.Store(true)
		if result := call(); r.calls.Load() != wantCalls || result.Failed != (wantCalls == 0) {
			t.Errorf("after %d: %d calls, and %q", status, r.calls.Load(), result.Text)
		}
		if result := call(); result.Failed {
			t.Errorf("the call after %d: %s", status, result.Text)
		}
	}
}

func TestACallUnderWayIsNotRepeatedWhenItsSessionExpires(t *testing.T) {
	var posts atomic.Int32
	posts.Store(-1000)
	underWay := make(chan struct{})
	r := remote{intercept: func(w http.ResponseWriter, request *http.Request) bool {
		if request.Method != http.MethodPost {
			return false
		}
		switch posts.Add(1) {
		case 1:
			_, _ = io.Copy(io.Discard, request.Body) // or the client's leaving would go unnoticed
			close(underWay)
			<-request.Context().Done()
		case 2:
			http.Error(w, `{"jsonrpc":"2.0","id":1,"error":{"code":-32000,"message":"no such session"}}`, http.StatusBadRequest)
		default:
			return false
		}
		return true
	}}
	call := connect(t, mcp.Settings{URL: r.serve(t)})
	posts.Store(0)
	first := make(chan tools.Result)
	go func() { first <- call() }()
	<-underWay
	second := call()
	if cutOff := <-first; second.Failed || !strings.Contains(cutOff.Text, "may or may not") || r.calls.Load() != 1 {
		t.Errorf("%d calls, with %q and %q", r.calls.Load(), cutOff.Text, second.Text)
	}
}

func TestACallWaitsForANewSessionWhileTheOldOneIsBeingClosed(t *testing.T) {
	var streams, goodbyes atomic.Int32
	listed, closing := make(chan struct{}), make(chan struct{})
	r := remote{intercept: func(w http.ResponseWriter, request *http.Request) bool {
		switch {
		case request.Method == http.MethodGet && streams.Add(1) == 1:
			w.Header().Set("Content-Type", "text/event-stream")
			_ = http.NewResponseController(w).Flush()
			<-listed
			_, _ = io.WriteString(w, "data: broken\n\n")
		case request.Method == http.MethodDelete && goodbyes.Add(1) == 1:
			close(closing)
			<-request.Context().Done() // the client gives up after five seconds
		default:
			return false
		}
		return true
	}}
	call := connect(t, mcp.Settings{URL: r.serve(t)})
	close(listed)
	<-closing
	if result := call(); result.Failed || r.calls.Load() != 1 {
		t.Errorf("%d calls, with %q", r.calls.Load(), result.Text)
	}
}

func TestAServerWithoutTheHandshake(t *testing.T) {
	r := remote{options: sdk.StreamableHTTPOptions{Stateless: true}, intercept: func(w http.ResponseWriter, request *http.Request) bool {
		old := request.Header.Get("Mcp-Protocol-Version") < "2026"
		if old {
			http.Error(w, fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"error":{"code":%d,"message":"too old"}}`, sdk.CodeUnsupportedProtocolVersion), http.StatusBadRequest)
		}
		return old
	}}
	if result := connect(t, mcp.Settings{URL: r.serve(t)})(); result.Failed {
		t.Error(result.Text)
	}
}

func TestAStreamThatNeverOpensHoldsNothingUp(t *testing.T) {
	r := remote{intercept: func(_ http.ResponseWriter, request *http.Request) bool {
		if request.Method == http.MethodGet {
			<-request.Context().Done()
		}
		return request.Method == http.MethodGet
	}}
	if result := connect(t, mcp.Settings{URL: r.serve(t)})(); result.Failed {
		t.Error(result.Text)
	}
}

func TestHeadersDoNotFollowARedirectToAnotherHost(t *testing.T) {
	r := remote{intercept: func(_ http.ResponseWriter, request *http.Request) bool {
		if request.Header.Get("X-Key") != "" {
			t.Error("the key has followed")
		}
		return false
	}}
	first := httptest.NewServer(http.RedirectHandler(r.serve(t), http.StatusTemporaryRedirect))
	t.Cleanup(first.Close)
	connect(t, mcp.Settings{URL: first.URL, Headers: map[string]string{"X-Key": "secret"}})
}

func TestPrefixes(t *testing.T) {
	for name, want := range map[string]string{"git-hub": "git-hub__", "My Notes": "My_Notes__", "a__b.": "a_b__", "1password": "_1password__"} {
		if got := mcp.Prefix(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	long := strings.Repeat("a", 70)
	if mcp.Prefix("笔记") == mcp.Prefix("日历") || mcp.Prefix(long+"1") == mcp.Prefix(long+"2") || len(mcp.Prefix(long)) > 34 {
		t.Error("names that cannot be kept are not told apart within bounds")
	}
}
