package phrases

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"
)

// pairs returns the two fields of every two-field literal in some source files that is of the named
// type or leaves its type out. Reading the source means that no new one can be forgotten here.
func pairs(t *testing.T, pattern, typeName string) (found [][]ast.Expr) {
	t.Helper()
	names, err := filepath.Glob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.CompositeLit); ok && len(literal.Elts) == 2 {
				if named, ok := literal.Type.(*ast.Ident); literal.Type == nil || ok && named.Name == typeName {
					found = append(found, literal.Elts)
				}
			}
		}
	}
	if len(found) == 0 {
		t.Fatalf("there is no %s in %s", typeName, pattern)
	}
	return found
}

// stringOf returns "" for what is no string literal.
func stringOf(expression ast.Expr) (text string) {
	if literal, ok := expression.(*ast.BasicLit); ok {
		text, _ = strconv.Unquote(literal.Value) // a number gives ""
	}
	return text
}

var blank = regexp.MustCompile(`%(?:\[(\d)\])?([.\d]*[a-z%])`)

// blanksOf returns the verb that formats each argument.
func blanksOf(text string) map[int]string {
	verbs, argument := map[int]string{}, 0
	for _, match := range blank.FindAllStringSubmatch(text, -1) {
		if match[2] == "%" {
			continue
		}
		if argument++; match[1] != "" {
			argument = int(match[1][0] - '0')
		}
		verbs[argument] = match[2]
	}
	return verbs
}

func messagesOf(t *testing.T, language string) messages {
	t.Helper()
	texts, err := languages[language]()
	if err != nil {
		t.Fatalf("%s.yaml: %v", language, err)
	}
	return texts
}

func TestEnglishHasTheIDsThatTheCodeDeclares(t *testing.T) {
	source, err := os.ReadFile("ids.go")
	if err != nil {
		t.Fatal(err)
	}
	unused := maps.Clone(messagesOf(t, "en"))
	for _, match := range regexp.MustCompile(`Phrase = "(.*)"`).FindAllSubmatch(source, -1) {
		if unused[Phrase(match[1])] == "" {
			t.Errorf("%s is not in en.yaml, or is declared twice", match[1])
		}
		delete(unused, Phrase(match[1]))
	}
	for id := range unused {
		if !strings.Contains(string(id), ".") { // those are put together from a rule, a rank or a setting
			t.Errorf("%s is not in ids.go", id)
		}
	}
}

// command matches a blank for the prefix with the name after it, which has to stay as it is typed.
var command = regexp.MustCompile(`%(?:\[\d\])?s([a-z]+)`)

func commandsIn(text string) map[string]bool {
	names := map[string]bool{}
	for _, match := range command.FindAllStringSubmatch(text, -1) {
		names[match[1]] = true
	}
	return names
}

func TestEveryFileMatchesEnglish(t *testing.T) {
	const longestDescription = 100 // on Discord; Telegram takes 256
	originals := messagesOf(t, "en")
	for _, language := range english.Choices() {
		texts := messagesOf(t, language)
		for id := range originals {
			if texts[id] == "" {
				t.Errorf("%s.yaml lacks %s", language, id)
			}
		}
		for id, text := range texts {
			switch original, known := originals[id]; {
			case !known:
				t.Errorf("%s.yaml has the unknown id %s", language, id)
			case !maps.Equal(blanksOf(text), blanksOf(original)), strings.Contains(blank.ReplaceAllString(text, ""), "%"):
				t.Errorf("%s.yaml: %s has other blanks than %q", language, id, original)
			case !maps.Equal(commandsIn(text), commandsIn(original)):
				t.Errorf("%s.yaml: %s names other commands than %q", language, id, original)
			case strings.HasPrefix(string(id), "About") && (utf8.RuneCountInString(text) > longestDescription || strings.Contains(text, "\n")):
				t.Errorf("%s.yaml: %s does not fit a menu", language, id)
			}
		}
	}
}

func TestANewFileIsALanguageAndEnglishFillsItsGaps(t *testing.T) {
	embedded := languages
	t.Cleanup(func() { languages = embedded })
	languages = languagesIn(fstest.MapFS{
		"messages/en.yaml": {Data: []byte("Stopped: Stopped.\nUsing: Using %s")},
		"messages/it.yaml": {Data: []byte("Stopped: Fermato.")},
	})
	if got := fmt.Sprint(english.Choices(), Stopped.In("it"), Using.In("it", "x")); got != "[en it]Fermato.Using x" {
		t.Errorf("got %q", got)
	}
}

func TestAPersonsLanguageCountsUnlessItIsEnglishOrHasNoFile(t *testing.T) {
	for _, test := range []struct {
		config   Locale
		language string
		want     Locale
	}{{"en", "zh", "zh"}, {"en", "ZH-hans", "zh"}, {"zh", "en-US", "zh"}, {"zh", "", "zh"}, {"zh", "tlh", "zh"}, {"en", "en-GB", "en"}} {
		if got := test.config.For(test.language); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestEveryRuleOfTheGateIsExplained(t *testing.T) {
	// The gate passes these on in a variable.
	names := map[string]bool{"no-mention-needed": true, "mention": true, "mention-pattern": true, "reply-to-bot": true, "own-thread": true}
	for _, fields := range pairs(t, "../gate/*.go", "Verdict") {
		if name := stringOf(fields[1]); name != "" {
			names[name] = true
		}
	}
	for name := range names {
		if Outcome(name, "") == unknownRule {
			t.Errorf("the rule %q has no explanation", name)
		}
	}
}
