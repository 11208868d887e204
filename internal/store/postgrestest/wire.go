package postgrestest

import (
	"net"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Wire is a way to a database that can be long, and on which the connections can fall silent.
type Wire struct {
	// URL leads to the database through the wire.
	URL string

	listener net.Listener
	eachWay  time.Duration
	// era rises with each silence, and only the connections of the present one carry anything.
	era, roundTrips atomic.Int64
	closing         chan struct{}
	running         sync.WaitGroup
}

// NewWire returns a wire of no length, which must be closed.
func NewWire(t testing.TB, database string) *Wire {
	t.Helper()
	w, err := OpenWire(database, 0)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// OpenWire returns a wire that adds to each round trip, and must be closed.
func OpenWire(database string, added time.Duration) (*Wire, error) {
	address, err := url.Parse(database)
	if err != nil {
		return nil, err
	}
	w := &Wire{eachWay: added / 2, closing: make(chan struct{})}
	if w.listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, err
	}
	server := address.Host
	address.Host = w.listener.Addr().String()
	w.URL = address.String()
	w.running.Go(func() {
		for client, err := w.listener.Accept(); err == nil; client, err = w.listener.Accept() {
			w.running.Go(func() { w.connect(client, server) })
		}
	})
	return w, nil
}

// RoundTrips counts the times that the server has begun to answer.
func (w *Wire) RoundTrips() int { return int(w.roundTrips.Load()) }

// Silence has the open connections lose all that is sent, without a word. New ones work.
func (w *Wire) Silence() { w.era.Add(1) }

// Close ends all connections.
func (w *Wire) Close() {
	close(w.closing)
	_ = w.listener.Close() // which ends the loop that accepts
	w.running.Wait()
}

func (w *Wire) connect(client net.Conn, address string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	era, ended := w.era.Load(), make(chan struct{}, 2)
	var asked atomic.Bool
	w.running.Go(func() { w.carry(client, server, era, ended, func() { asked.Store(true) }) })
	w.running.Go(func() {
		w.carry(server, client, era, ended, func() {
			if asked.Swap(false) {
				w.roundTrips.Add(1)
			}
		})
	})
	select {
	case <-ended:
	case <-w.closing:
	}
}

func (w *Wire) carry(from, to net.Conn, era int64, ended chan<- struct{}, count func()) {
	type piece struct {
		due   time.Time
		bytes []byte
	}
	underWay := make(chan piece, 256)
	defer close(underWay)
	w.running.Go(func() {
		for p := range underWay {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.bytes) // the other direction notices a broken connection
		}
		ended <- struct{}{}
	})
	buffer := make([]byte, 64<<10)
	for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
		if w.era.Load() == era {
			count()
			underWay <- piece{time.Now().Add(w.eachWay), slices.Clone(buffer[:n])}
		}
	}
}
