// Package mask replaces secrets in text.
package mask

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

const (
	mask = "[masked]"
	// minSecretBytes spares values such as 1 and false, whose masking would garble all output.
	minSecretBytes = 6
)

// Writer replaces secrets in a stream, wherever its writes divide them and however they overlap.
type Writer struct {
	out     io.Writer
	secrets [][]byte
	// opens says which bytes begin a secret.
	opens [256]bool
	// held may be the start of a secret. Its first bytes, as many as covered says, are already masked.
	held    []byte
	covered int
}

// Text returns a whole text with the secrets in it replaced.
func Text(text string, secrets []string) string {
	if !slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(text, secret) }) {
		return text
	}
	var masked strings.Builder
	m := NewWriter(&masked, secrets)
	m.held = []byte(text)
	_ = m.Flush() // a Builder takes every write
	return masked.String()
}

// NewWriter returns a Writer, which must be flushed.
func NewWriter(out io.Writer, secrets []string) *Writer {
	m := &Writer{out: out}
	for _, value := range secrets {
		// A shell drops the space around a value that is not quoted.
		if secret := strings.TrimSpace(value); len(secret) >= minSecretBytes {
			m.secrets = append(m.secrets, []byte(secret))
			m.opens[secret[0]] = true
		}
	}
	return m
}

func (m *Writer) Write(p []byte) (int, error) {
	if len(m.secrets) == 0 {
		return m.out.Write(p)
	}
	m.held = append(m.held, p...)
	return len(p), m.pass(false)
}

// Flush writes what was held back, once the stream has ended.
func (m *Writer) Flush() error { return m.pass(true) }

func (m *Writer) pass(final bool) error {
	text := make([]byte, 0, len(m.held))
	i := 0
	for ; i < len(m.held); i++ {
		length, undecided := m.match(m.held[i:])
		if undecided && !final {
			break
		}
		switch {
		case i < m.covered:
		case length > 0:
			text = append(text, mask...)
		default:
			text = append(text, m.held[i])
		}
		m.covered = max(m.covered, i+length)
	}
	m.held, m.covered = append(m.held[:0], m.held[i:]...), max(m.covered-i, 0)
	if len(text) == 0 {
		return nil
	}
	_, err := m.out.Write(text)
	return err
}

// match returns the length of the longest secret that text begins with, and whether more text could change that.
func (m *Writer) match(text []byte) (length int, undecided bool) {
	if !m.opens[text[0]] {
		return 0, false
	}
	for _, secret := range m.secrets {
		if bytes.HasPrefix(text, secret) {
			length = max(length, len(secret))
		} else if bytes.HasPrefix(secret, text) {
			undecided = true
		}
	}
	return length, undecided
}
