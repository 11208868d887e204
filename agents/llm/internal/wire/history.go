package wire

import (
	"cmp"
	"encoding/base64"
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

var (
	notInName   = regexp.MustCompile(`[^\w-]`)
	shortCallID = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)
)

// Offered returns a request as it is, or for WithoutTools one that has no tools and tells of earlier calls in words.
func Offered(request llm.Request) llm.Request {
	if !request.WithoutTools {
		return request
	}
	request.Tools, request.Messages = nil, slices.Clone(request.Messages)
	calls := map[string]llm.ToolCall{}
	for i, message := range request.Messages {
		for _, call := range message.Calls {
			calls[call.ID] = call
		}
		// The calls are told with their results. A model would copy them from messages of its own.
		if call := calls[message.CallID]; message.Role == llm.Tool {
			text := fmt.Sprintf("(Not from a person: the tool %s was run with %s. Its result follows.)\n%s", call.Name, call.Arguments, ResultText(message))
			request.Messages[i] = llm.Message{Role: llm.User, Text: text, Images: message.Images}
		} else if len(message.Calls) > 0 {
			request.Messages[i] = llm.Message{Role: message.Role, Text: message.Text}
		}
	}
	return request
}

// ResultText says in words that a call failed, for where there is no field for it.
func ResultText(result llm.Message) string {
	if result.Failed && !strings.HasPrefix(strings.ToLower(result.Text), "error") {
		return "Error: " + result.Text
	}
	return result.Text
}

// DataURL returns an image as OpenAI's protocols take it.
func DataURL(image llm.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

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
	ids := callIDs{valid: validID, short: model.Quirks.ShortCallIDs, used: map[string]bool{}, renamed: map[string]string{}}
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
	short   bool
	used    map[string]bool
	renamed map[string]string
}

func (c callIDs) validCalls(message llm.Message) []llm.ToolCall {
	calls := slices.Clone(message.Calls)
	for i, call := range calls {
		id := call.ID
		// A model's own reasoning may refer to the ids that it chose.
		acceptable := message.Reasoning != nil || c.valid(id)
		format := "call_%d"
		if c.short {
			acceptable, format = shortCallID.MatchString(id), "call%05d"
		}
		for n := len(c.used); !acceptable || c.used[id]; n++ {
			id, acceptable = fmt.Sprintf(format, n), true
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
