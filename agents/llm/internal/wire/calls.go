package wire

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"parley/agents/llm"
)

// MaxParts bounds the tool calls, or the blocks, of one answer.
const MaxParts = 512

// ErrTooManyParts is an answer that passed MaxParts.
var ErrTooManyParts = fmt.Errorf("the answer has more than %d parts", MaxParts)

// CompleteCalls gives each call of an answer an id of its own, and "{}" for no arguments. In an
// answer that was cut off, the last call's arguments may be missing instead, and stay as they are.
func CompleteCalls(calls []llm.ToolCall, finish llm.Finish) {
	for i, call := range calls {
		if call.ID == "" || slices.ContainsFunc(calls[:i], func(earlier llm.ToolCall) bool { return earlier.ID == call.ID }) {
			calls[i].ID = "call_" + rand.Text()
		}
		if strings.TrimSpace(call.Arguments) == "" && (finish == llm.Complete || i < len(calls)-1) {
			calls[i].Arguments = "{}"
		}
	}
}

// Charge is what a server's usage may say of a call's cost.
type Charge struct {
	Cost json.RawMessage `json:"cost"` // a number at OpenRouter, and other things elsewhere
	// With a key of one's own at OpenRouter, Cost is only its fee.
	OwnKey      bool `json:"is_byok"`
	CostDetails struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
	Ticks float64 `json:"cost_in_usd_ticks"` // xAI
}

// USD returns 0 if no cost was reported.
func (c Charge) USD() float64 {
	const ticksPerUSD = 1e10
	usd, err := strconv.ParseFloat(string(c.Cost), 64)
	switch {
	case err != nil:
		usd = c.Ticks / ticksPerUSD
	case c.OwnKey && c.CostDetails.Upstream == 0:
		usd = 0
	case c.OwnKey:
		usd += c.CostDetails.Upstream
	}
	return max(usd, 0)
}
