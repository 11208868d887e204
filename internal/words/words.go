// Package words splits a text into what a search compares: stems, and pairs of characters where a script has no spaces.
package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold removes the differences of letter case, of full and half width, and of accents on Latin letters.
func Fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	var base rune
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case !unicode.Is(unicode.Mn, r):
			base = r
		case base < utf8.RuneSelf, base == 'е': // Russians write ё as they please
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKD.String(text))))
}

// Script says how a character is split from its neighbours.
type Script int

// The kinds of script.
const (
	separator Script = iota
	Spaced           // has spaces between its words
	Unspaced
)

// Korean has spaces, but its particles cling to the word.
var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func scriptOf(r rune, before Script) Script {
	switch {
	case 'a' <= r|0x20 && r|0x20 <= 'z', '0' <= r && r <= '9':
		return Spaced
	case r < utf8.RuneSelf, unicode.Is(unicode.Variation_Selector, r):
		return separator
	case strings.ContainsRune("ーｰﾞﾟ", r), unicode.In(r, unspacedScripts...):
		return Unspaced
	case unicode.IsLetter(r), unicode.IsNumber(r):
		return Spaced
	case unicode.IsMark(r):
		return before
	default:
		return separator
	}
}

// Runs yields each stretch of characters of one script as it is written, without the separators.
func Runs(text string) iter.Seq2[string, Script] {
	return func(yield func(string, Script) bool) {
		start, current := 0, separator
		for i, r := range text {
			next := scriptOf(r, current)
			if next == current {
				continue
			}
			if current != separator && !yield(text[start:i], current) {
				return
			}
			start, current = i, next
		}
		if current != separator {
			yield(text[start:], current)
		}
	}
}

// Grams yields each character of a run and each pair of neighbours. That finds Chinese words of any
// length without a dictionary.
func Grams(run string) iter.Seq[string] {
	return func(yield func(string) bool) {
		previous := 0
		for i, r := range run {
			end := i + utf8.RuneLen(r)
			if !yield(run[i:end]) || (i > 0 && !yield(run[previous:end])) {
				return
			}
			previous = i
		}
	}
}

const chineseFillers = "的了是在我你您他她它们們这這那吗嗎呢吧啊和与與或也都就很什么麼怎哪个個把被"

// Substance counts the characters of a gram that are more than grammar.
func Substance(gram string) int {
	return utf8.RuneCountInString(strings.TrimFunc(gram, func(r rune) bool {
		return strings.ContainsRune(chineseFillers, r)
	}))
}
