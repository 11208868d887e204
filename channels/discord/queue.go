package discord

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"parley/channels"
	"parley/channels/internal/lanes"
)

const (
	// Only with this many messages waiting does the socket's reader wait too.
	queuedMessages    = 10_000
	drainTimeout      = 5 * time.Second
	firstHandleRetry  = 50 * time.Millisecond
	latestHandleRetry = 2 * time.Second
)

// inboundQueue takes messages from the socket to the handler. Discord waits for no acknowledgement, so
// each is tried until it is stored, even for a while after its connection has ended.
type inboundQueue struct {
	handler channels.Handler
	logger  *slog.Logger
	lanes   *lanes.Group

	mu sync.Mutex
	// lost has the sequence of each message that was given up.
	lost []int64

	retrying context.Context
	giveUp   context.CancelFunc
	expired  chan struct{}
}

var errNothingToReport = errors.New("there is nothing to report after all")

// describeFunc builds a message, which may take a request.
type describeFunc func(context.Context) (channels.Message, error)

func newInboundQueue(connection context.Context, grace time.Duration, handler channels.Handler, logger *slog.Logger) *inboundQueue {
	h := &inboundQueue{handler: handler, logger: logger, lanes: lanes.New(queuedMessages), expired: make(chan struct{})}
	h.retrying, h.giveUp = context.WithCancel(context.WithoutCancel(connection))
	context.AfterFunc(connection, func() {
		defer close(h.expired)
		select {
		case <-time.After(grace):
			h.giveUp()
		case <-h.retrying.Done():
		}
	})
	return h
}

// add calls then once the message is stored or given up.
func (h *inboundQueue) add(channelID string, sequence int64, describe describeFunc, then func(stored bool)) {
	end := func(stored bool) {
		if then(stored); !stored {
			h.lose(sequence)
		}
	}
	if h.lanes.Go(h.retrying, channelID, func() { end(h.deliver(describe)) }) != nil {
		end(false)
	}
}

// after returns a channel that is closed when a chat's messages so far are stored, or else at the time limit.
func (h *inboundQueue) after(channelID string, limit time.Duration) <-chan struct{} {
	ctx, reached := context.WithTimeout(h.retrying, limit)
	if h.lanes.Go(ctx, channelID, reached) != nil {
		reached()
	}
	return ctx.Done()
}

func (h *inboundQueue) lose(sequence int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lost = append(h.lost, sequence)
}

func (h *inboundQueue) deliver(describe describeFunc) (stored bool) {
	waits := &backoff.ExponentialBackOff{InitialInterval: firstHandleRetry, MaxInterval: latestHandleRetry, Multiplier: 2}
	for level := slog.LevelWarn; h.retrying.Err() == nil; level = slog.LevelDebug {
		message, err := describe(h.retrying)
		if err == nil {
			err = h.handler.Handle(h.retrying, message)
		}
		if err == nil || errors.Is(err, errNothingToReport) {
			return true
		}
		h.logger.Log(h.retrying, level, "a message is not stored yet; trying again", "error", err)
		select {
		case <-time.After(waits.NextBackOff()):
		case <-h.retrying.Done():
		}
	}
	return false
}

// finish waits for the queue, and returns the sequence of the first message that is not stored, or
// the highest there is. The connection must have ended.
func (h *inboundQueue) finish() int64 {
	h.lanes.Wait()
	h.giveUp()
	<-h.expired
	if len(h.lost) == 0 {
		return math.MaxInt64
	}
	h.logger.Error("messages were not stored before their connection ended; only resuming or catching up can bring them back", "count", len(h.lost))
	return slices.Min(h.lost)
}
