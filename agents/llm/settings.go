package llm

import "cmp"

// API is a provider's wire protocol.
type API string

// The protocols that Parley speaks.
const (
	OpenAI          API = "openai" // chat completions
	OpenAIResponses API = "openai-responses"
	Anthropic       API = "anthropic"
	// EchoAPI marks the [Echo] model, which needs no provider.
	EchoAPI API = "echo"
)

// Choices lists the values that a config file may use.
func (API) Choices() []string { return []string{"openai", "openai-responses", "anthropic"} }

// ProviderSettings add a provider to the catalog, or override what it says of one.
type ProviderSettings struct {
	ID      string
	API     API
	BaseURL string
	APIKey  string
	Models  []ModelSettings
}

// ModelSettings add a model to a provider, or override what the catalog says of one.
type ModelSettings struct {
	ID              string
	ContextWindow   int
	MaxOutputTokens int
	Price           *Price
	// Images says whether the model can see. Nil leaves that to the catalog.
	Images *bool
}

// Price is in USD per million tokens. A cache price of 0 means the Input price.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cacheRead,omitempty"`
	CacheWrite float64 `json:"cacheWrite,omitempty"`
}

// Cost returns what a call cost, in USD.
func (p Price) Cost(usage Usage) float64 {
	return (float64(usage.Input)*p.Input +
		float64(usage.CacheRead)*cmp.Or(p.CacheRead, p.Input) +
		float64(usage.CacheWrite)*cmp.Or(p.CacheWrite, p.Input) +
		float64(usage.Output)*p.Output) / 1e6
}

// Surcharge multiplies the prices of a whole call whose prompt has more than Above tokens.
type Surcharge struct {
	Above  int     `json:"above"`
	Input  float64 `json:"input"` // also of the cache
	Output float64 `json:"output"`
}

// Auto is the model name that stands for the default model of the first provider with a key, or
// for the echo model if there is none.
const Auto = "auto"

// Choice names an agent's model as "provider/model", and those to try when it fails.
type Choice struct {
	Primary   string
	Fallbacks []string
}
