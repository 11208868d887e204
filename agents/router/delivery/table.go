package delivery

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"parley/channels"
)

var (
	figure   = regexp.MustCompile(`^(?:[-+−]?[$€£¥]?[\d.,]+(?:[eE][-+]?\d+)? ?[%kKMB€]?|-)?$`)
	bareLink = regexp.MustCompile(`^https?://[^\s<>|]+$`)
)

func readTable(content []byte) [][]string {
	rows, _ := csv.NewReader(bytes.NewReader(content)).ReadAll() // the gateway wrote it
	return rows
}

// markdownTable sets columns of figures to the right. It pads the cells, for a terminal shows it as it is.
func markdownTable(rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	lines := make([]string, len(rows)+1)
	for column := range rows[0] {
		right := !slices.ContainsFunc(rows[1:], func(row []string) bool { return !figure.MatchString(row[column]) })
		cells, width := make([]string, len(rows)), 3
		for i, row := range rows {
			if cells[i] = channels.Escape(strings.Join(strings.Fields(row[column]), " ")); bareLink.MatchString(row[column]) {
				cells[i] = "<" + row[column] + ">"
			}
			width = max(width, uniseg.StringWidth(cells[i]))
		}
		rule := strings.Repeat("-", width)
		if right {
			rule = rule[1:] + ":"
		}
		for i, cell := range slices.Insert(cells, 1, rule) {
			if padding := strings.Repeat(" ", width-uniseg.StringWidth(cell)); right {
				lines[i] += "| " + padding + cell + " "
			} else {
				lines[i] += "| " + cell + padding + " "
			}
		}
	}
	return strings.Join(lines, "|\n") + "|"
}

// forSpreadsheets keeps a cell from running as a formula, and marks the file as UTF-8 where Excel needs that.
func forSpreadsheets(rows [][]string) []byte {
	var file bytes.Buffer
	writer := csv.NewWriter(&file)
	for _, row := range rows {
		row = slices.Clone(row)
		for i, cell := range row {
			if strings.IndexAny(cell, "=+-@") == 0 && !figure.MatchString(cell) {
				row[i] = "'" + cell
			}
		}
		_ = writer.Write(row) // a buffer takes anything
	}
	writer.Flush()
	if utf8.RuneCount(file.Bytes()) < file.Len() {
		return append([]byte("\uFEFF"), file.Bytes()...)
	}
	return file.Bytes()
}
