package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/channels/channeltest"
)

// threeShards has each in a bucket of its own. Shard 0 has room 3, and the others the room of their number.
var threeShards = channeltest.DiscordSize{Guilds: 3000, MaxConcurrency: 16}

func onDiscordInThreeGuilds(t *testing.T) (*world, *channeltest.Discord) {
	t.Parallel()
	discord := channeltest.NewDiscord(t)
	discord.SeparateRooms()
	return newWorld(t, discord), discord
}

// askEverywhere writes in each room and a DM, and returns what waits for the answers.
func (w *world) askEverywhere(text string) (await func()) {
	for room := range 4 {
		w.Say(saying{From: mia, Room: room, Mention: room > 0, Text: fmt.Sprint(text, " in ", room)})
	}
	return func() {
		w.t.Helper()
		w.afterFailover("all are answered: "+text, func() bool { return len(w.postsWith("re: "+text)) >= 4 })
	}
}

func TestAGrowingBotShardsAndMissesNothing(t *testing.T) {
	w, discord := onDiscordInThreeGuilds(t)
	w.start(underLoad)
	w.askEverywhere("small")()

	discord.Resize(threeShards)
	w.askEverywhere("between")()
	w.until("three shards are connected", func() bool { return slices.Equal(discord.Shards(), [][2]int{{0, 3}, {1, 3}, {2, 3}}) })
	w.askEverywhere("large")()
	api := operatorClient{w, healthAddress.FindStringSubmatch(w.output.String())[1], strings.TrimSpace(w.mustCLI("token", "show"))}
	api.awaitIn("channels", `"state":"connected"`, `"shards":["connected","connected","connected"]`)
	equal(t, "times that the commands were registered", discord.MenusSet(), 1)

	w.stop()
	missed := w.askEverywhere("stopped")
	w.restart()
	missed()
	w.stop()
	equal(t, "posts", len(w.Posts()), 16)
	equal(t, "reshardings, with none at the restart", strings.Count(w.output.String(), "account resharded"), 1)

	discord.Resize(channeltest.DiscordSize{}) // as with a small bot's token
	missed = w.askEverywhere("swapped")
	w.restart()
	missed()
	equal(t, "shards", fmt.Sprint(discord.Shards()), "[[0 1]]")
}

func TestShardsSpreadOverTheNodesAndOutlastOne(t *testing.T) {
	w, discord := onDiscordInThreeGuilds(t)
	discord.Resize(channeltest.DiscordSize{Guilds: 2000, MaxConcurrency: 1})
	w.inCluster(underLoad)
	nodes := []*node{w.startConnectedNode(), w.startNode()}
	holding := func(shards string) int {
		return slices.IndexFunc(nodes, func(n *node) bool { return strings.Contains(n.operator().get("channels"), shards) })
	}
	sender, listener := -1, -1
	w.afterFailover("each node has a shard", func() bool {
		sender, listener = holding(`["connected","standby"]`), holding(`["standby","connected"]`)
		return sender >= 0 && listener >= 0
	})
	w.askEverywhere("spread")()
	w.Invoke(gus, 2, "whoami") // of two shards, the second has this room
	w.await(w.UserID(gus))
	equal(t, "commands left thinking", discord.Thinking(), 0)
	nodes[listener].operator().awaitIn("/metrics", `outcome="sent",platform="discord"} 0`)

	nodes[listener].kill()
	w.askEverywhere("killed")()
	nodes[sender].operator().awaitIn("channels", `["connected","connected"]`)
	nodes[sender].stop()
	equal(t, "posts", len(w.Posts()), 9)
	// Discord's 5 s would make this a timed test, and without a bucket the first two come at once.
	if closest := discord.ClosestIdentifies(); closest < 2*time.Second {
		t.Errorf("two identifies were %v apart", closest)
	}
}
