package words

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
)

// Language is that of a text's words in Latin letters. Those in Cyrillic are taken for Russian in any text.
// The numbers are stored.
type Language uint8

// English is also the language of a text that shows no other.
const English Language = 0

var languages = [...]struct {
	stem      func(*snowballstem.Env) bool
	stopWords string
	// accents pairs endings as they are folded with the spelling that the stemmer knows.
	accents [][2]string
}{
	{stem: english.Stem, stopWords: englishStopWords},
	{stem: german.Stem, stopWords: germanStopWords},
	{stem: french.Stem, stopWords: frenchStopWords, accents: [][2]string{{"ees", "ées"}, {"ee", "ée"}, {"ites", "ités"}, {"ite", "ité"}}},
	{stem: spanish.Stem, stopWords: spanishStopWords, accents: [][2]string{{"cion", "ción"}}},
	{stem: italian.Stem, stopWords: italianStopWords},
	{stem: portuguese.Stem, stopWords: portugueseStopWords, accents: [][2]string{{"cao", "ção"}, {"coes", "ção"}}},
	{stem: dutch.Stem, stopWords: dutchStopWords},
	{stem: swedish.Stem, stopWords: swedishStopWords},
	{stem: danish.Stem, stopWords: danishStopWords},
	{stem: norwegian.Stem, stopWords: norwegianStopWords},
	{stem: finnish.Stem, stopWords: finnishStopWords},
}

const maxStemmedBytes = 40

// Stem returns the stem of a folded word.
func (l Language) Stem(word string) string {
	if len(word) > maxStemmedBytes || strings.ContainsFunc(word, unicode.IsDigit) {
		return word
	}
	stem := languages[l].stem
	if first, _ := utf8.DecodeRuneInString(word); unicode.Is(unicode.Cyrillic, first) {
		stem = russian.Stem
	}
	for _, ending := range languages[l].accents {
		if start, found := strings.CutSuffix(word, ending[0]); found {
			word = start + ending[1]
		}
	}
	env := snowballstem.NewEnv(word)
	stem(env)
	return Fold(env.Current())
}

// stopWords has a bit for each language in which a word is one.
var stopWords = sync.OnceValue(func() map[string]uint16 {
	all := map[string]uint16{}
	for l, language := range languages {
		for word := range strings.FieldsSeq(Fold(language.stopWords + " " + russianStopWords)) {
			all[word] |= 1 << l
		}
	}
	return all
})

// IsStopWord reports whether a folded word is only grammar.
func (l Language) IsStopWord(word string) bool { return stopWords()[word]&(1<<l) != 0 }

// Detect returns the language of which a text has the most stop words.
func Detect(text string) (best Language) {
	const enough = 400
	var counts [len(languages)]int
	seen := map[string]int{}
	read := 0
	for run := range Runs(text) {
		if read++; read > enough {
			break
		}
		word := Fold(run)
		in := stopWords()[word]
		// One word that recurs, such as "de" in a table of locales, proves nothing.
		if in == 0 || len(word) < 2 || seen[word] == 3 {
			continue
		}
		seen[word]++
		for l := range counts {
			counts[l] += int(in >> l & 1)
		}
	}
	for l, count := range counts {
		if count > counts[best] && count > read/40 {
			best = Language(l)
		}
	}
	return best
}

// Kind is how much a word says about a question's subject.
type Kind int

// The kinds of word.
const (
	Keyword  Kind = iota
	Everyday      // such as "try" and "good", which any subject has
	Courtesy      // such as "hello" and "thanks"
)

var kinds = sync.OnceValue(func() map[string]Kind {
	all := map[string]Kind{}
	for word := range strings.FieldsSeq(everydayWords) {
		all[English.Stem(word)] = Everyday
	}
	for word := range strings.FieldsSeq(Fold(courtesies)) {
		all[word] = Courtesy
	}
	return all
})

// KindOf returns the kind of a folded word.
func KindOf(word string) Kind {
	if kind, listed := kinds()[word]; listed {
		return kind
	}
	return min(kinds()[English.Stem(word)], Everyday)
}

var synonymsByStem = sync.OnceValue(func() map[string][]string {
	all := map[string][]string{}
	for group := range strings.SplitSeq(synonyms, ";") {
		for word := range strings.FieldsSeq(group) {
			all[English.Stem(word)] = strings.Fields(group)
		}
	}
	return all
})

// Synonyms returns the words that documents may have for a folded word, which is among them.
func Synonyms(word string) []string { return synonymsByStem()[English.Stem(word)] }
