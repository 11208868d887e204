package channeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"parley/channels"
)

const slackResponseUses = 5

// slackResponseURL is the secret address at which one slash command or press is answered.
type slackResponseURL struct {
	chat    string
	pressed bool
	uses    int
}

// Invoke implements [Service]. It types "/parley line".
func (s *Slack) Invoke(from Person, room int, line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	chat := s.meet(from, room)
	if scope := s.lacking("commands"); scope != "" {
		s.t.Errorf("slack: a slash command needs the scope %s", scope)
	}
	s.invoked[line] = s.push("slash_commands", slackJSON(map[string]string{
		"command": "/parley", "text": slackEscaper.Replace(line), "team_id": slackTeam, "channel_id": chat,
		"user_id": s.UserID(from), "user_name": "handle", "is_enterprise_install": "false",
		"trigger_id": fmt.Sprint("trigger-", s.next()), "response_url": s.newResponseURL(slackResponseURL{chat: chat}),
	}))
}

// Acknowledged reports whether the bot has acknowledged the last slash command with this line.
func (s *Slack) Acknowledged(line string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.invoked[line] != nil && s.invoked[line].acknowledged
}

// Press implements [Service].
func (s *Slack) Press(from Person, post Post, label string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(post.Buttons, func(button channels.Button) bool { return button.Label == label })
	if i < 0 || s.app != nil && !s.app.Interactive {
		s.t.Errorf("slack: the post has no button %q, or the app has interactivity off", label)
		return
	}
	s.names[s.UserID(from)] = from.Name
	value := post.Buttons[i].Command
	// The press of a button that only one person sees comes without the message.
	shown := []byte("null")
	if message, kept := s.find(post.Chat, post.ID); kept {
		shown = slackJSON(message)
	}
	s.push("interactive", fmt.Appendf(nil, `{"type":"block_actions","team":{"id":%q},"user":{"id":%q,"username":"handle"},
		"channel":{"id":%[3]q},"container":{"type":"message","channel_id":%[3]q,"message_ts":%q,"thread_ts":%q},"message":%s,
		"trigger_id":"trigger-%d","response_url":%q,"actions":[{"type":"button","action_id":%q,"value":%s}]}`,
		slackTeam, s.UserID(from), post.Chat, cmp.Or(post.ID, "1.000001"), post.Thread, shown,
		s.next(), s.newResponseURL(slackResponseURL{chat: post.Chat, pressed: true}), s.actionIDs[value], slackJSON(value)))
}

// ExpireCommands lets half an hour pass for the response URLs of all slash commands and presses so far.
func (s *Slack) ExpireCommands() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.responses)
}

func (s *Slack) newResponseURL(response slackResponseURL) string {
	secret := fmt.Sprint("secret-", s.next())
	s.responses[secret] = &response
	return s.URL() + "/commands/" + secret
}

func (s *Slack) serveResponseURL(w http.ResponseWriter, r *http.Request) {
	body := struct {
		Text         string          `json:"text"`
		Blocks       json.RawMessage `json:"blocks"`
		ThreadTS     string          `json:"thread_ts"`
		ResponseType string          `json:"response_type"`
		Replace      bool            `json:"replace_original"`
		Metadata     *slackMetadata  `json:"metadata"`
	}{Replace: true}
	if json.NewDecoder(r.Body).Decode(&body) != nil {
		http.Error(w, "invalid_payload", http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	response := s.responses[r.PathValue("secret")]
	if response == nil || response.uses == slackResponseUses {
		http.Error(w, "expired_url", http.StatusNotFound)
		return
	}
	if response.pressed && body.Replace {
		s.t.Errorf("slack: the answer %q replaces the message with the buttons", body.Text)
	}
	buttons, blocksPing := s.readBlocks(body.Blocks)
	s.attempt(body.Text, func() string {
		response.uses++
		post := Post{Chat: response.chat, Thread: s.threadOf(response.chat, body.ThreadTS), Text: body.Text, Buttons: buttons, Native: true}
		// Any other answer is shown to one person, and is not kept.
		if body.ResponseType == "in_channel" {
			message := s.record(post.Chat, slackMessage{
				Subtype: "bot_message", BotID: SlackBotID, ThreadTS: post.Thread, Text: body.Text, Metadata: body.Metadata,
			})
			s.announce(post.Chat, message)
			post.ID, post.PingsAll = message.TS, blocksPing || slackPing.MatchString(body.Text)
		}
		s.addPost(post)
		return post.ID
	}).write(w)
}
