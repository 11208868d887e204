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

// table is a file of delimited text.
type table struct {
	Rows [][]string `json:"rows"`
	// More says that the file goes on after the rows.
	More  bool `json:"more"`
	comma rune
}

// readTable keeps the bytes of a file whose encoding is not known.
func readTable(file io.Reader, maxBytes int) (table, error) {
	content, err := io.ReadAll(io.LimitReader(file, int64(maxBytes)+1))
	if err != nil {
		return table{}, err
	}
	text, _, err := textfile.Decode(bytes.NewReader(content), 2*maxBytes)
	if err != nil {
		text = strings.TrimPrefix(string(content), byteOrderMark)
	}
	t := table{More: len(content) > maxBytes, comma: delimiter(text)}
	if t.Rows = records(text, t.comma); t.More {
		t.Rows = t.Rows[:max(len(t.Rows)-1, 0)]
	}
	return t, nil
}

func records(text string, comma rune) [][]string {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = comma, -1, true
	rows, _ := reader.ReadAll() // so lenient, it takes any text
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
	t, err := readTable(file, maxBytes)
	if err != nil {
		return err
	} else if len(t.Rows) > maxRows {
		t.Rows, t.More = t.Rows[:maxRows], true
	}
	return route.Respond(w, http.StatusOK, t)
}

var (
	figure = regexp.MustCompile(`^[-+]?[$€£¥]?[\d.,]*(?:[eE][-+]?\d+|-)? ?[%kKMB€]?$`)
	// A spreadsheet may split at another delimiter than the file's.
	formula = regexp.MustCompile(`((?:^|[;\t\r\n])[ "]*|,)([=+\-@＝＋－＠])`)
)

// forSpreadsheets keeps a cell from running as a formula, and marks the file as UTF-8 where Excel needs that.
func forSpreadsheets(file io.Reader) (io.Reader, error) {
	const maxBytes = 20 << 20
	t, err := readTable(file, maxBytes)
	if err != nil {
		return nil, err
	} else if t.More {
		return nil, invalid("a table of over %d MiB can only be downloaded as it is", maxBytes>>20)
	}
	for _, row := range t.Rows {
		for i, cell := range row {
			if !figure.MatchString(cell) {
				row[i] = formula.ReplaceAllString(cell, "$1'$2")
			}
		}
	}
	var safe strings.Builder
	writer := csv.NewWriter(&safe)
	writer.Comma = t.comma
	err = writer.WriteAll(t.Rows)
	text := safe.String()
	if utf8.ValidString(text) && utf8.RuneCountInString(text) < len(text) {
		text = byteOrderMark + text
	}
	return strings.NewReader(text), err
}
