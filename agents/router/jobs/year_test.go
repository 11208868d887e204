package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"parley/agents"
	"parley/agents/llm"
	"parley/agents/router/delivery"
	"parley/agents/router/gate"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/channels"
	"parley/heartbeat"
	"parley/internal/store"
	"parley/scope"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// counter is a channel that counts what it is given to send.
type counter struct {
	channels.Channel
	mu   sync.Mutex
	sent map[string]int
}

func (*counter) Account() channels.Account { return channels.Account{Platform: channels.Slack} }
func (*counter) Limits() channels.Limits   { return channels.Limits{} }

func (c *counter) Send(_ context.Context, reply channels.Reply) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sent[reply.Chunk.Plain]++
	return "1", nil
}

type echoModels struct{}

func (echoModels) Successors(string) []string { return nil }

func (echoModels) Open(string) (llm.Model, error) { return llm.Echo(), nil }

// simulation is a scheduler on the real store, whose clock moves only when it is told to.
type simulation struct {
	t         *testing.T
	jobs      *Jobs
	courier   *delivery.Courier
	chat      *counter
	scheduler *scheduler
	// ledger keeps the entries that a job's bounded history has dropped.
	ledger map[string]map[int64]state.Run
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func simulate(t *testing.T, schedules ...heartbeat.Job) *simulation {
	t.Parallel()
	db, dir, logger := must(store.OpenMemory(t.Context())), t.TempDir(), slog.New(slog.DiscardHandler)
	agent := must(agents.New(agents.Settings{ID: "main", Scope: must(scope.New("main", dir, scope.Settings{})), Models: echoModels{}}))
	s := &simulation{t: t, chat: &counter{sent: map[string]int{}}, ledger: map[string]map[int64]state.Run{}}
	for i, job := range schedules {
		schedules[i].Agent, schedules[i].Message, schedules[i].Target, schedules[i].To = "main", job.ID, "slack", "C1"
		s.ledger[job.ID] = map[int64]state.Run{}
	}
	shared := &txn.DB{Store: db.ForRouter(), Registry: agents.NewRegistry(t.Context(), 1, nil, logger)}
	s.courier = delivery.New(t.Context(), shared, nil, logger)
	shared.Courier = s.courier
	s.jobs = &Jobs{
		DB: shared, Configured: Configured(nil, schedules, time.UTC), Composer: s.courier.Composer(""), Timezone: time.UTC, Logger: logger,
		Gate: gate.Gate{Accounts: setup.Accounts{{Channel: s.chat}}, Agents: setup.Agents{Configured: []setup.Agent{{Agent: agent, Runner: func() scope.Runner { return nil }}}}},
	}
	s.courier.SetAccounts(s.jobs.Gate.Accounts)
	t.Cleanup(func() {
		s.courier.Wait()
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	s.restart()
	return s
}

func (s *simulation) restart() { s.scheduler = newScheduler(s.jobs) }

// look lets the scheduler work at one moment, and returns when the next job wakes.
func (s *simulation) look(now time.Time) time.Time {
	ctx := s.t.Context()
	must(s.scheduler.look(ctx, now))
	for range len(s.scheduler.attending) {
		id := <-s.scheduler.done
		delete(s.scheduler.attending, id)
		for _, run := range must(txn.Read(ctx, s.jobs.DB, func(tx Tx) ([]state.Run, error) { return History(tx, id) })) {
			s.ledger[id][run.Slot.Unix()] = run
		}
	}
	s.courier.Wait()
	waking := must(txn.Read(ctx, s.jobs.DB, func(tx Tx) ([]state.Job, error) { return tx.Jobs().Waking(now.AddDate(1, 0, 0), 1) }))
	return append(waking, state.Job{})[0].Wake()
}

// check requires that the ledger covers each slot exactly once, and that the chat has had each run.
func (s *simulation) check(id string, slots []time.Time) (sent, missed int) {
	covered := 0
	for _, slot := range slots {
		if run, begins := s.ledger[id][slot.Unix()]; begins {
			if covered+run.Slots > len(slots) || !slots[covered].Equal(slot) || !slots[covered+run.Slots-1].Equal(run.LastSlot) {
				s.t.Fatalf("%s: after %d slots, %+v does not go on where the entry before it ends", id, covered, run)
			}
			covered += run.Slots
		}
	}
	for _, run := range s.ledger[id] {
		switch run.Outcome {
		case state.RunSent:
			sent += run.Slots
		case state.RunMissed:
			missed += run.Slots
		}
	}
	if covered != len(slots) || sent+missed != len(slots) || s.chat.sent[id] != sent {
		s.t.Errorf("%s: of %d slots, %d are covered, %d run and %d missed; the chat got %d", id, len(slots), covered, sent, missed, s.chat.sent[id])
	}
	return sent, missed
}

// daily finds the first moment of each day at which the clock shows a time of day or a later one.
func daily(from, until time.Time, zone string, timeOfDay string, days ...time.Weekday) (slots []time.Time) {
	location, done := must(time.LoadLocation(zone)), ""
	for now := from.Add(-24 * time.Hour); !now.After(until); now = now.Add(15 * time.Minute) {
		if local := now.In(location); local.Format(time.DateOnly) > done && local.Format("15:04") >= timeOfDay {
			if done = local.Format(time.DateOnly); now.After(from) && (days == nil || slices.Contains(days, local.Weekday())) {
				slots = append(slots, now)
			}
		}
	}
	return slots
}

func cronJob(id, spec, zone string) heartbeat.Job {
	return heartbeat.Job{ID: id, Settings: heartbeat.Settings{Cron: spec, Timezone: zone, CatchUpAge: 6 * time.Hour}}
}

func TestEverySlotOfAYearIsRunOrMissedExactlyOnce(t *testing.T) {
	t.Parallel()
	const interval = 19 * time.Hour
	start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	end := start.AddDate(1, 0, 0)
	slots := map[string][]time.Time{
		"gap":      daily(start, end, "America/New_York", "02:15"),
		"repeat":   daily(start, end, "Europe/Berlin", "02:30", time.Saturday, time.Sunday),
		"halfhour": daily(start, end, "Australia/Lord_Howe", "02:15", time.Sunday),
		"midnight": daily(start, end, "America/Santiago", "00:00", time.Sunday),
	}
	for slot := start.Add(interval); !slot.After(end); slot = slot.Add(interval) {
		if hour := slot.In(must(time.LoadLocation("Asia/Kolkata"))).Hour(); hour >= 22 || hour < 6 {
			slots["interval"] = append(slots["interval"], slot)
		}
	}
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := simulate(t,
				cronJob("gap", "15 2 * * *", "America/New_York"), cronJob("repeat", "30 2 * * sat,7", "Europe/Berlin"),
				cronJob("halfhour", "CRON_TZ=Australia/Lord_Howe 15 2 * * sun", ""), cronJob("midnight", "@weekly", "America/Santiago"),
				heartbeat.Job{ID: "interval", Settings: heartbeat.Settings{
					Every: interval, Timezone: "Asia/Kolkata", ActiveHours: heartbeat.ActiveHours{Start: "22:00", End: "06:00"},
				}})
			random := rand.New(rand.NewPCG(seed, 0))
			for now := start; now.Before(end); {
				switch next := s.look(now); random.IntN(20) {
				case 0: // down for up to days
					s.restart()
					now = now.Add(time.Duration(random.Int64N(int64(100 * time.Hour))))
				case 1: // down over the next slot
					s.restart()
					now = next.Add(time.Duration(random.Int64N(int64(8 * time.Hour))))
				case 2: // started again at once, with the clock a little behind
					s.restart()
					now = now.Add(-time.Minute)
				default:
					now = next
				}
			}
			s.look(end)
			for id, want := range slots {
				if sent, missed := s.check(id, want); missed == 0 || sent < missed {
					t.Errorf("%s: with %d runs and %d misses, the year did not try both", id, sent, missed)
				}
			}
		})
	}
}

