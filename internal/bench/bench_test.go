package main

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func TestARowSaysWhetherItsTargetIsMissed(t *testing.T) {
	for want, r := range map[string]row{
		"| a | 6 ms | relay: 1 ms | 6.00 | at most 6 times |":                 {value: 6, base: 1, target: target{most: 6}},
		"| a | 7 ms | relay: 1 ms | 7.00 | at most 6 times: **missed** |":     {value: 7, base: 1, target: target{most: 6}},
		"| a | 1 ms | relay: 5 ms | 0.20 | at least 0.25 times: **missed** |": {value: 1, base: 5, target: target{least: 0.25}},
		"| a | 9 ms | relay: 9 ms | 1.00 | at most 5 ms: **missed** |":        {value: 9, base: 9, target: target{most: 5, absolute: true}},
		"| a | 9 ms |  |  |  |": {value: 9},
	} {
		if r.name, r.unit, r.baseName = "a", "%.0f ms", "relay"; r.String() != want {
			t.Errorf("got %s\nwant %s", r, want)
		}
	}
}

func TestAWrongAnswerFailsATrial(t *testing.T) {
	var failures []error
	bot := newTelegram(func(err error) { failures = append(failures, err) })
	asked := bot.ask("", 7, 1)
	for _, sent := range []parameters{{Chat: 8, Text: "Answer 1"}, {Chat: 7, Text: "Answer 2"}, {Chat: 7, Text: "…"}} {
		bot.receive(sent)
	}
	if len(failures) != 2 || len(asked.ended) != 0 {
		t.Fatalf("before the answer: %v", failures)
	}
	bot.receive(parameters{Chat: 7, Text: "Answer 1"})
	bot.receive(parameters{Chat: 7, Text: "Answer 1"})
	if len(failures) != 3 || len(asked.ended) != 1 {
		t.Fatalf("after the answer and its double: %v", failures)
	}
}

func TestATrialFollowsItsProgram(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	relay := subject{isRelay: true, nodes: 1}
	if err := relay.prepare(t.Context(), t.TempDir(), "parley/internal/bench/relay"); err != nil {
		t.Fatal(err)
	}
	err := relay.try(t.Context(), conditions{}, func(trial *trial) {
		trial.stop(syscall.SIGTERM)
		if trial.start() <= 0 || trial.ask(firstChat, 2*updatesPerPoll) <= 0 || trial.usage().peak <= 0 {
			t.Error("a figure is missing")
		}
		if err := errors.Join(trial.ctx.Err(), trial.running[0].command.Process.Signal(os.Kill)); err != nil {
			t.Error(err)
		}
		<-trial.running[0].ended
	})
	if err == nil || !strings.Contains(err.Error(), "relay ended") {
		t.Errorf("a program that dies gives %v", err)
	}
}
