package delivery

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"parley/agents/router/setup"
	"parley/channels"
	"parley/internal/store"
)

func TestARequestDoesNotLeaveOnceTheLeaseIsLost(t *testing.T) {
	var arrived, looks atomic.Int64
	platform := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrived.Add(1) }))
	r := New(t.Context(), nil, nil, slog.New(slog.DiscardHandler)).newQueue(t.Context(), channels.Account{}, nil)
	// The second request passes its first look, and the process is then paused until the lease is over.
	r.leased = func() bool { return looks.Add(1) <= 3 }
	send := func() error {
		return r.call(&account{inFlight: make(chan struct{}, 1)}, func(ctx context.Context) error {
			request, err := http.NewRequestWithContext(ctx, http.MethodPost, platform.URL, strings.NewReader("a reply"))
			if err != nil {
				return err
			}
			response, err := platform.Client().Do(request)
			if err != nil {
				return err
			}
			return response.Body.Close()
		})
	}
	first, second := send(), send()
	if platform.Close(); first != nil || second == nil || arrived.Load() != 1 {
		t.Errorf("the requests ended with %v and %v, and %d arrived", first, second, arrived.Load())
	}
}

// noCalls is a cluster in which nobody calls.
type noCalls struct{ setup.Cluster }

func (noCalls) Serve(string, func(context.Context, []byte) []byte) func() { return func() {} }

func TestWhatTheNodeBeforeRecordsLateIsNotSentAgain(t *testing.T) {
	channel := &scripted{}
	simulate(t, channel, func(p post) {
		p.cluster = noCalls{}
		sent := message(address("chat", ""), "sent")
		p.store(sent, message(address("chat", ""), "unsent"))
		takeover := p.TakeOver(p.Context(), channel.Account(), func() bool { return true })
		p.must(takeover.Collect())
		synctest.Wait()
		p.must(p.db.Update(p.Context(), func(tx store.Tx) error { return tx.Outbox().Done(sent, "") }))
		takeover.Close()
	})
	if len(channel.attempts) != 1 || channel.attempts[0].reply.Chunk.Text != "unsent" {
		t.Errorf("sent %v", channel.attempts)
	}
}
