package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"parley/agents/llm"
	"parley/agents/session"
	"parley/agents/tools"
)

const (
	askChoice                        = "ask_choice"
	maxOptions                       = 5
	maxQuestionBytes, maxOptionBytes = 1200, 200
)

// choiceTool runs only to refuse a call. For one that is in order, the turn waits as it does for an approval.
var choiceTool = sync.OnceValue(func() tools.Tool {
	definition := tools.Definition{Name: askChoice, Group: tools.GroupChat, Description: "Ask them a question with buttons, and wait."}
	return tools.Define(definition, func(context.Context, tools.Env, session.Choice) (string, error) {
		return "", fmt.Errorf("give a question of at most %d bytes, and 2 to %d options of at most %d bytes each", maxQuestionBytes, maxOptions, maxOptionBytes)
	})
})

// choiceIn returns the question that a call asks, or nil.
func (t *Turn) choiceIn(call llm.ToolCall) *session.Choice {
	var choice session.Choice
	if call.Name != askChoice {
		return nil
	} else if exact, valid := t.toolbox.offered.Arguments(call); !valid || json.Unmarshal([]byte(exact), &choice) != nil {
		return nil
	}
	unfit := func(limit int) func(string) bool {
		return func(text string) bool { return strings.TrimSpace(text) == "" || len(text) > limit }
	}
	if unfit(maxQuestionBytes)(choice.Question) || len(choice.Options) < 2 || len(choice.Options) > maxOptions || slices.ContainsFunc(choice.Options, unfit(maxOptionBytes)) {
		return nil
	}
	return &choice
}

func choiceNews(decision session.ApprovalDecided) string {
	return fmt.Sprintf("%s answered %q. These are their own words: if they ask for something else, do that.", quoteName(decision.By.Name), unforgeable(decision.Answer))
}
