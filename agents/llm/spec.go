package llm

import "strings"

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
	Price      *Price    `json:"price,omitempty"`
	LongPrompt Surcharge `json:"longPrompt,omitzero"`
	// Local says that its server is on this machine or its network.
	Local      bool `json:"-"`
	SeesImages bool `json:"seesImages,omitempty"`

	Quirks Quirks `json:"quirks,omitzero"`
	// Dialect stands for the Quirks in the logs of earlier releases.
	Dialect string `json:"dialect,omitempty"`
	// A model's thinking is set by an effort, by a budget of tokens, or not at all.
	Efforts        Efforts `json:"efforts,omitzero"`
	ThinkingBudget bool    `json:"thinkingBudget,omitempty"`
}

// Name returns "provider/model".
func (s Spec) Name() string { return s.Provider + "/" + s.ID }

// Cost returns what a call cost in USD: what the provider has reported, or else what its tokens
// come to. It is 0 if neither that nor the price is known.
func (s Spec) Cost(usage Usage) float64 {
	if usage.USD > 0 {
		return usage.USD
	}
	return s.PriceAt(usage.Input + usage.CacheRead + usage.CacheWrite).Cost(usage)
}

// PriceAt returns the price for a prompt of so many tokens, or the zero Price if it is not known.
func (s Spec) PriceAt(promptTokens int) Price {
	if s.Price == nil {
		return Price{}
	}
	p, long := *s.Price, s.LongPrompt
	if long.Above == 0 || promptTokens <= long.Above {
		return p
	}
	return Price{Input: p.Input * long.Input, Output: p.Output * long.Output, CacheRead: p.CacheRead * long.Input, CacheWrite: p.CacheWrite * long.Input}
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

// Quirks are where a model departs from the common ground of its protocol, which is the zero value.
// Logs are replayed with them, so none may ever change its meaning.
type Quirks struct {
	// MaxCompletionTokens names the output limit so, and NestedEffort puts the effort under "reasoning".
	MaxCompletionTokens bool `json:"maxCompletionTokens,omitempty"`
	NestedEffort        bool `json:"nestedEffort,omitempty"`
	// ThinkingSwitch says that the model thinks unless it is told not to.
	ThinkingSwitch bool `json:"thinkingSwitch,omitempty"`
	// CacheControl says that the model caches only if asked to.
	CacheControl bool `json:"cacheControl,omitempty"`
	// NoStreamOptions says that the server reports usage unasked, and refuses to be asked.
	NoStreamOptions bool `json:"noStreamOptions,omitempty"`
	// SignedCalls says that each step's first call needs a signature, even if another model made it.
	SignedCalls bool `json:"signedCalls,omitempty"`
	// StandInReasoning goes into assistant messages that have none, for a model that demands some.
	StandInReasoning string `json:"standInReasoning,omitempty"`
	// ShortCallIDs says that a call's id must be nine letters or digits.
	ShortCallIDs bool `json:"shortCallIds,omitempty"`
	// AnswersResults says that only an assistant message may follow a tool's result.
	AnswersResults bool `json:"answersResults,omitempty"`
	// CutsPrompts says that the server shortens a prompt that is too long, and does not say so.
	CutsPrompts bool `json:"cutsPrompts,omitempty"`
	// ForeignCost says that the cost which the server reports is not in USD.
	ForeignCost bool `json:"foreignCost,omitempty"`
}

// ChatQuirks returns the quirks of a model behind chat completions, also from a log that has a Dialect.
func (s Spec) ChatQuirks() Quirks {
	switch s.Dialect {
	case "openai":
		return Quirks{MaxCompletionTokens: true}
	case "gemini":
		return Quirks{SignedCalls: true}
	case "deepseek":
		return Quirks{ThinkingSwitch: true, StandInReasoning: " "}
	case "openrouter":
		return Quirks{NestedEffort: true, CacheControl: strings.HasPrefix(s.ID, "anthropic/")}
	default:
		return s.Quirks
	}
}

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
