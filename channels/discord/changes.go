package discord

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
)

// An app has this long to fill in its answer to a command. Link previews come within seconds.
const completedWithin = 15 * time.Minute

// deletion is of one message or of several.
type deletion struct {
	ID        string   `json:"id"`
	IDs       []string `json:"ids"`
	ChannelID string   `json:"channel_id"`
	GuildID   string   `json:"guild_id"`
}

// onUpdate reports an edit, or what completes a new message. Discord also sends an update for a pin
// or a new thread, and that must not make an old message look new.
func (l *listener) onUpdate(event message) {
	if event.Author.ID == "" || event.Author.ID == l.self.ID || event.isNotice() {
		return
	}
	completes := (event.Interaction.ID != "" || event.Invoked.Name != "" || len(event.Embeds) > 0) &&
		time.Since(idTime(event.ID)) < completedWithin
	heard := l.directory.heard.Contains(event.ID)
	if heard && event.author().Bot && event.Flags&discordgo.MessageFlagsSuppressEmbeds != 0 {
		event.EditedAt = time.Now().Format(time.RFC3339Nano) // Discord dates no edit when a moderator removes an app's embeds
	}
	// An edit that leaves nothing to read matters only if there was something.
	if (heard || l.facts.isWorthReporting(l.self, event)) && (event.EditedAt != "" || completes) {
		l.report(event)
	}
}

// onThreadUpdate reports a forum post's new title or tags as an edit of its first message.
func (l *listener) onThreadUpdate(event channel) {
	before, _ := l.directory.channels.Get(event.ID)
	l.onChannel(event)
	heardIn, _ := l.directory.heard.Peek(event.ID)
	if heardIn != event.ID || before.Name == event.Name && slices.Equal(before.AppliedTags, event.AppliedTags) {
		return
	}
	changed := time.Now().Format(time.RFC3339Nano)
	l.enqueue(event.ID, func(ctx context.Context) (channels.Message, error) {
		var first message
		if err := l.api.get(ctx, messagePath(event.ID, event.ID), &first); isRejected(err) {
			return channels.Message{}, errNothingToReport
		} else if err != nil {
			return channels.Message{}, err
		}
		first.GuildID, first.EditedAt = event.GuildID, changed
		return l.facts.ofMessage(ctx, l.self, first)
	})
}

func (l *listener) onDeletion(event deletion) {
	for _, id := range append(event.IDs, event.ID) {
		if id == "" || l.posted.has(id) {
			continue
		}
		l.notice(event.GuildID, event.ChannelID, channels.Message{ID: id, Time: time.Now(), Deleted: true})
	}
}

// notice fills in where something has happened, and reports it.
func (l *listener) notice(guildID, channelID string, notice channels.Message) {
	notice.BotID, notice.Space = l.self.ID, guildID
	l.enqueue(channelID, func(ctx context.Context) (_ channels.Message, err error) {
		notice.Place, _, err = l.facts.place(ctx, guildID, channelID)
		return notice, err
	})
}

type reaction struct {
	UserID    string `json:"user_id"`
	ChannelID string `json:"channel_id"`
	MessageID string `json:"message_id"`
	GuildID   string `json:"guild_id"`
	Member    member `json:"member"`
	Emoji     struct {
		Name string `json:"name"`
	} `json:"emoji"`
}

func (l *listener) onReaction(event reaction, removed bool) {
	if up := strings.HasPrefix(event.Emoji.Name, "👍"); (up || strings.HasPrefix(event.Emoji.Name, "👎")) && event.UserID != l.self.ID {
		l.notice(event.GuildID, event.ChannelID, channels.Message{
			ID: event.MessageID, Sender: channels.Sender{ID: event.UserID, Bot: event.Member.User.Bot}, Time: time.Now(), Thumb: &channels.Thumb{Up: up, Removed: removed},
		})
	}
}

// onChannelDeleted reports the messages that are known to have been there, since Discord does not.
func (l *listener) onChannelDeleted(event channel) {
	l.audiences.channels.Forget(event.ID)
	l.overview.removeChannel(event)
	if !l.directory.channels.Contains(event.ID) { // it can no longer be asked for
		l.directory.addChannel(event)
	}
	gone := deletion{ChannelID: event.ID, GuildID: event.GuildID}
	for _, id := range l.directory.heard.Keys() {
		if channelID, _ := l.directory.heard.Peek(id); channelID == event.ID {
			gone.IDs = append(gone.IDs, id)
		}
	}
	// In any other room, the message with a thread's id outlasts the thread.
	if room, _ := l.directory.channels.Get(event.ParentID); room.isForum() && !slices.Contains(gone.IDs, event.ID) {
		gone.ID = event.ID
	}
	l.onDeletion(gone)
}