func TestAClockThatLeapsBackNeitherStallsNorRepeatsAJob(t *testing.T) {
	s := simulate(t, cronJob("daily", "0 9 * * *", ""))
	day := func(n int) time.Time { return time.Date(2027, 6, n, 9, 0, 0, 0, time.UTC) }
	s.look(day(20).Add(-time.Hour))
	s.look(day(20))
	if next := s.look(day(19).Add(-time.Hour)); !next.Equal(day(19)) {
		t.Errorf("after the leap it waits until %v", next)
	}
	for n := 19; n <= 21; n++ {
		s.look(day(n))
	}
	if sent := s.chat.sent["daily"]; sent != 3 {
		t.Errorf("three days had %d runs", sent)
	}
}

func TestFailuresBackOffAndThenPause(t *testing.T) {
	job := cronJob("broken", "* * * * *", "")
	job.Check = "true" // the agent has no sandbox
	s := simulate(t, job)
	start := time.Date(2027, 6, 1, 0, 0, 0, 0, time.UTC)
	var (
		failed []int
		stored state.Job
	)
	for minute := range 30 {
		s.look(start.Add(time.Duration(minute) * time.Minute))
		stored = must(txn.Read(t.Context(), s.jobs.DB, func(tx Tx) (state.Job, error) { return tx.Jobs().Get("broken") }))
		if stored.Failures > len(failed) {
			failed = append(failed, minute)
		}
	}
	if !slices.Equal(failed, []int{1, 2, 4, 8, 16}) || !stored.Paused || stored.Settings.Check != "" {
		t.Errorf("it failed in the minutes %v, and is stored as %+v", failed, stored)
	}
}

func TestAPauseByHandLeavesNothingToMakeUpFor(t *testing.T) {
	s := simulate(t, cronJob("held", "* * * * *", ""))
	paused := now().Add(-time.Hour)
	s.look(paused)
	if err := errors.Join(s.jobs.Pause(t.Context(), "held"), s.jobs.Resume(t.Context(), "held")); err != nil {
		t.Fatal(err)
	}
	s.look(now().Add(time.Minute))
	if len(s.ledger["held"]) == 0 {
		t.Error("it has not run again")
	}
	for _, run := range s.ledger["held"] {
		if run.Slot.Before(paused.Add(time.Hour)) {
			t.Errorf("the pause has left %+v", run)
		}
	}
}

func TestABackOffDoesNotOutlastAClockThatLeapsBack(t *testing.T) {
	job := cronJob("broken", "* * * * *", "")
	job.Check = "true" // the agent has no sandbox
	s := simulate(t, job)
	right := time.Date(2027, 6, 1, 0, 0, 0, 0, time.UTC)
	for _, start := range []time.Time{right.AddDate(1, 0, 0), right} {
		s.look(start)
		s.look(start.Add(time.Minute))
	}
	if stored := must(txn.Read(t.Context(), s.jobs.DB, func(tx Tx) (state.Job, error) { return tx.Jobs().Get("broken") })); stored.Failures != 2 {
		t.Errorf("it was not tried after the leap, and is stored as %+v", stored)
	}
}
