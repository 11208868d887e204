package anthropic

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"parley/agents/llm"
	"parley/agents/llm/internal/wire"
)

type body struct {
	settings
	conversation
}

type settings struct {
	Model     string `json:"model"`
	Stream    bool   `json:"stream"`
	MaxTokens int    `json:"max_tokens"`
	Thinking  struct {
		Type   string `json:"type"`
		Budget int    `json:"budget_tokens,omitempty"`
	} `json:"thinking,omitzero"`
	Output struct {
		Effort string `json:"effort"`
	} `json:"output_config,omitzero"`
}

type conversation struct {
	System   []block   `json:"system,omitempty"`
	Messages []message `json:"messages"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"input_schema"`
}

var tools = wire.Tools[tool]{Declare: func(spec llm.ToolSpec) tool {
	return tool{Name: spec.Name, Description: spec.Description, Schema: spec.Parameters}
}}

type message struct {
	Role    llm.Role `json:"role"`
	Content []block  `json:"content"`
}

// The types of block.
const (
	textBlock       = "text"
	imageBlock      = "image"
	thinkingBlock   = "thinking"
	redactedBlock   = "redacted_thinking"
	toolUseBlock    = "tool_use"
	toolResultBlock = "tool_result"
)

type block struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`

	Source *imageSource `json:"source,omitempty"`

	// A thinking block has both fields even when they are empty.
	Thinking  *string `json:"thinking,omitempty"`
	Signature *string `json:"signature,omitempty"`
	Data      string  `json:"data,omitempty"`

	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`

	CallID  string `json:"tool_use_id,omitempty"`
	Content result `json:"content,omitempty"`
	IsError bool   `json:"is_error,omitempty"`

	Cache struct {
		Type string `json:"type"`
	} `json:"cache_control,omitzero"`
}

// result is a tool's text, and then its images.
type result []block

// MarshalJSON writes a lone text as a string.
func (r result) MarshalJSON() ([]byte, error) {
	if len(r) == 1 {
		return json.Marshal(r[0].Text)
	}
	return json.Marshal([]block(r))
}

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

const minBudget = 1024

var (
	budgets = map[llm.Thinking]int{
		llm.ThinkingMinimal: minBudget, llm.ThinkingLow: 2048, llm.ThinkingMedium: 8192, llm.ThinkingHigh: 16384,
	}
	validCallID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]{1,64}$`) })
)

func (m *model) Encode(request llm.Request) ([]byte, error) {
	request = wire.Offered(request)
	out := body{settings: settings{Model: m.spec.ID, Stream: true, MaxTokens: cmp.Or(request.MaxOutputTokens, m.spec.MaxOutputTokens)}}
	if strings.TrimSpace(request.System) != "" {
		out.System = []block{{Type: textBlock, Text: request.System}}
	}
	for _, next := range wire.History(request, m.spec, validCallID().MatchString) {
		out.add(next)
	}
	if standIn := m.spec.Quirks.StandInReasoning; standIn != "" {
		out.fillInThinking(standIn)
	}
	if effort := m.spec.Efforts.For(request); effort != "" {
		out.Thinking.Type, out.Output.Effort = "adaptive", effort
	} else if m.spec.ThinkingBudget {
		out.setBudget(budgets[request.Thinking])
	}
	out.markForCache()
	return tools.Body(out.settings, request.Tools, out.conversation)
}

// add joins tool results and the user texts after them into one message, so that roles alternate.
func (b *body) add(next llm.Message) {
	if next.Role == llm.Assistant {
		b.Messages = append(b.Messages, message{Role: llm.Assistant, Content: assistantBlocks(next)})
		return
	}
	if len(b.Messages) == 0 || b.Messages[len(b.Messages)-1].Role != llm.User {
		b.Messages = append(b.Messages, message{Role: llm.User})
	}
	last := &b.Messages[len(b.Messages)-1]
	if next.Role == llm.Tool {
		last.Content = append(last.Content, block{Type: toolResultBlock, CallID: next.CallID, Content: contentBlocks(next), IsError: next.Failed})
		return
	}
	last.Content = append(last.Content, contentBlocks(next)...)
}

func contentBlocks(message llm.Message) []block {
	blocks := []block{{Type: textBlock, Text: message.Text}}
	for _, image := range message.Images {
		blocks = append(blocks, block{Type: imageBlock, Source: &imageSource{"base64", image.MediaType, image.Data}})
	}
	return blocks
}

// fillInThinking is for the compatible servers that demand thinking in each assistant message. They check no signature.
func (b *body) fillInThinking(standIn string) {
	for i, m := range b.Messages {
		if m.Role == llm.Assistant && !isThinking(m.Content[0].Type) {
			b.Messages[i].Content = slices.Insert(m.Content, 0, block{Type: thinkingBlock, Thinking: &standIn, Signature: new("")})
		}
	}
}

// setBudget leaves half of the output limit to the answer, and leaves thinking off where the API
// would refuse it.
func (b *body) setBudget(tokens int) {
	if tokens = min(tokens, b.MaxTokens/2); tokens >= minBudget && !b.turnBeganWithoutThinking() {
		b.Thinking.Type, b.Thinking.Budget = "enabled", tokens
	}
}

// turnBeganWithoutThinking reports whether the request continues a run of tool calls whose first
// message has no thinking, as when another model made it.
func (b *body) turnBeganWithoutThinking() bool {
	without := false
	for _, m := range slices.Backward(b.Messages) {
		if m.Role == llm.Assistant {
			without = !isThinking(m.Content[0].Type)
		} else if m.Content[0].Type != toolResultBlock {
			break
		}
	}
	return without
}

// markForCache marks the system prompt, which covers the tools too, and the end of this request.
// It also marks where the request before ended, since the cache looks back only 20 blocks.
func (b *body) markForCache() {
	mark := func(blocks []block) {
		if len(blocks) > 0 {
			blocks[len(blocks)-1].Cache.Type = "ephemeral"
		}
	}
	mark(b.System)
	last := len(b.Messages) - 1
	mark(b.Messages[last].Content)
	if last >= 2 {
		mark(b.Messages[last-2].Content)
	}
}
