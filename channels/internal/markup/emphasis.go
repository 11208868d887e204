package markup

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// longestDelimiter is bold and italic at once. A longer row hides a password or leaves a blank.
const longestDelimiter = 3

// restOfWord follows the delimiter that opens bold inside a word, as in "un**believ**able" and
// "Python**3.12**版".
var restOfWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\pL{2,32}(?:\*\*|~~)|[\w .%-]{1,32}(?:\*\*|~~)[^[:ascii:]])`)
})

// nextAlternative follows the first half of "*this*/*that*".
var nextAlternative = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^/\*\pL`) })

// emphasisParser finds bold, italics and strike-through. CommonMark's rules for where they may start
// and end refuse "**注意：**明天", and accept "src/**/test/**" and "__init__.py". Here they start where a
// word starts and end where one ends, and in a script without spaces that is anywhere.
type emphasisParser struct {
	// keepsNames takes one word between underscores for a name in a program.
	keepsNames bool
}

func (emphasisParser) Trigger() []byte { return []byte("*_~") }

func (p emphasisParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	rest := bytes.TrimLeft(line, string(line[:1]))
	d := delimiter{
		char: line[0], length: len(line) - len(rest),
		before: block.PrecendingCharacter(), after: '\n', past: block.Source()[:segment.Start], rest: rest,
	}
	if len(rest) > 0 {
		d.after, _ = utf8.DecodeRune(rest)
	}
	segment = segment.WithStop(segment.Start + d.length)
	block.Advance(d.length)
	opens, closes := d.opens(), d.closes()
	if !opens && !closes || d.length > longestDelimiter || d.char == '~' && d.length != 2 ||
		d.char == '_' && p.keepsNames && isInName(block.Source(), segment.Start) {
		return ast.NewTextSegment(segment)
	}
	node := parser.NewDelimiter(opens, closes, d.length, d.char, pairing{d.char, block.Source()})
	node.Segment = segment
	pc.PushDelimiter(node)
	return node
}

// delimiter is a row of "*", "_" or "~" in its line.
type delimiter struct {
	char          byte
	length        int
	before, after rune
	past, rest    []byte
}

// isLight says that the delimiter is common in text too, and so needs clear edges to be markup.
func (d delimiter) isLight() bool { return d.char == '_' || d.length == 1 }

func (d delimiter) opens() bool {
	switch {
	case unicode.IsSpace(d.after) || unicode.Is(unicode.Pe, d.after) || isAny(d.after, ",;，。、：；！？"):
		return false
	case d.before == d.after && d.after < utf8.RuneSelf && !joinsLetters(d.after):
		return false // "*" in quotes, /**/
	case d.isLight():
		isProduct := unicode.IsLetter(d.before) && unicode.IsDigit(d.after) // 3米*4米
		startsWord := d.after >= utf8.RuneSelf || joinsLetters(d.after) || isAny(d.after, "\"'([<`$#@~*\\") ||
			bytes.HasPrefix(d.rest, []byte("..."))
		isAlternative := bytes.HasSuffix(d.past, []byte("*/")) && !bytes.HasSuffix(d.past, []byte("**/"))
		return (d.isEdge(d.before, `(["'*_~`) || isAlternative) && startsWord && !isProduct
	case joinsLetters(d.before) || isAny(d.before, ")]}"):
		return isWideEdge(d.after) || restOfWord().Match(d.rest) // not x**y
	}
	return !isSlash(d.before) || !isSlash(d.after) && d.after != '.'
}

func (d delimiter) closes() bool {
	switch {
	case unicode.IsSpace(d.before) || unicode.Is(unicode.Ps, d.before):
		return false
	case d.isLight() && (isSlash(d.before) || d.before == d.after && isAny(d.after, `"'`)):
		return false
	case d.isLight() && joinsLetters(d.after):
		return d.char == '*' && unicode.IsLetter(d.after) && (isWideEdge(d.before) || d.before == ':')
	case d.isLight():
		goesOn := isAny(d.after, "._") && len(d.rest) > 1 && isAlphanumeric(d.rest[1]) // *test*.py
		return d.isEdge(d.after, `.,:;!?)[]"'-*_~`) && !goesOn || nextAlternative().Match(d.rest)
	case joinsLetters(d.before):
		return d.char == '~' || !unicode.IsDigit(d.after) // not x**2
	}
	return !joinsLetters(d.after) || !isAny(d.before, ",-=") && !isSlash(d.before)
}

// isEdge says that a word may start or end beside r. An underscore joins the words of a file's name
// in any script.
func (d delimiter) isEdge(r rune, marks string) bool {
	return unicode.IsSpace(r) || isAny(r, marks) || isWideEdge(r) && (d.char != '_' || !unicode.IsLetter(r))
}

// joinsLetters says that r is part of a word in a script that puts spaces around its words.
func joinsLetters(r rune) bool {
	const firstCJK = '\u2e80'
	return r < firstCJK && unicode.In(r, unicode.L, unicode.N, unicode.M) &&
		!unicode.In(r, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// isWideEdge is true of CJK text, and of the punctuation and symbols that no program's syntax uses.
func isWideEdge(r rune) bool { return r >= utf8.RuneSelf && !joinsLetters(r) && !isSlash(r) }

func isSlash(r rune) bool { return r == '/' || isAny(r, maskedBackslash) }

func isAny(r rune, chars string) bool { return strings.ContainsRune(chars, r) }

// isInName says that the word around offset starts and ends with an underscore, and has more than
// the two of _italics_. Only the underscores at a word's ends come here, so each word is read at most twice.
func isInName(source []byte, offset int) bool {
	inName := func(r rune) bool { return r == '_' || r < utf8.RuneSelf && isAlphanumeric(byte(r)) }
	start := len(bytes.TrimRightFunc(source[:offset], inName))
	end := len(source) - len(bytes.TrimLeftFunc(source[offset:], inName))
	escaped := start > 0 && source[start-1] == '\\'
	return !escaped && source[start] == '_' && source[end-1] == '_' && len(bytes.Trim(source[start:end], "_")) > 0 &&
		bytes.Count(source[start:end], []byte("_")) > 2
}

// pairing decides which delimiters belong together.
type pairing struct {
	char   byte
	source []byte
}

func (p pairing) IsDelimiter(char byte) bool { return char == p.char }

// CanOpenCloser wants both ends alike, or the "*" in "**only *args**" would take half of the end. It
// leaves the pattern "**/build/**" alone, though "**/help**" and "**build/**" are bold.
func (p pairing) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	if opener.Char != closer.Char ||
		opener.Length != closer.Length && max(opener.OriginalLength, closer.OriginalLength) < longestDelimiter {
		return false
	}
	before, _ := utf8.DecodeLastRune(p.source[:closer.Segment.Start])
	after := p.after(closer)
	return !isSlash(p.after(opener)) || !isSlash(before) && !isSlash(after) && !joinsLetters(after)
}

func (p pairing) after(d *parser.Delimiter) rune {
	after, _ := utf8.DecodeRune(p.source[d.Segment.Start+d.OriginalLength:])
	return after
}

func (p pairing) OnMatch(length int) ast.Node {
	if p.char == '~' {
		return extast.NewStrikethrough()
	}
	return ast.NewEmphasis(length)
}
