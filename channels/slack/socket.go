package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack/socketmode"

	"parley/channels/internal/scrub"
)

const (
	largestEnvelope = 4 << 20
	writeTimeout    = 10 * time.Second
)

// socket is one Socket Mode connection. It stands in for the library's managed client, which hides
// why Slack disconnects, reconnects by itself without a pause, drops the envelopes in hand when it
// does, and may take twice the ping deadline to notice silence.
type socket struct {
	conn    *websocket.Conn
	silence time.Duration
	writing sync.Mutex
}

func (a *adapter) openSocket(ctx context.Context) (*socket, error) {
	address, err := a.socketURL(ctx)
	if err != nil {
		return nil, err
	}
	conn, err := dialSocket(ctx, a.route.Websocket(), address)
	if err != nil {
		return nil, fmt.Errorf("opening the socket: %w", a.scrub(scrub.WithoutURL(err), address))
	}
	s := &socket{conn: conn, silence: a.timeouts.silence}
	conn.SetReadLimit(largestEnvelope)
	pong := conn.PingHandler()
	conn.SetPingHandler(func(data string) error { return errors.Join(s.extendDeadline(), pong(data)) })
	return s, nil
}

// dialSocket gives up as soon as ctx ends. The dialer alone would wait out a stalled handshake.
func dialSocket(ctx context.Context, dialer *websocket.Dialer, address string) (*websocket.Conn, error) {
	connect, stop := dialer.NetDialContext, func() bool { return false }
	dialer.NetDialContext = func(dialCtx context.Context, network, host string) (net.Conn, error) {
		conn, err := connect(dialCtx, network, host)
		if err == nil {
			stop = context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		return conn, err
	}
	conn, response, err := dialer.DialContext(ctx, address, nil)
	stop()
	if response != nil {
		_ = response.Body.Close()
	}
	return conn, err
}

func (s *socket) extendDeadline() error { return s.conn.SetReadDeadline(time.Now().Add(s.silence)) }

func (s *socket) read() (socketmode.Request, error) {
	var request socketmode.Request
	if err := s.extendDeadline(); err != nil {
		return request, err
	}
	_, frame, err := s.conn.ReadMessage()
	if failed, ok := errors.AsType[net.Error](err); ok && failed.Timeout() {
		return request, fmt.Errorf("no ping for %s", s.silence)
	}
	if err != nil {
		return request, err
	}
	// A field of a surprising type leaves the others filled, so the envelope can still be
	// acknowledged. A frame that is no JSON leaves a request of no type, which is skipped.
	_ = json.Unmarshal(frame, &request)
	return request, nil
}

// acknowledge closes a socket that it cannot write to, and so leaves the report to the reader.
func (s *socket) acknowledge(envelopeID string) {
	if envelopeID == "" {
		return
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = s.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	if s.conn.WriteJSON(socketmode.Response{EnvelopeID: envelopeID}) != nil {
		s.close()
	}
}

func (s *socket) close() { _ = s.conn.Close() }
