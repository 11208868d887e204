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
	// Each of these begins with a literal, which lets the search skip ahead.
	unseen     = pattern(`<(?s:!--.*?--|script\b.*?</script|style\b.*?</style|nav\b.*?</nav|a (?:name|id)="[^"]*"></a|/?(?:div|span|img|details|summary|p)(?:\s[^<>]*)?/?)>`)
	statements = pattern(`(?m)^(?:import\s+(?:[\w{*][^;'"]*\sfrom\s+)?['"].*|export\s+(?:const|default|function|let)\b.*(?:\n.+)*)\n?`)
	components = pattern(`\{/\*(?s:.*?)\*/\}|</?[A-Z][\w.]*(?:\s(?:[^<>{]|\{[^}]*\})*)?/?>`)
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
		prose = outsideCode(prose, unseen(), func(string) string { return "" })
		if mdx {
			prose = outsideCode(prose, components(), func(tag string) string {
				if label := labels().FindStringSubmatch(tag); label != nil {
					return label[1] + "\n"
				}
				return ""
			})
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

// outsideCode replaces the matches that do not begin between backticks.
func outsideCode(prose string, wanted *regexp.Regexp, replace func(match string) string) string {
	var out strings.Builder
	inCode := false
	for {
		at := wanted.FindStringIndex(prose)
		if at == nil {
			return out.String() + prose
		}
		before := prose[:at[0]]
		lineStart := strings.LastIndexByte(before, '\n') + 1
		inCode = (inCode && lineStart == 0) != (strings.Count(before[lineStart:], "`")%2 == 1)
		if inCode {
			out.WriteString(prose[:at[0]+1])
			prose = prose[at[0]+1:]
		} else {
			out.WriteString(before + replace(prose[at[0]:at[1]]))
			prose = prose[at[1]:]
		}
	}
}

var linkTarget = pattern(`(?m)\]\([^()\s]+|^\[[^\]^]+\]: +\S+`)

// Relink replaces the target of each link in a passage.
func Relink(markdown string, replace func(target string) string) string {
	return outsideListings(markdown, func(prose string) string {
		return outsideCode(prose, linkTarget(), func(link string) string {
			start := strings.LastIndexAny(link, "( ") + 1
			return link[:start] + replace(link[start:])
		})
	})
}
