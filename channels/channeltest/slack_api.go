package channeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// slackAnswer has the fields of every method's answer.
type slackAnswer struct {
	OK        bool              `json:"ok"`
	Error     string            `json:"error,omitempty"`
	Needed    string            `json:"needed,omitempty"`
	URL       string            `json:"url,omitempty"`
	TeamID    string            `json:"team_id,omitempty"`
	UserID    string            `json:"user_id,omitempty"`
	BotID     string            `json:"bot_id,omitempty"`
	TS        string            `json:"ts,omitempty"`
	Messages  []slackMessage    `json:"messages,omitempty"`
	UploadURL string            `json:"upload_url,omitempty"`
	FileID    string            `json:"file_id,omitempty"`
	File      *slackFile        `json:"file,omitempty"`
	Users     []string          `json:"users,omitempty"`
	Groups    []slackGroup      `json:"usergroups,omitempty"`
	Members   []string          `json:"members,omitempty"`
	Channels  []json.RawMessage `json:"channels,omitempty"`
	HasMore   bool              `json:"has_more,omitempty"`
	// User and Channel are text in some answers and objects in others.
	User     json.RawMessage `json:"user,omitempty"`
	Channel  json.RawMessage `json:"channel,omitempty"`
	Metadata struct {
		NextCursor string   `json:"next_cursor,omitempty"`
		Warnings   []string `json:"messages,omitempty"`
	} `json:"response_metadata,omitzero"`

	mishap Mishap
}

var slackRateLimited = slackAnswer{Error: "ratelimited", mishap: RateLimited}

func slackJSON[T any](value T) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

// Calls returns the arguments of each call of a Web API method, oldest first.
func (s *Slack) Calls(method string) []url.Values {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls[method])
}

// Intercept lets handler answer a Web API method in the double's place; nil ends that.
func (s *Slack) Intercept(method string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stands[method] = handler
}

func (s *Slack) serveAPI(w http.ResponseWriter, r *http.Request) {
	if r.ParseForm() != nil {
		return // the client went away
	}
	method := r.PathValue("method")
	s.mu.Lock()
	s.calls[method] = append(s.calls[method], r.Form)
	standIn := s.stands[method]
	s.mu.Unlock()
	if standIn != nil {
		standIn(w, r)
		return
	}
	token := cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.PostForm.Get("token"))
	w.Header().Set("X-OAuth-Scopes", strings.Join(s.grantedScopes(), ","))
	s.call(method, token, r.Form).write(w)
}

func (a slackAnswer) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	switch a.mishap {
	case AnswerLost:
		panic(http.ErrAbortHandler)
	case RequestLost:
		http.Error(w, "Bad Gateway", http.StatusBadGateway)
		return
	case RateLimited:
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	}
	a.OK = a.Error == ""
	_, _ = w.Write(slackJSON(a))
}

func (s *Slack) call(method, token string, args url.Values) slackAnswer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if refusal := s.authorize(method, token); refusal.Error != "" {
		return refusal
	}
	switch method {
	case "auth.test":
		return slackAnswer{TeamID: slackTeam, UserID: SlackBotUser, BotID: SlackBotID, User: slackJSON(slackBotName)}
	case "apps.connections.open":
		answer := slackAnswer{URL: fmt.Sprintf("ws%s/link?ticket=secret-%d", strings.TrimPrefix(s.URL(), "http"), s.next())}
		if s.switchOff {
			answer.Metadata.Warnings = []string{"[WARN] Socket Mode is not turned on."}
		}
		return answer
	case "users.info":
		return s.userInfo(args.Get("user"), args.Get("include_locale") == "true")
	case "conversations.info", "conversations.members":
		return s.aboutChat(method, args)
	case "users.conversations":
		return s.ownChats(args)
	case "usergroups.users.list":
		return s.groupMembers(args.Get("usergroup"))
	case "usergroups.list":
		return s.listGroups()
	case "files.info":
		return s.fileInfo(args.Get("file"))
	case "files.getUploadURLExternal":
		return s.beginUpload(args)
	case "conversations.open":
		if !strings.HasPrefix(args.Get("users"), "U") {
			return slackAnswer{Error: "user_not_found"}
		}
		return slackAnswer{Channel: fmt.Appendf(nil, `{"id":%q}`, slackDirectID(args.Get("users")))}
	}
	return s.callInChat(method, cmp.Or(args.Get("channel"), args.Get("channel_id")), args)
}

