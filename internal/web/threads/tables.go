package threads

import (
	"bytes"
	"encoding/csv"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"parley/internal/textfile"
	"parley/internal/web/route"
)

const byteOrderMark = "\uFEFF"

// table is the start of a file of delimited text.
type table struct {
	Rows [][]string `json:"rows"`
	// More says that the file goes on after the rows.
	More bool `json:"more"`
}

// readText keeps the bytes of a file whose encoding is not known.
func readText(file io.Reader, maxBytes int) (text string, more bool, err error) {
	content, err := io.ReadAll(io.LimitReader(file, int64(maxBytes)+1))
	if err != nil {
		return "", false, err
	}
	if text, _, err = textfile.Decode(bytes.NewReader(content), 2*maxBytes); err != nil {
		text = strings.TrimPrefix(string(content), byteOrderMark)
	}
	return text, len(content) > maxBytes, nil
}

// lenientReader takes any text.
func lenientReader(text io.Reader, comma rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = comma, -1, true
	return reader
}

func records(text string, comma rune) [][]string {
	rows, _ := lenientReader(strings.NewReader(text), comma).ReadAll()
	return append([][]string{}, rows...)
}

// delimiter returns the one that gives the most rows the header's width. A row of one cell is no header.
// The comma comes last, since it may be a decimal one.
func delimiter(text string) (best rune) {
	const sampleBytes = 16 << 10
	best, most := ',', 0
	for _, comma := range "\t;," {
		rows := slices.DeleteFunc(records(text[:min(len(text), sampleBytes)], comma), func(row []string) bool { return len(row) < 2 })
		if len(rows) == 0 {
			continue
		}
		width := len(rows[0])
		if fitting := len(slices.DeleteFunc(rows, func(row []string) bool { return len(row) != width })); fitting > most {
			best, most = comma, fitting
		}
	}
	return best
}

func showRows(w http.ResponseWriter, file io.Reader) error {
	const maxBytes, maxRows = 512 << 10, 501
	text, more, err := readText(file, maxBytes)
	if err != nil {
		return err
	}
	t := table{Rows: records(text, delimiter(text)), More: more}
	if more {
		t.Rows = t.Rows[:max(len(t.Rows)-1, 0)]
	}
	if len(t.Rows) > maxRows {
		t.Rows, t.More = t.Rows[:maxRows], true
	}
	return route.Respond(w, http.StatusOK, t)
}

const formulaStarts = "-=+@＝＋－＠"

var (
	figure = regexp.MustCompile(`^[-+]?[$€£¥]?[\d.,]*(?:[eE][-+]?\d+|-)? ?[%kKMB€]?$`)
	// A spreadsheet may split at another delimiter than the file's.
	formula = regexp.MustCompile(`((?:^|[;\t\r\n])[ "]*|,)([` + formulaStarts + `])`)
)

// forSpreadsheets keeps a cell from running as a formula, and marks the file as UTF-8 where Excel needs that.
func forSpreadsheets(file io.Reader) (io.Reader, error) {
	// A cell takes some 50 bytes of memory, so only one row is held at a time.
	const maxBytes, maxRowBytes = 20 << 20, 1 << 20
	text, more, err := readText(file, maxBytes)
	if err != nil {
		return nil, err
	} else if more {
		return nil, invalid("a table of over %d MiB can only be downloaded as it is", maxBytes>>20)
	}
	var safe strings.Builder
	if utf8.ValidString(text) && utf8.RuneCountInString(text) < len(text) {
		safe.WriteString(byteOrderMark)
	}
	source := &io.LimitedReader{R: strings.NewReader(text)}
	reader, writer := lenientReader(source, delimiter(text)), csv.NewWriter(&safe)
	for writer.Comma, reader.ReuseRecord = reader.Comma, true; ; {
		source.N = maxRowBytes + 1
		row, err := reader.Read()
		if source.N == 0 {
			return nil, invalid("a table with a row of over %d MiB can only be downloaded as it is", maxRowBytes>>20)
		} else if err != nil { // its end
			writer.Flush()
			return strings.NewReader(safe.String()), writer.Error()
		}
		for i, cell := range row {
			if strings.ContainsAny(cell, formulaStarts) && !figure.MatchString(cell) {
				row[i] = formula.ReplaceAllString(cell, "$1'$2")
			}
		}
		_ = writer.Write(row) // its Error tells
	}
}
