package channeltest

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strconv"
	"unicode/utf16"

	"parley/channels"
)

const slackLongestText = 4000

var (
	slackPing      = regexp.MustCompile(`<!(channel|here|everyone)\b`)
	slackTypedPing = regexp.MustCompile(`@(channel|here|everyone)\b`)
)

func (s *Slack) postMessage(chat string, args url.Values) slackAnswer {
	message := slackMessage{Text: args.Get("text")}
	if args.Has("metadata") && json.Unmarshal([]byte(args.Get("metadata")), &message.Metadata) != nil {
		s.t.Errorf("slack: malformed metadata %q", args.Get("metadata"))
		return slackAnswer{Error: "invalid_metadata_format"}
	}
	buttons, blocksPing := s.readBlocks([]byte(args.Get("blocks")))
	answer := s.attempt(message.Text, func() string {
		return s.publish(chat, args, message, Post{Text: message.Text, Buttons: buttons, Pings: mentioned(slackMention, message.Text), PingsAll: blocksPing || slackTextPings(args)})
	})
	answer.Channel = slackJSON(chat)
	return answer
}

// publish gives a new message of the bot's its author and thread, and returns its id.
func (s *Slack) publish(chat string, args url.Values, message slackMessage, post Post) string {
	message.User, message.BotID, message.ThreadTS = SlackBotUser, SlackBotID, s.threadOf(chat, args.Get("thread_ts"))
	if s.lacking("chat:write.customize") == "" {
		post.Persona = channels.Persona{Name: args.Get("username"), AvatarURL: args.Get("icon_url")}
	}
	if post.Persona != (channels.Persona{}) {
		message.Subtype, message.User, message.Username = "bot_message", "", post.Persona.Name
	}
	message = s.record(chat, message)
	s.announce(chat, message)
	post.Chat, post.Thread, post.ID = chat, message.ThreadTS, message.TS
	s.addPost(post)
	return message.TS
}

// threadOf gives "" if there is no such root. A reply then lands in the chat itself.
func (s *Slack) threadOf(chat, ts string) string {
	root, _ := s.find(chat, ts)
	if root.ThreadTS != "" {
		s.t.Errorf("slack: thread_ts %s is a reply, not a root", ts)
	}
	return root.TS
}

func slackTextPings(args url.Values) bool {
	linksNames, _ := strconv.ParseBool(args.Get("link_names"))
	linksNames = linksNames || args.Get("parse") == "full"
	return slackPing.MatchString(args.Get("text")) || linksNames && slackTypedPing.MatchString(args.Get("text"))
}

// updateMessage keeps the blocks unless it is given others, as Slack has been seen to do.
func (s *Slack) updateMessage(chat string, args url.Values) slackAnswer {
	message, found := s.find(chat, args.Get("ts"))
	switch {
	case !found:
		return slackAnswer{Error: "message_not_found"}
	case message.BotID != SlackBotID:
		return slackAnswer{Error: "cant_update_message"}
	case message.streaming:
		return slackAnswer{Error: "streaming_state_conflict"}
	case len(args.Get("text")) > slackLongestText: // an edit is measured in bytes
		s.t.Errorf("slack: an edit of %d bytes", len(args.Get("text")))
		return slackAnswer{Error: "msg_too_long"}
	}
	buttons, blocksPing := s.readBlocks([]byte(args.Get("blocks")))
	return s.attempt(args.Get("text"), func() string {
		if message.Text = args.Get("text"); args.Has("metadata") {
			message.Metadata = nil
			_ = json.Unmarshal([]byte(args.Get("metadata")), &message.Metadata) // what is malformed leaves none
		}
		s.editPost(message.TS, func(post *Post) {
			post.Text, post.PingsAll = message.Text, post.PingsAll || blocksPing || slackTextPings(args)
			if args.Has("blocks") {
				post.Buttons = buttons
			}
		})
		s.replace(chat, message)
		return message.TS
	})
}

func (s *Slack) deleteMessage(chat, ts string) slackAnswer {
	message, found := s.find(chat, ts)
	switch {
	case !found || message.Hidden:
		return slackAnswer{Error: "message_not_found"}
	case message.BotID != SlackBotID:
		return slackAnswer{Error: "cant_delete_message"}
	}
	s.removePost(ts)
	s.remove(chat, message)
	return slackAnswer{TS: ts}
}

func slackUnits(text string) int { return len(utf16.Encode([]rune(text))) }

// attempt calls post, unless the text is unfit or a mishap comes first.
func (s *Slack) attempt(text string, post func() (ts string)) slackAnswer {
	if units := slackUnits(text); units == 0 || units > slackLongestText {
		s.t.Errorf("slack: a text of %d units", units)
		return slackAnswer{Error: "invalid_arguments"}
	}
	return s.unlessMishap(post)
}

func (s *Slack) unlessMishap(post func() (ts string)) slackAnswer {
	switch mishap := s.takeMishap(); mishap {
	case RateLimited:
		return slackRateLimited
	case RequestLost:
		return slackAnswer{mishap: mishap}
	case Forbidden:
		return slackAnswer{Error: "restricted_action"}
	default:
		return slackAnswer{TS: post(), mishap: mishap}
	}
}
