package discord

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"
	lru "github.com/hashicorp/golang-lru/v2"

	"parley/channels/internal/fresh"
)

const (
	longestTitle       = 100
	rememberedRefusals = 4096
	// While a room is barred its conversation keeps one session. Afterwards a thread is tried
	// again, in case the permissions have been mended.
	barredFor    = time.Hour
	threadRemedy = "give the bot's role Create Public Threads, Send Messages in Threads and Read Message History " +
		"in this channel, or set groupChat.threadMode to off"
)

// threads opens threads, and remembers where Discord would not.
type threads struct {
	api       *rest
	directory *directory
	sharding  *sharding
	logger    *slog.Logger
	now       func() time.Time
	barredAt  *lru.Cache[string, time.Time] // by room
	// barredElsewhere is what the process that sends has noted, for a bot with shards.
	barredElsewhere fresh.Cache[string]
	// refused has the threads that could not be used, so that all of one answer goes to the room.
	refused *lru.Cache[string, struct{}]
}

func newThreads(api *rest, known *directory, sharding *sharding, logger *slog.Logger) *threads {
	return &threads{
		api: api, directory: known, sharding: sharding, logger: logger, now: time.Now, barredElsewhere: fresh.New[string](rememberedRefusals),
		barredAt: newCache[time.Time](rememberedRefusals), refused: newCache[struct{}](rememberedRefusals),
	}
}

func barredNote(room string) string { return "no threads in " + room }

func (t *threads) barred(ctx context.Context, room string) bool {
	if since, barred := t.barredAt.Get(room); barred && t.now().Sub(since) < barredFor {
		return true
	}
	all := t.sharding.Load()
	if all == nil {
		return false
	}
	note, _ := t.barredElsewhere.Get(room, func() (string, error) { return all.notes.Get(ctx, barredNote(room)) }) // at worst a thread is tried in vain
	return note != ""
}

// open reports whether the thread on a message can be used, and starts it if need be. Calls may
// overlap: Discord starts one thread on a message, and tells the others that it exists.
func (t *threads) open(ctx context.Context, room, id, title string) (bool, error) {
	if t.refused.Contains(id) {
		return false, nil
	}
	if t.directory.channels.Contains(id) {
		return true, nil
	}
	title = cmp.Or(clip(strings.Join(strings.Fields(title), " "), longestTitle), "Thread")
	named := struct {
		Name string `json:"name"`
	}{title}
	err := t.api.do(ctx, request{method: http.MethodPost, path: messagePath(room, id) + "/threads", body: named})
	if err == nil || hasCode(err, discordgo.ErrCodeThreadAlreadyCreatedForThisMessage) {
		parent, _ := t.directory.channels.Get(room)
		t.directory.addChannel(channel{ID: id, Type: discordgo.ChannelTypeGuildPublicThread, Name: title, ParentID: room, GuildID: parent.GuildID})
		return true, nil
	}
	if !isRejected(err) {
		return false, err
	}
	// The thread may be there all the same: a person started it, or its message was deleted since.
	if _, missing := t.directory.channel(ctx, id); !isRejected(missing) {
		return missing == nil, missing
	}
	t.refuse(ctx, room, id, err)
	return false, nil
}

// refuse notes that a thread cannot be used. If the cause lies with the room, the room is barred.
func (t *threads) refuse(ctx context.Context, room, id string, cause error) {
	t.refused.Add(id, struct{}{})
	if !lacksPermission(cause) && !hasCode(cause, discordgo.ErrCodeCannotExecuteActionOnThisChannelType,
		discordgo.ErrCodeMaximumNumberOfActiveThreadsReached, discordgo.ErrCodeMaximumNumberOfActiveAnnouncementThreadsReached) {
		t.logger.Info("this message's thread cannot be used; answering in the room", "channel", room, "error", cause)
		return
	}
	if all := t.sharding.Load(); all != nil {
		_ = all.notes.Set(ctx, barredNote(room), "refused", barredFor) // or else at the next refusal
	}
	if warned, _ := t.barredAt.ContainsOrAdd(room, t.now()); warned {
		t.barredAt.Add(room, t.now())
		return
	}
	t.logger.Warn("Discord refuses threads in this channel; answering in the room", "channel", room, "error", cause, "remedy", threadRemedy)
}
