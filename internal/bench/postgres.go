package main

import (
	"context"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// cloudDistance is a usual round trip to a database in a cloud.
const cloudDistance = 2 * time.Millisecond

// medians returns the median of each figure that a trial measures.
func (b bench) medians(ctx context.Context, c conditions, measure func(*trial) []float64) (figures []float64, err error) {
	var trials [][]float64
	for i := 0; i < b.rounds && err == nil; i++ {
		err = b.parley.try(ctx, c, func(t *trial) { trials = append(trials, measure(t)) })
	}
	for i := 0; err == nil && i < len(trials[0]); i++ {
		var values []float64
		for _, trial := range trials {
			values = append(values, trial[i])
		}
		figures = append(figures, median(values))
	}
	return figures, err
}

func (b bench) postgres(ctx context.Context) (rows []row, err error) {
	least, most := func(n float64) target { return target{least: n, absolute: true} }, func(n float64) target { return target{most: n, absolute: true} }
	for _, setup := range []struct {
		name     string
		nodes    int
		distance time.Duration
		conditions
		reply, rate target
	}{
		{name: "Postgres nearby, one node", nodes: 1, rate: least(700)},
		{name: "Postgres 2 ms away, one node", nodes: 1, distance: cloudDistance, reply: most(30), rate: least(300)},
		{name: "Postgres 2 ms away, one node, with a budget", nodes: 1, distance: cloudDistance, conditions: conditions{priced: true}, reply: most(30), rate: least(300)},
		{name: "Postgres 2 ms away, three nodes", nodes: 3, distance: cloudDistance, reply: most(30), rate: least(300)},
	} {
		b.parley.nodes, b.parley.distance = setup.nodes, setup.distance
		figures, err := b.medians(ctx, setup.conditions, (*trial).onPostgres)
		if err != nil {
			return nil, err
		}
		rows = append(rows,
			row{name: setup.name + ": reply latency, median", unit: "%.1f ms", value: figures[0], target: setup.reply},
			row{name: setup.name + ": 1,000 chats at once", unit: "%.0f turns/s", value: figures[1], target: setup.rate},
			row{name: setup.name + ": CPU for a turn", unit: "%.2f ms", value: figures[2], base: figures[3], baseName: "the whole machine"})
		if setup.priced {
			rows = append(rows, row{name: setup.name + ": round trips of a turn", unit: "%.1f", value: figures[4], base: figures[5], baseName: "in a burst"})
		}
	}
	return rows, nil
}

// onPostgres returns the latency, the rate, the CPU time of Parley and of the machine, and a turn's round trips alone and in a burst.
func (t *trial) onPostgres() []float64 {
	const inARow = 40
	roundTrips := func(turns int, work func()) float64 {
		if t.wire == nil {
			work()
			return 0
		}
		before := t.wire.RoundTrips()
		work()
		return float64(t.wire.RoundTrips()-before) / float64(turns)
	}
	latency := t.latency(warmUpChat)
	alone := roundTrips(inARow, func() {
		for range inARow {
			t.ask(warmUpChat, 1)
		}
	})
	var rate, own float64
	busy := t.machineCPU()
	inBurst := roundTrips(few, func() { own = t.cpuPerTurn(few, func() { rate = t.rate(few) }) })
	return []float64{latency, rate, own, milliseconds(t.machineCPU()-busy) / few, alone, inBurst}
}

// machineCPU returns how long its processors have been busy.
func (t *trial) machineCPU() time.Duration {
	proc, err := procfs.NewDefaultFS()
	var stat procfs.Stat
	if err == nil {
		stat, err = proc.Stat()
	}
	if err != nil {
		t.fail(err)
	}
	cpu := stat.CPUTotal
	return time.Duration((cpu.User + cpu.Nice + cpu.System + cpu.IRQ + cpu.SoftIRQ) * float64(time.Second))
}

// failover has 10,000 messages wait behind a slow model when all nodes die, and as many new ones start.
func (b bench) failover(ctx context.Context) ([]row, error) {
	b.parley.nodes, b.parley.distance = 2, cloudDistance
	r := row{name: "Killed with 10,000 messages waiting for a 2 s model: until a new one is answered", unit: "%.1f s", target: target{most: 30, absolute: true}}
	err := b.parley.try(ctx, conditions{modelDelay: 2 * time.Second}, func(t *trial) {
		t.model.stalled.Store(true)
		t.telegram.ask("", firstChat, many)
		for end := time.Now().Add(patience); t.telegram.unconfirmed() > 0 && t.ctx.Err() == nil && time.Now().Before(end); {
			t.pause(100 * time.Millisecond)
		}
		t.stop(syscall.SIGKILL)
		t.model.stalled.Store(false)
		killed := time.Now()
		t.start()
		t.ask(firstChat+many, 1)
		r.value = time.Since(killed).Seconds()
	})
	return []row{r}, err
}
