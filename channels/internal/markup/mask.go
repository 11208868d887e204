package markup

import (
	"regexp"
	"strings"
	"sync"
)

// Models write paths, patterns and formulas outside code, where Markdown would take some of their
// punctuation for markup. That punctuation is masked before the parser sees it, and unmasked in all
// that the parser hands back. So a mask does no harm where it was not needed, as in a code block.
const (
	punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	// The masks are the 32 code points that Unicode reserves for a program's own use.
	firstMask, lastMask = '\ufdd0', '\ufdef'
)

var (
	maskedBackslash = mask(`\`)
	maskedPipe      = mask("|")
	// escapedPipe is resolved in a table, and kept anywhere else.
	escapedPipe   = `\` + maskedPipe
	literalMasker = strings.NewReplacer(`\|`, escapedPipe, `\`, maskedBackslash)

	codeOrWord = regexp.MustCompile("`[^`]*`|(?:\\\\\\S|[^\\s`])+")
	// escapedWord has backslashes only where a writer of Markdown needs them: before inline markup or
	// a price, around a word in brackets, or in what would start a block. Other brackets are LaTeX's.
	escapedWord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[*_]*\d+\\[.)][*_]*|\\[-+]|(?:\\#)*(?:[^\\]|\\[\\*_~<>|&\x60]|\\\[(?:\d+|\pL{2,})\\\]|\\\$\d)*)$`)
	})
	// pathWord passes for an escapedWord, but is more likely a path or a pattern.
	pathWord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(strings.Join([]string{
			`^(?:[^\\]|\\[\\|])*$`,                        // \\server, a\|b
			`(?:\b[[:alpha:]]:|^[^\w\\]*\.|%\w+%)\\[^\\]`, // C:\_old, .\_build
			`\w\\\*\.[\w*]|(?:^\W?|\\)\*\*\\\*[^*]*$`,     // logs\*.txt, **\*.cs
			`\\_(?:.*[^\\])?_[\w/.]*[[:alnum:]/]`,         // src\__init__.py
		}, "|"))
	})
	escape = regexp.MustCompile(`\\[[:punct:]]`)

	// bracketPair is what Markdown takes for the middle of a link, with the label and what is before it.
	bracketPair = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:[\w\])]?\[[^\[\]]*)?\]\((?: *<?[[:alpha:]][\w+.-]*:[^\s:]|[\pL\d_./#~%-]*[./#]\pL[\pL\d_./#~%:-]*\))?`)
	})
	scheme = regexp.MustCompile(`\]\( *<?[[:alpha:]][\w+.-]*:[^\s:]$`)

	// lookalikes match in their first group what is no markup: the stars that start a crontab line,
	// dashes that would make a table of the line above, a last "#" that would end a heading, and an
	// exclamation mark that would make a link an image.
	lookalikes = []struct {
		sign    string
		pattern *regexp.Regexp
	}{
		{"* *", regexp.MustCompile(`^[\s>-]*(\*) \*(?:/| [^*]| \* +\S)`)},
		{"-", regexp.MustCompile(`^[\s>]*(--?|:-+:?|-+:)\s*$`)},
		{"#", regexp.MustCompile(`(?:^|\s)(#)\s*$`)},
		{"![", regexp.MustCompile(`[[:alnum:]](!)\[`)},
	}
)

// Escape keeps text from being read as Markdown.
func Escape(text string) string { return mask(text) }

// Unescape undoes Escape.
func Unescape(text string) string { return unmask(text) }

func mask(text string) string {
	return strings.Map(func(r rune) rune {
		if i := strings.IndexRune(punctuation, r); i >= 0 {
			return firstMask + rune(i)
		}
		return r
	}, text)
}

func isMask(r rune) bool { return firstMask <= r && r <= lastMask }

func unmask(text string) string {
	return strings.Map(func(r rune) rune {
		if isMask(r) {
			return rune(punctuation[r-firstMask])
		}
		return r
	}, text)
}

// unescape returns the text that a stretch of the masked source stands for.
func unescape(source string) string {
	if strings.Contains(source, `\`) {
		source = escape.ReplaceAllStringFunc(source, func(match string) string { return match[1:] })
	}
	return unmask(source)
}

// maskText masks the punctuation that Markdown would drop, though its writer means it to be read.
func maskText(markdown string) []byte {
	source := make([]byte, 0, len(markdown))
	for line := range strings.Lines(markdown) {
		if strings.Contains(line, `\`) || strings.Contains(line, "`") && strings.Contains(line, "|") {
			line = maskWords(line)
		}
		if strings.Contains(line, "](") {
			line = bracketPair().ReplaceAllStringFunc(line, maskCall)
		}
		for _, l := range lookalikes {
			if strings.Contains(line, l.sign) {
				line = maskGroup(l.pattern, line)
			}
		}
		source = append(source, line...)
	}
	return source
}

// maskWords masks all the backslashes of a word if any of them is no escape, and the pipes in code,
// which would end a table's cell.
func maskWords(line string) string {
	literal := false
	return codeOrWord.ReplaceAllStringFunc(line, func(word string) string {
		switch {
		case word[0] == '`':
			return strings.ReplaceAll(literalMasker.Replace(word), "|", maskedPipe)
		case !strings.Contains(word, `\`):
			return word
		}
		// A path may go on after a space, as in "C:\My Files\_old".
		literal = literal && word[0] != '\\' || !escapedWord().MatchString(word) || pathWord().MatchString(word)
		if literal {
			return literalMasker.Replace(word)
		}
		return word
	})
}

// maskCall keeps "handlers[0](event)" and "[a-z](.+)" from being links. A link leads to an address
// with a scheme, or else starts a word and leads to a file.
func maskCall(pair string) string {
	toFile := strings.HasSuffix(pair, ")") && (pair[0] == '[' || strings.HasPrefix(pair, "]("))
	if toFile || scheme.MatchString(pair) {
		return pair
	}
	return strings.Replace(pair, "](", "]"+mask("("), 1)
}

func maskGroup(pattern *regexp.Regexp, line string) string {
	var out strings.Builder
	done := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(line, -1) {
		out.WriteString(line[done:match[2]] + mask(line[match[2]:match[3]]))
		done = match[3]
	}
	return out.String() + line[done:]
}
