package llm

import (
	"regexp"
	"slices"
	"sync"
)

// traits are what the catalog does not record of a service or a family of models, or has wrong.
type traits struct {
	// Of a built-in provider.
	baseURL string
	api     API
	// choices are auto's models, best first.
	choices []string

	quirks  Quirks
	inquiry Inquiry
	// window and output stand in for limits that nobody tells. mostOutput is asked for at most, unless configured.
	window, output, mostOutput int
	price                      *Price
	longPrompt                 Surcharge

	// efforts are those that the model accepts. It cannot reason if they are empty but not nil.
	efforts []string
	// alwaysThinks says that without "none" among the efforts, off means the least of them.
	alwaysThinks bool
	// adaptive says that a model behind Anthropic's protocol takes an effort, and no budget.
	adaptive bool
	// chatToolsEffort is the only effort that chat completions accept together with tools.
	chatToolsEffort string
}

// A rule sets some traits of the models that match, at the services that match. Nil matches all.
type rule struct {
	services, models *regexp.Regexp
	set              func(*traits)
}

// A service is named by its built-in provider, which it stays behind a proxy. These are also known
// by their address, whatever their provider is called.
var addresses = sync.OnceValue(func() map[string]*regexp.Regexp {
	return map[string]*regexp.Regexp{
		"openai":     regexp.MustCompile(`(^|\.)api\.openai\.com:`),
		"azure":      regexp.MustCompile(`\.openai\.azure\.com:`),
		"anthropic":  regexp.MustCompile(`^api\.anthropic\.com:`),
		"gemini":     regexp.MustCompile(`^generativelanguage\.googleapis\.com:`),
		"deepseek":   regexp.MustCompile(`^api\.deepseek\.com:`),
		"openrouter": regexp.MustCompile(`(^|\.)openrouter\.ai:`),
		"groq":       regexp.MustCompile(`^api\.groq\.com:`),
		"cerebras":   regexp.MustCompile(`^api\.cerebras\.ai:`),
		"mistral":    regexp.MustCompile(`\.mistral\.ai:`),
		ollama:       regexp.MustCompile(`:11434$`),
	}
})

// rules is the one table of what differs between providers and models. A later rule overrides an earlier one.
var rules = sync.OnceValue(func() []rule { return slices.Concat(familyRules(), serviceRules(), priceRules()) })

var lowToHigh, withNone = []string{"low", "medium", "high"}, []string{"none", "low", "medium", "high"}

// familyRules hold wherever a model is served.
func familyRules() []rule {
	return []rule{
		when("", `claude-`, func(t *traits) { t.adaptive, t.alwaysThinks = true, true }),
		when("", `claude-(3|[a-z]+-4)`, func(t *traits) { t.alwaysThinks = false }),
		when("", `claude-3|claude-[a-z]+-4([-.][015])?($|[-@]\d{8}|-latest)`, func(t *traits) { t.adaptive = false }),
		when("", `claude-[a-z]+-[4-9]`, func(t *traits) { t.window, t.output = 200_000, 32_000 }),
		when("", `claude-sonnet-4([-.][05])?($|[-@]\d{8})`, func(t *traits) { t.longPrompt = Surcharge{Above: 200_000, Input: 2, Output: 1.5} }),
		when("", `(^|/)gpt-[5-9]`, func(t *traits) { t.window, t.output = 400_000, 32_000 }),
		when("", `gpt-(5\.[4-9]|[6-9])`, func(t *traits) { t.longPrompt = Surcharge{Above: 272_000, Input: 2, Output: 1.5} }),
		when("", `gemini-(2\.5|[3-9])`, func(t *traits) { t.window, t.output = 1_000_000, 32_000 }),
		when("", `gemini-.*pro`, func(t *traits) { t.longPrompt = Surcharge{Above: 200_000, Input: 2, Output: 1.5} }),
		when("", `^(models/)?gemini-[3-9]`, func(t *traits) { t.quirks.SignedCalls = true }),
		when("", `grok-`, func(t *traits) { t.longPrompt = Surcharge{Above: 199_999, Input: 2, Output: 2} }),
		when("", `qwen3\.[5-9]-(plus|flash)`, func(t *traits) { t.longPrompt = Surcharge{Above: 256_000, Input: 4, Output: 4} }),
		when("", `deepseek-(v[4-9]|flash|reasoner)`, func(t *traits) { t.quirks.StandInReasoning = " " }),
		when("", `kimi`, func(t *traits) { t.quirks.StandInReasoning = "." }),
		when("", `(mi[sx]|code|dev|magi|mini|pix|vox|lean)s?tral`, func(t *traits) { t.quirks.ShortCallIDs, t.quirks.AnswersResults = true, true }),
	}
}

