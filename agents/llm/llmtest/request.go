package llmtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"parley/agents/llm"
)

// Request is what a client asked, in the same shape for every protocol.
type Request struct {
	Body   []byte
	Header http.Header
	Model  string
	System string
	Tools  []string
	// Messages are as the model reads them: an envelope is part of Text, neighbouring user messages
	// are one, and reasoning is only in Body.
	Messages []llm.Message
	// Images are those of all messages, in order.
	Images []llm.Image
}

// LastLine returns the last line of the last user message.
func (r Request) LastLine() string {
	for _, message := range slices.Backward(r.Messages) {
		if message.Role == llm.User {
			text := strings.TrimRight(message.Text, "\n")
			return text[strings.LastIndex(text, "\n")+1:]
		}
	}
	return ""
}

// gatherImages fills in Images, and refuses one whose bytes are not of the type that it claims.
func (r *Request) gatherImages() error {
	for _, message := range r.Messages {
		for _, image := range message.Images {
			if actual := http.DetectContentType(image.Data); actual != image.MediaType || message.Role == llm.Assistant || message.Failed {
				return fmt.Errorf("a %s message has an image of type %s that claims %s", message.Role, actual, image.MediaType)
			}
			r.Images = append(r.Images, image)
		}
	}
	return nil
}

func checkPairs(messages []llm.Message) error {
	var open []string
	for _, message := range messages {
		if message.Role == llm.Tool {
			i := slices.Index(open, message.CallID)
			if i < 0 {
				return fmt.Errorf("the result %q answers no open tool call", message.CallID)
			}
			open = slices.Delete(open, i, i+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, call := range message.Calls {
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("the tool call %q has no result", open[0])
	}
	return nil
}

// pieces cuts text as a stream does, with no regard for words or markup.
func pieces(text string) []string {
	var all []string
	for piece := range slices.Chunk([]rune(text), 7) {
		all = append(all, string(piece))
	}
	return all
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted)
}
