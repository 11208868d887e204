package threads

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"parley/agents/router/state"
	"parley/agents/session"
	"parley/internal/store"
)

// Name returns a session's title, and the id of the thread as which the operator reads it, if there is one.
func Name(tx Tx, record state.Session) (title, threadID string, err error) {
	var thread store.Thread
	for _, id := range []string{string(record.ID), record.Place.Chat} {
		found, err := find(tx, User{Name: state.Operator, Operator: true}, id)
		if err != nil && !errors.Is(err, ErrNoThread) {
			return "", "", err
		} else if found.Session.ID == record.ID {
			thread = found
		}
	}
	glance, err := tx.Threads().Glance(record.ID)
	return titleOf(thread, glance), thread.ID, err
}

func titleOf(thread store.Thread, glance store.Glance) (given string) {
	if json.Unmarshal(thread.Metadata["title"], &given) == nil && given != "" {
		return given
	}
	files, text := splitFiles(glance.Opening)
	return title(cmp.Or(text, strings.Join(files, ", ")))
}

func title(text string) string {
	const maxRunes = 60
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > maxRunes {
		return string(runes[:maxRunes-1]) + "…"
	}
	return string(runes)
}

// fileNote is the line by which a message tells the model of a file. Anyone can type one, so it takes no path.
var fileNote = regexp.MustCompile(`^\(attached ("[^/"]*"): .*\)(?:\n|$)`)

// splitFiles returns the names of a message's files, and its own words.
func splitFiles(text string) (names []string, rest string) {
	names = []string{}
	for note := fileNote.FindStringSubmatch(text); note != nil; note = fileNote.FindStringSubmatch(text) {
		name, _ := strconv.Unquote(note[1]) // a typed one may have no name
		if text = text[len(note[0]):]; name != "" && name == path.Base(name) {
			names = append(names, name)
		}
	}
	return names, text
}

// find reports whether the thread has all the words of a query, and sets its Excerpt.
func (s *Summary) find(tx Tx, query string) (bool, error) {
	words := strings.Fields(strings.ToLower(query))
	hasAll := func(text string) bool {
		text = strings.ToLower(text)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	if hasAll(s.Title + " " + s.Session.Agent + " " + string(s.Session.Place.Account.Platform)) {
		return true, nil
	}
	texts, err := tx.Threads().Texts(s.Session.ID)
	for _, text := range texts {
		if !hasAll(text) {
			continue
		}
		if visible, _ := session.Visible(text); hasAll(visible) {
			s.Excerpt = excerpt(visible, words[0])
			return true, nil
		}
	}
	return false, err
}

// excerpt counts runes, since a letter may have another length in lower case.
func excerpt(text, word string) string {
	const lead = 15
	before, _, _ := strings.Cut(strings.ToLower(text), word)
	if from := utf8.RuneCountInString(before) - lead; from > 0 {
		text = "…" + string([]rune(text)[from:])
	}
	return title(text)
}
