package slack

import (
	"strconv"
	"strings"
	"unicode/utf16"

	slackapi "github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"

	"parley/channels"
)

const (
	longestSection = 3000
	longestLabel   = 75
	actionPrefix   = "parley_"
	fence          = "```"
)

// blocksOf lays out a reply's whole text and its buttons. Beside blocks, Slack shows a message's own
// text only in notifications.
func blocksOf(reply channels.Reply) (blocks []slackapi.Block) {
	texts, fits := splitMrkdwn(reply.Chunk.Text)
	// Without Verbatim, Slack would make a ping of @here.
	style := slackapi.TextBlockObject{Type: slackapi.MarkdownType, Verbatim: true}
	if reply.AsPlain || !fits {
		texts, style = splitPlain(reply.Chunk.Plain), slackapi.TextBlockObject{Type: slackapi.PlainTextType, Emoji: new(false)}
	}
	for _, text := range texts {
		if style.Text = text; strings.TrimSpace(text) != "" {
			blocks = append(blocks, slackapi.NewSectionBlock(new(style), nil, nil))
		}
	}
	if len(reply.Buttons) > 0 {
		blocks = append(blocks, actionsOf(reply.Buttons))
	}
	return blocks
}

func actionsOf(buttons []channels.Button) slackapi.Block {
	var elements []slackapi.BlockElement
	for i, button := range buttons {
		label := &slackapi.TextBlockObject{Type: slackapi.PlainTextType, Text: clip(button.Label, longestLabel)}
		element := slackapi.NewButtonBlockElement(actionPrefix+strconv.Itoa(i), button.Command, label)
		switch {
		case button.Danger:
			element.Style = slackapi.StyleDanger
		case button.Primary:
			element.Style = slackapi.StylePrimary
		}
		elements = append(elements, element)
	}
	return slackapi.NewActionBlock("", elements...)
}

// splitMrkdwn cuts only between lines, where no markup is open but a code block. It fails on a line
// that fills a section by itself.
func splitMrkdwn(text string) (sections []string, fits bool) {
	if units(text) <= longestSection {
		return []string{text}, true
	}
	const room = longestSection - 2*len(fence+"\n")
	var section string
	var used int
	var inCode bool
	for line := range strings.Lines(text) {
		length, isFence := units(line), strings.Count(line, fence)%2 == 1
		if length > room {
			return nil, false
		}
		// A closing fence takes the space that is kept free for one.
		if closes := inCode && strings.TrimSuffix(line, "\n") == fence; used+length > room && !closes {
			reopen := ""
			if inCode {
				section, reopen = section+fence, fence+"\n"
				section = strings.TrimSuffix(section, reopen+fence) // a block that would be empty
			}
			sections, section, used = append(sections, section), reopen, 0
		}
		section, used, inCode = section+line, used+length, inCode != isFence
	}
	return append(sections, section), true
}

// splitPlain escapes text, and cuts it between characters.
func splitPlain(text string) (sections []string) {
	var section strings.Builder
	var used int
	for _, char := range text {
		escaped := slackutilsx.EscapeMessage(string(char))
		if used += units(escaped); used > longestSection {
			sections, used = append(sections, section.String()), units(escaped)
			section.Reset()
		}
		section.WriteString(escaped)
	}
	return append(sections, section.String())
}

func units(text string) (count int) {
	for _, char := range text {
		count += utf16.RuneLen(char)
	}
	return count
}

// clip shortens text to limit UTF-16 units.
func clip(text string, limit int) string {
	for i, char := range text {
		if limit -= utf16.RuneLen(char); limit < 0 {
			return text[:i]
		}
	}
	return text
}
