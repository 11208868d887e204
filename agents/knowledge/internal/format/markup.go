package format

import (
	"slices"
	"strings"
)

// These two converters go by lines. They find the headings, listings and links, and leave the rest as it is written.

var (
	rstDirective = pattern(`^\s*\.\. +([\w:-]+):: *(.*)`)
	rstOption    = pattern(`^\s*:[\w-]+:( |$)`)
	rstLink      = pattern("`([^`<]+?)\\s*<([^`>]+)>`__?")
	rstRole      = pattern(":[\\w:-]+:`~?([^`<]+?)(?:\\s*<[^`>]+>)?`")
)

func isAdornment(line string) bool {
	return len(line) >= 3 && strings.Contains(`=-~^"'*+#:._`+"`", line[:1]) && strings.Trim(line, line[:1]) == ""
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func fromRST(text string) string {
	var out, styles []string
	lines := append(strings.Split(text, "\n"), "")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " \t")
	}
	overline := ""
	for i := 0; i < len(lines)-1; i++ {
		line, trimmed := lines[i], strings.TrimSpace(lines[i])
		switch {
		case isAdornment(line):
			overline = line[:1]
			continue
		case trimmed != "" && isAdornment(lines[i+1]):
			style := overline + lines[i+1][:1]
			if !slices.Contains(styles, style) {
				styles = append(styles, style)
			}
			out = append(out, strings.Repeat("#", min(slices.Index(styles, style)+1, 6))+" "+rstInline(trimmed))
			i++
		case strings.HasPrefix(trimmed, ".. "), trimmed == "..":
			converted, taken := rstBlock(lines[i:])
			out, i = append(out, converted...), i+taken
		case len(styles) == 0 && rstOption().MatchString(line): // the fields before the title are its front matter
		default:
			out = append(out, rstInline(line))
		}
		overline = ""
	}
	return strings.Join(out, "\n")
}

// rstBlock converts a directive or a comment, and says how many lines it took after the first.
func rstBlock(lines []string) (out []string, taken int) {
	indent := indentOf(lines[0])
	inBlock := func(i int) bool { return i < len(lines) && (lines[i] == "" || indentOf(lines[i]) > indent) }
	directive, options := rstDirective().FindStringSubmatch(lines[0]), 0
	for inBlock(options+1) && rstOption().MatchString(lines[options+1]) {
		options++
	}
	isCode := directive != nil && slices.Contains([]string{"code", "code-block", "sourcecode"}, directive[1])
	if directive != nil && !isCode && !slices.Contains([]string{"toctree", "contents", "raw", "meta", "index", "image", "include", "highlight"}, directive[1]) {
		return []string{directive[1] + ": " + rstInline(directive[2])}, options
	}
	for inBlock(taken + 1) {
		taken++
	}
	if isCode {
		return slices.Concat([]string{"```" + directive[2]}, lines[options+1:taken+1], []string{"```", ""}), taken
	}
	return []string{""}, taken
}

func rstInline(line string) string {
	if !strings.Contains(line, "`") {
		return line
	}
	return strings.ReplaceAll(rstRole().ReplaceAllString(rstLink().ReplaceAllString(line, "[$1]($2)"), "$1"), "``", "`")
}

var (
	adocHeading = pattern(`^(={1,6}) +(.*)`)
	adocUnseen  = pattern(`^(?://|:!?[\w-]+!?:( |$)|\[.*\]$|(?:include|image|toc|ifn?def|ifeval|endif)::|[=*_]{4,}$|\|===)`)
	adocLink    = pattern(`(?:(?:link|xref):([^\s\[]+)|(https?://[^\s\[]+))\[([^\]]+)\]`)
)

func fromASCIIDoc(text string) string {
	var out []string
	open := ""
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimRight(line, " \t")
		heading := adocHeading().FindStringSubmatch(line)
		switch {
		case line == open && open != "", open == "" && slices.Contains([]string{"----", "....", "////", "++++"}, line):
			if line == "----" || line == "...." {
				out = append(out, "```")
			}
			open = strings.TrimPrefix(line, open)
		case open == "////", open == "++++":
		case open != "":
			out = append(out, line)
		case heading != nil:
			out = append(out, strings.Repeat("#", len(heading[1]))+" "+heading[2])
		case !adocUnseen().MatchString(line):
			out = append(out, adocLink().ReplaceAllString(line, "[$3]($1$2)"))
		}
	}
	return strings.Join(out, "\n")
}
