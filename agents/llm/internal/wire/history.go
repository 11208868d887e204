package wire

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"parley/agents/llm"
)

// Providers refuse blank texts, and an assistant message that no user or tool message precedes.
const (
	emptyMessage = "(empty message)"
	onlyImages   = "(no caption)"
	emptyResult  = "(no output)"
	goOn         = "(continue)"
)

const unseenImages = "(This message has %d image(s) that you cannot see. Say so if it matters; do not guess.)"

const maxNameLength = 64

var notInName = regexp.MustCompile(`[^\w-]`)

// History returns a request's messages in a form that a model accepts, whichever model made them:
//
//   - an envelope is part of its text, no text is blank, and a silent assistant message is left out;
//   - images that are not to be sent give way to a note;
//   - reasoning stays only if this model made it;
//   - calls have valid names, arguments that are a JSON object, and unique ids that pass validID;
//   - no assistant message comes first, last, or after another.
//
// No message's form depends on a later one, so a longer history extends a shorter one.
func History(request llm.Request, model llm.Spec, validID func(string) bool) []llm.Message {
	ids := callIDs{valid: validID, used: map[string]bool{}, renamed: map[string]string{}}
	history := make([]llm.Message, 0, len(request.Messages)+1)
	withImages := model.SeesImages && !request.WithoutImages
	giveTurnToAssistant := func() {
		if len(history) == 0 || history[len(history)-1].Role == llm.Assistant {
			history = append(history, llm.Message{Role: llm.User, Text: goOn})
		}
	}
	for _, message := range request.Messages {
		if strings.TrimSpace(message.Text) == "" {
			message.Text = ""
		}
		switch message.Role {
		case llm.Assistant:
			if message.Text == "" && len(message.Calls) == 0 {
				continue
			}
			if message.Reasoning != nil && message.Reasoning.Model != model.Name() {
				message.Reasoning = nil
			}
			message.Calls = ids.validCalls(message)
			giveTurnToAssistant()
		case llm.Tool:
			message = toolMessage(message, withImages)
			message.CallID = cmp.Or(ids.renamed[message.CallID], message.CallID)
		default:
			message = userMessage(message, withImages)
		}
		history = append(history, message)
	}
	giveTurnToAssistant()
	return history
}

func userMessage(from llm.Message, withImages bool) llm.Message {
	text, images := from.Text, from.Images
	switch {
	case len(images) == 0:
		text = cmp.Or(text, emptyMessage)
	case withImages:
		text = cmp.Or(text, onlyImages)
	default:
		text, images = fmt.Sprintf(unseenImages, len(images))+"\n"+cmp.Or(text, onlyImages), nil
	}
	if from.Envelope != "" {
		text = from.Envelope + "\n" + text
	}
	return llm.Message{Role: from.Role, Text: text, Images: images}
}

func toolMessage(message llm.Message, withImages bool) llm.Message {
	message.Text = cmp.Or(message.Text, emptyResult)
	// Anthropic takes only text in a result that is an error.
	if len(message.Images) > 0 && (!withImages || message.Failed) {
		message.Text, message.Images = message.Text+"\n"+fmt.Sprintf(unseenImages, len(message.Images)), nil
	}
	return message
}

type callIDs struct {
	valid   func(string) bool
	used    map[string]bool
	renamed map[string]string
}

func (c callIDs) validCalls(message llm.Message) []llm.ToolCall {
	calls := slices.Clone(message.Calls)
	for i, call := range calls {
		id := call.ID
		// A model's own reasoning may refer to the ids that it chose.
		acceptable := message.Reasoning != nil || c.valid(id)
		for n := len(c.used); !acceptable || c.used[id]; n++ {
			id, acceptable = fmt.Sprintf("call_%d", n), true
		}
		c.used[id], c.renamed[call.ID] = true, id

		name := cmp.Or(notInName.ReplaceAllString(call.Name, "_"), "unnamed")
		calls[i] = llm.ToolCall{ID: id, Name: name[:min(len(name), maxNameLength)], Arguments: validArguments(call.Arguments)}
	}
	return calls
}

var surrogateEscape = regexp.MustCompile(`(?i)\\ud[89a-f]`)

func validArguments(arguments string) string {
	if !IsObject(arguments) {
		return "{}"
	}
	if !surrogateEscape.MatchString(arguments) {
		return arguments
	}
	// Go accepts half of a surrogate pair and providers do not. Decoding replaces it.
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.UseNumber()
	var value any
	_ = decoder.Decode(&value) // It is valid JSON, and so is what it decodes to.
	mended, _ := json.Marshal(value)
	return string(mended)
}

// IsObject reports whether text is one complete JSON object.
func IsObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text))
}
