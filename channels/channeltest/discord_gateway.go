package channeltest

import (
	"cmp"
	"encoding/json"
	"maps"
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
	Shard     *discordShard `json:"shard"`
	SessionID string        `json:"session_id"`
	Sequence  int           `json:"seq"`
}

// discordSession is the latest session of a shard. It keeps its events for a resume.
type discordSession struct {
	id      string
	intents int
	events  []discordFrame
	// socket is nil between connections.
	socket *websocket.Conn
}

// close ends the connection, if there is one.
func (s *discordSession) close(code int) {
	if s.socket != nil {
		discordClose(s.socket, code)
		s.socket = nil
	}
}

// Connected reports whether a client is connected to a session.
func (d *Discord) Connected() bool { return len(d.Shards()) > 0 }

// HasSession reports whether there is a session, be it one that waits to be resumed.
func (d *Discord) HasSession() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.sessions) > 0
}

// Forget lets the sessions time out that wait to be resumed.
func (d *Discord) Forget() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.endSessionOn(nil)
}

// InvalidateSession ends each session with opcode 9, and leaves its socket open.
func (d *Discord) InvalidateSession() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, session := range d.sessions {
		if session.socket != nil {
			discordWrite(session.socket, discordFrame{Op: discordInvalidSession, Data: false})
		}
	}
	clear(d.sessions)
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
		for _, session := range d.sessions {
			session.close(code)
		}
	}
}

// Dispatch sends any event, for what [Saying] cannot express. The data is encoded as JSON.
func (d *Discord) Dispatch(event string, data any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.dispatch(event, data)
}

// dispatch routes an event by its guild_id.
func (d *Discord) dispatch(event string, data any) {
	var routed struct {
		GuildID string `json:"guild_id"`
	}
	if encoded, err := json.Marshal(data); err == nil {
		_ = json.Unmarshal(encoded, &routed) // a test may send what cannot be read
	}
	for _, session := range d.sessionsOf(routed.GuildID) {
		d.dispatchTo(session, event, data)
	}
}

func (d *Discord) sessionsOf(guildID string) (found []*discordSession) {
	for shard, session := range d.sessions {
		if shard.has(guildID) {
			found = append(found, session)
		}
	}
	return found
}

func (d *Discord) dispatchTo(session *discordSession, event string, data any) {
	encoded, err := json.Marshal(data) // now, since a replay shows things as they were
	if err != nil {
		d.t.Errorf("discord: encoding %s: %v", event, err)
	}
	frame := discordFrame{Op: discordDispatch, Type: event, Sequence: len(session.events) + 1, Data: json.RawMessage(encoded)}
	if session.events = append(session.events, frame); session.socket != nil {
		discordWrite(session.socket, frame)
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
		if websocket.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseGoingAway) {
			d.endSessionOn(socket)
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
	delete(d.sockets, socket)
	for _, session := range d.sessions {
		if session.socket == socket {
			session.socket = nil
		}
	}
}

func (d *Discord) endSessionOn(socket *websocket.Conn) {
	maps.DeleteFunc(d.sessions, func(_ discordShard, session *discordSession) bool { return session.socket == socket })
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
		d.identify(socket, r, login)
	}
}

func (d *Discord) identify(socket *websocket.Conn, r *http.Request, login discordLogin) {
	shard := *cmp.Or(login.Shard, &discordShard{0, 1})
	if code := d.size.refusal(shard); code != 0 {
		discordClose(socket, code)
		return
	} else if !d.takeBucket(shard) {
		discordWrite(socket, discordFrame{Op: discordInvalidSession, Data: false})
		return
	}
	session := &discordSession{id: d.newID(), intents: login.Intents, socket: socket}
	d.sessions[shard] = session
	guilds := []discordObject{}
	for _, id := range d.guilds {
		if shard.has(id) {
			guilds = append(guilds, discordObject{id})
		}
	}
	d.dispatchTo(session, "READY", struct {
		SessionID   string          `json:"session_id"`
		ResumeURL   string          `json:"resume_gateway_url"`
		User        discordUser     `json:"user"`
		Application discordObject   `json:"application"`
		Guilds      []discordObject `json:"guilds"`
		Shard       *discordShard   `json:"shard,omitempty"`
	}{session.id, "ws://" + r.Host + discordResumePath, discordBot, discordObject{discordApplication}, guilds, login.Shard})
	for _, guild := range guilds {
		d.dispatchTo(session, "GUILD_CREATE", d.guildEvent(guild.ID))
	}
}

func (d *Discord) resume(socket *websocket.Conn, login discordLogin) {
	var session *discordSession
	for _, each := range d.sessions {
		if each.id == login.SessionID {
			session = each
		}
	}
	switch {
	case session == nil:
		discordWrite(socket, discordFrame{Op: discordInvalidSession, Data: false})
	case login.Sequence < 1 || login.Sequence > len(session.events):
		discordClose(socket, discordBadSequence)
	default:
		session.socket = socket
		for _, frame := range session.events[login.Sequence:] {
			discordWrite(socket, frame)
		}
		d.dispatchTo(session, "RESUMED", struct{}{})
	}
}
