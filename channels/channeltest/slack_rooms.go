package channeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// SlackAccount is how a person belongs to the workspace. The zero value is a full member.
type SlackAccount struct {
	Guest, SingleChannel, Deactivated, Admin bool
	// Team is that of someone from another organisation.
	Team string
}

// SlackChannel is how a room is set up. The zero value is an ordinary channel.
type SlackChannel struct {
	Archived, ReadOnly, Shared, Invited, GroupDM bool
	// Posters are the classes of people who may post outside threads, such as "admin".
	Posters []string
}

type slackRoom struct {
	SlackChannel
	name    string
	private bool
	members []string
}

// Slack may put fewer on a page than were asked for, and the double always does.
const slackLongestList = 2

var slackEmoji = map[string]string{
	"+1": "👍", "thumbsup": "👍", "-1": "👎", "eyes": "👀", "tada": "🎉", "heart": "❤️", "fire": "🔥", "rocket": "🚀",
	"white_check_mark": "✅", "x": "❌", "pray": "🙏", "thinking_face": "🤔", "own_logo": ":own_logo:",
}

// NameRoom implements [Service].
func (s *Slack) NameRoom(room int, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rooms[s.RoomID(room)].name = name
}

// MakePrivate implements [Service].
func (s *Slack) MakePrivate(room int, members ...Person) {
	s.mu.Lock()
	defer s.mu.Unlock()
	chat := s.RoomID(room)
	s.rooms[chat].private, s.rooms[chat].members = true, []string{SlackBotUser}
	for _, member := range members {
		s.meet(member, 0)
		s.rooms[chat].admit(s.UserID(member))
	}
	s.announce(chat, slackMessage{Type: "message", Subtype: "channel_convert_to_private", TS: s.nextTS(), User: s.UserID(Person{})})
}

// Backdate implements [Service].
func (s *Slack) Backdate(saying Saying, at time.Time) Said {
	s.mu.Lock()
	defer s.mu.Unlock()
	chat, message := s.meet(saying.From, saying.Room), s.compose(saying)
	for micros := at.UnixMicro(); message.TS == "" || s.indexOf(chat, message.TS) >= 0; micros++ {
		message.TS = fmt.Sprintf("%d.%06d", micros/1e6, micros%1e6)
	}
	s.keep(chat, message)
	slices.SortFunc(s.history[chat], func(a, b slackMessage) int { return strings.Compare(a.TS, b.TS) })
	return Said{Chat: chat, ID: message.TS}
}

// SetAccount makes a person known to the workspace. Anyone else becomes a full member by writing.
func (s *Slack) SetAccount(person Person, account SlackAccount) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.meet(person, 0)
	s.accounts[s.UserID(person)] = account
}

// SetChannel changes a room's settings.
func (s *Slack) SetChannel(room int, channel SlackChannel) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rooms[s.RoomID(room)].SlackChannel = channel
}

// The methods below expect s.mu to be held.

func (r *slackRoom) admit(user string) {
	if !slices.Contains(r.members, user) {
		r.members = append(r.members, user)
	}
}

func (s *Slack) userInfo(user string, withLocale bool) slackAnswer {
	name, known := s.names[user]
	if !known {
		return slackAnswer{Error: "user_not_found"}
	}
	account, locale := s.accounts[user], ""
	if withLocale {
		locale = s.languageOf(strings.TrimPrefix(user, "U0P"))
	}
	return slackAnswer{User: fmt.Appendf(nil, `{"id":%q,"team_id":%q,"name":"handle","profile":{"display_name":%s},"locale":%q,
		"deleted":%t,"is_bot":%t,"is_admin":%t,"is_restricted":%t,"is_ultra_restricted":%t}`,
		user, cmp.Or(account.Team, slackTeam), slackJSON(name), locale,
		account.Deactivated, s.bots[user], account.Admin, account.Guest || account.SingleChannel, account.SingleChannel)}
}

// kindOf returns a chat's type, as a listing takes it.
func (s *Slack) kindOf(chat string) string {
	switch room := s.rooms[chat]; {
	case room == nil:
		return "im"
	case room.GroupDM:
		return "mpim"
	case room.private:
		return "private_channel"
	}
	return "public_channel"
}

func (s *Slack) describe(chat string) json.RawMessage {
	room := s.rooms[chat]
	if room == nil {
		return fmt.Appendf(nil, `{"id":%q,"is_im":true,"user":"U%s"}`, chat, chat[1:])
	}
	return fmt.Appendf(nil, `{"id":%q,"name":%s,"context_team_id":%q,"is_private":%t,"is_mpim":%t,"is_archived":%t,"is_read_only":%t,
		"is_ext_shared":%t,"is_pending_ext_shared":%t,"properties":{"posting_restricted_to":{"type":%s}}}`,
		chat, slackJSON(room.name), slackTeam, room.private || room.GroupDM, room.GroupDM, room.Archived, room.ReadOnly,
		room.Shared, room.Invited, slackJSON(room.Posters))
}

// aboutChat answers conversations.info and conversations.members, which work in a public channel without the bot.
func (s *Slack) aboutChat(method string, args url.Values) (answer slackAnswer) {
	chat := args.Get("channel")
	room := s.rooms[chat]
	switch scope := s.lacking(slackReadScopes[s.kindOf(chat)]); {
	case room == nil && !strings.HasPrefix(chat, "D0"), room != nil && room.private && s.outsideOf[chat]:
		answer.Error = "channel_not_found"
	case scope != "":
		answer.Error, answer.Needed = "missing_scope", scope
	case method == "conversations.info":
		answer.Channel = s.describe(chat)
	case room == nil:
		answer.Members = []string{SlackBotUser, "U" + chat[1:]}
	default:
		answer.Members, answer.Metadata.NextCursor = slackListPage(room.members, args)
	}
	return answer
}

func (s *Slack) ownChats(args url.Values) (answer slackAnswer) {
	var all []json.RawMessage
	for kind := range strings.SplitSeq(cmp.Or(args.Get("types"), "public_channel"), ",") {
		if scope := s.lacking(slackReadScopes[kind]); scope != "" {
			return slackAnswer{Error: "missing_scope", Needed: scope}
		}
		for room := 1; room <= len(s.rooms); room++ {
			if chat := s.RoomID(room); s.kindOf(chat) == kind && !s.outsideOf[chat] {
				all = append(all, s.describe(chat))
			}
		}
	}
	answer.Channels, answer.Metadata.NextCursor = slackListPage(all, args)
	return answer
}

func slackListPage[Item any](all []Item, args url.Values) (page []Item, next string) {
	start, _ := strconv.Atoi(args.Get("cursor"))
	if end := start + slackLongestList; end < len(all) {
		return slices.Clone(all[start:end]), strconv.Itoa(end)
	}
	return slices.Clone(all[min(start, len(all)):]), ""
}

func (s *Slack) react(chat string, args url.Values) slackAnswer {
	reaction := Reaction{Chat: chat, MessageID: args.Get("timestamp"), Emoji: slackEmoji[args.Get("name")]}
	switch {
	case s.indexOf(chat, reaction.MessageID) < 0:
		return slackAnswer{Error: "message_not_found"}
	case reaction.Emoji == "":
		return slackAnswer{Error: "invalid_name"}
	case !s.addReaction(reaction, false):
		return slackAnswer{Error: "already_reacted"}
	}
	return slackAnswer{}
}
