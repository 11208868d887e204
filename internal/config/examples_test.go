package config_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

var (
	yamlExample = regexp.MustCompile("(?ms)^ *```yaml\n(.*?)^ *```")
	variable    = regexp.MustCompile(`\$\{(\w+)\}`)
)

func TestEveryExampleInTheDocsLoads(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatal("there are no docs: ", err)
	}
	for _, page := range append(pages, "../../README.md", "../../CHANGELOG.md") {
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
		"DATABASE|POSTGRES": "postgres://db.example/parley", "REDIS": "redis://cache.example", "SLACK.*BOT": "xoxb-1", "SLACK.*APP": "xapp-1",
	} {
		if regexp.MustCompile(pattern).MatchString(variable) {
			return value
		}
	}
	return "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="
}
