package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"parley/agents/llm/llmtest"
)

func TestASmallBalanceGetsAShorterAnswer(t *testing.T) {
	w := onTelegram(t)
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		var asked struct {
			Tokens int `json:"max_tokens"`
		}
		if err := json.Unmarshal(r.Body, &asked); err != nil || asked.Tokens > 2666 {
			return llmtest.Reply{Status: http.StatusPaymentRequired, Text: fmt.Sprintf("You requested up to %d tokens, but can only afford 2666.", asked.Tokens)}
		}
		return llmtest.Reply{Text: "hello"}
	})
	w.start(fmt.Sprintf(`{providers: [{id: openrouter, baseUrl: "%s/v1", apiKey: %s}], agents: {defaults: {model: auto}}}`, w.model.URL(), modelKey))
	equal(t, "the answer", w.askInDM(gus, "hi"), "hello")
	equal(t, "model requests", len(w.model.Requests()), 2)
}
