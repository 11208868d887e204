package channeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"time"
)

// ReactingService is a [Service] that tells a bot of reactions.
type ReactingService interface {
	Service
	// Thumb gives a post a 👍 or a 👎 in some skin tone, or takes that back.
	Thumb(from Person, post Post, up, removed bool)
}

// Join implements [Service].
func (g *Telegram) Join(person Person, room int) {
	user := fmt.Sprintf(`{"id":%d,"is_bot":%t,"first_name":%q}`, person.Number, person.Bot, person.Name)
	g.Push("message", fmt.Sprintf(`{"message_id":%d,"date":%d,"from":%s,"chat":{"id":%s,"type":"supergroup"},"new_chat_members":[%[3]s]}`,
		900_000+person.Number, time.Now().Unix(), user, g.RoomID(room)))
}

// Join implements [Service], for a room that is the server's system channel.
func (d *Discord) Join(person Person, room int) {
	const userJoin = 7
	d.mu.Lock()
	defer d.mu.Unlock()
	message := d.newMessage(d.RoomID(room), d.userOf(person))
	message.Type = userJoin
	d.publish(message, "")
}

// Join implements [Service].
func (s *Slack) Join(person Person, room int) {
	s.mu.Lock()
	s.rooms[s.meet(person, room)].admit(s.UserID(person))
	s.record(s.RoomID(room), slackMessage{Subtype: "channel_join", User: s.UserID(person), Text: "<@" + s.UserID(person) + "> has joined the channel"})
	s.mu.Unlock()
	s.SendEvent(fmt.Sprintf(`{"type":"member_joined_channel","user":%q,"channel":%q,"channel_type":"C"}`, s.UserID(person), s.RoomID(room)))
}

// Thumb implements [ReactingService].
func (d *Discord) Thumb(from Person, post Post, up, removed bool) {
	event := map[bool]string{false: "MESSAGE_REACTION_ADD", true: "MESSAGE_REACTION_REMOVE"}[removed]
	d.Dispatch(event, json.RawMessage(fmt.Sprintf(`{"user_id":%q,"channel_id":%q,"message_id":%q,"guild_id":%q,"emoji":{"id":null,"name":%q}}`,
		d.UserID(from), cmp.Or(post.Thread, post.Chat), post.ID, DiscordGuild, map[bool]string{true: "👍🏽", false: "👎"}[up])))
}

// Thumb implements [ReactingService].
func (s *Slack) Thumb(from Person, post Post, up, removed bool) {
	s.SendEvent(fmt.Sprintf(`{"type":%q,"user":%q,"reaction":%q,"item":{"type":"message","channel":%q,"ts":%q}}`,
		map[bool]string{false: "reaction_added", true: "reaction_removed"}[removed], s.UserID(from),
		map[bool]string{true: "+1::skin-tone-4", false: "-1"}[up], post.Chat, post.ID))
}

var (
	telegramMention = regexp.MustCompile(`<a href="tg://user\?id=(\d+)">`)
	slackMention    = regexp.MustCompile(`<(?:@|!subteam\^)(\w+)[|>]`)
	discordMention  = regexp.MustCompile(`(?:^|[^\\])<@[!&]?(\d+)>`)
)

func mentioned(pattern *regexp.Regexp, text string) (ids []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		ids = append(ids, match[1])
	}
	return ids
}

func (draft discordDraft) pings() []string {
	allowed := draft.AllowedMentions
	return slices.DeleteFunc(mentioned(discordMention, draft.Content), func(id string) bool {
		return allowed != nil && len(allowed.Parse) == 0 && !slices.Contains(allowed.Users, id) && !slices.Contains(allowed.Roles, id)
	})
}
