package phrases

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"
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

func TestEveryPhraseHasBothLanguagesWithTheSameBlanks(t *testing.T) {
	isChinese := func(r rune) bool { return unicode.Is(unicode.Han, r) }
	for _, fields := range pairs(t, "*.go", "Phrase") {
		en, zh := stringOf(fields[0]), stringOf(fields[1])
		if en == "" || strings.ContainsFunc(en, isChinese) || !strings.ContainsFunc(zh, isChinese) {
			t.Errorf("%q and %q are not English and Chinese", en, zh)
		}
		if !maps.Equal(blanksOf(en), blanksOf(zh)) {
			t.Errorf("%q and %q have different blanks", en, zh)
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
		if Rule(name) == Rule("") {
			t.Errorf("the rule %q has no explanation", name)
		}
	}
}
