package config_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

var (
	yamlExample = regexp.MustCompile("(?ms)^ *```yaml\n(.*?)^ *```")
	variable    = regexp.MustCompile(`\$\{(\w+)\}`)
)

// So do those of the first release.
func TestEveryExampleInTheDocsLoads(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatal("there are no docs: ", err)
	}
	for _, page := range append(pages, "../../README.md", "../../CHANGELOG.md", "testdata/format1.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, example := range yamlExample.FindAllStringSubmatch(string(text), -1) {
			t.Run(filepath.Base(page), func(t *testing.T) {
				env := vars{}
				for _, name := range []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY", "GROQ_API_KEY"} {
					env[name] = "a-key-of-some-length"
				}
				for _, name := range variable.FindAllStringSubmatch(example[1], -1) {
					env[name[1]] = valueFor(name[1])
				}
				newFolder(t, example[1]).with("docs/index.md", "").with("handbook/index.md", "").load(env)
			})
		}
	}
}

func valueFor(variable string) string {
	for pattern, value := range map[string]string{
		"(DATABASE|POSTGRES)_URL": "postgres://db.example/parley", "SLACK.*BOT": "xoxb-" + variable, "SLACK.*APP": "xapp-" + variable,
	} {
		if regexp.MustCompile(pattern).MatchString(variable) {
			return value
		}
	}
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%32.32s", variable)) // which also does for a key
}
