package llm

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"
)

// The built-in providers are named here so that the catalog's JSON is parsed only when one of them
// is used. A test holds the lists to the catalog.
var (
	// autoOrder holds the providers whose key has no other purpose, in the order that auto tries them.
	autoOrder = []string{
		"anthropic", "openai", "gemini", "openrouter", "deepseek", "xai", "groq", "cerebras", "moonshot", "zai",
		"zhipu", "minimax", "fireworks", "aihubmix", "alibaba-singapore", "alibaba-us", "atlascloud", "avian",
		"baseten", "chutes", "cortecs", "ionet", "kimi-coding", "nebius", "neuralwatt", "qiniucloud",
		"synthetic", "venice",
	}
	// namedOnly holds those whose key is often set for something else, is shared with another
	// provider, or is not enough to reach them.
	namedOnly = []string{
		"azure", "bedrock", "bedrock-europe", "copilot", "huggingface", "minimax-china", "opencode-go",
		"opencode-zen", "scaleway", "vercel", "vertexai", "zhipu-coding",
	}
)

const ollama = "ollama"

func builtinIDs() []string { return slices.Concat(autoOrder, namedOnly, []string{ollama}) }

func usualKeyVariable(id string) string {
	return strings.ToUpper(strings.ReplaceAll(id, "-", "_")) + "_API_KEY"
}

// builtin reads the embedded catalog, and keeps only the providers that were asked for.
type builtin struct {
	mu     sync.Mutex
	loaded []provider
}

func (b *builtin) provider(id string) (provider, bool) {
	if id == ollama {
		known := traitsOf(ollama, "")
		return provider{id: ollama, service: ollama, api: known.api, baseURL: known.baseURL}, true
	}
	if !slices.Contains(builtinIDs(), id) {
		return provider{}, false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := slices.IndexFunc(b.loaded, func(p provider) bool { return p.id == id }); i >= 0 {
		return b.loaded[i], true
	}
	for _, entry := range embedded.GetAll() {
		if string(entry.ID) == id {
			found := providerFrom(entry)
			b.loaded = append(b.loaded, found)
			return found, true
		}
	}
	return provider{}, false
}

func providerFrom(entry catwalk.Provider) provider {
	known := traitsOf(string(entry.ID), "")
	p := provider{
		service:     string(entry.ID),
		id:          string(entry.ID),
		keyVariable: strings.TrimPrefix(entry.APIKey, "$"),
		hosted:      true,
	}
	// Those without a key variable have a sign-in of their own.
	if url := cmp.Or(known.baseURL, entry.APIEndpoint); p.keyVariable != "" && strings.HasPrefix(url, "https://") {
		p.baseURL = url
	}
	switch entry.Type {
	case catwalk.TypeAnthropic:
		p.api = Anthropic
	case catwalk.TypeAzure, catwalk.TypeOpenAI, catwalk.TypeOpenAICompat, catwalk.TypeOpenRouter, catwalk.TypeVercel, catwalk.TypeGoogle:
		p.api = cmp.Or(known.api, OpenAI)
	}
	for _, model := range entry.Models {
		p.listed = append(p.listed, listedModel{
			ModelSettings: ModelSettings{
				ID:              model.ID,
				ContextWindow:   int(model.ContextWindow),
				MaxOutputTokens: int(model.DefaultMaxTokens),
				Price:           priceOf(model),
				Images:          new(model.SupportsImages),
			},
			reasons: model.CanReason,
			efforts: model.ReasoningLevels,
		})
	}
	if p.choices = known.choices; p.choices == nil {
		p.choices = p.choicesFrom(entry.DefaultLargeModelID, entry.DefaultSmallModelID)
	}
	return p
}

// choicesFrom returns the catalog's large default, then the few models nearest to it in price that
// cost no more, and then its small default.
func (p *provider) choicesFrom(large, small string) []string {
	const between = 3
	cost := func(m listedModel) float64 { return cmp.Or(m.Price, &Price{}).Output }
	first, _ := p.find(large)
	others := slices.DeleteFunc(slices.Clone(p.listed), func(m listedModel) bool {
		return m.ID == large || m.ID == small || cost(m) > cost(first) || m.ContextWindow < defaultHostedWindow
	})
	slices.SortStableFunc(others, func(a, b listedModel) int { return cmp.Compare(cost(b), cost(a)) })
	choices := []string{large}
	for _, model := range others[:min(len(others), between)] {
		choices = append(choices, model.ID)
	}
	if small != "" && small != large {
		choices = append(choices, small)
	}
	return choices
}

// priceOf tells the two cache prices apart by size, since the catalog's entries disagree on which
// field is which: a read costs less than plain input, and a write more.
func priceOf(model catwalk.Model) *Price {
	if model.CostPer1MIn <= 0 && model.CostPer1MOut <= 0 {
		return nil
	}
	round := func(usd float64) float64 { return math.Round(usd*1e6) / 1e6 }
	price := &Price{Input: round(model.CostPer1MIn), Output: round(model.CostPer1MOut)}
	for _, cached := range []float64{round(model.CostPer1MInCached), round(model.CostPer1MOutCached)} {
		if cached > 0 && cached < cmp.Or(price.CacheRead, price.Input) {
			price.CacheRead = cached
		} else if cached > price.Input && cached != price.Output { // Some repeat the output price.
			price.CacheWrite = max(price.CacheWrite, cached)
		}
	}
	return price
}
