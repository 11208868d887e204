package channeltest

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
)

var (
	discordUnknownChannel = discordRefusal(http.StatusNotFound, 10003, "Unknown Channel")
	discordUnknownMessage = discordRefusal(http.StatusNotFound, 10008, "Unknown Message")
	discordNoPermission   = discordRefusal(http.StatusForbidden, 50013, "Missing Permissions")
	discordRateLimited    = discordAnswer{http.StatusTooManyRequests, discordFailure{Message: "You are being rate limited.", RetryAfter: 1}}
	discordNoContent      = discordAnswer{status: http.StatusNoContent}
)

// discordCall is a REST request that has been read in full.
type discordCall struct {
	*http.Request
	body []byte
	file *discordFile
}

func (c discordCall) decodes(into any) bool { return json.Unmarshal(c.body, into) == nil }

func (d *Discord) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /socket/", d.serveGateway)
	mux.HandleFunc("GET "+discordResumePath+"/", d.serveGateway)
	mux.HandleFunc("GET /attachments/{id}", d.serveFile)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		d.t.Errorf("discord: no such route: %s %s", r.Method, r.URL.Path)
		http.NotFound(w, r)
	})
	on := func(route string, handle func(discordCall) discordAnswer) {
		mux.HandleFunc(strings.Replace(route, " ", " /api/v9", 1), d.serveREST(handle))
	}
	on("GET /gateway", func(discordCall) discordAnswer {
		return discordAnswer{http.StatusOK, map[string]string{"url": d.socketURL()}}
	})
	on("GET /gateway/bot", d.getGateway)
	on("GET /users/@me", func(discordCall) discordAnswer { return discordAnswer{http.StatusOK, discordBot} })
	on("GET /applications/@me", d.getApplication)
	on("PATCH /users/@me", d.setAvatar)
	on("POST /users/@me/channels", d.createDirect)
	on("GET /channels/{channel}", d.getChannel)
	on("PATCH /channels/{channel}", d.changeThread)
	on("POST /channels/{channel}/typing", d.showTyping)
	on("GET /channels/{channel}/messages", d.listMessages)
	on("POST /channels/{channel}/messages", d.createMessage)
	on("GET /channels/{channel}/messages/{id}", d.getMessage)
	on("POST /channels/{channel}/messages/{id}/threads", d.createThread)
	on("PUT /applications/"+discordApplication+"/commands", d.setCommands)
	on("POST /interactions/{id}/{token}/callback", d.acknowledge)
	on("POST /webhooks/"+discordApplication+"/{token}", d.followUp)
	on("PATCH /webhooks/"+discordApplication+"/{token}/messages/@original", d.editOriginal)
	for _, message := range []string{"/channels/{channel}/messages/{id}", "/webhooks/" + discordApplication + "/{token}/messages/{id}"} {
		on("PATCH "+message, d.changing(d.editMessage))
		on("DELETE "+message, d.changing(d.deleteMessage))
	}
	d.guildRoutes(on)
	d.roomRoutes(on)
	return mux
}

func (d *Discord) serveREST(handle func(discordCall) discordAnswer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		d.answer(discordCall{Request: r, body: body}.unpack(), handle).write(w)
	}
}

func (a discordAnswer) write(w http.ResponseWriter) {
	if a.body != nil {
		w.Header().Set("Content-Type", "application/json")
	}
	if w.WriteHeader(a.status); a.body != nil {
		_ = json.NewEncoder(w).Encode(a.body) // the client may be gone
	}
}

func (d *Discord) answer(call discordCall, handle func(discordCall) discordAnswer) discordAnswer {
	d.mu.Lock()
	defer d.mu.Unlock()
	if call.PathValue("token") == "" && (d.revoked || call.Header.Get("Authorization") != "Bot "+discordToken) {
		return discordRefusal(http.StatusUnauthorized, 0, "401: Unauthorized")
	}
	if id := call.PathValue("channel"); id != "" && d.channels[id].ID == "" {
		return discordUnknownChannel
	}
	if id := call.PathValue("guild"); id != "" && !slices.Contains(d.guilds, id) {
		return discordRefusal(http.StatusNotFound, 10004, "Unknown Guild")
	}
	return handle(call)
}

func (d *Discord) malformed(call discordCall) discordAnswer {
	d.t.Errorf("discord: malformed request to %s: %.300s", call.Pattern, call.body)
	return discordRefusal(http.StatusBadRequest, 50035, "Invalid Form Body")
}

func (d *Discord) socketURL() string { return "ws://" + d.server.Listener.Addr().String() + "/socket" }

func (d *Discord) getGateway(discordCall) discordAnswer {
	type limit struct {
		Total          int `json:"total"`
		Remaining      int `json:"remaining"`
		MaxConcurrency int `json:"max_concurrency"`
	}
	const perDay = 1000
	return discordAnswer{http.StatusOK, struct {
		URL    string `json:"url"`
		Shards int    `json:"shards"`
		Limit  limit  `json:"session_start_limit"`
	}{d.socketURL(), d.size.advisedShards(), limit{perDay, perDay - d.identifies, max(d.size.MaxConcurrency, 1)}}}
}

func (d *Discord) setAvatar(call discordCall) discordAnswer {
	var change struct {
		Avatar string `json:"avatar"`
	}
	if !call.decodes(&change) || !strings.HasPrefix(change.Avatar, "data:image/") {
		return d.malformed(call)
	}
	d.avatars = append(d.avatars, change.Avatar)
	return discordAnswer{http.StatusOK, discordBot}
}

func (d *Discord) createDirect(call discordCall) discordAnswer {
	var recipient struct {
		ID string `json:"recipient_id"`
	}
	if !call.decodes(&recipient) || recipient.ID == "" {
		return d.malformed(call)
	}
	if strings.HasPrefix(recipient.ID, "83") { // a room's id
		return discordRefusal(http.StatusBadRequest, 50033, "Invalid Recipient(s)")
	}
	return discordAnswer{http.StatusOK, d.openDirect(recipient.ID)}
}

func (d *Discord) getChannel(call discordCall) discordAnswer {
	return discordAnswer{http.StatusOK, d.channels[call.PathValue("channel")]}
}

func (d *Discord) showTyping(call discordCall) discordAnswer {
	d.addTyping(d.placeOf(call.PathValue("channel")))
	return discordNoContent
}

func (d *Discord) changeThread(call discordCall) discordAnswer {
	var change discordThreadState
	if !call.decodes(&change) || !d.channels[call.PathValue("channel")].isThread() {
		return d.malformed(call)
	}
	d.setArchived(call.PathValue("channel"), change.Archived)
	return d.getChannel(call)
}

func (d *Discord) createThread(call discordCall) discordAnswer {
	var thread discordChannel
	room, id := call.PathValue("channel"), call.PathValue("id")
	switch {
	case !call.decodes(&thread) || !discordFits(thread.Name, 1, 100):
		return d.malformed(call)
	case d.channels[room].Type != discordText:
		return discordRefusal(http.StatusBadRequest, 50024, "Cannot execute action on this channel type")
	case d.noThreads[room]:
		return discordNoPermission
	case d.find(room, id) == nil:
		return discordUnknownMessage
	case d.channels[id].ID != "":
		return discordRefusal(http.StatusBadRequest, 160004, "A thread has already been created for this message")
	}
	return discordAnswer{http.StatusCreated, d.addThread(room, id, thread.Name)}
}
