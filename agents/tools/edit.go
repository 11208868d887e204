package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

type editArgs struct {
	Path string `json:"path"`
	Old  string `json:"old" jsonschema:"exact text that occurs once"`
	New  string `json:"new"`
}

func editFile(ctx context.Context, env Env, args editArgs) (string, error) {
	switch args.Old {
	case "":
		return "", errors.New("old is empty; give the text to replace, or use write_file for a whole file")
	case args.New:
		return "", errors.New("old and new are the same, so there is nothing to change")
	}
	if err := checkMayWrite(ctx, env, args.Path); err != nil {
		return "", err
	}
	var line int
	err := env.Files.Edit(ctx, args.Path, func(content []byte) (edited []byte, err error) {
		// The new text is UTF-8, and would not fit among bytes of another encoding.
		if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
			return nil, errors.New("the file is binary or in another encoding; it has to be saved as UTF-8 first, or replaced whole with write_file")
		}
		edited, line, err = replaceOnce(string(content), withLF(args.Old), withLF(args.New))
		return edited, err
	})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Replaced the text at line %d.", line), nil
}

// replaceOnce matches against the file as read_file shows it, with LF endings. The replacement gets
// the file's usual ending, and every byte around it stays as it was.
func replaceOnce(content, old, replacement string) (edited []byte, line int, err error) {
	shown := withLF(content)
	matches := occurrences(shown, old)
	switch {
	case len(matches) == 0:
		return nil, 0, notFound(shown, old)
	case len(matches) > 1:
		return nil, 0, ambiguous(shown, matches)
	}
	if crlf := len(content) - len(shown); 2*crlf > strings.Count(shown, "\n") {
		replacement = strings.ReplaceAll(replacement, "\n", "\r\n")
	}
	start := storedLength(content, matches[0])
	end := start + storedLength(content[start:], len(old))
	return []byte(content[:start] + replacement + content[end:]), lineAt(shown, matches[0]), nil
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// storedLength returns how many bytes of content make up the first n of withLF(content).
func storedLength(content string, n int) int {
	length := 0
	for range n {
		if strings.HasPrefix(content[length:], "\r\n") {
			length++
		}
		length++
	}
	return length
}

func lineAt(text string, offset int) int { return strings.Count(text[:offset], "\n") + 1 }

const maxOccurrences = 20

// occurrences returns the first offsets of part in text. Overlapping ones count, being as ambiguous as any.
func occurrences(text, part string) []int {
	var offsets []int
	for from := 0; len(offsets) < maxOccurrences; {
		i := strings.Index(text[from:], part)
		if i < 0 {
			break
		}
		offsets = append(offsets, from+i)
		from += i + 1
	}
	return offsets
}

func ambiguous(text string, offsets []int) error {
	var lines []string
	for _, offset := range offsets {
		lines = append(lines, strconv.Itoa(lineAt(text, offset)))
	}
	count := strconv.Itoa(len(offsets))
	if len(offsets) == maxOccurrences {
		count = "at least " + count
	}
	return fmt.Errorf("old occurs %s times, at lines %s; include more of the text around the one you mean",
		count, strings.Join(lines, ", "))
}

func notFound(text, old string) error {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(old), "\n")
	firstLine = strings.TrimSpace(firstLine)
	if at := strings.Index(text, firstLine); at >= 0 && firstLine != "" {
		return fmt.Errorf("old does not occur in the file, though its first line does, at line %d; "+
			"read the file there and copy the text exactly, with its indentation", lineAt(text, at))
	}
	return errors.New("old does not occur in the file; read the file and copy the text exactly")
}