func serviceRules() []rule {
	return []rule{
		when("anthropic", "", func(t *traits) { t.baseURL, t.inquiry = "https://api.anthropic.com", AskAnthropic }),

		when("openai", "", func(t *traits) { t.baseURL, t.api = "https://api.openai.com/v1", OpenAIResponses }),
		when("openai|azure", "", func(t *traits) { t.quirks.MaxCompletionTokens = true }),
		when("openai|azure", `^(gpt-[5-9]|o\d)`, func(t *traits) { t.alwaysThinks = true }),
		when("openai|azure", `^gpt-5\.\d|^gpt-6-(sol|luna)`, func(t *traits) { t.efforts = withNone }),
		when("openai|azure", `^gpt-(5\.([4-9]|\d\d)|[6-9])`, func(t *traits) { t.chatToolsEffort = "none" }),
		when("openai|azure", `^gpt-(6\.|6-astra|[7-9])|^gpt-.*codex`, func(t *traits) { t.efforts = lowToHigh }),
		when("openai|azure", `^gpt-5\.\d+-pro`, func(t *traits) { t.efforts = []string{"medium", "high"} }),
		when("openai|azure", `^gpt-5-pro`, func(t *traits) { t.efforts = []string{"high"} }),
		when("openai|azure", `^(ft:|chat)?gpt-[34]|-chat`, func(t *traits) { t.efforts, t.mostOutput = []string{}, 16_384 }),

		when("gemini", "", func(t *traits) {
			t.baseURL, t.quirks.SignedCalls = "https://generativelanguage.googleapis.com/v1beta/openai", true
			// A free key has no quota for Pro. The last name follows Google's newest Flash.
			t.choices = []string{
				"gemini-3.1-pro-preview-customtools", "gemini-3.8-flash", "gemini-3.7-flash", "gemini-3.5-flash",
				"gemini-3-flash-preview", "gemini-3.5-flash-lite", "gemini-2.5-flash", "gemini-flash-latest",
			}
		}),
		when("gemini", `^gemini-`, func(t *traits) { t.alwaysThinks = true }),
		when("gemini", `^gemini-(2\.5|.*-latest)`, func(t *traits) { t.efforts = lowToHigh }),

		// These hold back the price of the whole output limit, which a small balance does not cover.
		when("openrouter|vercel|aihubmix", "", func(t *traits) { t.output, t.mostOutput = 8000, 8000 }),
		when("openrouter", "", func(t *traits) { t.quirks.NestedEffort, t.inquiry = true, AskOpenRouter }),
		when("openrouter", `^anthropic/`, func(t *traits) { t.quirks.CacheControl = true }),

		when("deepseek", "", func(t *traits) {
			t.quirks.ThinkingSwitch, t.quirks.StandInReasoning = true, " "
			t.window, t.output, t.choices = 1_000_000, 32_000, []string{"deepseek-v4-pro", "deepseek-v4-flash", "deepseek-flash"}
		}),

		// The catalog lists only models that Groq has retired. The output limit counts against a minute's tokens.
		when("groq", "", func(t *traits) {
			t.choices, t.mostOutput = []string{"openai/gpt-oss-120b", "openai/gpt-oss-20b"}, 4096
		}),
		when("groq", `^openai/gpt-oss`, func(t *traits) { t.efforts, t.alwaysThinks = lowToHigh, true }),
		when("groq|cerebras", "", func(t *traits) { t.quirks.StandInReasoning = "" }), // They refuse the field.

		when("kimi-coding", "", func(t *traits) { t.quirks.StandInReasoning = "." }),
		when("mistral", "", func(t *traits) { t.quirks = Quirks{ShortCallIDs: true, AnswersResults: true, NoStreamOptions: true} }),
		when("neuralwatt", "", func(t *traits) { t.choices = []string{"glm-5.3", "glm-5.3-flash"} }), // The catalog's are retired.
		when("cortecs", "", func(t *traits) { t.quirks.ForeignCost = true }),

		when(ollama, "", func(t *traits) {
			t.baseURL, t.api, t.inquiry = "http://127.0.0.1:11434/v1", OpenAI, AskOllama
			t.quirks.CutsPrompts, t.efforts, t.window, t.output = true, withNone, 0, 0
		}),
	}
}

