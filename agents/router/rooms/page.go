package rooms

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"parley/agents/router/state"
	"parley/agents/session"
	"parley/heartbeat"
	"parley/internal/words"
)

const (
	linesPerPage = 100
	bytesPerPage = 12 << 10
	// bytesOfLabel is about what a line's time, author and link take.
	bytesOfLabel = 150
	maxLineBytes = 2000
)

// page is what one call has found, newest first.
type page struct {
	lines []state.Line
	bytes int
	// next is the until of the page that follows, if there is one.
	next  string
	notes []string
	// incomplete says that a part could not be read.
	incomplete bool
}

// add reports false if the page is full.
func (p *page) add(line state.Line, limit int) bool {
	line.Text = session.Clip(line.Text, maxLineBytes)
	if p.bytes += line.Size() + bytesOfLabel; len(p.lines) == limit || p.bytes > bytesPerPage && len(p.lines) > 0 {
		p.next = cursor(p.lines[len(p.lines)-1])
		return false
	}
	p.lines = append(p.lines, line)
	return true
}

// cursor has the line's id too, since a platform may give many messages one time.
func cursor(last state.Line) string {
	return fmt.Sprintf("%s#%d", last.Time.UTC().Format(time.RFC3339Nano), last.ID)
}

func parseSearch(args readArguments, now time.Time) (search state.LineSearch, err error) {
	until, id, _ := strings.Cut(args.Until, "#")
	before, _ := strconv.ParseInt(id, 10, 64) // with none, until is left out whole
	search.Before, search.Terms = state.LineID(before), termsOf(args.Query)
	if search.Since, err = parseTime(args.Since, now); err != nil {
		return search, err
	}
	if search.Until, err = parseTime(until, now); search.Until.IsZero() {
		search.Until = now.Add(time.Minute) // a platform's clock may be ahead
	} else if until == args.Since { // which means that day
		search.Until = search.Until.AddDate(0, 0, 1)
	}
	if err == nil && search.Until.Before(search.Since) {
		err = errors.New("since is later than until")
	}
	return search, err
}

func parseTime(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSuffix(strings.TrimSpace(text), " ago")
	switch strings.ToLower(text) {
	case "", "now":
		return time.Time{}, nil
	case "today":
		text = now.Format(time.DateOnly)
	case "yesterday":
		text = now.AddDate(0, 0, -1).Format(time.DateOnly)
	}
	if day, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		return day, nil
	}
	if at, err := heartbeat.ParseTime(text, now.Location()); err == nil {
		return at, nil
	}
	if ago, err := heartbeat.ParseDuration(strings.TrimPrefix(text, "-")); err == nil {
		return now.Add(-ago), nil
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time; write one such as 24h, 7d, 2030-01-31 or 2030-01-31T09:00:00+01:00", text)
}

// termsOf returns the parts of a query's words that their other forms have too.
func termsOf(query string) (terms []string) {
	language := words.Detect(query)
	var common []string
	for run, script := range words.Runs(words.Fold(query)) {
		switch stem := language.Stem(run); {
		case script == words.Unspaced && len([]rune(run)) > 2:
			terms = append(terms, slices.DeleteFunc(slices.Collect(words.Grams(run)), func(gram string) bool { return words.Substance(gram) < 2 })...)
		case language.IsStopWord(run):
			common = append(common, run)
		default:
			for !strings.HasPrefix(run, stem) {
				stem = strings.ToValidUTF8(stem[:len(stem)-1], "")
			}
			if len(stem) < 3 {
				stem = run
			}
			terms = append(terms, stem)
		}
	}
	if len(terms) == 0 {
		terms = common
	}
	if query = strings.Trim(words.Fold(query), " %_*\\"); len(terms) == 0 && query != "" && !strings.ContainsAny(query, "%_\\\x00") {
		terms = []string{query} // such as an emoji
	}
	return terms[:min(len(terms), state.MaxTerms)]
}

// matches reports whether a message has half of the terms or more.
func matches(remark state.Remark, terms []string) bool {
	text := remark.Words()
	missing := slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return strings.Contains(text, term) })
	return 2*len(missing) <= len(terms)
}