func (s *Slack) authorize(method, token string) slackAnswer {
	scopes, known := slackMethodScopes[method]
	switch {
	case !known:
		s.t.Errorf("slack: the double does not know the method %s or its scopes", method)
		return slackAnswer{Error: "unknown_method"}
	case token == "":
		return slackAnswer{Error: "not_authed"}
	case !slices.Contains(s.Tokens(), token):
		return slackAnswer{Error: "invalid_auth"}
	case s.revoked[token]:
		return slackAnswer{Error: "token_revoked"}
	case (token == slackAppToken) != (method == "apps.connections.open"):
		return slackAnswer{Error: "not_allowed_token_type"}
	case s.lacking(scopes...) != "":
		return slackAnswer{Error: "missing_scope", Needed: s.lacking(scopes...)}
	}
	return slackAnswer{}
}

func (s *Slack) callInChat(method, chat string, args url.Values) slackAnswer {
	switch {
	case !strings.HasPrefix(chat, "D") && s.rooms[chat] == nil:
		return slackAnswer{Error: "channel_not_found"}
	case s.outsideOf[chat]:
		return slackAnswer{Error: "not_in_channel"}
	}
	switch method {
	case "chat.postMessage":
		return s.postMessage(chat, args)
	case "chat.update":
		return s.updateMessage(chat, args)
	case "chat.delete":
		return s.deleteMessage(chat, args.Get("ts"))
	case "files.completeUploadExternal":
		return s.completeUpload(chat, args)
	case "chat.startStream":
		return s.startStream(chat, args)
	case "chat.appendStream", "chat.stopStream":
		return s.continueStream(chat, args, method == "chat.stopStream")
	case "assistant.threads.setStatus":
		return s.setThreadStatus(chat, args)
	case "agents.sessions.setStatus":
		return s.setSessionStatus(chat, args)
	case "reactions.add":
		return s.react(chat, args)
	case "conversations.replies":
		root, found := s.find(chat, args.Get("ts"))
		if !found {
			return slackAnswer{Error: "thread_not_found"}
		}
		return slackPage(append([]slackMessage{root}, s.between(chat, root.TS, args)...), args)
	}
	newestFirst := s.between(chat, "", args)
	slices.Reverse(newestFirst)
	return slackPage(newestFirst, args)
}

// between returns the messages of a thread, or of the chat's top level, from oldest to latest.
func (s *Slack) between(chat, thread string, args url.Values) []slackMessage {
	oldest, _ := strconv.ParseFloat(args.Get("oldest"), 64)
	latest, _ := strconv.ParseFloat(cmp.Or(args.Get("latest"), "Inf"), 64)
	return slices.DeleteFunc(slices.Clone(s.history[chat]), func(message slackMessage) bool {
		at, _ := strconv.ParseFloat(message.TS, 64)
		return message.ThreadTS != thread || at <= oldest || at >= latest
	})
}

func slackPage(messages []slackMessage, args url.Values) slackAnswer {
	start, _ := strconv.Atoi(args.Get("cursor"))
	limit, _ := strconv.Atoi(args.Get("limit"))
	end := min(start+cmp.Or(limit, 100), len(messages))
	answer := slackAnswer{Messages: messages[min(start, end):end], HasMore: end < len(messages)}
	if answer.HasMore {
		answer.Metadata.NextCursor = strconv.Itoa(end)
	}
	withMetadata, _ := strconv.ParseBool(args.Get("include_all_metadata"))
	for i := range answer.Messages {
		message := &answer.Messages[i]
		if !withMetadata {
			message.Metadata = nil
		}
		if message.ReplyCount > 0 {
			message.ThreadTS = message.TS
		}
	}
	return answer
}
