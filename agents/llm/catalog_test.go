package llm

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"charm.land/catwalk/pkg/embedded"
	"github.com/google/go-cmp/cmp"
)

func withKeys(variables ...string) func(string) string {
	return func(name string) string {
		if slices.Contains(variables, name) {
			return "key of " + name + "\n"
		}
		return ""
	}
}

func resolve(t *testing.T, catalog *Catalog, name string) Endpoint {
	t.Helper()
	endpoint, err := catalog.Resolve(name)
	if err != nil {
		t.Fatalf("Resolve(%q): %v", name, err)
	}
	return endpoint
}

var ownServer = ProviderSettings{ID: "own", API: OpenAI, BaseURL: "http://127.0.0.1:8080/v1", Models: []ModelSettings{{ID: "small"}}}

func TestProviderListsMatchTheCatalog(t *testing.T) {
	t.Parallel()
	ids := []string{ollama}
	for _, entry := range embedded.GetAll() {
		p := providerFrom(entry)
		ids = append(ids, p.id)
		if !slices.Contains(autoOrder, p.id) {
			continue
		}
		if err := p.validate(); err != nil || p.keyVariable != usualKeyVariable(p.id) || len(p.choices) < 2 {
			t.Errorf("auto cannot use %s: variable %q, models %q, %v", p.id, p.keyVariable, p.choices, err)
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(ids)), slices.Sorted(slices.Values(builtinIDs()))); diff != "" {
		t.Error(diff)
	}
}

