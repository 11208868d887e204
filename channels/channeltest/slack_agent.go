package channeltest

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
)

const slackLongestMarkdown = 12000

// EnableStreaming turns on chat.startStream, which until then answers feature_not_enabled. A streamed
// message is a [Post] that gains a version with each append, less the characters that do not show.
func (s *Slack) EnableStreaming() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.streaming = true
}

// Streams counts the messages that are streaming now.
func (s *Slack) Streams() (count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, messages := range s.history {
		for _, message := range messages {
			if message.streaming {
				count++
			}
		}
	}
	return count
}

// ExpireStreams ends every stream, as Slack does after some minutes.
func (s *Slack) ExpireStreams() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, messages := range s.history {
		for i := range messages {
			messages[i].streaming = false
		}
	}
}

// RetireThreadStatus ends assistant.threads.setStatus.
func (s *Slack) RetireThreadStatus() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retired = true
}

// Processing reports whether a thread's agent session shows that the bot is at work. No post ends that.
func (s *Slack) Processing(thread string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.working[thread]
}

func (s *Slack) startStream(chat string, args url.Values) slackAnswer {
	_, inThread := s.find(chat, args.Get("thread_ts"))
	switch direct := strings.HasPrefix(chat, "D"); {
	case !s.streaming:
		return slackAnswer{Error: "feature_not_enabled"}
	case !inThread:
		return slackAnswer{Error: "invalid_thread_ts"}
	case !direct && args.Get("recipient_team_id") == "":
		return slackAnswer{Error: "missing_recipient_team_id"}
	case !direct && args.Get("recipient_user_id") == "":
		return slackAnswer{Error: "missing_recipient_user_id"}
	}
	text := s.readMarkdown(args)
	answer := s.unlessMishap(func() string {
		return s.publish(chat, args, slackMessage{Text: text, streaming: true}, Post{Text: slackVisible(text), PingsAll: slackMarkdownPings(text)})
	})
	answer.Channel = slackJSON(chat)
	return answer
}

func (s *Slack) continueStream(chat string, args url.Values, stop bool) slackAnswer {
	message, found := s.find(chat, args.Get("ts"))
	more := s.readMarkdown(args)
	switch {
	case !found:
		return slackAnswer{Error: "message_not_found"}
	case message.BotID != SlackBotID:
		return slackAnswer{Error: "message_not_owned_by_app"}
	case !message.streaming:
		return slackAnswer{Error: "message_not_in_streaming_state"}
	case more == "" && !stop:
		s.t.Error("slack: an append of nothing")
		return slackAnswer{Error: "no_text"}
	}
	return s.unlessMishap(func() string {
		message.Text, message.streaming = message.Text+more, !stop
		if more != "" {
			s.editPost(message.TS, func(post *Post) {
				post.Text, post.PingsAll = slackVisible(message.Text), slackMarkdownPings(message.Text)
			})
		}
		s.replace(chat, message)
		return message.TS
	})
}

func (s *Slack) readMarkdown(args url.Values) string {
	text := args.Get("markdown_text")
	if slackUnits(text) > slackLongestMarkdown || args.Has("text") {
		s.t.Errorf("slack: markdown_text of %d units, or text beside it", slackUnits(text))
	}
	return text
}

// slackMarkdownPings assumes the worst, since a stream has no setting that turns the linking of names off.
func slackMarkdownPings(text string) bool {
	return slackPing.MatchString(text) || slackTypedPing.MatchString(text)
}

func slackVisible(text string) string {
	return string(slices.DeleteFunc([]rune(text), func(char rune) bool { return unicode.Is(unicode.Cf, char) }))
}

func (s *Slack) setThreadStatus(chat string, args url.Values) slackAnswer {
	switch _, found := s.find(chat, args.Get("thread_ts")); {
	case s.retired:
		return slackAnswer{Error: "method_deprecated"}
	case !found:
		return slackAnswer{Error: "invalid_thread_ts"}
	case args.Get("status") != "":
		s.addTyping(chat, args.Get("thread_ts"))
	}
	return slackAnswer{}
}

func (s *Slack) setSessionStatus(chat string, args url.Values) slackAnswer {
	thread, status := args.Get("thread_ts"), args.Get("status")
	switch {
	case thread == "":
		return slackAnswer{Error: "thread_ts_required"}
	case !slices.Contains([]string{"active", "processing", "suspended", "closed"}, status):
		return slackAnswer{Error: "invalid_status"}
	}
	if s.working[thread] = status == "processing"; s.working[thread] {
		s.addTyping(chat, thread)
	}
	return slackAnswer{}
}
