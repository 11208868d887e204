package channeltest

import (
	"testing"
	"time"
)

// waitTimeout is generous because it is spent only by a test that fails.
const waitTimeout = 30 * time.Second

// Until waits for a condition, and fails the test if it does not come.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.After(waitTimeout)
	for poll := time.Tick(2 * time.Millisecond); !holds(); {
		select {
		case <-poll:
		case <-deadline:
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
