package config

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"parley/channels"
	"parley/channels/discord"
	"parley/channels/slack"
	"parley/channels/telegram"
)

// Shipped are the platforms that the manual describes.
var Shipped = channels.Platforms{telegram.Platform, discord.Platform, slack.Platform}

func readManual(t *testing.T) string {
	t.Helper()
	manual, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(manual)
}

func TestManualNamesEveryKey(t *testing.T) {
	t.Parallel()
	manual, names := readManual(t), map[string]bool{}
	var collect func(*shape)
	collect = func(s *shape) {
		for _, key := range s.section().keys {
			names[key.name] = true
			collect(key)
		}
	}
	collect(newSchema(Shipped))
	for name := range names {
		if !regexp.MustCompile("[`.]" + name + "[`.]").MatchString(manual) {
			t.Errorf("docs/configuration.md lacks the key %s", name)
		}
	}
}

func TestManualExamplesLoad(t *testing.T) {
	t.Parallel()
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readManual(t), -1)
	if len(examples) == 0 {
		t.Fatal("found no examples")
	}
	for _, example := range examples {
		path := filepath.Join(t.TempDir(), fileName)
		if err := os.WriteFile(path, []byte(example[1]), 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, err := Load(path, func(name string) (string, bool) {
			value, ok := map[string]string{"SUPPORT_BOT_TOKEN": "1:a"}[name]
			return value, ok
		}, Shipped)
		if err != nil || len(loaded.Warnings) > 0 {
			t.Errorf("%s\ngot %+v, %v", example[1], loaded, err)
		}
	}
}
