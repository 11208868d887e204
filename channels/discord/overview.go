package discord

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// Guilds follow READY one by one. One that takes longer than this is asked for instead.
const guildsArriveWithin = 3 * time.Second

// overview is what one connection has told of the bot's guilds: their channels and active threads,
// each with its last message. Discord's limits on all three bound its size.
type overview struct {
	deadline time.Time
	complete chan struct{}

	mu      sync.Mutex
	awaited map[string]bool
	// guilds has each guild's channels by id, or nil for a guild that has not arrived.
	guilds map[string]map[string]channel
}

func newOverview(announced []identified) *overview {
	o := &overview{
		deadline: time.Now().Add(guildsArriveWithin), complete: make(chan struct{}),
		awaited: map[string]bool{}, guilds: map[string]map[string]channel{},
	}
	for _, each := range announced {
		o.awaited[each.ID], o.guilds[each.ID] = true, nil
	}
	if len(announced) == 0 {
		close(o.complete)
	}
	return o
}

// awaitUntil gives the guilds time to arrive.
func (o *overview) awaitUntil(ctx context.Context, deadline time.Time) {
	select {
	case <-o.complete:
	case <-time.After(time.Until(deadline)):
	case <-ctx.Done():
	}
}

func (o *overview) addGuild(event guild) {
	o.mu.Lock()
	defer o.mu.Unlock()
	defer o.stopAwaiting(event.ID)
	if event.Unavailable {
		o.guilds[event.ID] = nil
		return
	}
	o.guilds[event.ID] = map[string]channel{}
	for _, each := range event.all() {
		o.put(each)
	}
}

// removeGuild is for a guild that the bot has left, or that has an outage.
func (o *overview) removeGuild(event guild) {
	o.mu.Lock()
	defer o.mu.Unlock()
	defer o.stopAwaiting(event.ID)
	if delete(o.guilds, event.ID); event.Unavailable {
		o.guilds[event.ID] = nil
	}
}

func (o *overview) addChannel(event channel) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.put(event)
}

func (o *overview) removeChannel(event channel) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.guilds[event.GuildID], event.ID)
}

func (o *overview) addMessage(event message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if known, ok := o.guilds[event.GuildID][event.ChannelID]; ok {
		known.LastMessageID = event.ID
		o.put(known)
	}
}

func (o *overview) guildIDs() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Sorted(maps.Keys(o.guilds))
}

func (o *overview) hasArrived(guildID string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.guilds[guildID] != nil
}

func (o *overview) channel(guildID, id string) (channel, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	found, known := o.guilds[guildID][id]
	return found, known
}

func (o *overview) channels(guildID string) ([]channel, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Collect(maps.Values(o.guilds[guildID])), o.guilds[guildID] != nil
}

// The methods below need o.mu to be held.

func (o *overview) put(event channel) {
	known := o.guilds[event.GuildID]
	if known == nil || event.Thread.Archived {
		delete(known, event.ID)
		return
	}
	if last := known[event.ID].LastMessageID; idNumber(last) > idNumber(event.LastMessageID) {
		event.LastMessageID = last
	}
	known[event.ID] = event
}

func (o *overview) stopAwaiting(guildID string) {
	if o.awaited[guildID] {
		if delete(o.awaited, guildID); len(o.awaited) == 0 {
			close(o.complete)
		}
	}
}
