package connector

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"parley/agents/router/state"
	"parley/internal/connector/link"
	"parley/internal/store"
)

const (
	// lookInterval is how soon a link ends after its connector is removed, which another process may do.
	lookInterval = time.Second
	// firstOfferTimeout ends a link that pings and never gets further.
	firstOfferTimeout = time.Minute
	// Each offer is a write to the store.
	offerInterval, offerBurst = time.Second, 10
)

// line is one connection of a connector. Nothing that comes over it is trusted.
type line struct {
	id        string
	conn      *link.Conn
	connector store.Connector
	store     *store.Store
	logger    *slog.Logger
	calls     *calls
}

func newLine(conn *link.Conn, connector store.Connector, store *store.Store, logger *slog.Logger) *line {
	return &line{id: rand.Text(), conn: conn, connector: connector, store: store, logger: logger, calls: newCalls(conn)}
}

// serve returns once the link is closed.
func (l *line) serve(ctx context.Context) {
	ctx, end := context.WithCancelCause(ctx)
	var helpers sync.WaitGroup
	attached := make(chan struct{})
	helpers.Go(func() { end(l.watch(ctx, attached)) })
	helpers.Go(func() { end(l.listen(ctx, sync.OnceFunc(func() { close(attached) }))) })
	<-ctx.Done()
	farewell, given := errors.AsType[link.Farewell](context.Cause(ctx))
	if !given {
		farewell = link.Leaving
	}
	l.conn.Close(farewell)
	helpers.Wait()
	l.calls.end()
	if err := l.store.Update(context.WithoutCancel(ctx), func(tx store.Tx) error {
		return tx.Connectors().Detach(l.connector.ID, l.id, time.Now())
	}); err != nil {
		l.logger.Warn("could not record that a connector is offline", "error", err)
	}
	l.logger.Info("a connector is offline", "reason", context.Cause(ctx))
}

// listen returns why the link cannot go on.
func (l *line) listen(ctx context.Context, attached func()) error {
	pace := rate.NewLimiter(rate.Every(offerInterval), offerBurst)
	for first := true; ; first = false {
		frame, err := l.conn.Receive()
		switch {
		case err != nil:
		case frame.Offer != nil && pace.Allow():
			err = l.accept(ctx, *frame.Offer, first)
			attached()
		case frame.Result == nil || !l.calls.answer(*frame.Result):
			err = link.Misbehaved
		}
		if err != nil {
			return err
		}
	}
}

// accept stores an offer. The first also makes this the connector's link.
func (l *line) accept(ctx context.Context, offer link.Offer, first bool) error {
	taken, receipt := vet(offer.Tools)
	encoded, err := json.Marshal(taken)
	if err != nil {
		return err
	}
	err = l.store.Update(ctx, func(tx store.Tx) error {
		if first {
			if err := tx.Connectors().Attach(l.connector.ID, l.id, time.Now()); err != nil {
				return err
			}
		}
		if _, err := l.present(tx); err != nil {
			return err
		}
		return tx.Connectors().SetOffer(l.connector.ID, encoded, len(taken))
	})
	if errors.Is(err, state.ErrNotFound) {
		return link.Removed
	} else if err != nil {
		return err
	}
	l.logger.Info("a connector is online", "tools", len(taken))
	return l.conn.Send(ctx, link.Frame{Receipt: &receipt})
}

// present returns the connector's record, or the farewell if this is no longer its link.
func (l *line) present(tx store.Tx) (store.Connector, error) {
	now, err := tx.Connectors().Get(l.connector.ID)
	switch {
	case errors.Is(err, state.ErrNotFound):
		return now, link.Removed
	case err == nil && now.Link != l.id:
		return now, link.Replaced
	}
	return now, err
}

// watch keeps the connector online in the store, and returns why the link cannot go on.
func (l *line) watch(ctx context.Context, attached <-chan struct{}) error {
	select {
	case <-attached:
	case <-time.After(firstOfferTimeout):
		return errors.New("it has offered nothing")
	case <-ctx.Done():
	}
	for look := time.Tick(lookInterval); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-look:
		}
		now, err := store.Read(ctx, l.store, l.present)
		if err == nil && time.Since(now.Seen) > store.ConnectorLease/3 {
			err = l.store.Update(ctx, func(tx store.Tx) error { return tx.Connectors().Renew(now.ID, l.id, time.Now()) })
		}
		// A store that is away for a moment is no reason to cut off calls, each of which asks it too.
		if _, over := errors.AsType[link.Farewell](err); over {
			return err
		}
	}
}
