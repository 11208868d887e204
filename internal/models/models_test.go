package models_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"parley/agents/llm"
	"parley/internal/models"
)

// provider answers by "METHOD /path", and counts its requests.
func provider(t *testing.T, settings llm.ProviderSettings, answer func(route string) string) (models.Source, *atomic.Int32) {
	var requests atomic.Int32
	// Answers are remembered by URL, and a port may be used again.
	root := "/" + t.Name()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if body := answer(r.Method + " " + strings.TrimPrefix(r.URL.Path, root)); body == "" || r.Header.Get("Authorization") != "Bearer k" {
			http.NotFound(w, r)
		} else {
			_, _ = io.WriteString(w, body)
		}
	}))
	t.Cleanup(server.Close)
	settings.BaseURL, settings.APIKey = server.URL+root+"/v1", "k"
	return models.Source{Catalog: llm.NewCatalog([]llm.ProviderSettings{settings}, func(string) string { return "" })}, &requests
}

func inquired(t *testing.T, source models.Source, name string) llm.Spec {
	model, err := source.Open(name)
	if err != nil {
		t.Error(err)
		return llm.Spec{}
	}
	if inquirer, can := model.(llm.Inquirer); can {
		model = inquirer.Inquire(t.Context())
	}
	return model.Spec()
}

func TestAnthropicIsAskedOnceAboutANewModel(t *testing.T) {
	t.Parallel()
	source, requests := provider(t, llm.ProviderSettings{ID: "anthropic"}, func(route string) string {
		return map[string]string{"GET /v1/models/claude-sonnet-9": `{"max_input_tokens":2000000,"max_tokens":256000}`}[route]
	})
	if _, err := source.Open("anthropic/claude-sonnet-9"); err != nil || inquired(t, source, "anthropic/claude-sonnet-4-6").Price == nil || requests.Load() != 0 {
		t.Errorf("%d requests before any was needed, %v", requests.Load(), err)
	}
	var turns sync.WaitGroup
	for range 5 {
		turns.Go(func() {
			if got := inquired(t, source, "anthropic/claude-sonnet-9"); got.ContextWindow != 2_000_000 || got.MaxOutputTokens != 256_000 || got.CompactAt != 100_000 {
				t.Errorf("got %+v", got)
			}
			if got := inquired(t, source, "anthropic/claude-sonnet-8"); got.ContextWindow != 1_000_000 || got.MaxOutputTokens != 128_000 || got.Price != nil {
				t.Errorf("with no answer: %+v", got)
			}
		})
	}
	turns.Wait()
	source.ContextWindow = 400_000
	if got := inquired(t, source, "anthropic/claude-sonnet-9"); got.ContextWindow != 400_000 || got.CompactAt != 0 || requests.Load() != 2 {
		t.Errorf("got %+v after %d requests", got, requests.Load())
	}
}

func TestOpenRouterTellsLimitsAndPrices(t *testing.T) {
	t.Parallel()
	source, _ := provider(t, llm.ProviderSettings{ID: "openrouter"}, func(route string) string {
		return map[string]string{"GET /v1/models": `{"data":[{"id":"a/routed","context_length":9000,"pricing":{"prompt":"-1","completion":"-1"}},` +
			`{"id":"a/new","context_length":500000,"top_provider":{"max_completion_tokens":64000},"architecture":{"input_modalities":["text"]},` +
			`"pricing":{"prompt":"0.000002","completion":"0.00001"}}]}`}[route]
	})
	got := inquired(t, source, "openrouter/a/new")
	if got.ContextWindow != 500_000 || got.MaxOutputTokens != 8000 || got.SeesImages || got.PriceAt(0) != (llm.Price{Input: 2, Output: 10}) {
		t.Errorf("got %+v", got)
	}
	if got := inquired(t, source, "openrouter/a/routed"); got.ContextWindow != 9000 || got.Price != nil {
		t.Errorf("got %+v", got)
	}
}

func TestOllamasWindowIsTheOneThatItRunsWith(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		show, loaded     string
		configured, want int
	}{
		"loaded":         {loaded: `,"context_length":8192`, want: 8192},
		"configured":     {loaded: `,"context_length":8192`, configured: 32_000, want: 8192},
		"configured-low": {loaded: `,"context_length":8192`, configured: 6000, want: 6000},
		"modelfile":      {show: `"parameters":"stop \"x\"\nnum_ctx    16384",`, want: 16384},
		"past-training":  {show: `"parameters":"num_ctx 999999",`, want: 40960},
		"cloud":          {show: `"remote_host":"https://cloud.test",`, want: 40960},
		"old-server":     {want: 4096},
	} {
		t.Run(name, func(t *testing.T) {
			var loaded atomic.Bool
			settings := llm.ProviderSettings{ID: "ollama-gpu", API: llm.OpenAI, Models: []llm.ModelSettings{{ID: "m", ContextWindow: test.configured}}}
			source, _ := provider(t, settings, func(route string) string {
				switch {
				case route == "POST /api/show":
					return `{` + test.show + `"capabilities":["completion"],"model_info":{"x.context_length":40960,"x.rope.scaling.original_context_length":7}}`
				case route == "POST /api/generate":
					loaded.Store(true)
					return `{"done":true,"done_reason":"load"}`
				case route == "GET /api/ps" && loaded.Load():
					return `{"models":[{"name":"other:latest","context_length":2048},{"name":"m:latest"` + test.loaded + `}]}`
				default:
					return `{"models":[]}`
				}
			})
			if got := inquired(t, source, "ollama-gpu/m"); got.ContextWindow != test.want || got.SeesImages || got.Efforts != (llm.Efforts{Off: "none"}) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAPlainServerIsNotAsked(t *testing.T) {
	t.Parallel()
	settings := llm.ProviderSettings{ID: "own", API: llm.Anthropic, Models: []llm.ModelSettings{{ID: "a"}, {ID: "b"}}}
	source, requests := provider(t, settings, func(string) string { return "{}" })
	if inquired(t, source, llm.Auto); requests.Load() != 0 {
		t.Error("it got a request")
	}
	if got := source.Successors(llm.Auto); !slices.Equal(got, []string{"own/b"}) || source.Successors("own/a") != nil {
		t.Errorf("the successors are %v", got)
	}
}
