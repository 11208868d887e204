package eval

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"parley/agents/knowledge"
	"parley/agents/router/state"
	"parley/internal/terminal"
)

// Report words each result, and sums them up.
type Report struct {
	Width      int
	SearchOnly bool

	asked, compared, changed   int
	foundBefore, foundNow      int
	expected, first, firstFive int
	costBefore, costNow        state.Amount
}

// Paths lists pages by their paths.
func Paths(pages []knowledge.Page) string {
	var paths []string
	for _, page := range pages {
		paths = append(paths, page.Path)
	}
	return strings.Join(paths, ", ")
}

// Add returns a case's text.
func (r *Report) Add(c Case, now state.Question) string {
	r.asked, r.costNow = r.asked+1, r.costNow.Plus(now.Cost)
	r.foundNow += min(len(now.Sources), 1)
	left, right := "EXPECTED\n"+strings.Join(c.Pages, "\n"), r.column("NOW", now)
	if old := c.Old; old != nil {
		left = r.column("BEFORE", *old)
		r.compared, r.foundBefore, r.costBefore = r.compared+1, r.foundBefore+min(len(old.Sources), 1), r.costBefore.Plus(old.Cost)
		if Paths(old.Sources[:min(len(old.Sources), 1)]) != Paths(now.Sources[:min(len(now.Sources), 1)]) {
			r.changed++
		}
	} else if len(c.Pages) > 0 {
		left += "\n" + r.score(c.Pages, now.Sources)
	}
	width := max(r.Width-3, 40) / 2
	lefts, rights := wrap(left, width), wrap(right, width)
	lines := []string{fmt.Sprintf("%.500s", strings.Join(strings.Fields(terminal.Printable(c.Question)), " "))}
	for i := range max(len(lefts), len(rights)) {
		lefts, rights = append(lefts, ""), append(rights, "")
		lines = append(lines, strings.TrimRight(fmt.Sprintf("%-*s │ %s", width, lefts[i], rights[i]), " "))
	}
	return strings.Join(lines, "\n") + "\n"
}

func (r *Report) column(title string, q state.Question) string {
	sources := "Sources: " + cmp.Or(Paths(q.Sources), "none")
	if r.SearchOnly {
		return title + "\n" + sources
	}
	return fmt.Sprintf("%s: %s %s\n%s\n%s\nCost: %s", title, cmp.Or(q.Outcome, state.Answered), q.Rating.Emoji(), cmp.Or(q.Answer, "(no answer)"), sources, q.Cost.Cost())
}

func (r *Report) score(expected []string, found []knowledge.Page) string {
	at := slices.IndexFunc(found, func(page knowledge.Page) bool {
		return slices.ContainsFunc(expected, func(name string) bool { return name == page.Link || path.Join("/", name) == path.Join("/", page.Path) })
	})
	if r.expected++; at < 0 {
		return "(not found)"
	} else if at == 0 {
		r.first++
	}
	if at < 5 {
		r.firstFive++
	}
	return fmt.Sprintf("(search result number %d)", at+1)
}

// Summary returns the totals so far.
func (r *Report) Summary() string {
	lines := []string{fmt.Sprintf("Sources were found for %d of %d questions.", r.foundNow, r.asked)}
	if r.compared > 0 {
		lines[0] = fmt.Sprintf("Sources were found for %d of %d questions, and for %d before. The first source has changed for %d.", r.foundNow, r.asked, r.foundBefore, r.changed)
	}
	if r.expected > 0 {
		lines = append(lines, fmt.Sprintf("An expected page came first for %d of %d (%d%%), and among the first five for %d (%d%%).",
			r.first, r.expected, 100*r.first/r.expected, r.firstFive, 100*r.firstFive/r.expected))
	}
	switch before, now := r.costBefore, r.costNow; {
	case r.SearchOnly:
	case before.USD > 0 && now.Unpriced == 0:
		lines = append(lines, fmt.Sprintf("The cost was %s, and is now %s (%+.0f%%).", before.Cost(), now.Cost(), 100*(now.USD/before.USD-1)))
	case r.compared > 0:
		lines = append(lines, fmt.Sprintf("The cost was %s for %d tokens, and is now %s for %d.", before.Cost(), before.Tokens, now.Cost(), now.Tokens))
	default:
		lines = append(lines, fmt.Sprintf("The cost is %s, for %d tokens.", now.Cost(), now.Tokens))
	}
	return strings.Join(lines, "\n")
}

// wrap leaves a word whole that is too long for a line, so that a link can still be copied.
func wrap(text string, width int) (lines []string) {
	for paragraph := range strings.Lines(terminal.Printable(text)) {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && utf8.RuneCountInString(line+word) > width {
				lines, line = append(lines, strings.TrimSpace(line)), ""
			}
			line += word + " "
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}
