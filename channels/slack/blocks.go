package slack

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack/slackutilsx"
)

// Slack nests blocks about half as deep.
const deepestBlock = 16

// block is any part of Block Kit: a block, an element, a text object or a table's cell. They use the
// same names for the same things, so one type reads them all, and what it can of those to come.
type block struct {
	Type                                                   string
	Text, Title, Subtitle, Body, Subtext, Description      phrase
	Label, Placeholder, Hint, Caption, Name, Value, Status phrase
	Elements, Fields, Actions, Options, Tasks, Sources     []block
	Accessory, Element, Details, Output, Chart             *block
	Segments, Series, Data                                 []block
	Children                                               []block `json:"child_blocks"`
	RichTitle                                              *block  `json:"rich_text_title"`
	HeroImage                                              *block  `json:"hero_image"`
	// The shapes of these depend on Type.
	Rows, Style, Fallback, Level json.RawMessage

	URL      string
	ImageURL string `json:"image_url"`
	VideoURL string `json:"video_url"`
	TitleURL string `json:"title_url"`
	AltText  phrase `json:"alt_text"`
	Call     struct {
		V1 struct {
			Name    phrase
			JoinURL string `json:"join_url"`
		}
	}

	Indent, Offset  int
	Language, Range string
	Timestamp       phrase
	SkinTone        int    `json:"skin_tone"`
	UserID          string `json:"user_id"`
	ChannelID       string `json:"channel_id"`
	GroupID         string `json:"usergroup_id"`
	TeamID          string `json:"team_id"`
	FieldLabel      phrase `json:"salesforce_field_label"`
}

// phrase is words that come as a string, a number or a text object.
type phrase struct{ Type, Text string }

// UnmarshalJSON never fails, since that would end the reading of the whole message.
func (p *phrase) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{':
		*p = lenient[struct{ Type, Text string }](data)
	case '"':
		p.Text = lenient[string](data)
	default:
		p.Text = lenient[json.Number](data).String()
	}
	return nil
}

var bracketEscaper = strings.NewReplacer("<", "&lt;", ">", "&gt;")

// String returns mrkdwn. Slack has escaped a text object's ampersands, and not those of a bare string.
func (p phrase) String() string {
	switch p.Type {
	case "":
		return slackutilsx.EscapeMessage(p.Text)
	case "mrkdwn":
		return p.Text
	}
	return bracketEscaper.Replace(p.Text)
}

// lenient decodes as much of a value as has the expected shape.
func lenient[T any](data []byte) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

// blockReader writes blocks as mrkdwn, in which mentions and links are entities as in a message's text.
type blockReader struct {
	// labels has what the message's text calls each channel, group and person. Blocks give only ids.
	labels map[string]string
	depth  int
}

func (r blockReader) each(blocks []block) (texts []string) {
	for i := range blocks {
		texts = append(texts, r.read(&blocks[i]))
	}
	return texts
}

func (r blockReader) lines(blocks []block) string { return lines(r.each(blocks)...) }

