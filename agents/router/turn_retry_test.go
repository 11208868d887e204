package router

import (
	"testing"
	"time"

	"parley/agents/llm"
)

func TestRetriesBeginSoonAndEndAtTheLimit(t *testing.T) {
	const limit = 15 * time.Minute
	for name, test := range map[string]struct {
		outage      llm.Outage
		first, last time.Duration
		tries       int
	}{
		"refused":             {llm.Outage{Unbilled: true}, 3 * time.Second, limit, 39},
		"perhaps paid for":    {llm.Outage{}, 3 * time.Second, limit, 7},
		"told to wait":        {llm.Outage{Unbilled: true, RetryAfter: 6 * time.Minute}, 6 * time.Minute, 12 * time.Minute, 2},
		"told to wait a long": {llm.Outage{Unbilled: true, RetryAfter: time.Hour}, 0, 0, 0},
	} {
		since := time.Unix(0, 0)
		now, first, tries := since, time.Duration(0), 0
		for at, again := nextRetry(since, now, limit, &test.outage); again; at, again = nextRetry(since, now, limit, &test.outage) {
			if now, tries = at, tries+1; tries == 1 {
				first = at.Sub(since)
			}
		}
		if first != test.first || now.Sub(since) != test.last || tries != test.tries {
			t.Errorf("%s: %d tries from %v to %v", name, tries, first, now.Sub(since))
		}
	}
}
