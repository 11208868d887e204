package openai

import (
	"parley/agents/llm"
	"parley/agents/llm/internal/wire"
)

// said is what a message says: a plain text, which is the only form that every server knows, or parts.
// A MarshalJSON method could choose too, but encoding/json would then read each text a second time.
type said interface{ asParts() parts }

type plain string

// parts begin with a text.
type parts []part

func (p plain) asParts() parts { return parts{{Type: textPart, Text: string(p)}} }
func (p parts) asParts() parts { return p }

type part struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	Image struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
}

const textPart = "text"

// withMessage adds a user message to what was said before, if anything. Its text joins a text there.
func withMessage(before said, message llm.Message) said {
	var p parts
	if before != nil {
		p = before.asParts()
	}
	if last := len(p) - 1; last >= 0 && p[last].Type == textPart {
		p[last].Text += "\n\n" + message.Text
	} else {
		p = append(p, plain(message.Text).asParts()...)
	}
	for _, image := range message.Images {
		next := part{Type: "image_url"}
		next.Image.URL = wire.DataURL(image)
		p = append(p, next)
	}
	if len(p) == 1 {
		return plain(p[0].Text)
	}
	return p
}
