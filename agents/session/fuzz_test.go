package session

import (
	"strings"
	"testing"
)

func FuzzReasoningStaysHiddenAndAnswersStay(f *testing.F) {
	f.Add("a ``` b NO_REPLY", "The answer, in `code`.")
	f.Add("<think>", "<thought> **NO_REPLY** </think>")
	f.Fuzz(func(t *testing.T, reasoning, answer string) {
		visible, silent := Visible(answer)
		if silent && visible != "" || len(visible) > len(answer) {
			t.Fatalf("it shows %q (silent: %v)", visible, silent)
		}
		if !strings.Contains(answer, "<") && !strings.Contains(strings.ToUpper(answer), "_REPLY") && visible != strings.TrimSpace(answer) {
			t.Fatalf("it shows %q", visible)
		}
		if strings.Contains(reasoning+answer, "<") {
			return
		}
		if got, _ := Visible("<think>" + reasoning + "</think>" + answer); got != visible {
			t.Fatalf("after reasoning it shows %q, and without %q", got, visible)
		}
		if got := VisibleSoFar("<think>" + reasoning); got != "" {
			t.Fatalf("while reasoning it shows %q", got)
		}
	})
}

// Searching the rest again for each tag would take these many minutes.
func TestAFloodOfTagsIsReadInOnePass(t *testing.T) {
	for flood, kept := range map[string]bool{"<think>a</think>": false, "a<thought>": true} {
		text := strings.Repeat(flood, 40_000)
		if visible, _ := Visible(text); (visible == text) != kept {
			t.Errorf("of %q it shows %d bytes", flood, len(visible))
		}
	}
}

func FuzzACallWrittenAsTextNeverShows(f *testing.F) {
	f.Add("Let me look.", `{"name": "ls", "arguments": {}}`, uint8(0))
	f.Fuzz(func(t *testing.T, prose, rest string, kind uint8) {
		openings := []string{"<tool_call>{", "<function=ls", `<invoke name="`, "[TOOL_CALLS]", "<｜tool▁call"}
		text := prose + "\n" + openings[int(kind)%len(openings)] + "zebrafish" + rest
		if strings.ContainsAny(prose, "`~<") || strings.Contains(prose, "zebrafish") {
			return
		}
		visible, _ := Visible(text)
		if shown := visible + VisibleSoFar(text); strings.Contains(shown, "zebrafish") && !strings.Contains(rest, "zebrafish") {
			t.Fatalf("it shows %q", shown)
		}
	})
}
