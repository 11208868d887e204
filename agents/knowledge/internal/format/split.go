package format

import (
	"cmp"
	"strings"

	"parley/agents/knowledge/internal/index"
	"parley/internal/textfile"
)

const (
	// A passage ends at the first paragraph after passageBytes, and never has more than maxPassageBytes.
	passageBytes    = 800
	maxPassageBytes = 1400
	maxLeadBytes    = 300
)

// splitter cuts Markdown at its headings, and long sections between their paragraphs or lines.
type splitter struct {
	passages []index.Passage
	headings [6]string
	title    string
	listing  fence
	// block is the start of the table or listing that is open, and lead what it was when text began.
	block, lead string
	text        strings.Builder
	hasBody     bool
}

// split also returns the first heading, if the text opens with one or has one of the first level.
func split(markdown string) (passages []index.Passage, title string) {
	var s splitter
	lines := strings.SplitAfter(markdown, "\n")
	for i := 0; i < len(lines); i++ {
		line, below := lines[i], lines[min(i+1, len(lines)-1)]
		wasListing := s.listing.marks != ""
		if s.listing.holds(line) {
			if s.add(line); !wasListing {
				s.block = line
			}
			continue
		}
		if level, heading := headingOf(line, below); level > 0 {
			if line[0] != '#' {
				i++
			}
			s.open(level, heading)
			continue
		}
		if !strings.HasPrefix(line, "|") {
			s.block = ""
		}
		if s.add(line); s.block == "" && strings.HasPrefix(line, "|") && strings.Contains(below, "--") {
			s.block = line + below
		}
	}
	s.end()
	return s.passages, s.title
}

var headingMarks = pattern(`\s*\{#[^}]*\}\s*$|\]\([^)]*\)|[\[*` + "`" + `¶\x{200B}]|\s#+\s*$`)

func headingOf(line, below string) (level int, heading string) {
	heading, below = strings.TrimLeft(line, "#"), strings.TrimSpace(below)
	switch level = len(line) - len(heading); {
	case level > 0 && level <= 6 && strings.HasPrefix(heading, " "):
	case level > 0, len(below) < 3, len(line) > maxLeadBytes, !strings.HasSuffix(line, "\n"), strings.ContainsAny(line[:1], " \t\n|-*=>"):
		return 0, ""
	case strings.Trim(below, "=") == "":
		level = 1
	case strings.Trim(below, "-") == "":
		level = 2
	default:
		return 0, ""
	}
	if strings.ContainsAny(heading, "{[*`¶#\u200B") {
		heading = headingMarks().ReplaceAllString(heading, "")
	}
	return level, shorten(heading)
}

func (s *splitter) open(level int, heading string) {
	if s.block = ""; s.hasBody || s.text.Len() > passageBytes {
		s.end()
	}
	if level == 1 || len(s.passages) == 0 {
		s.title = cmp.Or(s.title, heading)
	}
	clear(s.headings[level-1:])
	s.headings[level-1] = heading
	s.text.WriteString(strings.Repeat("#", level) + " " + heading + "\n")
}

func (s *splitter) add(line string) {
	if strings.TrimSpace(line) == "" {
		if s.text.Len() > 0 && !strings.HasSuffix(s.text.String(), "\n\n") {
			s.text.WriteByte('\n')
		}
		if s.text.Len() >= passageBytes && s.listing.marks == "" {
			s.end()
		}
		return
	}
	if s.hasBody && s.text.Len()+len(line) > maxPassageBytes {
		s.end()
	}
	for s.hasBody = true; len(line) > maxPassageBytes; s.hasBody = true {
		cut := cutAt(line)
		s.text.WriteString(line[:cut])
		s.end()
		line = line[cut:]
	}
	s.text.WriteString(line)
}

// cutAt prefers the end of a sentence, then of a word, in the second half of the piece.
func cutAt(line string) int {
	end := len(textfile.Head([]byte(line[:maxPassageBytes+1]), maxPassageBytes))
	for _, boundary := range []string{"。", ". ", "，", " "} {
		if i := strings.LastIndex(line[:end], boundary); i >= end/2 {
			return i + len(boundary)
		}
	}
	return end
}

func (s *splitter) end() {
	if s.text.Len() > 0 {
		var above []string
		for _, heading := range s.headings {
			if heading != "" {
				above = append(above, heading)
			}
		}
		s.passages = append(s.passages, index.Passage{Heading: strings.Join(above, " > "), Lead: s.lead, Text: s.text.String()})
	}
	s.text.Reset()
	if s.lead, s.hasBody = s.block, false; len(s.lead) > maxLeadBytes {
		s.lead = ""
	}
}
