package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"parley/channels/channeltest"
)

// moreAccounts is the config for so many further bots, on Telegram.
func moreAccounts(t *testing.T, count int) string {
	var accounts []string
	for i := range count {
		bot := channeltest.NewTelegramWithToken(t, fmt.Sprintf("%d:another-token", 5000+i))
		accounts = append(accounts, fmt.Sprintf("{id: bot%d, %s}", i, credentials(bot)))
	}
	return "channels: {telegram: {accounts: [" + strings.Join(accounts, ", ") + "]}}"
}

// awaitLoads waits until the nodes have so many accounts connected, from the fewest to the most.
func (w *world) awaitLoads(nodes []*node, want ...int) {
	w.t.Helper()
	w.afterFailover(fmt.Sprint("the nodes have ", want, " accounts"), func() bool {
		var loads []int
		for _, n := range nodes {
			loads = append(loads, strings.Count(n.operator().get("channels"), `"connected"`))
		}
		slices.Sort(loads)
		return slices.Equal(loads, want)
	})
}

func movesFrom(nodes ...*node) (moves int) {
	for _, n := range nodes {
		moves += strings.Count(n.output.String(), "handing over")
	}
	return moves
}

func TestAnAccountMovesToANewNodeAndLosesNothing(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.inCluster(underLoad)
		w.write("behind.yaml", w.read("config.yaml")) // so only the busy account can move
		w.configure(strings.TrimSuffix(underLoad, "}") + ", " + moreAccounts(t, 3) + "}")
		nodes := []*node{w.startNode()}
		w.awaitLoads(nodes, 4)
		load := w.startTraffic(1000) // so that each is somebody's first DM, which no history brings back
		nodes = append(nodes, w.startNode("--config", "behind.yaml"))
		w.awaitLoads(nodes, 1, 3)
		load.goesOn("the move", 5)
		equal(t, "moves", movesFrom(nodes...), 1)
		equal(t, "questions answered twice", load.finish(nodes...), 0)
	})
}

func TestAccountsSpreadInTheFewestMoves(t *testing.T) {
	w := onTelegram(t)
	w.inCluster(moreAccounts(t, 5))
	first := w.startNode()
	w.awaitLoads([]*node{first}, 6)
	second := w.startNode()
	w.awaitLoads([]*node{first, second}, 3, 3)
	third := w.startNode()
	w.awaitLoads([]*node{first, second, third}, 2, 2, 2)
	first.kill()
	w.awaitLoads([]*node{second, third}, 3, 3)
	second.stop()
	w.awaitLoads([]*node{third}, 6)
	// A machine that stalls a node for seconds can add a move, but taking turns at a lease would add many.
	moves := movesFrom(first, second, third)
	if t.Log(moves, " moves"); moves < 5 || moves > 7 {
		t.Error("5 moves are needed")
	}
}

func TestANodeWithAWrongTokenKeepsNoAccount(t *testing.T) {
	w := onTelegram(t)
	w.inCluster(moreAccounts(t, 1))
	w.write("wrong.yaml", strings.NewReplacer(w.Tokens()[0], "4999:wrong", "another-token", "wrong").Replace(w.read("config.yaml")))
	healthy := w.startNode()
	w.awaitLoads([]*node{healthy}, 2)
	wrong := w.startNode("--config", "wrong.yaml")
	w.afterFailover("it has tried and given back both", func() bool { return strings.Count(wrong.output.String(), "this node cannot connect") >= 2 })
	w.awaitLoads([]*node{wrong, healthy}, 0, 2)
	has(t, w.askInDM(mia, "hello"), "re: hello")
	equal(t, "accounts that it shows as stopped", strings.Count(wrong.operator().get("channels"), `"stopped"`), 2)
}
