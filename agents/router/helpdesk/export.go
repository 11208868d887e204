package helpdesk

import (
	"cmp"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"
)

// Export writes questions as CSV. It begins with the mark by which Excel knows UTF-8.
func Export(out io.Writer, entries []Entry, zone *time.Location) error {
	rows := [][]string{{"time", "agent", "asker", "question", "answer", "sources", "outcome", "rating", "usd", "link"}}
	for _, e := range entries {
		var sources []string
		for _, page := range e.Sources {
			sources = append(sources, cmp.Or(page.Link, page.Path))
		}
		row := []string{e.Time.In(zone).Format(time.DateTime), e.Agent, e.Asker.Name, e.Text, e.Answer, strings.Join(sources, " "),
			string(e.Outcome), string(e.Rating), strconv.FormatFloat(e.Cost.USD, 'f', 6, 64), e.Link}
		for i, cell := range row {
			row[i] = asText(cell)
		}
		rows = append(rows, row)
	}
	if _, err := io.WriteString(out, "\uFEFF"); err != nil {
		return err
	}
	return csv.NewWriter(out).WriteAll(rows)
}

// asText keeps a spreadsheet from taking a cell for a formula, also where it splits at semicolons or tabs.
func asText(cell string) string {
	var text strings.Builder
	opens := true
	for _, r := range cell {
		if opens && strings.ContainsRune("=+-@＝＋－＠", r) {
			text.WriteByte('\'')
		}
		opens = strings.ContainsRune(";\t\r\n", r) || opens && (r == ' ' || r == '"')
		text.WriteRune(r)
	}
	return text.String()
}
