package router

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"parley/channels"
)

type unreachable struct{ channels.Channel }

func (unreachable) Account() channels.Account { return channels.Account{} }

func (unreachable) Listen(context.Context, channels.Receiver) error { return errors.New("no route") }

func TestAConnectionHasFailedOnlyAfterAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		link := newConnection(unreachable{}, nil, slog.New(slog.DiscardHandler))
		keeping := start(t.Context(), func(ctx context.Context) { link.Keep(ctx, func() {}) })
		if time.Sleep(5 * time.Second); link.HasFailed() {
			t.Error("a short outage counts")
		}
		if time.Sleep(20 * time.Second); !link.HasFailed() {
			t.Error("a long outage does not count")
		}
		keeping.stop()
		if link.StandBy(); link.HasFailed() {
			t.Error("it could never be tried again")
		}
	})
}
