package telegram

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
	"github.com/tidwall/gjson"
)

// All are well above what Telegram lets anyone send.
const (
	deepestRich = 100
	longestRich = 1 << 17
	widestCell  = 64
)

// richWriter writes a rich message as Markdown. Mentions, commands and links become entities, and so
// count just as in a plain text. It walks the JSON itself, since any text in it may be a string, a list
// or an object.
type richWriter struct {
	*content
	depth int
	// indent starts each line, and gap is written before the next text.
	indent, gap string
	// afterMarker says that the line holds only a bullet or the like, which the next block follows.
	afterMarker bool
	inCell      bool
	cut         bool
}

func (c *content) addRich(message gjson.Result) {
	w := richWriter{content: c}
	w.each(message.Get("blocks"), w.block)
	if w.cut {
		c.addLine("[part of this message is left out: it is too long or too deeply nested]")
	}
}

// each visits the elements of a list, or a value that stands alone, as far as the limits allow.
func (w *richWriter) each(list gjson.Result, visit func(gjson.Result)) {
	w.depth++
	for _, element := range list.Array() {
		if w.depth > deepestRich || len(w.units) > longestRich {
			w.cut = true
			break
		}
		visit(element)
	}
	w.depth--
}

var cellEscapes = strings.NewReplacer("\n", " ", "|", `\|`)

func (w *richWriter) write(text string) {
	if text == "" {
		return
	}
	if w.inCell {
		text = cellEscapes.Replace(text)
	}
	w.closeGap()
	w.add(strings.ReplaceAll(text, "\n", "\n"+w.indent))
}

func (w *richWriter) closeGap() {
	w.add(w.gap)
	w.gap, w.afterMarker = "", false
}

// newLine takes effect only if text follows.
func (w *richWriter) newLine() {
	if len(w.units) > 0 && !w.afterMarker && w.gap == "" {
		w.gap = "\n" + w.indent
	}
}

func (w *richWriter) line(text gjson.Result) {
	w.newLine()
	w.text(text)
}

// nested starts the first line of what inner writes with marker, and its other lines with indent.
func (w *richWriter) nested(marker, indent string, inner func()) {
	outer := w.indent
	w.newLine()
	w.write(marker)
	w.indent, w.afterMarker = outer+indent, true
	inner()
	w.indent, w.afterMarker, w.gap = outer, false, ""
}

func (w *richWriter) block(block gjson.Result) {
	if w.newLine(); w.depth == 1 && w.gap != "" {
		w.gap = "\n\n"
	}
	text := block.Get("text")
	switch kind := block.Get("type").Str; kind {
	case "heading":
		w.write(strings.Repeat("#", int(min(max(block.Get("size").Int(), 1), 6))) + " ")
		w.text(text)
	case "pre":
		fence := fenceFor(text.Raw, 3)
		w.write(fence + block.Get("language").Str + "\n")
		w.text(text)
		w.write("\n" + fence)
	case "divider":
		w.write("---")
	case "mathematical_expression":
		w.write("$$" + block.Get("expression").Str + "$$")
	case "list":
		w.each(block.Get("items"), w.item)
	case "blockquote", "expandable_blockquote", "pullquote":
		w.nested(quoteMark, quoteMark, func() { w.parts(block) })
	case "table":
		w.table(block)
	case "buttons":
		w.each(block.Get("buttons"), w.button)
	case "map", "animation", "audio", "document", "photo", "video", "voice_note":
		w.medium(kind, block)
	case "paragraph", "footer", "thinking", "details", "collage", "slideshow", "anchor":
		w.parts(block)
	default:
		w.write(fmt.Sprintf("[a block of a kind that cannot be shown: %q]", kind))
		w.parts(block)
	}
}

// parts writes the fields that many kinds of block share.
func (w *richWriter) parts(block gjson.Result) {
	w.line(block.Get("summary"))
	w.line(block.Get("text"))
	w.each(block.Get("blocks"), w.block)
	w.line(block.Get("caption.text"))
	for _, credit := range []gjson.Result{block.Get("credit"), block.Get("caption.credit")} {
		if credit.String() != "" {
			w.newLine()
			w.write("— ")
			w.text(credit)
		}
	}
}

