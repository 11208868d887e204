package llm

// Spec is what is known of a model. It is written to the session log, so it holds no secret.
type Spec struct {
	Provider        string `json:"provider"`
	ID              string `json:"id"`
	API             API    `json:"api"`
	ContextWindow   int    `json:"contextWindow"`
	MaxOutputTokens int    `json:"maxOutputTokens"`
	// CompactAt, unless it is 0, is the most tokens that a session may grow to, however large the window.
	CompactAt int `json:"compactAt,omitempty"`
	// Price is nil if it is not known.
	Price      *Price `json:"price,omitempty"`
	SeesImages bool   `json:"seesImages,omitempty"`

	Dialect Dialect `json:"dialect,omitempty"`
	// A model's thinking is set by an effort, by a budget of tokens, or not at all.
	Efforts        Efforts `json:"efforts,omitzero"`
	ThinkingBudget bool    `json:"thinkingBudget,omitempty"`
}

// Name returns "provider/model".
func (s Spec) Name() string { return s.Provider + "/" + s.ID }

// Cost returns what a call cost in USD, or 0 if the price is not known.
func (s Spec) Cost(usage Usage) float64 {
	if s.Price == nil {
		return 0
	}
	return s.Price.Cost(usage)
}

// PriceAt returns the price for a prompt of so many tokens, or the zero Price if it is not known.
func (s Spec) PriceAt(int) Price {
	if s.Price == nil {
		return Price{}
	}
	return *s.Price
}

// WithContextWindow returns the Spec with another window, unless tokens is 0, and with an output
// limit that leaves three quarters of the window to the request.
func (s Spec) WithContextWindow(tokens int) Spec {
	if tokens > 0 {
		s.ContextWindow = tokens
		s.MaxOutputTokens = max(1, min(s.MaxOutputTokens, tokens/4))
	}
	return s
}

// Dialect names a service whose chat completions differ from the common ground, which is the zero value.
type Dialect string

// The dialects of the OpenAI protocol.
const (
	DialectOpenAI     Dialect = "openai"
	DialectGemini     Dialect = "gemini"
	DialectDeepSeek   Dialect = "deepseek"
	DialectOpenRouter Dialect = "openrouter"
)

// Efforts holds a model's own word for each thinking level. An empty one is not sent.
type Efforts struct {
	Off     string `json:"off,omitempty"`
	Minimal string `json:"minimal,omitempty"`
	Low     string `json:"low,omitempty"`
	Medium  string `json:"medium,omitempty"`
	High    string `json:"high,omitempty"`
	// WithTools, if set, is the only effort that the model accepts together with tools.
	WithTools string `json:"withTools,omitempty"`
}

// For returns the effort to send with a request.
func (e Efforts) For(request Request) string {
	if e.WithTools != "" && len(request.Tools) > 0 {
		return e.WithTools
	}
	switch request.Thinking {
	case ThinkingMinimal:
		return e.Minimal
	case ThinkingLow:
		return e.Low
	case ThinkingMedium:
		return e.Medium
	case ThinkingHigh:
		return e.High
	default:
		return e.Off
	}
}
