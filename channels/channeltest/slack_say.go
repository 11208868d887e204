package channeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// slackShare is the attachment that Slack makes of a forwarded message.
type slackShare struct {
	IsShare    bool            `json:"is_share"`
	IsUnfurl   bool            `json:"is_msg_unfurl"`
	AuthorID   string          `json:"author_id"`
	AuthorName string          `json:"author_name"`
	Text       string          `json:"text"`
	Fallback   string          `json:"fallback"`
	Footer     string          `json:"footer"`
	Blocks     json.RawMessage `json:"blocks,omitempty"`
	Files      []slackFile     `json:"files,omitempty"`
}

var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// Say implements [Service].
func (s *Slack) Say(saying Saying) Said {
	s.mu.Lock()
	defer s.mu.Unlock()
	chat, message := s.meet(saying.From, saying.Room), s.compose(saying)
	if post, found := s.find(chat, saying.ReplyTo); found {
		message.ThreadTS = cmp.Or(post.ThreadTS, post.TS)
	}
	message = s.record(chat, message)
	s.announce(chat, message)
	return Said{Chat: chat, ID: message.TS}
}

// Edit gives a message other words, as its author would. If they mention the bot, an app_mention follows.
func (s *Slack) Edit(said Said, now Saying) {
	s.mu.Lock()
	defer s.mu.Unlock()
	message, found := s.find(said.Chat, said.ID)
	if !found {
		s.t.Errorf("slack: there is no message %+v", said)
		return
	}
	message.Text, message.Blocks = s.wordsOf(now)
	message.Edited = slackEdited{User: message.User, TS: s.nextTS()}
	s.replace(said.Chat, message)
}

// Delete deletes a message, as its author or a moderator would.
func (s *Slack) Delete(said Said) {
	s.mu.Lock()
	defer s.mu.Unlock()
	message, found := s.find(said.Chat, said.ID)
	if !found {
		s.t.Errorf("slack: there is no message %+v", said)
		return
	}
	s.removePost(said.ID)
	s.remove(said.Chat, message)
}

func (s *Slack) compose(saying Saying) slackMessage {
	message := slackMessage{User: s.UserID(saying.From), ThreadTS: saying.Thread}
	message.Text, message.Blocks = s.wordsOf(saying)
	if saying.From.Bot {
		message.BotID = fmt.Sprint("B0P", saying.From.Number)
	}
	if saying.File != "" {
		message.Subtype, message.Files = "file_share", []slackFile{s.store(saying.File, saying.Content).slackFile}
	}
	if saying.Forward != nil {
		original, name := s.compose(*saying.Forward), saying.Forward.From.Name
		message.Attachments = []slackShare{{
			IsShare: true, IsUnfurl: true, AuthorID: original.User, AuthorName: name, Footer: "Slack Conversation",
			Text: original.Text, Blocks: original.Blocks, Files: original.Files, Fallback: "[May 1st, 2026 9:00 AM] " + name + ": " + original.Text,
		}}
	}
	return message
}

// wordsOf gives typed words as Slack's composer does: as mrkdwn, and once more as rich text.
func (s *Slack) wordsOf(saying Saying) (text string, blocks json.RawMessage) {
	var elements string
	mention := func(user string) {
		text += "<@" + user + "> "
		elements += fmt.Sprintf(`{"type":"user","user_id":%q},{"type":"text","text":" "},`, user)
	}
	if saying.Mention {
		mention(SlackBotUser)
	}
	if other := saying.MentionOther; other != nil {
		s.names[s.UserID(*other)] = other.Name
		mention(s.UserID(*other))
	}
	switch text += slackEscaper.Replace(saying.Text); {
	case saying.Novelty != "":
		return text, fmt.Appendf(nil, `[{"type":%s,"block_id":"n"}]`, slackJSON(saying.Novelty))
	case saying.Card != "":
		return "", fmt.Appendf(nil, `[{"type":"header","text":{"type":"plain_text","text":%s}},{"type":"section","text":{"type":"mrkdwn","text":%s}}]`,
			slackJSON(slackEscaper.Replace(saying.Card)), slackJSON(text))
	case text == "":
		return "", nil
	}
	return text, fmt.Appendf(nil, `[{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[%s{"type":"text","text":%s}]}]}]`,
		elements, slackJSON(saying.Text))
}
