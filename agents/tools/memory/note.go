package memory

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
)

// Note is one thing remembered: a line that memory_write saved, or a paragraph or list item that
// came another way.
type Note struct {
	// ID is eight hex digits, and stays the same until the note's text, author or heading changes.
	ID   string
	Text string
	// Author is the speaker, such as "telegram:1002", and Date is like "2026-01-31". Both are empty
	// for a note that was written by hand.
	Author, Date string
	// File is its name in the folder, and Heading the titles above it there.
	File, Heading string
}

// stamp begins a saved note. The note's text follows on the same line, where it can begin nothing.
var stamp = regexp.MustCompile(`^- \[(\d{4}-\d\d-\d\d) by ([^\s\]]*)\] +`)

var unsafeInAuthor = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[%\[\]\pZ\pC]`) })

// noteLine takes a text that has passed through oneLine.
func noteLine(at time.Time, author, text string) string {
	author = unsafeInAuthor().ReplaceAllStringFunc(author, url.PathEscape)
	return fmt.Sprintf("- [%s by %s] %s\n", at.UTC().Format(time.DateOnly), author, text)
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// note reads a block that is not the heading of others.
func (o outline) note(file string, b block) Note {
	note := Note{File: file, Heading: o.heading(b), Text: o.text(b.start, b.end)}
	if saved := stamp.FindStringSubmatch(note.Text); saved != nil {
		note.Date, note.Author, note.Text = saved[1], saved[2], note.Text[len(saved[0]):]
		if author, err := url.PathUnescape(note.Author); err == nil {
			note.Author = author
		}
	} else {
		note.Text = note.Text[len(itemStart.FindString(note.Text)):]
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", note.identity()))
	note.ID = fmt.Sprintf("%x", sum[:4])
	return note
}

func notesIn(file string, content []byte) []Note {
	var notes []Note
	o := outlineOf(content)
	for _, b := range o.blocks {
		if !b.heads {
			notes = append(notes, o.note(file, b))
		}
	}
	return notes
}

// identity is what the copies of a note share, in whichever files they stand.
type identity struct{ author, heading, text string }

func (n Note) identity() identity { return identity{n.Author, n.Heading, n.Text} }
