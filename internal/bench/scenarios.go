package main

import (
	"context"
	"slices"
	"syscall"
	"time"
)

// bench measures Parley beside the relay.
type bench struct {
	parley, relay subject
	// rounds is how many trials a median is taken of.
	rounds int
}

type scenario struct {
	name string
	run  func(bench, context.Context) ([]row, error)
	// onPostgres says that it needs a server, and has targets for that.
	onPostgres bool
}

var scenarios = []scenario{
	{name: "latency", run: bench.latency}, {name: "budget", run: bench.budget}, {name: "chatter", run: bench.chatter},
	{name: "burst", run: bench.burst}, {name: "throughput", run: bench.throughput}, {name: "scale", run: bench.scale},
	{name: "footprint", run: bench.footprint}, {name: "crash", run: bench.crash}, {name: "sessions", run: bench.sessions},
	{name: "history", run: bench.history}, {name: "knowledge", run: bench.knowledge},
	{name: "postgres", run: bench.postgres, onPostgres: true}, {name: "failover", run: bench.failover, onPostgres: true},
}

const (
	few, many = 1000, 10_000
	// A cost that grows by less than this over ten times the data is noise, or the depth of an index.
	levelCost = 1.25
)

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// compare fills in a row with the medians of both programs, which take turns so that they share any noise.
func (b bench) compare(ctx context.Context, r row, c conditions, measure func(*trial) float64) ([]row, error) {
	var ours, relays []float64
	for range b.rounds {
		if err := b.parley.try(ctx, c, func(t *trial) { ours = append(ours, measure(t)) }); err != nil {
			return nil, err
		}
		if err := b.relay.try(ctx, c, func(t *trial) { relays = append(relays, measure(t)) }); err != nil {
			return nil, err
		}
	}
	r.value, r.base, r.baseName = median(ours), median(relays), "relay"
	return []row{r}, nil
}

// latency returns the median time, in milliseconds, that a reply takes in a chat.
func (t *trial) latency(chat int) float64 {
	var took []float64
	for range 40 {
		took = append(took, milliseconds(t.ask(chat, 1)))
		t.pause(100 * time.Millisecond)
	}
	return median(took)
}

func (b bench) latency(ctx context.Context) ([]row, error) {
	r := row{name: "Reply latency, median", unit: "%.1f ms", target: target{most: 3.5}}
	return b.compare(ctx, r, conditions{}, func(t *trial) float64 { return t.latency(warmUpChat) })
}

func (b bench) budget(ctx context.Context) ([]row, error) {
	r := row{name: "Reply latency for a guest, with a priced model and the default budget", unit: "%.1f ms", target: target{most: 3.5}}
	return b.compare(ctx, r, conditions{priced: true}, func(t *trial) float64 { return t.latency(warmUpChat) })
}

// chatter is not compared with the relay, which would answer every message.
func (b bench) chatter(ctx context.Context) ([]row, error) {
	var quiet, busy []float64
	for range b.rounds {
		if err := b.parley.try(ctx, conditions{}, func(t *trial) { quiet = append(quiet, t.latency(room)) }); err != nil {
			return nil, err
		}
		if err := b.parley.try(ctx, conditions{}, func(t *trial) {
			t.amidChatter(1000, func() { busy = append(busy, t.latency(room)) })
		}); err != nil {
			return nil, err
		}
	}
	return []row{{name: "Reply latency in a room with 1,000 messages a second", unit: "%.1f ms", value: median(busy), base: median(quiet), baseName: "a quiet room"}}, nil
}

func (b bench) burst(ctx context.Context) ([]row, error) {
	r := row{name: "200 chats at once, 1 s model: last reply", unit: "%.2f s", target: target{most: 1.08}}
	return b.compare(ctx, r, conditions{modelDelay: time.Second}, func(t *trial) float64 { return t.ask(firstChat, 200).Seconds() })
}

func (t *trial) rate(chats int) float64 { return float64(chats) / t.ask(firstChat, chats).Seconds() }

func (b bench) throughput(ctx context.Context) ([]row, error) {
	r := row{name: "1,000 chats at once", unit: "%.0f turns/s", target: target{least: 0.45}}
	return b.compare(ctx, r, conditions{}, func(t *trial) float64 { return t.rate(few) })
}

