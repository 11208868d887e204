package words

import (
	"slices"
	"strings"
	"unicode"
)

// Keywords returns the stems that say what a message is about, sorted. Small talk has none.
func Keywords(text string) (stems []string) {
	const enough = 200
	language := Detect(text)
	for run, script := range Runs(Fold(text[:min(len(text), 20*enough)])) {
		switch {
		case KindOf(run) != Keyword || len(stems) >= enough:
		case script == Unspaced:
			for gram := range Grams(run) {
				if Substance(gram) == 2 {
					stems = append(stems, gram)
				}
			}
		case len(run) > 1 && !language.IsStopWord(run) && !English.IsStopWord(run) && strings.ContainsFunc(run, unicode.IsLetter):
			stems = append(stems, language.Stem(run))
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

// IsThanks reports whether a message only closes a conversation, or has no word at all.
func IsThanks(text string) bool {
	if len(Keywords(text)) > 0 || strings.ContainsAny(text, "?？") {
		return false
	}
	thanks, wordless := false, true
	objections, thankful := strings.Fields("but not no still t doesnt didnt"), strings.Fields(Fold(thankYous))
	for run := range Runs(Fold(text)) {
		if slices.Contains(objections, run) {
			return false
		}
		thanks, wordless = thanks || slices.Contains(thankful, run), false
	}
	return thanks || wordless
}

// IsQuestion reports whether a message seems to ask for something, or to report trouble.
func IsQuestion(text string) bool {
	const signs = " how what why where which anyone anybody help error errors fail fails failed failing problem issue broken cannot t doesnt cant wont "
	for run := range Runs(Fold(text)) {
		if strings.Contains(signs, " "+run+" ") {
			return true
		}
	}
	return strings.ContainsAny(text, "?？¿吗嗎") || strings.Contains(text, "怎么") || strings.Contains(text, "如何")
}
