package document

import (
	"cmp"
	"context"
	"encoding/xml"
	"strconv"
	"strings"
)

const (
	// maxNesting bounds paragraphs within paragraphs, which is how text boxes are stored.
	maxNesting = 16
	// maxColumns is the most that Word allows a table.
	maxColumns = 63
)

func wordText(ctx context.Context, file *officeFile) error {
	related := file.relations(file.main)
	styles := newStyles(decodePart[stylesPart](file, related.part("styles")))
	lists := newLists(decodePart[numberingPart](file, related.part("numbering")))
	for _, name := range []string{file.main, related.part("footnotes"), related.part("endnotes")} {
		if name == "" {
			continue
		}
		body := wordBody{out: file.out, styles: styles, lists: lists, related: file.relations(name)}
		if err := file.walk(ctx, name, body.take); err != nil {
			return err
		}
	}
	if file.out.text.Len() == 0 {
		return ErrEmpty
	}
	return nil
}

// wordBody turns the XML of a document's body or notes into lines, one for each paragraph or table row.
type wordBody struct {
	out     *output
	styles  styles
	lists   lists
	related relations

	open    []*paragraph
	skipped int    // the depth inside an element that is left out
	inText  bool   // character data is text only inside <t>
	note    string // the mark that the next paragraph starts with

	tables int // the depth of tables; an inner one becomes text in its cell
	row    strings.Builder
	span   int
}

type paragraph struct {
	text   strings.Builder
	style  string
	item   listItem
	target string // of the hyperlink that is open
}

func (b *wordBody) take(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		if b.skipped > 0 || leftOut(token) {
			b.skipped++
		} else {
			b.start(token)
		}
	case xml.EndElement:
		if b.skipped > 0 {
			b.skipped--
		} else {
			b.end(token.Name.Local)
		}
	case xml.CharData:
		if b.inText && len(b.open) > 0 {
			b.current().text.Write(token)
		}
	}
	held := b.row.Len()
	for _, p := range b.open {
		held += p.text.Len()
	}
	if len(b.open) > maxNesting || held > maxHeldBytes {
		return ErrDamaged
	}
	return nil
}

// leftOut knows the elements whose content is deleted, repeats other content, or is no text at all.
func leftOut(element xml.StartElement) bool {
	switch element.Name.Local {
	case "del", "moveFrom", "pPrChange", "tcPrChange", "Fallback", "tabs", "rt":
		return true
	case "footnote", "endnote":
		return cmp.Or(attribute(element, "type"), "normal") != "normal"
	}
	return false
}

func (b *wordBody) current() *paragraph { return b.open[len(b.open)-1] }

func (b *wordBody) start(element xml.StartElement) {
	switch element.Name.Local {
	case "p":
		b.open = append(b.open, &paragraph{})
	case "t":
		b.inText = true
	case "tbl":
		b.tables++
	case "gridSpan":
		if b.tables == 1 {
			b.span, _ = strconv.Atoi(attribute(element, "val"))
		}
	case "footnote", "endnote":
		b.note = noteMark(element) + ": "
	default:
		if len(b.open) > 0 {
			b.startInParagraph(b.current(), element)
		}
	}
}

func (b *wordBody) startInParagraph(p *paragraph, element xml.StartElement) {
	switch element.Name.Local {
	case "pStyle":
		p.style = attribute(element, "val")
	case "numId":
		p.item.List.Value = attribute(element, "val")
	case "ilvl":
		p.item.Level.Value = attribute(element, "val")
	case "tab", "ptab":
		p.text.WriteByte('\t')
	case "br", "cr":
		p.text.WriteByte('\n')
	case "noBreakHyphen":
		p.text.WriteByte('-')
	case "footnoteReference", "endnoteReference":
		p.text.WriteString(noteMark(element))
	case "hyperlink":
		if p.target = b.related.link(attribute(element, "id")); p.target != "" {
			p.text.WriteByte('[')
		}
	}
}

func noteMark(element xml.StartElement) string {
	if strings.HasPrefix(element.Name.Local, "endnote") {
		return "[^e" + attribute(element, "id") + "]"
	}
	return "[^" + attribute(element, "id") + "]"
}

func (b *wordBody) end(name string) {
	switch {
	case name == "t":
		b.inText = false
	case name == "hyperlink" && len(b.open) > 0 && b.current().target != "":
		b.current().text.WriteString("](" + b.current().target + ")")
	case name == "p" && len(b.open) > 0:
		b.endParagraph()
	case name == "tc" && b.tables == 1:
		b.row.WriteString(strings.Repeat(" |", min(max(b.span, 1), maxColumns)))
		b.span = 0
	case name == "tr" && b.tables == 1:
		b.out.add("|" + b.row.String())
		b.row.Reset()
	case name == "tbl" && b.tables > 0:
		b.tables--
	}
}

var cellText = strings.NewReplacer("\n", " ", "|", `\|`)

func (b *wordBody) endParagraph() {
	p := b.current()
	b.open = b.open[:len(b.open)-1]
	style := b.styles[p.style]
	text := b.lists.label(p.item.or(style.item)) + p.text.String()
	if strings.TrimSpace(text) == "" {
		return
	}
	if b.note != "" {
		text, b.note = b.note+strings.TrimSpace(text), ""
	}
	switch {
	case b.tables > 0:
		b.row.WriteString(" " + cellText.Replace(text))
	case style.heading > 0:
		b.out.add(strings.Repeat("#", style.heading) + " " + strings.TrimSpace(text))
	default:
		b.out.add(text)
	}
}
