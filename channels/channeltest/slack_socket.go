package channeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/gorilla/websocket"
)

// slackPingEvery is far more often than Slack pings, so that a test can shorten the deadline.
const slackPingEvery = 50 * time.Millisecond

type slackEnvelope struct {
	ID      string          `json:"envelope_id"`
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload"`

	sent, acknowledged bool
}

// slackSocket queues what it sends, so that a client which stops reading never blocks the double.
// The double's lock guards outbox and silent.
type slackSocket struct {
	conn   *websocket.Conn
	wake   chan struct{}
	outbox [][]byte
	silent bool
}

func (c *slackSocket) send(frame []byte) {
	c.outbox = append(c.outbox, frame)
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// Connected implements [Service].
func (s *Slack) Connected() bool { return s.Sockets() > 0 }

// Sockets counts the open sockets. Only the newest gets envelopes.
func (s *Slack) Sockets() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.sockets)
}

// Disconnect implements [Service].
func (s *Slack) Disconnect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, socket := range s.sockets {
		_ = socket.conn.Close()
	}
	s.sockets = nil
}

// Unacknowledged implements [Service].
func (s *Slack) Unacknowledged() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.pending)
}

// Forget implements [Service].
func (s *Slack) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = nil
}

// GoSilent leaves the sockets open, but sends nothing more on them, not even pings.
func (s *Slack) GoSilent() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, socket := range s.sockets {
		socket.silent = true
	}
}

// TurnOffSocketMode flips that switch in the app's settings.
func (s *Slack) TurnOffSocketMode() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.switchOff = true
	s.sendFrame([]byte(`{"type":"disconnect","reason":"link_disabled"}`))
}

// SendFrame sends any text on the socket, and awaits no acknowledgement.
func (s *Slack) SendFrame(frame string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sendFrame([]byte(frame))
}

// SendEnvelope sends an envelope of any type, with a payload in JSON.
func (s *Slack) SendEnvelope(kind, payload string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.push(kind, []byte(payload))
}

// SendEvent sends any Events API event, given in JSON.
func (s *Slack) SendEvent(event string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pushEvent([]byte(event))
}

func (s *Slack) pushEvent(event []byte) {
	s.push("events_api", fmt.Appendf(nil, `{"type":"event_callback","team_id":%q,"event_id":"Ev%d","event":%s}`, slackTeam, s.next(), event))
}

func (s *Slack) push(kind string, payload []byte) *slackEnvelope {
	envelope := &slackEnvelope{ID: fmt.Sprint("envelope-", s.next()), Type: kind, Payload: payload}
	s.pending = append(s.pending, envelope)
	envelope.sent = s.sendFrame(slackJSON(envelope))
	return envelope
}

func (s *Slack) sendFrame(frame []byte) bool {
	if len(s.sockets) == 0 {
		return false
	}
	s.sockets[len(s.sockets)-1].send(frame)
	return true
}

func (s *Slack) serveSocket(w http.ResponseWriter, r *http.Request) {
	s.serving.Add(1)
	defer s.serving.Done()
	socket := s.accept(w, r)
	if socket == nil {
		return
	}
	closed := make(chan struct{})
	s.serving.Go(func() { s.writeSocket(socket, closed) })
	for {
		var acknowledged slackEnvelope
		if socket.conn.ReadJSON(&acknowledged) != nil {
			break
		}
		s.mu.Lock()
		s.pending = slices.DeleteFunc(s.pending, func(e *slackEnvelope) bool {
			e.acknowledged = e.ID == acknowledged.ID
			return e.acknowledged
		})
		s.mu.Unlock()
	}
	close(closed)
	_ = socket.conn.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets = slices.DeleteFunc(s.sockets, func(other *slackSocket) bool { return other == socket })
}

// accept holds the lock from the upgrade on, so that Disconnect misses no socket.
func (s *Slack) accept(w http.ResponseWriter, r *http.Request) *slackSocket {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.revoked[slackAppToken] || !r.URL.Query().Has("ticket") {
		http.Error(w, "bad ticket", http.StatusUnauthorized)
		return nil
	}
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return nil
	}
	socket := &slackSocket{conn: conn, wake: make(chan struct{}, 1)}
	s.sockets = append(s.sockets, socket)
	socket.send(fmt.Appendf(nil, `{"type":"hello","num_connections":%d}`, len(s.sockets)))
	// Slack repeats only events.
	s.pending = slices.DeleteFunc(s.pending, func(e *slackEnvelope) bool { return e.sent && e.Type != "events_api" })
	for _, envelope := range s.pending {
		envelope.sent = true
		socket.send(slackJSON(envelope))
	}
	return socket
}

// writeSocket ignores errors, since the reader sees the same broken connection.
func (s *Slack) writeSocket(socket *slackSocket, closed <-chan struct{}) {
	for pings := time.Tick(slackPingEvery); ; {
		ping := false
		select {
		case <-closed:
			return
		case <-pings:
			ping = true
		case <-socket.wake:
		}
		s.mu.Lock()
		frames, silent := socket.outbox, socket.silent
		socket.outbox = nil
		s.mu.Unlock()
		if silent {
			continue
		}
		for _, frame := range frames {
			_ = socket.conn.WriteMessage(websocket.TextMessage, frame)
		}
		if ping {
			_ = socket.conn.WriteMessage(websocket.PingMessage, nil)
		}
	}
}
