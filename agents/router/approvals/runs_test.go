package approvals

import (
	"context"
	"testing"
	"testing/synctest"
)

func TestAChangeWaitsOnlyForTheRunsInItsWorkspace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var runs Runs
		end := runs.Begin("here")
		defer runs.Begin("elsewhere")()
		waited := make(chan error, 1)
		go func() { waited <- runs.Await(context.Background(), "here") }()
		if synctest.Wait(); len(waited) > 0 {
			t.Fatal("it did not wait")
		}
		if end(); <-waited != nil {
			t.Fatal("it failed")
		}
	})
}
