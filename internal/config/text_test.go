package config_test

import (
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	cleanFile = `stateDir: data
log:
  level: debug
providers:
  - id: own
    api: openai
    baseUrl: http://127.0.0.1:1/v1
    models: [{id: m, contextWindow: 32000, price: {input: 0.5}}]
channels:
  telegram:
    pacing: false
    allowFrom: [1001]
    rooms: [{id: -1001234567890, requireMention: true}]
mcpServers:
  git:
    command: uvx
    args:
      - mcp-server-git
    env:
      AUTHOR: ${NAME}
agents:
  defaults:
    name: ${NAME}
    groupChat: {threadMode: off}
    heartbeat: {every: 30m}
    systemPrompt: |
      Sei höflich 🤖
      Be brief.
`
	cleanDotEnv = "NAME=Zoë\nTELEGRAM_BOT_TOKEN=\"1:a\"\n"
)

// editors are the ways in which any file may have been saved.
func editors() map[string]func(string) string {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			return encoded
		}
	}
	return map[string]func(string) string{
		"BOM":              func(text string) string { return "\uFEFF" + text },
		"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
		"CR":               strings.NewReplacer("\n", "\r").Replace,
		"UTF-16 LE":        utf16(unicode.LittleEndian),
		"UTF-16 BE":        utf16(unicode.BigEndian),
		"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"trailing spaces":  strings.NewReplacer("🤖\n", "🤖\n", "brief.\n", "brief.\n", "\n", " \t\n").Replace, // but not within a prompt
	}
}

func TestSavedOrTypedAnotherWayReadsTheSame(t *testing.T) {
	t.Parallel()
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	want := newFolder(t, cleanFile).with(".env", cleanDotEnv).shown(nil)
	forms := editors()
	maps.Copy(forms, map[string]func(string) string{
		"no-break spaces": replace("\n  ", "\n\u00a0\u00a0", "level: ", "level:\u00a0"),
		"quotes":          replace("32000", `"32000"`, "0.5", `'0.5'`, "[1001]", `["1001"]`, "false", `"false"`, "true", `" true "`),
		"yes and no":      replace("true", "Yes", "false", "OFF", ": off", ": false"),
		"key spellings":   replace("stateDir", "state_dir", "baseUrl", "BASE-URL", "groupChat", "groupchat"),
		"choices":         replace("debug", "DEBUG", "openai", "OpenAI"),
		"numbers":         replace("32000", "32_000", "0.5", ".50", "30m", "0.5h"),
		"single values":   replace("[1001]", "1001", "[{", "{", "}]", "}"),
	})
	for name, change := range forms {
		equal(t, name, newFolder(t, change(cleanFile)).with(".env", change(cleanDotEnv)).shown(nil), want)
	}
}

func TestDamagedFileLoadsOrNamesALine(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", "\n", "\t", " ", ":", "- ", "[", "{", "}", `"`, "&a ", "*a", "<<: ", "!", "${", "~", "#", "? ", "\xff"}
	f := newFolder(t, "").with(".env", cleanDotEnv)
	for range 300 {
		text := cleanFile
		for range 1 + random.IntN(3) {
			at := random.IntN(len(text))
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(8), len(text)):]
		}
		for _, line := range f.with("config.yaml", text).mistakes(nil) {
			if !strings.HasPrefix(line, "config.yaml:") || strings.HasPrefix(line, "config.yaml: ") {
				t.Fatalf("%q names no line of:\n%s", line, text)
			}
		}
	}
}