func TestAuto(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		providers []ProviderSettings
		keys      []string
		want      string
	}{
		"no key":                {want: "echo/echo"},
		"general-purpose keys":  {keys: []string{"HF_TOKEN", "GITHUB_TOKEN", "SCW_SECRET_KEY", "AZURE_OPENAI_API_KEY"}, want: "echo/echo"},
		"the documented order":  {keys: []string{"GROQ_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"}, want: "anthropic/claude-sonnet-4-6"},
		"keyless server first":  {[]ProviderSettings{ownServer}, []string{"ANTHROPIC_API_KEY"}, "own/small"},
		"configured, no key":    {[]ProviderSettings{{ID: "openai"}}, []string{"DEEPSEEK_API_KEY"}, "deepseek/deepseek-v4-pro"},
		"configured key":        {[]ProviderSettings{{ID: "xai", APIKey: "k"}}, []string{"OPENAI_API_KEY"}, "xai/grok-4.5"},
		"configured, no models": {[]ProviderSettings{{ID: ollama}}, []string{"XAI_API_KEY"}, "xai/grok-4.5"},
		"a retired default":     {keys: []string{"GROQ_API_KEY"}, want: "groq/openai/gpt-oss-120b"},
		"a known id elsewhere":  {[]ProviderSettings{{ID: "openai", BaseURL: ownServer.BaseURL, Models: ownServer.Models}}, nil, "openai/small"},
	} {
		if got := resolve(t, NewCatalog(test.providers, withKeys(test.keys...)), Auto).Spec.Name(); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestTheCatalogIsParsedOnlyWhenNeeded(t *testing.T) {
	t.Parallel()
	for _, providers := range [][]ProviderSettings{nil, {ownServer}} {
		catalog := NewCatalog(providers, withKeys())
		for _, name := range []string{Auto, "echo", "echo/echo", "ollama/qwen3"} {
			resolve(t, catalog, name)
		}
		if len(catalog.builtin.loaded) > 0 {
			t.Errorf("loaded %s", catalog.builtin.loaded[0].id)
		}
	}
}

func TestSettingsOverrideTheCatalogFieldByField(t *testing.T) {
	t.Parallel()
	catalog := NewCatalog([]ProviderSettings{{
		ID: "anthropic", BaseURL: "http://127.0.0.1:9/claude", Models: []ModelSettings{{ID: "claude-haiku-4-5", ContextWindow: 100_000}},
	}}, withKeys("ANTHROPIC_API_KEY"))
	want := Endpoint{BaseURL: "http://127.0.0.1:9/claude", APIKey: "key of ANTHROPIC_API_KEY", Spec: Spec{
		Provider: "anthropic", ID: "claude-haiku-4-5", API: Anthropic, ContextWindow: 100_000, MaxOutputTokens: 25_000,
		Price: &Price{Input: 1, Output: 5, CacheRead: 0.1, CacheWrite: 1.25}, ThinkingBudget: true, SeesImages: true, Local: true,
	}}
	if diff := cmp.Diff(want, resolve(t, catalog, "anthropic/claude-haiku-4-5")); diff != "" {
		t.Error(diff)
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	catalog := NewCatalog([]ProviderSettings{
		{ID: "own", API: OpenAI, BaseURL: ownServer.BaseURL, Models: []ModelSettings{{ID: "tiny", ContextWindow: 8000, MaxOutputTokens: 8000}}},
		{ID: "second", API: OpenAI, BaseURL: "https://api.openai.com/v1", APIKey: "k"},
	}, func(string) string { return "k" })
	for name, want := range map[string]struct {
		window, output int
	}{
		"own/any":                                {32_000, 4096},
		"own/tiny":                               {8000, 2000},
		"own/claude-sonnet-5-5":                  {200_000, 32_000},
		"second/any":                             {32_000, 4096},
		"openai/not-listed":                      {128_000, 4096},
		"openai/gpt-4-turbo":                     {128_000, 4096},
		"openai/gpt-7-sol":                       {1_050_000, 128_000},
		"anthropic/claude-sonnet-5-5":            {1_000_000, 128_000},
		"anthropic/claude-haiku-5-5":             {200_000, 50_000},
		"moonshot/kimi-k4":                       {1_048_576, 131_072},
		"gemini/gemini-2.5-pro":                  {1_048_576, 50_000},
		"deepseek/deepseek-v4-pro":               {1_000_000, 250_000},
		"openrouter/anthropic/claude-sonnet-4.6": {1_000_000, 8000},
	} {
		got := resolve(t, catalog, name).Spec
		if got.Name() != name || got.ContextWindow != want.window || got.MaxOutputTokens != want.output {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestThinkingPerModel(t *testing.T) {
	t.Parallel()
	catalog := NewCatalog([]ProviderSettings{ownServer}, func(string) string { return "k" })
	for name, want := range map[string]string{
		"anthropic/claude-sonnet-4-20250514":   "budget",
		"anthropic/claude-opus-4-5":            "budget",
		"anthropic/claude-sonnet-4-6":          ",low,low,medium,high,",
		"anthropic/claude-fable-5":             "low,low,low,medium,high,",
		"anthropic/claude-not-listed-7":        "low,low,low,medium,high,",
		"openai/gpt-4o":                        ",,,,,",
		"openai/gpt-5":                         "minimal,minimal,low,medium,high,",
		"openai/gpt-5.2":                       "none,low,low,medium,high,",
		"openai/gpt-5.6-sol":                   "none,low,low,medium,high,",
		"openai/gpt-6-sol":                     "none,low,low,medium,high,",
		"openai/gpt-6.1-sol":                   "low,low,low,medium,high,",
		"openai/gpt-5.4-pro":                   "medium,medium,medium,medium,high,",
		"openai/gpt-5.2-chat-latest":           ",,,,,",
		"gemini/gemini-4-argon":                "low,low,low,medium,high,",
		"openrouter/anthropic/claude-sonnet-5": ",low,low,medium,high,",
		"gemini/gemini-3-pro-preview":          "low,low,low,high,high,",
		"deepseek/deepseek-v4-pro":             ",low,low,high,high,",
		"moonshot/kimi-k3":                     ",,,,,",
		"ollama/qwen3":                         "none,low,low,medium,high,",
		"groq/openai/gpt-oss-120b":             "low,low,low,medium,high,",
		"own/small":                            ",minimal,low,medium,high,",
	} {
		spec := resolve(t, catalog, name).Spec
		e := spec.Efforts
		got := strings.Join([]string{e.Off, e.Minimal, e.Low, e.Medium, e.High, e.WithTools}, ",")
		if spec.ThinkingBudget {
			got = "budget"
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestChatCompletionsTakeToolsOnlyWithoutReasoning(t *testing.T) {
	t.Parallel()
	catalog := NewCatalog([]ProviderSettings{{ID: "openai", API: OpenAI}}, withKeys("OPENAI_API_KEY"))
	for id, want := range map[string]string{"gpt-5.2": "high", "gpt-5.6-sol": "none", "gpt-6-sol": "none"} {
		if got := resolve(t, catalog, "openai/"+id).Spec.Efforts.For(Request{Thinking: ThinkingHigh, Tools: []ToolSpec{{}}}); got != want {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
}

func TestPrices(t *testing.T) {
	t.Parallel()
	catalog := NewCatalog(nil, func(string) string { return "k" })
	for name, want := range map[string]*Price{
		"openai/gpt-5.4":              {Input: 2.5, Output: 15, CacheRead: 0.25},
		"openai/gpt-4.1-mini":         {Input: 0.4, Output: 1.6, CacheRead: 0.1},
		"gemini/gemini-3.7-flash":     {Input: 1.5, Output: 7.5, CacheRead: 0.15},
		"deepseek/deepseek-v4-pro":    {Input: 1.32, Output: 3.96, CacheRead: 0.044},
		"minimax/MiniMax-M2.7":        {Input: 0.3, Output: 1.2, CacheRead: 0.06, CacheWrite: 0.375},
		"anthropic/claude-sonnet-5-5": {Input: 2, Output: 10, CacheRead: 0.1, CacheWrite: 2.5},
		"openai/gpt-6-sol-pro":        nil,
		"zai/glm-5.2":                 nil,
	} {
		if diff := cmp.Diff(want, resolve(t, catalog, name).Spec.Price); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	cost := Price{Input: 2, Output: 10, CacheRead: 0.5}.Cost(Usage{Input: 1e6, CacheRead: 2e6, CacheWrite: 3e6, Output: 1e5})
	if math.Abs(cost-(2+1+6+1)) > 1e-9 {
		t.Errorf("cost %v", cost)
	}
}

func TestALongPromptCostsMore(t *testing.T) {
	t.Parallel()
	catalog := NewCatalog(nil, func(string) string { return "k" })
	for _, test := range []struct {
		name          string
		above         int
		input, output float64
	}{
		{"openai/gpt-5.4", 272_000, 5, 22.5}, {"gemini/gemini-2.5-pro", 200_000, 2.5, 15}, {"xai/grok-4.5", 199_999, 4, 12},
	} {
		spec := resolve(t, catalog, test.name).Spec
		long := spec.PriceAt(test.above + 1)
		if spec.PriceAt(test.above) != *spec.Price || long.Input != test.input || long.Output != test.output || long.CacheRead != 2*spec.Price.CacheRead {
			t.Errorf("%s: got %+v", test.name, long)
		}
		if usage := (Usage{Input: 1, CacheRead: test.above, Output: 10}); spec.Cost(usage) != long.Cost(usage) {
			t.Errorf("%s: cached tokens do not count towards the length", test.name)
		}
	}
}

func TestAServiceIsKnownByItsAddress(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]Quirks{
		"https://api.openai.com/v1": {MaxCompletionTokens: true},
		"http://gpu.test:11434/v1":  {CutsPrompts: true},
		"http://gpu.test:8080/v1":   {},
	} {
		catalog := NewCatalog([]ProviderSettings{{ID: "mine", API: OpenAI, BaseURL: url}}, withKeys())
		if got := resolve(t, catalog, "mine/m").Spec.Quirks; got != want {
			t.Errorf("%s: got %+v", url, got)
		}
	}
}

func TestResolveNamesTheFix(t *testing.T) {
	t.Parallel()
	catalog := NewCatalog([]ProviderSettings{
		{ID: "no-api", BaseURL: ownServer.BaseURL}, {ID: "no-url", API: OpenAI}, {ID: "no-scheme", API: OpenAI, BaseURL: "localhost:8080"},
	}, withKeys())
	for name, want := range map[string]string{
		"gpt-5":       "provider/model",
		"openai/":     "provider/model",
		"antropic/x":  `nearest is "anthropic"`,
		"google/x":    `nearest is "gemini"`,
		"no-api/x":    "needs an api",
		"no-url/x":    "needs a baseUrl",
		"no-scheme/x": "http://",
		"bedrock/x":   "an api and a baseUrl",
		"copilot/x":   "an api and a baseUrl",
		"gemini/x":    "set GEMINI_API_KEY",
		Auto:          "needs an api",
	} {
		if _, err := catalog.Resolve(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	_, err := catalog.Resolve("huggingface/a/b")
	if missing, ok := errors.AsType[*MissingKeyError](err); !ok || *missing != (MissingKeyError{"huggingface", "HF_TOKEN"}) {
		t.Errorf("got %v", err)
	}
	if _, err := NewCatalog([]ProviderSettings{{ID: ollama}}, withKeys()).Resolve(Auto); err == nil || !strings.Contains(err.Error(), "ollama/NAME") {
		t.Errorf("got %v", err)
	}
}
