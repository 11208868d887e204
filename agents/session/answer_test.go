package session

import (
	"strings"
	"testing"
)

func TestAnAnswerKeepsWhatWasSaidBesideToolCalls(t *testing.T) {
	long := strings.TrimSpace(strings.Repeat("Simmer the lentils. ", 20))
	for _, test := range []struct {
		asides     []string
		last, want string
		silent     bool
	}{
		{asides: []string{"Paris."}, last: "I have also noted your trip.", want: "Paris.\n\nI have also noted your trip."},
		{asides: []string{"Paris. Let me save that."}, last: "Saved.", want: "Paris. Let me save that.\n\nSaved."},
		{asides: []string{"I will need your order number."}, last: "NO_REPLY", want: "I will need your order number."},
		{asides: []string{"Let me see: it is 42."}, want: "Let me see: it is 42."},
		{asides: []string{"Running shoes will do.", "我来自中国。"}, want: "Running shoes will do.\n\n我来自中国。"},
		{asides: []string{"明天会下雨。"}, last: "已记下。", want: "明天会下雨。\n\n已记下。"},
		{asides: []string{"4"}, last: "Saved as note 14.", want: "4\n\nSaved as note 14."},
		{asides: []string{"<think>hm</think>" + long, "Let me note that."}, last: "NO_REPLY", want: long},
		{asides: []string{long}, last: "And then salt. " + strings.ToUpper(long), want: long + "\n\nAnd then salt. " + strings.ToUpper(long)},
		{asides: []string{long, long}, last: "As I said: " + long, want: "As I said: " + long},
		{asides: []string{"Paris.", "Paris."}, last: "Noted.", want: "Paris.\n\nNoted."},
		{asides: []string{"Sure! Let me look at main.go.", "Checking…", "好的，我来查一下。", "Ich sehe nach:"}, last: "42", want: "42"},
		{asides: []string{"Das steht im Handbuch."}, last: long, want: "Das steht im Handbuch.\n\n" + long},
		{asides: []string{"Let me look."}, last: "NO_REPLY", silent: true},
		{asides: []string{"NO_REPLY"}, silent: true},
		{asides: []string{"Let me look."}},
	} {
		got, silent := Answer{Text: test.last, Asides: test.asides}.Visible()
		if got != test.want || silent != test.silent {
			t.Errorf("%q and then %q show as %q, silent %v; want %q, %v", test.asides, test.last, got, silent, test.want, test.silent)
		}
	}
}
