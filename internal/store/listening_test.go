package store

import (
	"crypto/rand"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
)

// known spells each place as "chat:thread in space".
func known(c checker, threadsSince time.Time) found[[]string] {
	return pluck(got(c.Listening().Known(bot, threadsSince, 5)), func(p state.KnownPlace) string {
		return strings.TrimSuffix(strings.TrimSuffix(p.Chat+":"+p.Thread, ":")+" in "+p.Space, " in ")
	})
}

func (c checker) hear(place channels.Place, space string, at time.Time) {
	_, err := c.Receipts().Add(state.Receipt{Place: place, Space: space, MessageID: rand.Text(), Time: at})
	c.do(err)
}

func TestPlacesAreKnownFromMessagesAndSessions(t *testing.T) {
	inOneChange(t, func(c checker) {
		start := time.Now().Add(-24 * time.Hour)
		hour := func(n time.Duration) time.Time { return start.Add(n * time.Hour) }
		dm, thread := channels.Place{Account: bot, Chat: "D1", Direct: true}, channels.Place{Account: bot, Chat: "C1", Thread: "7"}
		c.hear(room, "T1", hour(0))
		c.do(c.Sessions().Add(state.Session{ID: "s", Place: thread, Created: hour(0).Add(time.Second)}))
		c.hear(dm, "", hour(1))
		c.hear(channels.Place{Account: channels.Account{Platform: bot.Platform, ID: "other"}, Chat: "C9"}, "", hour(1))
		known(c, start).is(c, []string{"D1", "C1:7 in T1", "C1 in T1"})
		got(c.Listening().Known(bot, start, 1)).is(c, []state.KnownPlace{{Place: dm}})

		c.hear(room, "T1", hour(2))
		c.hear(room, "T1", hour(0)) // as catching up brings it
		known(c, hour(1)).is(c, []string{"C1 in T1", "D1"})

		c.hear(dm, "", hour(3))
		c.do(c.Sessions().Append("s", []session.Event{{Seq: 1, Time: noon, Data: session.UserMessage{}}}))
		known(c, hour(25)).is(c, []string{"C1 in T1", "D1"})
		pluck(got(c.Listening().Known(bot, hour(4), 5)), func(p state.KnownPlace) bool { return p.Direct }).is(c, []bool{false, false, true})
	})
}

func TestAQuietChatIsKnownWhileItHasASession(t *testing.T) {
	inOneChange(t, func(c checker) {
		c.hear(channels.Place{Account: bot, Chat: "C2"}, "", noon.Add(time.Hour))
		c.do(c.Sessions().Add(state.Session{ID: "s", Place: channels.Place{Account: bot, Chat: "C1", Thread: "7"}, Created: noon}))
		c.do(listening{c.tx}.prune(noon.Add(decisionsKept - time.Hour)))
		known(c, noon.Add(time.Second)).is(c, []string{"C2", "C1"})
		c.do(listening{c.tx}.prune(noon.Add(2 * decisionsKept)))
		known(c, noon).is(c, []string{"C1"})
		c.do(c.Sessions().Remove("s"), listening{c.tx}.prune(noon.Add(3*decisionsKept)))
		known(c, noon).is(c, nil)
	})
}

func TestTheKnownPlacesAreReadFromTheNewest(t *testing.T) {
	const limit = 10
	db := postgresOpener(t).must(t)
	_, err := db.postgres.pool.Exec(t.Context(), `INSERT INTO known_places
		SELECT 'p', 'a', 'c' || i / 2, CASE WHEN i % 2 = 0 THEN '' ELSE 't' END, false, '', i, i FROM generate_series(1, 5000) AS i; ANALYZE known_places`)
	must(t, err)
	type step struct {
		Table string  `json:"Relation Name"`
		Rows  float64 `json:"Actual Rows"`
		Loops float64 `json:"Actual Loops"`
		Plans []step
	}
	var plans []struct{ Plan step }
	must(t, db.postgres.pool.QueryRow(t.Context(), "EXPLAIN (ANALYZE, FORMAT JSON) "+withDollars(selectKnown),
		pgx.QueryExecModeSimpleProtocol, "p", "a", 0, limit).Scan(&plans))
	var read float64
	for steps := []step{plans[0].Plan}; len(steps) > 0; steps = append(steps[1:], steps[0].Plans...) {
		if steps[0].Table != "" {
			read += steps[0].Rows * steps[0].Loops
		}
	}
	if t.Logf("%v rows are read for %d", read, limit); read < limit || read > 4*limit {
		t.Fail()
	}
}

func TestAMessageDoesNotWaitForAnotherInItsRoom(t *testing.T) {
	db := postgresOpener(t).must(t)
	hear := func(at time.Time) {
		must(t, db.Update(t.Context(), func(tx Tx) error {
			checker{tx, t}.hear(room, "", at)
			return nil
		}))
	}
	hear(noon)
	must(t, pgx.BeginFunc(t.Context(), db.postgres.pool, func(other pgx.Tx) error {
		_, err := other.Exec(t.Context(), `UPDATE known_places SET at = at + 1`)
		hear(noon.Add(time.Hour))
		return err
	}))
}

func TestNewShardsBeginAtTheEarliestGap(t *testing.T) {
	inOneChange(t, func(c checker) {
		l := c.Listening()
		until := func(hours time.Duration) state.Coverage {
			return state.Coverage{From: noon, Until: noon.Add(hours * time.Hour)}
		}
		shard := func(id, count int) state.Shard { return state.Shard{Account: bot, ID: id, Count: count} }
		got(l.Shards(bot)).is(c, 1)
		c.do(l.SetCoverage(shard(0, 1), until(1)), l.Reshard(bot, 1, 2), l.Reshard(bot, 1, 3))
		got(l.Shards(bot)).is(c, 2)
		got(l.Coverage(shard(1, 2))).is(c, until(1))

		c.do(l.SetCoverage(shard(0, 2), until(5)), l.SetCoverage(shard(1, 2), until(2)))
		got(l.Coverage(shard(0, 2))).is(c, until(5))
		c.do(l.Reshard(bot, 2, 3), l.SetCoverage(shard(0, 2), until(6)))
		for id := range 3 {
			got(l.Coverage(shard(id, 3))).is(c, until(2))
		}
	})
}

func TestNotesAndClaimsExpire(t *testing.T) {
	inOneChange(t, func(c checker) {
		l, past, future := c.Listening(), time.UnixMilli(1), time.Now().Add(time.Hour).Truncate(time.Second)
		c.do(l.SetNote(bot, "a", "old", future), l.SetNote(bot, "a", "new", future), l.SetNote(bot, "b", "gone", past))
		got(l.Note(bot, "a")).is(c, "new")
		got(l.Note(bot, "b")).is(c, "")
		got(l.Claim(bot, "c", past)).is(c, time.Time{})
		got(l.Claim(bot, "c", future)).is(c, time.Time{})
		got(l.Claim(bot, "c", future.Add(time.Hour))).is(c, future)
	})
}
