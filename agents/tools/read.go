package tools

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"parley/agents/tools/document"
	"parley/internal/textfile"
	"parley/scope"
)

type readArgs struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"first line, from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"number of lines"`
}

func readFile(ctx context.Context, env Env, args readArgs) (string, error) {
	if args.Offset < 0 || args.Limit < 0 {
		return "", errors.New("offset and limit cannot be negative")
	}
	file, err := openAsText(ctx, env.Files, args.Path)
	if err != nil {
		return "", err
	}
	var out page
	first, seen := max(args.Offset, 1), 0
	var notText error
	err = eachLine(file, func(l line) bool {
		if seen = l.number; l.number < first {
			return true
		}
		wanted := args.Limit == 0 || out.lines < args.Limit
		if wanted && !l.valid {
			notText = &textfile.EncodingError{Line: l.number}
		} else if wanted && addLine(&out, l.number, string(l.text)) {
			return true
		}
		out.note("These are lines %d to %d. To go on, call again with offset %d.", first, l.number-1, l.number)
		return false
	})
	switch {
	case err != nil, notText != nil:
		return "", cmp.Or(err, notText)
	case seen == 0:
		out.note("The file is empty.")
	case seen < first:
		return "", fmt.Errorf("offset %d is past the file's last line, %d", first, seen)
	}
	return out.String(), nil
}

// addLine always takes a page's first line, shortened if need be, so that paging never gets stuck.
func addLine(out *page, number int, line string) bool {
	if out.lines > 0 || len(line) <= pageBytes {
		return out.add(line)
	}
	out.add(head(line, pageBytes))
	out.note("Line %d is cut here. grep shows the text around a match further on.", number)
	return true
}

// openAsText opens a document as its text, and any other as it is.
func openAsText(ctx context.Context, files scope.Files, name string) (io.ReadCloser, error) {
	file, err := files.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	content := bufio.NewReader(file)
	// An error that cuts the start short comes again with the next read.
	if start, _ := content.Peek(document.SniffBytes); !document.Likely(start) {
		return struct {
			io.Reader
			io.Closer
		}{content, file}, nil
	}
	defer func() { _ = file.Close() }() // it was only read

	text, err := document.Text(ctx, content)
	if errors.Is(err, document.ErrOtherKind) {
		return nil, errBinary
	}
	if err != nil {
		return nil, err
	}
	return io.NopCloser(strings.NewReader(text)), nil
}