func (w *richWriter) item(item gjson.Result) {
	marker := "- "
	if number := strings.TrimFunc(item.Get("label").Str, isNoNumeral); number != "" {
		marker = number + ". "
	}
	if item.Get("has_checkbox").Bool() {
		marker += checkbox(item.Get("is_checked").Bool())
	}
	w.nested(marker, "  ", func() { w.parts(item) })
}

func isNoNumeral(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// table leaves empty the places that a larger cell covers, so that each value stays under its heading.
func (w *richWriter) table(table gjson.Result) {
	w.line(table.Get("caption"))
	row, coveredUntil := 0, map[int]int{} // by column
	w.each(table.Get("cells"), func(cells gjson.Result) {
		w.newLine()
		w.write("|")
		column := 0
		w.each(cells, func(cell gjson.Result) {
			for ; coveredUntil[column] > row; column++ {
				w.write(" |")
			}
			w.write(" ")
			w.inCell = true
			w.text(cell.Get("text"))
			w.inCell = false
			for range min(max(cell.Get("colspan").Int(), 1), widestCell) {
				coveredUntil[column] = row + int(cell.Get("rowspan").Int())
				column++
				w.write(" |")
			}
		})
		if row++; row == 1 && cells.Get("0.is_header").Bool() {
			w.write("\n|" + strings.Repeat(" --- |", column))
		}
	})
}

// medium marks the place of a file or a map.
func (w *richWriter) medium(kind string, block gjson.Result) {
	var held media
	_ = json.Unmarshal([]byte(block.Raw), &held) // a field of the wrong type leaves the others decoded
	w.attachments = append(w.attachments, held.attachments()...)
	if held.Location != nil {
		kind += " " + held.Location.String()
	}
	w.write("[" + strings.ReplaceAll(kind, "_", " ") + "]")
	w.parts(block)
}

func (w *richWriter) button(button gjson.Result) {
	w.write("[button: ")
	w.link(button.Get("text"), button.Get("url").Str)
	w.write("]")
}

func (w *richWriter) text(text gjson.Result) { w.each(text, w.span) }

func (w *richWriter) span(span gjson.Result) {
	if span.IsArray() {
		w.text(span)
		return
	}
	if !span.IsObject() {
		w.write(span.String())
		return
	}
	text := span.Get("text")
	marked := entity{MessageEntity: tgbotapi.MessageEntity{Type: span.Get("type").Str}}
	switch marked.Type {
	case "custom_emoji":
		w.write(span.Get("alternative_text").Str)
	case "mathematical_expression":
		w.write("$" + span.Get("expression").Str + "$")
	case "subscript":
		w.enclose("_(", text, ")")
	case "superscript":
		w.enclose("^(", text, ")")
	case "reference":
		w.enclose("[^"+span.Get("name").Str+"]: ", text, "")
	case "reference_link":
		w.enclose("", text, "[^"+span.Get("reference_name").Str+"]")
	case "url", "email_address", "phone_number", "bank_card_number":
		w.link(text, span.Get(marked.Type).Str)
	case "button":
		w.button(span.Get("button"))
	case "text_mention":
		marked.User = &tgbotapi.User{ID: span.Get("user.id").Int()}
		w.mark(marked, text)
	case "mention":
		if name := strings.TrimPrefix(span.Get("username").Str, "@"); name != "" {
			text = gjson.Result{Type: gjson.String, Str: "@" + name} // it may show as other words
		}
		w.mark(marked, text)
	default: // the others have the names of their entities
		marked.UnixTime = span.Get("unix_time").Int()
		w.mark(marked, text)
	}
}

func (w *richWriter) enclose(before string, text gjson.Result, after string) {
	w.write(before)
	w.text(text)
	w.write(after)
}

func (w *richWriter) link(text gjson.Result, target string) {
	w.mark(entity{MessageEntity: tgbotapi.MessageEntity{Type: "text_link", URL: target}}, text)
}

// mark writes a text under an entity.
func (w *richWriter) mark(e entity, text gjson.Result) {
	if !text.Exists() {
		return
	}
	w.closeGap()
	e.Offset = len(w.units)
	i := len(w.entities)
	w.entities = append(w.entities, e)
	w.text(text)
	w.entities[i].Length = len(w.units) - e.Offset
}