func (r blockReader) read(b *block) string {
	if r.depth++; b == nil {
		return ""
	} else if r.depth > deepestBlock {
		return "[nested too deeply]"
	}
	if text, isRich := r.richText(b); isRich {
		return text
	}
	switch b.Type {
	case "mrkdwn", "plain_text":
		return phrase{b.Type, b.Text.Text}.String()
	case "markdown":
		return b.Text.Text
	case "header":
		return strings.Repeat("#", min(max(lenient[int](b.Level), 1), 6)) + " " + b.Text.String()
	case "divider":
		return "---"
	case "context", "actions", "context_actions":
		return joined(" ", r.each(b.Elements)...)
	case "table", "data_table":
		return lines(b.Caption.String(), r.table(lenient[[][]block](b.Rows)))
	case "layout":
		return lines(b.Label.String(), r.layout(b))
	case "data_visualization":
		return note("chart", b.Title.String(), points(cmp.Or(b.Chart, &block{})))
	case "image":
		return note("image", link(b.ImageURL, joined(" — ", b.Title.String(), b.AltText.String())))
	case "video":
		return note("video", link(cmp.Or(b.TitleURL, b.VideoURL), cmp.Or(b.Title, b.AltText).String()), b.Description.String())
	case "call":
		return note("call", link(b.Call.V1.JoinURL, b.Call.V1.Name.String()))
	case "task_card":
		return r.task(b)
	case "button", "workflow_button", "icon_button":
		return note("button", link(b.URL, b.Text.String()))
	case "feedback_buttons":
		return ""
	case "", "section", "rich_text", "alert", "card", "carousel", "container", "plan", "input", "auth_provider", "action_cell", "url":
		return r.contents(b)
	}
	if isControl(b.Type) {
		return note(strings.ReplaceAll(slackutilsx.EscapeMessage(b.Type), "_", " "), b.Placeholder.String(), joined("; ", r.each(b.Options)...))
	}
	return lines(unknownKind(b.Type), cmp.Or(r.contents(b), r.lines(lenient[[]block](b.Fallback))))
}

func isControl(kind string) bool {
	return slices.ContainsFunc([]string{"_select", "_input", "picker", "checkboxes", "radio_buttons", "overflow"},
		func(suffix string) bool { return strings.HasSuffix(kind, suffix) })
}

// contents reads all that a block holds, in the order in which Slack shows it.
func (r blockReader) contents(b *block) string {
	parts := []string{
		cmp.Or(r.read(b.RichTitle), b.Title.String(), b.Name.String()), b.Subtitle.String(), r.read(b.HeroImage), b.Label.String(),
		link(b.URL, b.Text.String()), b.Body.String(), b.Description.String(), r.lines(b.Fields), r.lines(b.Elements), r.lines(b.Children),
		r.read(b.Element), r.read(b.Accessory), b.Hint.String(), b.Subtext.String(), joined(" ", r.each(b.Actions)...),
	}
	for i := range b.Tasks {
		parts = append(parts, r.task(&b.Tasks[i]))
	}
	return lines(parts...)
}

func (r blockReader) task(b *block) string {
	return lines(note("task", b.Title.String(), b.Status.String()), r.read(b.Details), r.read(b.Output), r.lines(b.Sources))
}

var cellEscaper = strings.NewReplacer("\n", " ", "|", `\|`)

func (r blockReader) table(rows [][]block) string {
	var table []string
	for i, row := range rows {
		cells := r.each(row)
		for j, cell := range cells {
			cells[j] = outsideEntities(cell, cellEscaper.Replace)
		}
		if table = append(table, "| "+strings.Join(cells, " | ")+" |"); i == 0 {
			table = append(table, "|"+strings.Repeat(" --- |", len(row)))
		}
	}
	return lines(table...)
}

func (r blockReader) layout(b *block) string {
	var parts []string
	for _, row := range lenient[[]struct{ Items []struct{ Block *block } }](b.Rows) {
		for _, item := range row.Items {
			parts = append(parts, r.read(item.Block))
		}
	}
	return lines(parts...)
}

// points lists the figures of a chart, or of one of its series.
func points(chart *block) string {
	var all []string
	for _, point := range slices.Concat(chart.Segments, chart.Data) {
		all = append(all, point.Label.String()+" "+point.Value.String())
	}
	for _, series := range chart.Series {
		all = append(all, series.Name.String()+" ("+points(&block{Data: series.Data})+")")
	}
	return strings.Join(all, ", ")
}

func note(kind string, details ...string) string {
	return "[" + joined(": ", kind, joined(" — ", details...)) + "]"
}

func unknownKind(kind string) string {
	return fmt.Sprintf("[content of a kind that cannot be shown: %q]", slackutilsx.EscapeMessage(kind))
}

// joined leaves out the parts that are blank.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return strings.TrimSpace(part) == "" }), separator)
}

func lines(parts ...string) string { return joined("\n", parts...) }
