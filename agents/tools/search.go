package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"parley/scope"
)

// search is one pass of grep or glob through a workspace.
type search struct {
	files scope.Files
	found page
	// unread counts the files and folders that could not be looked into.
	unread int
	// documents were passed over, and so were some lines of notText.
	documents, notText []string
	// outage ends the search, since nothing else could be read either.
	outage error
}

// anyDepth is deeper than any real tree.
const anyDepth = 256

// walk visits what lies up to depth levels below a folder, until the page is full or ctx ends. It
// follows no links: what they lead to is either outside the workspace, or met under its own name.
func (s *search) walk(ctx context.Context, folder string, depth int, visit func(scope.Entry)) error {
	entries, err := s.files.List(ctx, folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if s.found.full || s.outage != nil || ctx.Err() != nil {
			break
		}
		visit(entry)
		if entry.Kind == scope.Folder && depth > 1 && !scope.Bulky(path.Base(entry.Path)) {
			s.skip(ctx, s.walk(ctx, entry.Path, depth-1, visit))
		}
	}
	return cmp.Or(s.outage, ctx.Err())
}

// skip takes note of a failure that spoils only a part of the search.
func (s *search) skip(ctx context.Context, err error) {
	if errors.Is(err, scope.ErrDriveDown) {
		s.outage = err
	} else if err != nil && ctx.Err() == nil && !errors.Is(err, errBinary) {
		s.unread++
	}
}

// report returns what was found by a search that ended with err, and says what may be missing.
func (s *search) report(err error, ifNothing string) (string, error) {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		s.found.note("The search ran out of time. Search a smaller folder.")
	case err != nil:
		return "", err
	case s.found.full:
		s.found.note("These are the first %d matches. Narrow the pattern or the folder to see others.", s.found.lines)
	case s.found.lines == 0:
		s.found.note("%s", ifNothing)
	}
	if len(s.documents) > 0 {
		s.found.note("A document is searched only if path names it: %s.", someOf(s.documents))
	}
	if len(s.notText) > 0 {
		s.found.note("Lines that are not UTF-8 text were not searched. Save these files as UTF-8: %s.", someOf(s.notText))
	}
	if s.unread > 0 {
		s.found.note("Files or folders that could not be read: %d.", s.unread)
	}
	return s.found.String(), nil
}

// someOf lists the first few names, and counts the others.
func someOf(names []string) string {
	const most = 10
	list := printable(strings.Join(names[:min(len(names), most)], ", "))
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return list
}

type globArgs struct {
	Pattern string `json:"pattern" jsonschema:"such as src/**/*.go"`
}

// The time that one match takes grows exponentially with a pattern's {a,b} groups.
const (
	maxGlobBytes  = 256
	maxGlobGroups = 4
)

func glob(ctx context.Context, env Env, args globArgs) (string, error) {
	folder, pattern := doublestar.SplitPattern(path.Clean(args.Pattern))
	switch {
	case args.Pattern == "" || !doublestar.ValidatePattern(pattern):
		return "", errors.New("the pattern is not valid; use *, ?, [abc], {a,b}, and ** for any folders")
	case len(pattern) > maxGlobBytes || strings.Count(pattern, "{") > maxGlobGroups:
		return "", errors.New("the pattern is too complex; use several simpler ones")
	}
	start, err := env.Files.Stat(ctx, folder)
	if err != nil {
		return "", err
	}
	depth := anyDepth
	if !strings.Contains(pattern, "**") {
		depth = strings.Count(pattern, "/") + 1
	}
	s := search{files: env.Files}
	err = s.walk(ctx, start.Path, depth, func(entry scope.Entry) {
		if !doublestar.MatchUnvalidated(pattern, strings.TrimPrefix(entry.Path, start.Path+"/")) {
			return
		}
		if entry.Kind == scope.Folder {
			entry.Path += "/"
		}
		s.found.add(printable(entry.Path))
	})
	return s.report(err, "No name matches. Only **/ reaches into every folder.")
}
