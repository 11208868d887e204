package node

import (
	"context"
	"errors"
	"testing"
	"time"

	"parley/channels"
)

type checked struct {
	channels.Channel
	err error
}

func (c checked) Check(context.Context) (channels.Checkup, error) { return channels.Checkup{}, c.err }

type idle struct {
	Listener
	stopped bool
}

func (l idle) HasFailed() bool { return l.stopped }

func TestWhenANodeThatCouldNotConnectStandsAgain(t *testing.T) {
	for name, c := range map[string]struct {
		rested       time.Duration
		check        error
		stopped, fit bool
	}{
		"the platform answers":    {rested: recheckEvery, fit: true},
		"it has only just failed": {},
		"it is still cut off":     {rested: recheckEvery, check: errors.New("no route")},
		"it has stopped":          {rested: recheckEvery, stopped: true},
	} {
		a := &account{failedAt: time.Now().Add(-c.rested)}
		if a.recheck(t.Context(), checked{err: c.check}, idle{stopped: c.stopped}); a.failedAt.IsZero() != c.fit {
			t.Errorf("%s: fit is not %v", name, c.fit)
		}
	}
}
