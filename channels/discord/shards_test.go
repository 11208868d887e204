package discord

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/channels"
	"parley/channels/channeltest"
)

// notes never expire, and have every claim granted.
type notes struct {
	mu     sync.Mutex
	values map[string]string
	claims []string
}

func (n *notes) Get(_ context.Context, name string) (string, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.values[name], nil
}

func (n *notes) Set(_ context.Context, name, value string, _ time.Duration) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.values[name] = value
	return nil
}

func (n *notes) Claim(_ context.Context, name string, _ time.Duration) (time.Duration, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.claims = append(n.claims, name)
	return 0, nil
}

// largeBench is a bot of three shards. Shard 0 has room 3, and the others the room of their number.
func largeBench(t *testing.T) (*bench, *notes) {
	b := newBench(t)
	b.SeparateRooms()
	b.Resize(channeltest.DiscordSize{Guilds: 3000})
	return b, &notes{values: map[string]string{}}
}

// become makes the bench a new process that has one shard.
func (b *bench) become(id int, shared *notes) *adapter {
	b.restart()
	b.adapter, _ = b.adapter.Split(3, shared)[id].(*adapter)
	return b.adapter
}

func TestWhenDiscordAsksForOtherShards(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		count         int
		before, after channeltest.DiscordSize
		want          int
	}{
		"it advises two":        {count: 1, before: channeltest.DiscordSize{Guilds: 1001}, want: 2},
		"it advises half":       {count: 4, before: channeltest.DiscordSize{Guilds: 2000}, want: 2},
		"sharding is required":  {count: 1, after: channeltest.DiscordSize{Guilds: 2501}, want: 3},
		"a shard is too large":  {count: 2, before: channeltest.DiscordSize{Guilds: 3000}, after: channeltest.DiscordSize{Guilds: 5001}, want: 6},
		"the count is not fine": {count: 3, before: channeltest.DiscordSize{Guilds: 3000}, after: channeltest.DiscordSize{Guilds: 3000, MultipleOf: 4}, want: 4},
	} {
		t.Run(name, func(t *testing.T) {
			b, ended := newBench(t), make(chan error, 1)
			b.Resize(c.before)
			go func() { ended <- b.adapter.Split(c.count, &notes{})[0].Listen(t.Context(), b.receiver) }()
			if c.after.Guilds > 0 {
				channeltest.Until(t, "it connects", b.Connected)
				b.Resize(c.after)
			}
			err := <-ended
			if wanted, ok := errors.AsType[*channels.ReshardError](err); !ok || wanted.Count != c.want {
				t.Errorf("want %d shards, got %v", c.want, err)
			}
		})
	}
}

func TestShardsShareBucketsAndAskOnce(t *testing.T) {
	b, shared := largeBench(t)
	b.override("GET", "/gateway/bot", answering(200, `{"shards":3,"session_start_limit":{"max_concurrency":2}}`))
	for _, each := range b.adapter.Split(3, shared) {
		part, _ := each.(*adapter)
		_, err := part.gateway.newSession(t.Context())
		must(t, err)
	}
	if !slices.Equal(shared.claims, []string{"identify 0", "identify 1", "identify 0"}) || b.asked("GET", "/gateway/bot") != 1 {
		t.Errorf("the claims are %q after %q", shared.claims, b.requests)
	}
}

func TestABotConnectsWithoutDiscordsAdvice(t *testing.T) {
	t.Parallel()
	for status, body := range map[int]string{404: `{}`, 502: ``, 200: `{"shards":1000000000}`} {
		t.Run(strconv.Itoa(status), func(t *testing.T) {
			b := newBench(t)
			b.override("GET", "/gateway/bot", answering(status, body))
			stop := b.listen()
			b.hear(channeltest.Saying{Text: "hello"})
			stop()

			b.become(2, &notes{}) // as was stored for a larger bot
			b.listen()
			if shards := b.Shards(); !slices.Contains(shards, [2]int{2, 3}) {
				t.Errorf("the shards are %v", shards)
			}
		})
	}
}

func TestAShardCatchesUpOnItsOwnRooms(t *testing.T) {
	b, shared := largeBench(t)
	own := b.say(2, "", "own")
	b.say(1, "", "another's")
	b.become(2, shared)
	b.listen()
	b.wantMissed(channels.Place{Chat: b.RoomID(1)}, time.Time{})
	b.wantMissed(channels.Place{Chat: channeltest.DiscordGuild}, time.Time{})
	b.wantMissed(channels.Place{Chat: own.Chat}, time.Time{}, "own")
}

func TestARoleCountsOnAnotherShard(t *testing.T) {
	b, shared := largeBench(t)
	b.options.Roles = []string{channeltest.DiscordStaffRole, "880000000000000009"} // of which one is in no guild
	b.become(1, shared)
	b.listen()
	first := b.become(0, shared)
	b.listen()
	channeltest.Until(t, "the role counts in a DM", func() bool {
		return slices.Equal(b.hear(channeltest.Saying{Text: "hello"}).Sender.Roles, b.options.Roles[:1])
	})
	if held, err := first.Roles(t.Context(), b.UserID(ada)); err == nil {
		t.Errorf("while a shard has not told, the roles are given as %q", held)
	}
	b.become(2, shared)
	b.listen()
	channeltest.Until(t, "the roles are certain", func() bool {
		held, err := first.Roles(t.Context(), b.UserID(ada))
		return err == nil && len(held) == 1
	})
	if asked := b.asked("GET", "/roles") + b.asked("GET", "/@me/guilds"); asked > 0 {
		t.Errorf("guilds were searched in %d requests", asked)
	}
}

func TestOtherProcessesAnswerAShardsCommand(t *testing.T) {
	b, shared := largeBench(t)
	b.become(2, shared)
	stop := b.listen()
	b.Invoke(ada, 2, "help")
	command := b.receiver.Await(t, "/help")
	stop()
	for _, text := range []string{"first", "second"} {
		b.become(0, shared)
		b.post(b.reply(channels.Address{Place: command.Place, Invocation: command.ID}, text))
	}
	if posts := b.Posts(); len(posts) != 2 || posts[0].Text != "first" || b.Thinking() > 0 || b.asked("POST", "/channels/") > 0 {
		t.Errorf("the posts are %+v after %q", posts, b.requests)
	}
	for name, value := range shared.values {
		if plain, _ := base64.StdEncoding.DecodeString(value); strings.Contains(value+string(plain), "interaction-secret") {
			t.Errorf("the note %q shows the token", name)
		}
	}
}

func TestAShardLearnsThatTheSenderWasRefusedAThread(t *testing.T) {
	b, shared := largeBench(t)
	b.RefuseThreads(1)
	b.become(0, shared)
	b.post(b.reply(b.question(), "beside it"))
	b.become(1, shared)
	b.listen()
	if b.hear(channeltest.Saying{Room: 1, Text: "next"}).CanStartThread {
		t.Error("it still counts on threads")
	}
}
