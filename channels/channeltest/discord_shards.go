package channeltest

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"
)

const (
	discordInvalidShard, discordShardingRequired = 4010, 4011
	discordGuildsOfAShard, discordAdvisedGuilds  = 2500, 1000
	discordIdentifyEvery                         = 5 * time.Second
)

// DiscordSize is how large a bot is. The zero value is a small one, whose identifies are not paced.
type DiscordSize struct {
	// Guilds is how many it counts as being in.
	Guilds         int
	MaxConcurrency int
	// MultipleOf is the number that Discord assigns to a very large bot.
	MultipleOf int
}

// discordShard is an id and a count.
type discordShard [2]int

func (s discordShard) has(guildID string) bool {
	id, _ := strconv.ParseUint(guildID, 10, 64) // an event without a guild goes to shard 0
	return int((id>>22)%uint64(s[1])) == s[0]
}

func (s DiscordSize) advisedShards() int {
	step := max(s.MultipleOf, 1)
	return step * max((s.Guilds+discordAdvisedGuilds*step-1)/(discordAdvisedGuilds*step), 1)
}

// refusal returns a close code, or 0.
func (s DiscordSize) refusal(shard discordShard) int {
	switch id, count := shard[0], shard[1]; {
	case id < 0 || id >= count || count%max(s.MultipleOf, 1) != 0:
		return discordInvalidShard
	case s.Guilds > count*discordGuildsOfAShard:
		return discordShardingRequired
	}
	return 0
}

// Resize changes the bot's size, and ends the sessions that no longer fit it.
func (d *Discord) Resize(size DiscordSize) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.size = size
	for shard, session := range d.sessions {
		if code := size.refusal(shard); code != 0 {
			session.close(code)
			delete(d.sessions, shard)
		}
	}
}

// SeparateRooms gives each room a guild of its own, before a bot connects. Of three shards, shard 0 then has
// room 3, shard 1 has room 1, which stays in [DiscordGuild] with the roles, and shard 2 has room 2.
func (d *Discord) SeparateRooms() {
	d.mu.Lock()
	defer d.mu.Unlock()
	first, _ := strconv.ParseUint(DiscordGuild, 10, 64) // it is a number
	for room := 2; room <= discordRooms; room++ {
		channel := d.channels[d.RoomID(room)]
		channel.GuildID = strconv.FormatUint(first+uint64(room-1)<<22, 10)
		d.channels[channel.ID], d.guilds = channel, append(d.guilds, channel.GuildID)
	}
}

// Shards returns the id and count of each that is connected, in order.
func (d *Discord) Shards() (connected [][2]int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, shard := range slices.SortedFunc(maps.Keys(d.sessions), func(a, b discordShard) int { return cmp.Or(a[1]-b[1], a[0]-b[0]) }) {
		if d.sessions[shard].socket != nil {
			connected = append(connected, shard)
		}
	}
	return connected
}

// ClosestIdentifies returns the shortest time that has passed between two of one bucket.
func (d *Discord) ClosestIdentifies() time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	return cmp.Or(d.closestIdentifies, math.MaxInt64)
}

// takeBucket reports whether a shard may identify now. It needs d.mu to be held.
func (d *Discord) takeBucket(shard discordShard) bool {
	if d.size.MaxConcurrency == 0 {
		return true
	}
	bucket := shard[0] % d.size.MaxConcurrency
	gap := time.Since(d.identified[bucket])
	if d.closestIdentifies = min(cmp.Or(d.closestIdentifies, gap), gap); gap < discordIdentifyEvery {
		return false
	}
	d.identified[bucket] = time.Now()
	return true
}
