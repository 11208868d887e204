package openclaw

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func FuzzAnySourceBecomesYAMLOrIsRefused(f *testing.F) {
	f.Add(`{agents: {defaults: {model: {primary: "a/b", fallbacks: ["c/d"]}, heartbeat: {every: "30m"}}, list: [{id: "main"}]},
		channels: {telegram: {botToken: "1:a", allowFrom: [1, "tg:2"], groups: {"-1": {requireMention: true}}}, discord: {guilds: {"1": {channels: {"2": {}}}}}},
		bindings: [{agentId: "main", match: {channel: "slack", peer: {kind: "group", id: "C1"}}}], session: {identityLinks: {a: ["telegram:1"]}}}`)
	f.Add("// a remark\n{mcp: {servers: {a: {command: 'x', env: {K: 'v'}}}}, models: {providers: {p: {models: [{id: 'm'}]}}},}")
	f.Fuzz(func(t *testing.T, text string) {
		root, err := parse(text)
		if err != nil || strings.Contains(text, "tokenFile") || strings.Contains(text, "secrets") { // which would read any file
			return
		}
		dir := t.TempDir()
		translated := newTranslation(root, folders{base: dir, home: dir}, func(string) string { return "" })
		translated.run()
		var written bytes.Buffer
		if err := yaml.NewEncoder(&written).Encode(translated.to.Node); err != nil {
			t.Fatal(err)
		}
		written.WriteString(translated.report.unusedList())
		if err := yaml.Unmarshal(written.Bytes(), new(yaml.Node)); err != nil {
			t.Fatalf("%v in:\n%s", err, &written)
		}
		for _, key := range translated.report.Unused {
			if len(key) > 2*maxPathBytes {
				t.Fatalf("the report has a line of %d bytes", len(key))
			}
		}
	})
}

func TestDeepSourcesAreCutOff(t *testing.T) {
	nested := func(depth int) string { return "{a:" + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}" }
	if _, err := parse(nested(2_000_000)); err == nil || !strings.Contains(err.Error(), "100,000 values") {
		t.Errorf("got %v", err)
	}
	root, err := parse(nested(1000))
	if err != nil {
		t.Fatal(err)
	}
	var report Report
	if report.sortOut(root); !strings.Contains(fmt.Sprint(report.Changes), "nested too deeply") {
		t.Errorf("got %v", report)
	}
}
