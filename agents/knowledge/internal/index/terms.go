package index

import (
	"iter"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"parley/internal/words"
)

// term is 31 bits of the hash of a stem or a gram. The rare collision costs only a stray result.
type term uint32

func termOf(text string) term {
	hash := uint32(2166136261) // FNV-1a
	for i := range len(text) {
		hash = (hash ^ uint32(text[i])) * 16777619
	}
	return term(hash >> 1)
}

// analyzer turns texts into terms. It remembers the words that it has met, since stemming is slow.
type analyzer map[words.Language]map[string]*word

type word struct {
	folded string
	term   term
	stop   bool
	count  int
}

// terms yields those of a text, but for its stop words and the targets of its links.
func (a analyzer) terms(text string, language words.Language) iter.Seq[term] {
	if a[language] == nil {
		a[language] = map[string]*word{}
	}
	known := a[language]
	return func(yield func(term) bool) {
		for run, script := range words.Runs(withoutTargets(text)) {
			if script == words.Unspaced {
				for gram := range words.Grams(words.Fold(run)) {
					if !yield(termOf(gram)) {
						return
					}
				}
				continue
			}
			w := known[run]
			if w == nil {
				run = strings.Clone(run)
				w = &word{folded: words.Fold(run)}
				w.term, w.stop = termOf(language.Stem(w.folded)), language.IsStopWord(w.folded)
				known[run] = w
			}
			if w.count++; !w.stop && !yield(w.term) {
				return
			}
		}
	}
}

func withoutTargets(markdown string) string {
	if !strings.Contains(markdown, "](") {
		return markdown
	}
	var kept strings.Builder
	for {
		before, after, found := strings.Cut(markdown, "](")
		kept.WriteString(before)
		if !found {
			return kept.String()
		}
		kept.WriteByte(' ')
		markdown = after[max(strings.IndexAny(after, ") \n"), 0):]
	}
}

// spellable reports whether a word is one that a misspelling may stand for.
func spellable(folded string) bool {
	length := utf8.RuneCountInString(folded)
	return length >= 4 && length <= 24 && !strings.ContainsFunc(folded, func(r rune) bool { return !unicode.IsLetter(r) })
}

func initial(word string) rune {
	letter, _ := utf8.DecodeRuneInString(word)
	return letter
}

// linkTerm stands in each passage that links to a page, whether by its file or by where that is published.
func linkTerm(name string) term {
	return termOf("\x00" + strings.TrimSuffix(strings.TrimSuffix(path.Join("/", name), path.Ext(name)), "/index"))
}

// links yields the terms of a text's links to other pages.
func links(from, markdown string) iter.Seq[term] {
	return func(yield func(term) bool) {
		for _, after := range strings.Split(markdown, "](")[1:] {
			target := after[:max(strings.IndexAny(after, ")#? \n"), 0)]
			if t := linkTerm(path.Join(path.Dir(from), target)); target != "" && !strings.Contains(target, ":") && t != linkTerm(from) && !yield(t) {
				return
			}
		}
	}
}
