package document

import (
	"context"
	"encoding/xml"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	maxSheets = 1000
	// These are Excel's own limits.
	maxStyles, lastColumn = 65_430, 16_384
	// maxSharedBytes bounds the strings that cells refer to, each of which costs stringOverhead besides its text.
	maxSharedBytes = 32 << 20
	stringOverhead = 16
	// maxGap is how many empty cells in a row are written out. After more, the next cell is named.
	maxGap = 20
	// maxRanges bounds a sheet's list of merged cells, and that of hidden columns.
	maxRanges = 200
)

// workbook is what the sheets of an .xlsx have in common.
//
// Its parts are streamed here. The usual library, excelize, unpacks the whole archive, cannot be
// stopped, and copies a shared string into each of a row's 16,384 cells.
type workbook struct {
	file   *officeFile
	sheets []sheet
	shared []string
	// sharedCut says that there are more shared strings than are held.
	sharedCut bool
	numbers   numberFormats
	// styles has the code of the number format for each style of cell.
	styles []string
	// uncalculated marks a file from a program that saves 0 as the result of every formula.
	uncalculated bool
	hasText      bool
}

type sheet struct{ title, part string }

func workbookText(ctx context.Context, file *officeFile) error {
	book, related := &workbook{file: file}, file.relations(file.main)
	err := book.readSheets(ctx, related)
	if part := related.part("styles"); err == nil && part != "" {
		err = book.readStyles(ctx, part)
	}
	if part := related.part("sharedStrings"); err == nil && part != "" {
		err = book.readShared(ctx, part)
	}
	if err != nil {
		return err
	}
	if len(book.sheets) > 1 { // the text may be cut before the later ones
		var titles []string
		for _, sheet := range book.sheets {
			titles = append(titles, sheet.title)
		}
		file.out.add("[Sheets: " + strings.Join(titles, ", ") + "]")
	}
	for _, sheet := range book.sheets {
		file.out.add("[Sheet " + sheet.title + "]")
		body := sheetBody{book: book}
		if err := file.walk(ctx, sheet.part, body.take); err != nil {
			return err
		}
		body.hidden.addTo(file.out, "Hidden columns")
		body.merged.addTo(file.out, "Merged cells, whose text is in the first")
	}
	if len(book.sheets) == maxSheets {
		file.out.stop(tooLong)
	}
	if !book.hasText {
		return ErrEmpty
	}
	return nil
}

func (b *workbook) readSheets(ctx context.Context, related relations) error {
	return b.file.walk(ctx, b.file.main, eachElement(func(element xml.StartElement) {
		switch name := element.Name.Local; {
		case name == "workbookPr" && isSet(element, "date1904"):
			b.numbers.from1904 = true
		case name == "calcPr":
			b.uncalculated = isSet(element, "fullCalcOnLoad")
		case name == "sheet" && len(b.sheets) < maxSheets:
			next := sheet{title: fmt.Sprintf("%.100q", attribute(element, "name")), part: related.byID[relationID(element)].target}
			if state := attribute(element, "state"); state == "hidden" || state == "veryHidden" {
				next.title += " (hidden)"
			}
			b.sheets = append(b.sheets, next)
		}
	}))
}

func (b *workbook) readStyles(ctx context.Context, part string) error {
	custom, list := make(map[int]string), ""
	return b.file.walk(ctx, part, eachElement(func(element xml.StartElement) {
		id, _ := strconv.Atoi(attribute(element, "numFmtId"))
		switch name := element.Name.Local; {
		case name == "numFmts", name == "cellStyleXfs", name == "cellXfs", name == "dxfs":
			list = name
		case name == "numFmt" && list == "numFmts" && len(custom) < maxFormats:
			if code := attribute(element, "formatCode"); len(code) <= maxFormatBytes {
				custom[id] = code
			}
		case name == "xf" && list == "cellXfs" && len(b.styles) < maxStyles:
			code, ok := custom[id]
			if !ok {
				code = builtInFormat(id)
			}
			b.styles = append(b.styles, code)
		}
	}))
}

func (b *workbook) readShared(ctx context.Context, part string) error {
	var item cellContent
	held := 0
	return b.file.walk(ctx, part, func(token xml.Token) error {
		if end, ok := token.(xml.EndElement); !ok || end.Name.Local != "si" {
			return item.take(token)
		}
		if held += item.value.Len() + stringOverhead; held > maxSharedBytes {
			b.sharedCut = true
			return errEnough
		}
		b.shared, item = append(b.shared, item.text()), cellContent{}
		return nil
	})
}

// cellContent collects what is inside a cell or a shared string.
type cellContent struct {
	value, formula strings.Builder
	hasFormula     bool
	// inside is the element that character data belongs to.
	inside string
	// phonetic is set within the reading aid of a Japanese text, which repeats it.
	phonetic bool
}

func (c *cellContent) take(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		c.inside = token.Name.Local
		c.phonetic = c.phonetic || c.inside == "rPh"
		c.hasFormula = c.hasFormula || c.inside == "f"
	case xml.EndElement:
		c.inside, c.phonetic = "", c.phonetic && token.Name.Local != "rPh"
	case xml.CharData:
		if c.inside == "f" {
			c.formula.Write(token)
		} else if (c.inside == "v" || c.inside == "t") && !c.phonetic {
			c.value.Write(token)
		}
	}
	if c.value.Len()+c.formula.Len() > maxHeldBytes {
		return ErrDamaged
	}
	return nil
}

