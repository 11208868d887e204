package format

import (
	"regexp"
	"strings"
	"sync"
)

// pattern compiles on first use, so that a bot without knowledge does not pay for it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	titleKey   = pattern(`(?m)^title\s*[:=]\s*["']?(.*?)["']?\s*$`)
	settingKey = pattern(`^\s*(#.*\s+)*[\w"'-]+\s*[:=]`)
)

// frontMatter cuts off the settings at a file's start, and returns the title among them.
func frontMatter(text string) (title, rest string) {
	for _, fence := range []string{"---\n", "+++\n"} {
		if body, opens := strings.CutPrefix(text, fence); opens && settingKey().MatchString(body) {
			if settings, rest, closes := strings.Cut(body+"\n", "\n"+fence); closes {
				if found := titleKey().FindStringSubmatch(settings); found != nil {
					title = found[1]
				}
				return title, rest
			}
		}
	}
	return "", text
}

// fence follows a text in and out of its listings, line by line.
type fence struct{ marks string }

// holds reports whether a line is part of a listing.
func (f *fence) holds(line string) bool {
	line = strings.TrimSpace(line)
	switch {
	case f.marks != "":
		if strings.HasPrefix(line, f.marks) && strings.Trim(line, f.marks[:1]) == "" {
			f.marks = ""
		}
		return true
	case strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"):
		if rest := strings.TrimLeft(line, line[:1]); !strings.Contains(rest, line[:1]) {
			f.marks = line[:len(line)-len(rest)]
		}
	}
	return f.marks != ""
}

// outsideListings applies change to each stretch of prose.
func outsideListings(text string, change func(prose string) string) string {
	var out strings.Builder
	var listing fence
	start, end := 0, 0
	for line := range strings.Lines(text) {
		if listing.holds(line) {
			if start < end {
				out.WriteString(change(text[start:end]))
			}
			out.WriteString(line)
			start = end + len(line)
		}
		end += len(line)
	}
	return out.String() + change(text[start:])
}

var (
	// These two also match what is never closed, or each such opening would have the rest searched again.
	unseen = pattern(`^<(?s:!--.*?(?:-->|$)|script\b.*?(?:</script>|$)|style\b.*?(?:</style>|$)|nav\b.*?(?:</nav>|$)|` +
		`a (?:name|id)="[^"]*"></a>|/?(?:div|span|img|details|summary|p)(?:\s[^<>]*)?/?>)`)
	components = pattern(`^(?:\{/\*(?s:.*?)(?:\*/\}|$)|</?[A-Z][\w.]*(?:\s(?:[^<>{]|\{[^}]*\}?)*)?/?>?)`)
	// No statement goes on after an empty line.
	statements = pattern(`(?m)^(?:import\s+(?:[\w{*](?:\n?[^;'"\n])*\sfrom\s+)?['"].*|export\s+(?:const|default|function|let)\b.*(?:\n.+)*)\n?`)
	labels     = pattern(`\b(?:title|label)="([^"]*)"`)
	// Converters escape these without need, and each backslash costs a token.
	escapes = strings.NewReplacer(`\\`, `\\`, `\.`, ".", `\-`, "-", `\(`, "(", `\)`, ")", `\_`, "_", `\+`, "+")
)

// tidyMarkdown drops what a reader of the published page does not see.
func tidyMarkdown(text string, mdx bool) string {
	return outsideListings(text, func(prose string) string {
		if mdx || strings.Contains(prose, "@theme/") || strings.Contains(prose, "@site/") {
			prose = statements().ReplaceAllString(prose, "")
		}
		prose = outsideCode(prose, "<", unseen(), func(tag string) string {
			if !strings.HasSuffix(tag, ">") {
				return tag
			}
			return ""
		})
		if mdx {
			prose = outsideCode(prose, "<{", components(), labelOf)
		}
		if !strings.Contains(prose, `\`) {
			return prose
		}
		spans := strings.Split(prose, "`")
		for i := 0; i < len(spans); i += 2 {
			spans[i] = escapes.Replace(spans[i])
		}
		return strings.Join(spans, "`")
	})
}

// labelOf returns what shows of a component's tag or of a comment.
func labelOf(tag string) string {
	if !strings.HasSuffix(tag, ">") && !strings.HasSuffix(tag, "*/}") {
		return tag
	} else if label := labels().FindStringSubmatch(tag); label != nil {
		return label[1] + "\n"
	}
	return ""
}

// outsideCode tries an anchored pattern at each of some characters, except between backticks, and replaces
// its matches. The pattern sees a line break before and after the prose, which replace must keep.
func outsideCode(prose, starts string, wanted *regexp.Regexp, replace func(match string) string) string {
	var out strings.Builder
	starts += "`"
	for rest := "\n" + prose + "\n"; ; {
		at := strings.IndexAny(rest, starts)
		if at < 0 {
			out.WriteString(rest)
			return out.String()[1 : out.Len()-1]
		}
		out.WriteString(rest[:at])
		piece := rest[at : at+1]
		if piece == "`" {
			piece = strings.TrimSuffix(rest[at:at+2+strings.IndexAny(rest[at+1:], "`\n")], "\n")
			out.WriteString(piece)
		} else if match := wanted.FindString(rest[at:]); match != "" {
			piece = match
			out.WriteString(replace(match))
		} else {
			out.WriteString(piece)
		}
		rest = rest[at+len(piece):]
	}
}

var linkTarget = pattern(`^(?:\]\([^()\s]+|\n\[[^\]^\n]+\]: +\S+)`)

// Relink replaces the target of each link in a passage.
func Relink(markdown string, replace func(target string) string) string {
	return outsideListings(markdown, func(prose string) string {
		return outsideCode(prose, "]\n", linkTarget(), func(link string) string {
			start := strings.LastIndexAny(link, "( ") + 1
			return link[:start] + replace(link[start:])
		})
	})
}
