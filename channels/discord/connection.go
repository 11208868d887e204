package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"
)

const (
	opDispatch       = 0
	opHeartbeat      = 1
	opIdentify       = 2
	opResume         = 6
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10

	writeTimeout = 5 * time.Second
	// After a goodbye, events that are on their way have this long to arrive.
	closeWithin = time.Second
	// A large guild's first event has some megabytes.
	largestFrame = 64 << 20
)

var (
	errNotReady       = errors.New("the gateway did not confirm the session")
	errReconnect      = errors.New("the gateway asked for a new connection")
	errInvalidSession = errors.New("the gateway ended the session")
)

// frame is one message on the socket.
type frame[Data any] struct {
	Op       int    `json:"op"`
	Data     Data   `json:"d"`
	Sequence int64  `json:"s,omitempty"`
	Kind     string `json:"t,omitempty"`
}

// login starts a session or resumes one.
type login struct {
	Token      string           `json:"token"`
	Intents    discordgo.Intent `json:"intents,omitempty"`
	Properties client           `json:"properties,omitzero"`
	Shard      shard            `json:"shard,omitzero"`
	SessionID  string           `json:"session_id,omitempty"`
	Sequence   int64            `json:"seq,omitempty"`
}

type client struct {
	OS      string `json:"os"`
	Browser string `json:"browser"`
	Device  string `json:"device"`
}

// connection is one socket to the gateway. The library's own cannot resume where we need it to, and
// deadlocks on some handshakes.
type connection struct {
	*gateway
	session *session
	// life ends with the connection, and its cause says why.
	life context.Context
	end  context.CancelCauseFunc
	// accepted says that an event has arrived, and received is the sequence of the latest.
	accepted bool
	received atomic.Int64

	socket     *websocket.Conn
	writing    sync.Mutex
	background sync.WaitGroup
}

func (g *gateway) newConnection(ctx context.Context, to *session) *connection {
	c := &connection{gateway: g, session: to}
	c.life, c.end = context.WithCancelCause(ctx)
	c.received.Store(to.sequence)
	return c
}

// run passes each event to dispatch, in order, until the connection ends, and says why it did.
// The session ends too if ctx does, which must be the one that the connection was made with.
func (c *connection) run(ctx context.Context, dispatch func(kind string, data json.RawMessage)) error {
	defer c.background.Wait()
	defer c.end(nil)
	watchdog := time.AfterFunc(c.readyWithin, func() { c.end(fmt.Errorf("%w within %v", errNotReady, c.readyWithin)) })
	defer watchdog.Stop()
	err := c.dial()
	if err == nil {
		read := make(chan struct{})
		defer close(read)
		c.background.Go(func() { c.hangUp(ctx, read) })
	}
	for err == nil {
		var next frame[json.RawMessage]
		if next, err = c.read(); err == nil && next.Op == opDispatch {
			watchdog.Stop()
			c.accepted = true
			c.received.Store(max(c.received.Load(), next.Sequence))
			dispatch(next.Kind, next.Data)
		} else if err == nil {
			err = c.handleControl(next)
		}
	}
	if ctx.Err() != nil || endsSession(closeCode(err)) {
		c.session.id = ""
	}
	c.end(err)
	return context.Cause(c.life)
}

func (c *connection) dial() (err error) {
	dialer := c.route.Websocket()
	connect, keep := dialer.NetDialContext, func() bool { return true }
	// The dialer does not watch its context during the handshake.
	dialer.NetDialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := connect(ctx, network, address)
		if err == nil {
			keep = context.AfterFunc(c.life, func() { _ = conn.Close() })
		}
		return conn, err
	}
	address := strings.TrimRight(c.session.address, "/") + "/?encoding=json&v=" + discordgo.APIVersion
	socket, response, err := dialer.DialContext(c.life, address, nil)
	if keep(); response != nil {
		_ = response.Body.Close() // it is in memory
	}
	if err == nil {
		c.socket = socket
		socket.SetReadLimit(largestFrame)
		socket.SetCloseHandler(func(int, string) error { return nil }) // an echo of 1000 or 1001 would end the session
	}
	return err
}

// hangUp says goodbye only if ctx has ended, because a goodbye ends the session.
func (c *connection) hangUp(ctx context.Context, read <-chan struct{}) {
	if <-c.life.Done(); ctx.Err() != nil {
		goodbye := websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")
		_ = c.socket.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(closeWithin)) // else the session times out
		select {
		case <-read:
		case <-time.After(closeWithin):
		}
	}
	_ = c.socket.Close()
}

func (c *connection) read() (next frame[json.RawMessage], err error) {
	if err = c.socket.SetReadDeadline(time.Now().Add(c.longestSilence)); err == nil {
		err = c.socket.ReadJSON(&next)
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return next, fmt.Errorf("the gateway was silent for %v", c.longestSilence)
	}
	return next, err
}

// handleControl acts on a frame that is no event.
func (c *connection) handleControl(order frame[json.RawMessage]) error {
	switch order.Op {
	case opHello:
		var hello struct {
			Interval float64 `json:"heartbeat_interval"`
		}
		if json.Unmarshal(order.Data, &hello) != nil || hello.Interval < 1 {
			return errors.New("the gateway's greeting has no heartbeat interval")
		}
		c.background.Go(func() { c.keepAlive(time.Duration(hello.Interval) * time.Millisecond) })
		c.logIn()
	case opHeartbeat:
		c.beat()
	case opReconnect:
		return errReconnect
	case opInvalidSession:
		if string(order.Data) == "true" {
			return errReconnect
		}
		c.session.id = ""
		return errInvalidSession
	}
	return nil
}

func (c *connection) logIn() {
	if s := c.session; s.canResume() {
		send(c, opResume, login{Token: c.api.token, SessionID: s.id, Sequence: s.sequence})
	} else {
		send(c, opIdentify, login{
			Token: c.api.token, Intents: s.intents, Shard: c.shard, Properties: client{OS: runtime.GOOS, Browser: "parley", Device: "parley"},
		})
	}
}

// keepAlive starts at a random moment, as Discord asks, so that not all bots beat at once.
func (c *connection) keepAlive(interval time.Duration) {
	for wait := rand.N(interval); ; wait = interval {
		select {
		case <-c.life.Done():
			return
		case <-time.After(wait):
			c.beat()
		}
	}
}

func (c *connection) beat() {
	var latest *int64 // null before the first event
	if sequence := c.received.Load(); sequence > 0 {
		latest = &sequence
	}
	send(c, opHeartbeat, latest)
}

// send ends the connection if it fails.
func send[Data any](c *connection, op int, data Data) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_ = c.socket.SetWriteDeadline(time.Now().Add(writeTimeout)) // it never fails
	if err := c.socket.WriteJSON(frame[Data]{Op: op, Data: data}); err != nil {
		c.end(fmt.Errorf("writing to the gateway: %w", err))
	}
}
