package store

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// A notification takes 8,000 bytes, and base64 makes four of three.
	bytesInPart = 5700
	quietCheck  = 5 * time.Second
)

// Signal is a message between nodes. It is not stored: a node that is not listening misses it.
type Signal struct {
	// To is 0 for all nodes, the sender included.
	To NodeID
	// Topic holds no space.
	Topic string
	Body  []byte
}

// peers is the [state.Peers] of a transaction.
type peers struct{ tx }

func (t peers) Tell(topic string, body []byte) error {
	return t.notify(Signal{Topic: topic, Body: body})
}

// Send sends a signal outside any change.
func (p *Postgres) Send(signal Signal) error {
	return p.do(context.Background(), func(t tx) error { return t.notify(signal) })
}

func (p *Postgres) channel(to NodeID) string {
	if to == 0 {
		to = NodeID(p.lockKey("signals"))
	}
	return "parley_" + strconv.FormatInt(int64(to), 16)
}

// notify sends a signal in parts, which Postgres delivers together and in order. A part is its topic,
// a number that keeps it from being dropped as a duplicate, "more" or "end", and its bytes.
func (t tx) notify(signal Signal) (err error) {
	for rest, mark := signal.Body, "more"; mark != "end" && err == nil; {
		part := rest[:min(len(rest), bytesInPart)]
		if rest = rest[len(part):]; len(rest) == 0 {
			mark = "end"
		}
		payload := fmt.Sprintf("%s %d %s %s", signal.Topic, rand.Int64(), mark, base64.StdEncoding.EncodeToString(part))
		err = t.exec(`SELECT pg_notify(?, ?)`, t.pipeline.postgres.channel(signal.To), payload)
	}
	return err
}

// Listener receives the signals for one node.
type Listener struct{ conn *pgx.Conn }

// Listen returns a listener that misses nothing from now on, until it fails or is closed.
func (p *Postgres) Listen(ctx context.Context, node NodeID) (*Listener, error) {
	conn, err := p.connect(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := conn.Exec(ctx, "LISTEN "+p.channel(0)+"; LISTEN "+p.channel(node)); err != nil {
		hangUp(conn)
		return nil, err
	}
	return &Listener{conn}, nil
}

// Close must not be called beside Next.
func (l *Listener) Close() { hangUp(l.conn) }

// Next waits for a signal.
func (l *Listener) Next(ctx context.Context) (signal Signal, err error) {
	for {
		payload, err := l.nextPart(ctx)
		if err != nil {
			return signal, err
		}
		fields := strings.SplitN(payload, " ", 4)
		if len(fields) < 4 {
			continue // it is not ours
		}
		if signal.Body, err = base64.StdEncoding.AppendDecode(signal.Body, []byte(fields[3])); err != nil {
			return signal, fmt.Errorf("read a signal: %w", err)
		}
		if signal.Topic = fields[0]; fields[2] == "end" {
			return signal, nil
		}
	}
}

// nextPart pings when all is quiet, since a connection that is cut off is quiet too.
func (l *Listener) nextPart(ctx context.Context) (string, error) {
	for {
		waiting, cancel := context.WithTimeout(ctx, quietCheck)
		notification, err := l.conn.WaitForNotification(waiting)
		cancel()
		if err == nil {
			return notification.Payload, nil
		} else if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return "", err
		}
		pinging, cancel := context.WithTimeout(ctx, Lease)
		err = l.conn.Ping(pinging)
		if cancel(); err != nil {
			return "", err
		}
	}
}