func (b bench) scale(ctx context.Context) ([]row, error) {
	var small, large, peaks []float64
	for range b.rounds {
		if err := b.parley.try(ctx, conditions{}, func(t *trial) { small = append(small, t.rate(few)) }); err != nil {
			return nil, err
		}
		if err := b.parley.try(ctx, conditions{}, func(t *trial) {
			large = append(large, t.rate(many))
			peaks = append(peaks, t.usage().peak)
		}); err != nil {
			return nil, err
		}
	}
	return []row{
		{name: "10,000 chats at once", unit: "%.0f turns/s", value: median(large), base: median(small), baseName: "1,000 chats", target: target{least: 0.9}},
		{name: "10,000 chats at once: peak memory", unit: "%.0f MiB", value: slices.Max(peaks), target: target{most: 150, absolute: true}},
	}, nil
}

func (b bench) footprint(ctx context.Context) ([]row, error) {
	restart := func(t *trial) float64 {
		t.stop(syscall.SIGTERM)
		return milliseconds(t.start())
	}
	start, err := b.compare(ctx, row{name: "Start to first poll", unit: "%.1f ms", target: target{most: 6}}, conditions{},
		func(t *trial) float64 { return median([]float64{restart(t), restart(t), restart(t)}) })
	if err != nil {
		return nil, err
	}
	idle, err := b.compare(ctx, row{name: "Idle memory, 2 s after a turn", unit: "%.1f MiB", target: target{most: 32, absolute: true}}, conditions{},
		func(t *trial) float64 {
			restart(t)
			t.ask(warmUpChat, 1)
			t.pause(2 * time.Second)
			return t.usage().resident
		})
	return append(start, idle...), err
}

func (b bench) crash(ctx context.Context) ([]row, error) {
	const chats = 50
	r := row{name: "Killed during 50 calls to a 2 s model: restart to last reply", unit: "%.1f s", target: target{most: 5, absolute: true}}
	err := b.parley.try(ctx, conditions{modelDelay: 2 * time.Second}, func(t *trial) {
		t.model.asked.Store(0)
		asked := t.telegram.ask("", firstChat, chats)
		for end := time.Now().Add(patience); t.model.asked.Load() < chats && t.ctx.Err() == nil && time.Now().Before(end); {
			t.pause(10 * time.Millisecond)
		}
		t.stop(syscall.SIGKILL)
		restarted := time.Now()
		t.start()
		r.value = t.await(asked.ended, "an answer").Sub(restarted).Seconds()
		t.pause(3 * time.Second) // in which a second answer would fail the trial
	})
	return []row{r}, err
}

// sessions has the daily limits on, since their totals are what could grow with the number of people.
func (b bench) sessions(ctx context.Context) ([]row, error) {
	const atOnce = 100
	r := row{name: "CPU for a turn among 10,000 sessions, with daily limits", unit: "%.2f ms", baseName: "among 1,000", target: target{most: levelCost}}
	err := b.parley.try(ctx, conditions{budgets: true}, func(t *trial) {
		revisit := func(first, stride int) float64 {
			return t.cpuPerTurn(few, func() {
				for group := range few / atOnce {
					t.ask(first+group*stride, atOnce)
				}
			})
		}
		t.ask(firstChat, few)
		r.base = revisit(firstChat, atOnce)
		t.ask(firstChat+few, many-few)
		r.value = revisit(firstChat+few, (many-few)/(few/atOnce))
	})
	return []row{r}, err
}

// history has a window so small that each thousand turns span several compactions.
func (b bench) history(ctx context.Context) ([]row, error) {
	r := row{name: "CPU for a turn, turns 9,001 to 10,000 of a session", unit: "%.2f ms", baseName: "turns 1 to 1,000", target: target{most: levelCost}}
	err := b.parley.try(ctx, conditions{contextWindow: 8000}, func(t *trial) {
		for thousand := range many / few {
			r.value = t.cpuPerTurn(few, func() {
				for range few {
					t.ask(firstChat, 1)
				}
			})
			if thousand == 0 {
				r.base = r.value
			}
		}
	})
	return []row{r}, err
}
