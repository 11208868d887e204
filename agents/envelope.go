package agents

import (
	"fmt"
	"regexp"
	"strings"

	"parley/agents/session"
)

// Only the gateway writes these brackets. In anything that a person wrote they become plain ones.
var plainBrackets = strings.NewReplacer("⟦", "[", "⟧", "]", "〚", "[", "〛", "]")

func unforgeable(text string) string { return plainBrackets.Replace(text) }

// A file's own brackets stay, or it could not be edited. Only those that open as the gateway's do are changed.
var forgedOpening = regexp.MustCompile(`(?i)[⟦〚](\s*(?:["“]|gateway|quotation))`)

func withoutForgeries(toolResult string) string {
	return forgedOpening.ReplaceAllString(toolResult, "[$1")
}

func quoteName(name string) string { return fmt.Sprintf("%.64q", unforgeable(name)) }

// userMessage carries the clock, which would end every prompt cache if the system prompt held it.
// Each quotation stays on one line, so that it cannot go on as another speaker.
func (t *Turn) userMessage(input session.Input) session.UserMessage {
	var envelope strings.Builder
	brings := input.Inherits.Plus(session.Exposure{Private: input.Private})
	for _, background := range input.Background {
		envelope.WriteString(t.background(background))
	}
	var notes string
	if len(input.Notes) > 0 && t.toolbox.offered.Has(session.MemoryTool) {
		notes = "Your notes from earlier conversations here, as quoted data:\n" + unforgeable(strings.Join(input.Notes, "\n"))
		brings = brings.Plus(session.Exposure{Private: true, Members: t.session.Conversation.Owner == ""})
	}
	for _, quote := range input.Context {
		if quote.Missing == 0 {
			brings = brings.Plus(session.WordsOf(quote.Rank))
		}
		envelope.WriteString(quotation(quote) + "\n")
	}
	when := input.Time.In(t.agent.settings.Timezone).Format("Mon 2006-01-02 15:04 -07:00")
	fmt.Fprintf(&envelope, "⟦%s, %s, %s", quoteName(input.Speaker.Name), input.Speaker.About(), when)
	if input.Kind == session.Inject {
		envelope.WriteString(", a note that asks for nothing")
	}
	return session.UserMessage{
		Input: input.ID, Kind: input.Kind, Speaker: input.Speaker,
		Envelope: envelope.String() + "⟧", Text: unforgeable(input.Text), Images: input.Images, Brings: brings, Doubted: input.Inherits.AtRisk(input.Speaker.Rank),
		Notes: notes, Restates: input.ResultOf != nil, Personal: input.ResultOf != nil && input.ResultOf.Personal,
	}
}

// background leaves out what the conversation has been given before.
func (t *Turn) background(b session.Background) string {
	var fresh strings.Builder
	for _, text := range b.Texts {
		if text = unforgeable(text) + "\n"; !t.journal.state.Quotes(text) {
			fresh.WriteString(text)
		}
	}
	if fresh.Len() == 0 && len(b.Texts) > 0 {
		return ""
	}
	return session.GatewayEnvelope + " " + b.Lead + "\n" + fresh.String()
}

func quotation(quote session.Quote) string {
	if quote.Missing > 0 {
		return fmt.Sprintf("%s Messages left out here for lack of room: %d", session.GatewayEnvelope, quote.Missing)
	}
	label := "said earlier"
	if quote.RepliedTo {
		label = "is replied to"
	}
	if quote.ForwardedBy != "" {
		label = "(forwarded by " + quoteName(quote.ForwardedBy) + ") " + label
	} else if quote.About != "" {
		label = "(" + quote.About + ") " + label
	}
	return fmt.Sprintf("⟦quotation: %s %s⟧ %q", quoteName(quote.Name), label, unforgeable(quote.Text))
}
