package phrases

import (
	"embed"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// Locale is a language that has a message file. The zero value is English.
type Locale string

const english Locale = "en"

//go:embed messages/*.yaml
var files embed.FS

type messages map[Phrase]string

// languages parses each file when it is first needed, since most gateways speak one or two.
var languages = languagesIn(files)

func languagesIn(folder fs.FS) map[string]func() (messages, error) {
	found := map[string]func() (messages, error){}
	names, _ := fs.Glob(folder, "messages/*.yaml") // fails only on a bad pattern
	for _, name := range names {
		found[strings.TrimSuffix(path.Base(name), ".yaml")] = sync.OnceValues(func() (texts messages, err error) {
			content, err := fs.ReadFile(folder, name)
			if err == nil {
				err = yaml.Unmarshal(content, &texts)
			}
			return texts, err
		})
	}
	return found
}

// Preload parses the English file, which takes a millisecond, so that a start can do that beside other work.
func Preload() { _, _ = languages[string(english)]() } // a test checks the file

// Choices lists the values that a config file may use.
func (Locale) Choices() []string { return slices.Sorted(maps.Keys(languages)) }

// For returns the locale for a person whose app is in a language such as "pt-BR". It is l if that has no
// file, and also if it is English, which many apps say by default.
func (l Locale) For(language string) Locale {
	tag := strings.ToLower(language)
	base, _, _ := strings.Cut(tag, "-")
	for _, name := range []string{tag, base} {
		if languages[name] != nil && Locale(name) != english {
			return Locale(name)
		}
	}
	return l
}

func (l Locale) text(phrase Phrase) string {
	for _, locale := range []Locale{l, english} {
		if load := languages[string(locale)]; load != nil {
			if texts, err := load(); err == nil && texts[phrase] != "" {
				return texts[phrase]
			}
		}
	}
	return ""
}
