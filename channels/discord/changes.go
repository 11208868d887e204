package discord

import (
	"context"
	"slices"
	"time"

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
	if event.EditedAt != "" || completes && !event.isBlank() {
		l.report(event)
	}
}

func (l *listener) onDeletion(event deletion) {
	self := l.self
	for _, id := range append(event.IDs, event.ID) {
		if id == "" || l.posted.has(id) {
			continue
		}
		l.directory.heard.Remove(id)
		l.queue.add(event.ChannelID, func(ctx context.Context) (channels.Message, error) {
			place, _, err := l.facts.place(ctx, event.GuildID, event.ChannelID)
			return channels.Message{ID: id, BotID: self.ID, Place: place, Space: event.GuildID, Time: time.Now(), Deleted: true}, err
		})
	}
}

// onChannelDeleted reports the messages that are known to have been there, since Discord does not.
func (l *listener) onChannelDeleted(event channel) {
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
