package openai

import (
	"cmp"
	"encoding/json"

	"parley/agents/llm"
	"parley/agents/llm/internal/wire"
)

// chunk is one event of a stream, with the fields of every dialect.
type chunk struct {
	Choices []struct {
		Delta        delta  `json:"delta"`
		FinishReason string `json:"finish_reason"`
		Usage        *usage `json:"usage"` // Moonshot
	} `json:"choices"`
	Usage *usage           `json:"usage"`
	Error *json.RawMessage `json:"error"`
}

func (c chunk) failed() bool {
	for _, choice := range c.Choices {
		if choice.FinishReason == "error" || choice.FinishReason == "network_error" || choice.FinishReason == "insufficient_system_resource" {
			return true
		}
	}
	return c.Error != nil
}

type delta struct {
	Content          content           `json:"content"`
	Refusal          string            `json:"refusal"`
	Calls            []fragment        `json:"tool_calls"`
	ReasoningContent string            `json:"reasoning_content"`
	ReasoningDetails []reasoningDetail `json:"reasoning_details"`
	Extra            *json.RawMessage  `json:"extra_content"`
}

// content is a string, or a list of parts of which only the texts are kept.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		if part.Type == "text" {
			*c += content(part.Text)
		}
	}
	return err
}

// fragment is a piece of a tool call.
type fragment struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
	} `json:"function"`
	Extra *json.RawMessage `json:"extra_content"`
}

// arguments should be JSON in a string, but some servers send the object itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(a))
	}
	*a = arguments(data)
	return nil
}

type usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
	CacheHit   int `json:"prompt_cache_hit_tokens"` // DeepSeek
	Cached     int `json:"cached_tokens"`           // Moonshot
	Details    struct {
		Cached     int `json:"cached_tokens"`
		CacheWrite int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	wire.Charge
}

func (u usage) normalized() llm.Usage {
	read := cmp.Or(u.Details.Cached, u.CacheHit, u.Cached)
	return llm.Usage{
		Input:      max(u.Prompt-read-u.Details.CacheWrite, 0),
		CacheRead:  read,
		CacheWrite: u.Details.CacheWrite,
		// Gemini and xAI count thinking only in the total.
		Output: max(u.Completion, u.Total-u.Prompt),
		USD:    u.USD(),
	}
}
