// Package connector is the gateway's side of connectors. A [Dock] holds the links that end on this
// node, and a [Directory] gives turns the tools of a connector, wherever its link ends.
package connector

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/gorilla/websocket"

	"parley/internal/cluster"
	"parley/internal/connector/link"
	"parley/internal/store"
)

// Dock outlives config reloads, and the HTTP server too, so that turns which drain keep their tools.
type Dock struct {
	store    *store.Store
	exchange exchange
	logger   *slog.Logger
	offers   *offers

	// mu keeps a link from being taken while Close waits for the last.
	mu       sync.Mutex
	lifetime context.Context
	end      context.CancelCauseFunc
	serving  sync.WaitGroup
}

// NewDock returns one that the caller closes.
func NewDock(store *store.Store, board *cluster.Switchboard, logger *slog.Logger) *Dock {
	d := &Dock{store: store, exchange: exchange{board}, logger: logger, offers: newOffers()}
	d.lifetime, d.end = context.WithCancelCause(context.Background())
	return d
}

// Take serves a connector's socket until either end closes it.
func (d *Dock) Take(socket *websocket.Conn, connector store.Connector) {
	conn := link.New(socket, link.Silence)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lifetime.Err() != nil {
		conn.Close(link.Leaving)
		return
	}
	l := newLine(conn, connector, d.store, d.logger.With("connector", connector.Name, "owner", connector.Owner))
	d.serving.Go(func() {
		stop := d.exchange.serve(l.id, l.calls.put)
		defer stop()
		l.serve(d.lifetime)
	})
}

// Close ends all links, whose connectors then dial again.
func (d *Dock) Close() {
	d.mu.Lock()
	d.end(errors.New("the gateway is stopping"))
	d.mu.Unlock()
	d.serving.Wait()
}
