package slack

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/slack-go/slack/slackutilsx"
)

const deepestIndent = 8

// richText reads the parts of a rich_text block, which is what people type.
func (r blockReader) richText(b *block) (text string, isRich bool) {
	switch b.Type {
	case "rich_text_section":
		return r.run(b.Elements), true
	case "rich_text_quote":
		return "&gt; " + strings.ReplaceAll(r.run(b.Elements), "\n", "\n&gt; "), true
	case "rich_text_preformatted":
		return fence + slackutilsx.EscapeMessage(b.Language) + "\n" + r.run(b.Elements) + "\n" + fence, true
	case "rich_text_list":
		return r.list(b), true
	}
	text, isRich = r.inline(b)
	return styled(text, lenient[textStyle](b.Style)), isRich
}

// run drops the line break that ends it, since each part begins a line anyway.
func (r blockReader) run(elements []block) string {
	return strings.TrimSuffix(strings.Join(r.each(elements), ""), "\n")
}

func (r blockReader) list(b *block) string {
	items, ordered := r.each(b.Elements), lenient[string](b.Style) == "ordered"
	for i, item := range items {
		marker := "- "
		if ordered {
			marker = strconv.Itoa(b.Offset+i+1) + ". "
		}
		items[i] = strings.Repeat("    ", min(max(b.Indent, 0), deepestIndent)) + marker + item
	}
	return lines(items...)
}

func (r blockReader) inline(b *block) (text string, isInline bool) {
	switch b.Type {
	case "text", "tag", "raw_text", "raw_number", "color":
		return cmp.Or(b.Text, b.Value).String(), true
	case "emoji":
		if b.SkinTone > 0 {
			return ":" + b.Name.String() + "::skin-tone-" + strconv.Itoa(b.SkinTone) + ":", true
		}
		return ":" + b.Name.String() + ":", true
	case "user", "canvas_user_mention":
		return r.mention("@" + b.UserID), true
	case "channel":
		return r.mention("#" + b.ChannelID), true
	case "usergroup":
		return r.mention("!subteam^" + b.GroupID), true
	case "broadcast":
		return r.mention("!" + b.Range), true
	case "date":
		return entity("!date^"+b.Timestamp.Text, lenient[phrase](b.Fallback).String()), true
	case "link", "citation", "file", "canvas", "canvas_message_unfurl", "list_record", "team", "salesforce_data_field",
		"attachment_mention", "message_mention", "workflow_mention", "work_object_mention":
		label := cmp.Or(b.Text, b.Label, b.FieldLabel).String()
		return cmp.Or(link(b.URL, label), note(strings.ReplaceAll(b.Type, "_", " "), slackutilsx.EscapeMessage(b.TeamID))), true
	}
	return "", false
}

func (r blockReader) mention(target string) string { return entity(target, r.labels[target]) }

type textStyle struct{ Bold, Italic, Strike, Code bool }

// styled keeps the spaces at the ends outside the marks.
func styled(text string, style textStyle) string {
	core := strings.TrimSpace(text)
	if core == "" {
		return text
	}
	marked := core
	for i, on := range []bool{style.Code, style.Strike, style.Italic, style.Bold} {
		if mark := "`~_*"[i : i+1]; on {
			marked = mark + marked + mark
		}
	}
	return strings.Replace(text, core, marked, 1)
}