func priceRules() []rule {
	return []rule{
		// These are the prices of DeepSeek's peak hours, and twice those of its other hours.
		when("deepseek", `^deepseek-v4-pro`, costs(1.32, 3.96, 0.044, 0)),
		when("deepseek", `^deepseek-v4-flash`, costs(0.44, 1.32, 0.014, 0)),
		when("deepseek", `^deepseek-flash$`, costs(0.3, 1.2, 0.006, 0)),
		// The catalog has the half price that holds until the end of 2026.
		when("gemini", `^gemini-3\.[78]-flash$`, costs(1.5, 7.5, 0.15, 0)),
		when("groq", `^openai/gpt-oss-120b`, costs(0.15, 0.6, 0.075, 0)),
		when("groq", `^openai/gpt-oss-20b`, costs(0.075, 0.3, 0.0375, 0)),

		// These are in catwalk v0.52.86, which needs Go 1.26.10. They can go with that upgrade.
		when("anthropic", `^claude-sonnet-5-5$`, costs(2, 10, 0.1, 2.5)),
		when("anthropic", `^claude-opus-5-5$`, costs(4, 20, 0.2, 5)),
		when("anthropic", `^claude-(fable|mythos)-5-1$`, costs(10, 50, 0.25, 12.5)),
		when("openai", `^gpt-6-astra$`, costs(10, 50, 1, 12.5)),
		when("openai", `^gpt-6-sol$`, costs(2, 10, 0.2, 2.5)),
		when("openai", `^gpt-6-luna$`, costs(0.1, 0.5, 0.01, 0.125)),
		when("openai", `^gpt-6\.1-sol$`, costs(2, 10, 0.1, 2.5)),
		when("openai", `^gpt-6\.1-terra$`, costs(1, 5, 0.05, 1.25)),
		when("gemini", `^gemini-4-argon$`, costs(2, 10, 0.1, 0)),
		when("xai", `^grok-4\.7$`, costs(2, 6, 0.5, 0)),
		when("neuralwatt", `^glm-5\.3$`, costs(1.45, 4.5, 0.145, 0)),
		when("neuralwatt", `^glm-5\.3-flash$`, costs(0.15, 0.5, 0.03, 0)),
	}
}

func costs(input, output, cacheRead, cacheWrite float64) func(*traits) {
	return func(t *traits) { t.price = &Price{input, output, cacheRead, cacheWrite} }
}

// when takes services as ids between bars, and models as a pattern. An empty one matches all.
func when(services, models string, set func(*traits)) rule {
	r := rule{set: set}
	if services != "" {
		r.services = regexp.MustCompile("^(" + services + ")$")
	}
	if models != "" {
		r.models = regexp.MustCompile("(?i)" + models)
	}
	return r
}

func traitsOf(service, modelID string) (t traits) {
	for _, r := range rules() {
		if (r.services == nil || r.services.MatchString(service)) && (r.models == nil || r.models.MatchString(modelID)) {
			r.set(&t)
		}
	}
	return t
}

// thinking says how a model is told to think, given the efforts that the catalog lists for it.
func (t traits) thinking(api API, reasons bool, accepted []string) (efforts Efforts, budget bool) {
	switch {
	case !reasons:
		return Efforts{}, false
	case api == Anthropic && !t.adaptive:
		return Efforts{}, true
	case api == Anthropic:
		accepted = lowToHigh
	case t.efforts != nil:
		accepted = t.efforts
	}
	efforts = nearestEfforts(accepted)
	// Behind other protocols, Claude thinks only when it is asked to.
	if efforts.Off == "" && t.alwaysThinks && t.adaptive == (api == Anthropic) {
		efforts.Off = efforts.Minimal
	}
	if api == OpenAI && slices.Contains(accepted, t.chatToolsEffort) {
		efforts.WithTools = t.chatToolsEffort
	}
	return efforts, false
}

// nearestEfforts gives each level the least accepted effort that reaches it, or else the greatest.
func nearestEfforts(accepted []string) Efforts {
	scale := []string{"minimal", "low", "medium", "high", "xhigh", "max"}
	nearest := func(level Thinking) (effort string) {
		wanted := slices.Index(scale, string(level))
		for i, candidate := range scale {
			if slices.Contains(accepted, candidate) {
				if effort = candidate; i >= wanted {
					break
				}
			}
		}
		return effort
	}
	efforts := Efforts{
		Minimal: nearest(ThinkingMinimal), Low: nearest(ThinkingLow), Medium: nearest(ThinkingMedium), High: nearest(ThinkingHigh),
	}
	if slices.Contains(accepted, "none") {
		efforts.Off = "none"
	}
	return efforts
}
