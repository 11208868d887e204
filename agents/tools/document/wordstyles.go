package document

import (
	"cmp"
	"strconv"
	"strings"
)

const (
	// maxLevels is how many levels Word's lists and headings have.
	maxLevels       = 9
	maxPatternBytes = 100
)

// setting is an element that says all in its val attribute.
type setting struct {
	Value string `xml:"val,attr"`
}

func (s setting) number() int {
	n, _ := strconv.Atoi(s.Value)
	return n
}

// listItem is a paragraph's place in a list.
type listItem struct {
	List  setting `xml:"numId"`
	Level setting `xml:"ilvl"`
}

func (i listItem) or(inherited listItem) listItem {
	return listItem{cmp.Or(i.List, inherited.List), cmp.Or(i.Level, inherited.Level)}
}

type stylesPart struct {
	Styles []struct {
		ID   string   `xml:"styleId,attr"`
		Name setting  `xml:"name"`
		Item listItem `xml:"pPr>numPr"`
	} `xml:"style"`
}

// styles are a document's paragraph styles, by id.
type styles map[string]style

type style struct {
	heading int
	item    listItem
}

// newStyles knows headings by their names, which unlike their ids are English in every locale.
func newStyles(part stylesPart) styles {
	all := make(styles)
	for _, s := range part.Styles {
		found := style{item: s.Item}
		if level, ok := strings.CutPrefix(strings.ToLower(s.Name.Value), "heading "); ok {
			found.heading = min(setting{level}.number(), maxLevels)
		}
		all[s.ID] = found
	}
	return all
}

type numberingPart struct {
	Schemes []struct {
		ID     string      `xml:"abstractNumId,attr"`
		Levels []listLevel `xml:"lvl"`
	} `xml:"abstractNum"`
	Lists []struct {
		ID       string  `xml:"numId,attr"`
		Scheme   setting `xml:"abstractNumId"`
		Restarts []struct {
			Level uint    `xml:"ilvl,attr"`
			Start setting `xml:"startOverride"`
		} `xml:"lvlOverride"`
	} `xml:"num"`
}

type listLevel struct {
	Index   uint    `xml:"ilvl,attr"`
	Start   setting `xml:"start"`
	Format  setting `xml:"numFmt"`
	Pattern setting `xml:"lvlText"` // such as "%1.%2."
}

// lists works out the numbers of list items. A file does not store them, yet its text refers to them.
type lists map[string]*list

type list struct {
	scheme   *scheme // lists that share one go on from each other
	restarts map[int]int
}

type scheme struct {
	levels [maxLevels]listLevel
	past   [maxLevels]int // how far each level is past its start
	begun  [maxLevels]bool
}

func newLists(part numberingPart) lists {
	schemes := make(map[string]*scheme)
	for _, s := range part.Schemes {
		for _, level := range s.Levels {
			if level.Index < maxLevels && len(level.Pattern.Value) <= maxPatternBytes {
				schemes[s.ID] = cmp.Or(schemes[s.ID], &scheme{})
				schemes[s.ID].levels[level.Index] = level
			}
		}
	}
	all := make(lists)
	for _, l := range part.Lists {
		found := &list{schemes[l.Scheme.Value], make(map[int]int)}
		for _, restart := range l.Restarts {
			if restart.Start.Value != "" {
				found.restarts[int(restart.Level)] = restart.Start.number()
			}
		}
		all[l.ID] = found
	}
	return all
}

// label counts an item, and returns its indent and its bullet or number. What is in no list has none.
func (l lists) label(item listItem) string {
	list, depth := l[item.List.Value], item.Level.number()
	if list == nil || list.scheme == nil || depth < 0 || depth >= maxLevels {
		return ""
	}
	s := list.scheme
	if start, ok := list.restarts[depth]; ok {
		s.past[depth] = start - s.levels[depth].Start.number()
		delete(list.restarts, depth)
	} else if s.begun[depth] {
		s.past[depth]++
	}
	s.begun[depth] = true
	clear(s.past[depth+1:])
	clear(s.begun[depth+1:])

	label := s.label(depth)
	if strings.TrimSpace(label) == "" {
		return ""
	}
	return strings.Repeat("  ", depth) + label + " "
}

func (s *scheme) label(depth int) string {
	if s.levels[depth].Format.Value == "bullet" {
		return "-"
	}
	label := s.levels[depth].Pattern.Value
	for i, level := range s.levels[:depth+1] {
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), numeral(level.Start.number()+s.past[i], level.Format.Value))
	}
	return label
}

// numeral writes n in a list's format, or in digits if the format is a rare one or n is large.
func numeral(n int, format string) string {
	var text string
	switch {
	case format == "none":
		return ""
	case strings.HasSuffix(format, "Letter") && n >= 1 && n <= 26:
		text = string(rune('a' + n - 1))
	case strings.HasSuffix(format, "Roman") && n >= 1 && n < 40:
		text = strings.Repeat("x", n/10) + []string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}[n%10]
	default:
		return strconv.Itoa(n)
	}
	if strings.HasPrefix(format, "upper") {
		return strings.ToUpper(text)
	}
	return text
}
