package threads

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"parley/agents"
	"parley/agents/llm"
	"parley/agents/session"
)

// watched returns a feed whose log ends with a step's start, at the sequence number 1.
func watched(sawItBegin bool) *Feed {
	f := &Feed{wake: make(chan struct{}, 1), shown: map[int64]string{}}
	f.Log = Log{{Seq: 1, Data: session.StepStart{}}}
	if sawItBegin {
		f.watch(agents.LiveEvent{Type: agents.AgentPreStep, Seq: 1})
		f.merge(nil, f.live)
		f.live, f.stale = nil, false
	}
	return f
}

func TestDeltasHoldNoInternalText(t *testing.T) {
	for name, test := range map[string]struct {
		late   bool
		pieces []string
		want   []Delta
	}{
		"a split tag":             {pieces: []string{"Yes<th", "ink>secret</thi", "nk>, sure."}, want: []Delta{{1, "Yes", false}, {1, ", sure.", false}}},
		"a split token":           {pieces: []string{"NO_", "REPLY"}},
		"a tag that only closes":  {pieces: []string{"Hmm.", "</think>Yes."}, want: []Delta{{1, "Hmm.", false}, {1, "Yes.", true}}},
		"a start that was missed": {late: true, pieces: []string{"the rest of a secret"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, whole := watched(!test.late), ""
			var updates []Update
			for _, piece := range test.pieces {
				whole += piece
				f.watch(agents.LiveEvent{Type: agents.TextDelta, Seq: 1, Text: piece})
				more, _, err := f.Next(t.Context())
				if err != nil {
					t.Fatal(err)
				}
				updates = append(updates, more...)
			}
			f.Log = append(f.Log, session.Event{Seq: 2, Data: session.AssistantMessage{Message: llm.Message{Text: whole}}})
			var got []Delta
			for _, update := range append(updates, f.merge(f.Log[1:], nil)...) {
				if update.Delta != nil {
					got = append(got, *update.Delta)
				}
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
