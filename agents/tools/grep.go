package tools

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"parley/agents/tools/document"
	"parley/scope"
)

type grepArgs struct {
	Pattern string `json:"pattern" jsonschema:"RE2 regular expression; (?i) ignores case"`
	Path    string `json:"path,omitempty" jsonschema:"file or folder"`
}

func grep(ctx context.Context, env Env, args grepArgs) (string, error) {
	pattern, err := regexp.Compile(args.Pattern)
	if err != nil {
		return "", fmt.Errorf("%w; the syntax is RE2, and a backslash makes a symbol literal", err)
	}
	start, err := env.Files.Stat(ctx, args.Path)
	if err != nil {
		return "", err
	}
	s := search{files: env.Files}
	if start.Kind != scope.Folder {
		file, err := openAsText(ctx, env.Files, args.Path)
		if err == nil {
			err = s.grepFile(file, start.Path, pattern)
		}
		return s.report(err, noMatch)
	}
	err = s.walk(ctx, start.Path, anyDepth, func(entry scope.Entry) {
		switch {
		case entry.Kind != scope.File:
		case document.Named(entry.Path): // a few PDFs would take all the time that a search has
			s.documents = append(s.documents, entry.Path)
		default:
			file, err := scope.OpenListed(ctx, s.files, entry)
			if err == nil {
				err = s.grepFile(file, entry.Path, pattern)
			}
			s.skip(ctx, err)
		}
	})
	return s.report(err, noMatch)
}

const noMatch = "No line matches."

func (s *search) grepFile(file io.ReadCloser, name string, pattern *regexp.Regexp) error {
	valid := true
	err := eachLine(file, func(l line) bool {
		valid = valid && l.valid
		match := pattern.FindIndex(l.text)
		return match == nil || !l.valid || s.found.add(fmt.Sprintf("%s:%d: %s", printable(name), l.number, excerpt(l.text, match[0])))
	})
	if !valid {
		s.notText = append(s.notText, name)
	}
	return err
}

// excerpt returns a line, or of a long one the part around a match.
func excerpt(line []byte, at int) string {
	const width, before = 400, 100
	if len(line) <= width {
		return string(line)
	}
	start := max(at-before, 0)
	for start < at && !utf8.RuneStart(line[start]) {
		start++
	}
	text := head(string(line[start:]), width)
	if start+len(text) < len(line) {
		text += "…"
	}
	if start > 0 {
		text = "…" + text
	}
	return text
}
