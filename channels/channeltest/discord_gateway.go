package channeltest

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const (
	discordDispatch, discordHeartbeat, discordIdentify, discordResume = 0, 1, 2, 6
	discordInvalidSession, discordHello, discordHeartbeatAck          = 9, 10, 11

	discordBadToken, discordBadSequence, discordIntentRefused = 4004, 4007, 4014
	// Guilds, guild messages and direct messages.
	discordNeededIntents = 1<<0 | 1<<9 | 1<<12
	discordContentIntent = 1 << 15

	discordResumePath = "/resume"
)

type discordFrame struct {
	Op       int    `json:"op"`
	Type     string `json:"t,omitempty"`
	Sequence int    `json:"s,omitempty"`
	Data     any    `json:"d"`
}

// discordLogin is an identify or a resume.
type discordLogin struct {
	Token      string `json:"token"`
	Intents    int    `json:"intents"`
	Properties struct {
		OS string `json:"os"`
	} `json:"properties"`
	SessionID string `json:"session_id"`
	Sequence  int    `json:"seq"`
}

// discordSession is the latest session. It keeps its events for a resume.
type discordSession struct {
	id      string
	intents int
	events  []discordFrame
	// socket is nil between connections.
	socket *websocket.Conn
}

// Connected reports whether a client is connected to a session.
func (d *Discord) Connected() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.session != nil && d.session.socket != nil
}

// HasSession reports whether there is a session, be it one that waits to be resumed.
func (d *Discord) HasSession() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.session != nil
}

// Forget lets a session time out that waits to be resumed.
func (d *Discord) Forget() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.session != nil && d.session.socket == nil {
		d.session = nil
	}
}

// InvalidateSession ends the session with opcode 9, and leaves its socket open.
func (d *Discord) InvalidateSession() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.session != nil && d.session.socket != nil {
		discordWrite(d.session.socket, discordFrame{Op: discordInvalidSession, Data: false})
	}
	d.session = nil
}

// Identifies counts the attempts to start a session.
func (d *Discord) Identifies() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.identifies
}

// Disconnect cuts the client's socket without a word.
func (d *Discord) Disconnect() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for socket := range d.sockets {
		d.release(socket)
	}
}

// CloseWith ends the connection, and each later one, with a close code such as 4004. 0 undoes that.
func (d *Discord) CloseWith(code int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closeCode = code; code != 0 {
		d.closeSession(code)
	}
}

func (d *Discord) closeSession(code int) {
	if d.session != nil && d.session.socket != nil {
		discordClose(d.session.socket, code)
		d.session.socket = nil
	}
}

// Dispatch sends any event, for what [Saying] cannot express. The data is encoded as JSON.
func (d *Discord) Dispatch(event string, data any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.dispatch(event, data)
}

func (d *Discord) dispatch(event string, data any) {
	if d.session == nil {
		return
	}
	encoded, err := json.Marshal(data) // now, since a replay shows things as they were
	if err != nil {
		d.t.Errorf("discord: encoding %s: %v", event, err)
	}
	frame := discordFrame{Op: discordDispatch, Type: event, Sequence: len(d.session.events) + 1, Data: json.RawMessage(encoded)}
	if d.session.events = append(d.session.events, frame); d.session.socket != nil {
		discordWrite(d.session.socket, frame)
	}
}

// discordWrite ignores failure, since a broken socket loses its frames on the service too.
func discordWrite(socket *websocket.Conn, frame discordFrame) {
	_ = socket.SetWriteDeadline(time.Now().Add(waitTimeout))
	_ = socket.WriteJSON(frame)
}

func discordClose(socket *websocket.Conn, code int) {
	_ = socket.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), time.Now().Add(waitTimeout))
}

func (d *Discord) serveGateway(w http.ResponseWriter, r *http.Request) {
	d.serving.Add(1)
	defer d.serving.Done()
	socket := d.accept(w, r)
	if socket == nil {
		return
	}
	for open := true; open; {
		var frame struct {
			Op   int             `json:"op"`
			Data json.RawMessage `json:"d"`
		}
		err := socket.ReadJSON(&frame)
		d.mu.Lock()
		if websocket.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseGoingAway) && d.session != nil && d.session.socket == socket {
			d.session = nil
		}
		if open = err == nil && d.sockets[socket]; !open {
			d.release(socket)
		} else if frame.Op == discordHeartbeat {
			discordWrite(socket, discordFrame{Op: discordHeartbeatAck})
		} else {
			d.logIn(socket, r, frame.Op, frame.Data)
		}
		d.mu.Unlock()
	}
}

func (d *Discord) accept(w http.ResponseWriter, r *http.Request) *websocket.Conn {
	d.mu.Lock() // across the upgrade, so that Disconnect misses no socket
	defer d.mu.Unlock()
	socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return nil
	}
	d.sockets[socket] = true
	discordWrite(socket, discordFrame{Op: discordHello, Data: json.RawMessage(`{"heartbeat_interval":41250}`)})
	return socket
}

// The methods below need d.mu to be held.

func (d *Discord) release(socket *websocket.Conn) {
	_ = socket.Close() // it may be closed already
	if delete(d.sockets, socket); d.session != nil && d.session.socket == socket {
		d.session.socket = nil
	}
}

func (d *Discord) logIn(socket *websocket.Conn, r *http.Request, op int, data json.RawMessage) {
	var login discordLogin
	err := json.Unmarshal(data, &login)
	identifies := op == discordIdentify && login.Intents&discordNeededIntents == discordNeededIntents && login.Properties.OS != ""
	resumes := op == discordResume && strings.HasPrefix(r.URL.Path, discordResumePath)
	if err != nil || !identifies && !resumes || r.URL.Query().Get("v") != "9" || r.URL.Query().Get("encoding") != "json" {
		d.t.Errorf("discord: opcode %d at %s is malformed or lacks an intent: %b, %v", op, r.URL, login.Intents, err)
	}
	if identifies {
		d.identifies++
	}
	switch {
	case d.revoked || strings.TrimPrefix(login.Token, "Bot ") != discordToken:
		discordClose(socket, discordBadToken)
	case d.closeCode != 0:
		discordClose(socket, d.closeCode)
	case resumes:
		d.resume(socket, login)
	case d.app.WithoutMessageContent && login.Intents&discordContentIntent != 0:
		discordClose(socket, discordIntentRefused)
	default:
		d.session = &discordSession{id: d.newID(), intents: login.Intents, socket: socket}
		d.dispatch("READY", struct {
			SessionID   string          `json:"session_id"`
			ResumeURL   string          `json:"resume_gateway_url"`
			User        discordUser     `json:"user"`
			Application discordObject   `json:"application"`
			Guilds      []discordObject `json:"guilds"`
		}{d.session.id, "ws://" + r.Host + discordResumePath, discordBot, discordObject{discordApplication}, []discordObject{{DiscordGuild}}})
		d.dispatch("GUILD_CREATE", d.guildEvent())
	}
}

func (d *Discord) resume(socket *websocket.Conn, login discordLogin) {
	switch {
	case d.session == nil || d.session.id != login.SessionID:
		discordWrite(socket, discordFrame{Op: discordInvalidSession, Data: false})
	case login.Sequence < 1 || login.Sequence > len(d.session.events):
		discordClose(socket, discordBadSequence)
	default:
		d.session.socket = socket
		for _, frame := range d.session.events[login.Sequence:] {
			discordWrite(socket, frame)
		}
		d.dispatch("RESUMED", struct{}{})
	}
}