// escapedCharacter is how Excel writes one that XML cannot hold.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func (c *cellContent) text() string {
	text := c.value.String()
	if strings.Contains(text, "_x") {
		text = escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
			code, _ := strconv.ParseUint(escape[2:6], 16, 16) // the pattern admits nothing else
			return string(rune(code))
		})
	}
	return inCell(text)
}

func inCell(text string) string {
	return strings.TrimSpace(cellText.Replace(strings.Map(dropControl, text)))
}

// sheetBody turns the XML of a sheet into a line for each row that holds something.
type sheetBody struct {
	book           *workbook
	hidden, merged ranges

	row       int
	rowHidden bool
	line      strings.Builder
	// column is that of the open cell, and written that of the last in line.
	column, written int

	cell        *cellContent
	kind, style string
}

func (s *sheetBody) take(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		if err := s.start(token); err != nil {
			return err
		}
	case xml.EndElement:
		if token.Name.Local == "c" && s.cell != nil {
			return s.endCell()
		} else if token.Name.Local == "row" {
			s.endRow()
		}
	}
	if s.cell == nil {
		return nil
	}
	return s.cell.take(token)
}

// start counts rows and columns itself where the file leaves their numbers out.
func (s *sheetBody) start(element xml.StartElement) (err error) {
	switch element.Name.Local {
	case "row":
		s.row, s.column, s.rowHidden = s.row+1, 0, isSet(element, "hidden")
		if number := attribute(element, "r"); number != "" {
			s.row, err = strconv.Atoi(number)
		}
	case "c":
		s.cell, s.kind, s.style = &cellContent{}, attribute(element, "t"), attribute(element, "s")
		s.column++
		if name := attribute(element, "r"); name != "" {
			s.column, err = columnOf(name)
		}
	case "col":
		if isSet(element, "hidden") {
			first, _ := strconv.Atoi(attribute(element, "min"))
			last, _ := strconv.Atoi(attribute(element, "max"))
			s.hidden.add(columnName(first) + ":" + columnName(last))
		}
	case "mergeCell":
		s.merged.add(attribute(element, "ref"))
	}
	return err
}

// columnOf returns 28 for the cell AB7.
func columnOf(cell string) (number int, err error) {
	for _, letter := range strings.ToUpper(strings.Trim(strings.TrimRight(cell, "0123456789"), "$")) {
		if number = number*26 + int(letter-'A') + 1; letter < 'A' || letter > 'Z' || number > lastColumn {
			return 0, ErrDamaged
		}
	}
	if number == 0 {
		return 0, ErrDamaged
	}
	return number, nil
}

// columnName leaves one that Excel does not have unnamed.
func columnName(number int) (name string) {
	for ; number > 0 && number <= lastColumn; number = (number - 1) / 26 {
		name = string(rune('A'+(number-1)%26)) + name
	}
	return name
}

func (s *sheetBody) endCell() error {
	text, ok := s.cellText()
	s.cell = nil
	switch gap := s.column - s.written - 1; {
	case !ok && !s.book.sharedCut:
		return ErrDamaged
	case !ok:
		s.book.file.out.stop(tooLong)
	case text == "":
		return nil
	case gap < 0 || gap > maxGap:
		fmt.Fprintf(&s.line, " %s%d: %s |", columnName(s.column), s.row, text)
	default:
		s.line.WriteString(strings.Repeat(" |", gap) + " " + text + " |")
	}
	if s.written = s.column; s.line.Len() > s.book.file.out.limit {
		s.endRow() // which stops the output
	}
	return nil
}

// cellText is not ok for a cell that refers to a shared string that is not held.
func (s *sheetBody) cellText() (text string, ok bool) {
	switch text = s.cell.text(); {
	case s.cell.hasFormula && (text == "" && s.kind != "str" || text == "0" && s.book.uncalculated):
		return inCell("=" + s.cell.formula.String() + " [not calculated]"), true
	case text == "":
	case s.kind == "s":
		index, err := strconv.Atoi(text)
		if err != nil || index < 0 || index >= len(s.book.shared) {
			return "", false
		}
		text = s.book.shared[index]
	case s.kind == "b":
		text = strings.ToUpper(strconv.FormatBool(text == "1" || text == "true"))
	case s.kind == "" || s.kind == "n":
		code := ""
		if style, _ := strconv.Atoi(s.style); style >= 0 && style < len(s.book.styles) {
			code = s.book.styles[style]
		}
		text = s.book.numbers.text(text, code)
	}
	return text, true
}

func (s *sheetBody) endRow() {
	if s.line.Len() > 0 {
		label := "Row " + strconv.Itoa(s.row)
		if s.rowHidden {
			label += " (hidden)"
		}
		s.book.file.out.add(label + ": |" + s.line.String())
		s.book.hasText = true
	}
	s.line.Reset()
	s.written = 0
}

// ranges lists the first few of a sheet's ranges, such as "A1:C1", and counts the others.
type ranges struct {
	first []string
	more  int
}

func (r *ranges) add(name string) {
	if len(r.first) < maxRanges {
		r.first = append(r.first, fmt.Sprintf("%.21s", name))
	} else {
		r.more++
	}
}

func (r *ranges) addTo(out *output, title string) {
	if list := strings.Join(r.first, ", "); r.more > 0 {
		out.add(fmt.Sprintf("[%s: %s and %d more]", title, list, r.more))
	} else if list != "" {
		out.add(fmt.Sprintf("[%s: %s]", title, list))
	}
}
