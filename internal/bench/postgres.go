package main

import (
	"context"
	"errors"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/procfs"
)

// cloudDistance is a usual round trip to a database in a cloud.
const cloudDistance = 2 * time.Millisecond

// onPostgres is what a trial finds there.
type onPostgres struct {
	// roundTrip, latency, cpu and machineCPU are in milliseconds, and the last two for a turn.
	roundTrip, latency, rate, cpu, machineCPU float64
	// alone and inBurst count a turn's round trips.
	alone, inBurst float64
}

func (b bench) postgres(ctx context.Context) (rows []row, err error) {
	soon, fast := target{most: 30, absolute: true}, target{least: 300, absolute: true}
	for _, setup := range []struct {
		name     string
		nodes    int
		distance time.Duration
		conditions
		reply, rate target
	}{
		{name: "Postgres nearby, one node", nodes: 1, rate: target{least: 700, absolute: true}},
		{name: "2 ms away, one node", nodes: 1, distance: cloudDistance, reply: soon, rate: fast},
		{name: "2 ms away, one node, guests' budget", nodes: 1, distance: cloudDistance, conditions: conditions{priced: true}, reply: soon, rate: fast},
		{name: "2 ms away, three nodes", nodes: 3, distance: cloudDistance, reply: soon, rate: fast},
	} {
		b.parley.nodes, b.parley.distance = setup.nodes, setup.distance
		var trials []onPostgres
		for range b.rounds {
			if err := b.parley.try(ctx, setup.conditions, func(t *trial) { trials = append(trials, t.onPostgres()) }); err != nil {
				return nil, err
			}
		}
		m := medians(trials)
		rows = append(rows,
			row{name: setup.name + ": reply latency, median", unit: "%.1f ms", value: m.latency, base: m.roundTrip, baseName: "a round trip", target: setup.reply},
			row{name: setup.name + ": 1,000 chats at once", unit: "%.0f turns/s", value: m.rate, target: setup.rate})
		if setup.distance == 0 {
			rows = append(rows, row{name: setup.name + ": CPU for a turn", unit: "%.2f ms", value: m.cpu, base: m.machineCPU, baseName: "the whole machine"})
		} else if setup.priced {
			rows = append(rows, row{name: setup.name + ": round trips of a turn", unit: "%.1f", value: m.alone, base: m.inBurst, baseName: "in a burst"})
		}
	}
	return rows, nil
}

func medians(trials []onPostgres) (m onPostgres) {
	figures := func(o *onPostgres) []*float64 {
		return []*float64{&o.roundTrip, &o.latency, &o.rate, &o.cpu, &o.machineCPU, &o.alone, &o.inBurst}
	}
	for i, figure := range figures(&m) {
		var values []float64
		for _, trial := range trials {
			values = append(values, *figures(&trial)[i])
		}
		*figure = median(values)
	}
	return m
}

func (t *trial) onPostgres() (o onPostgres) {
	const warmUp, inARow = 200, 40
	t.ask(firstChat+few, warmUp) // which opens the connections, and has Postgres plan the statements
	t.pause(settle)
	o.roundTrip, o.latency = t.roundTrip(), t.latency(warmUpChat)
	o.alone = t.roundTripsPerTurn(inARow, func() {
		for range inARow {
			t.ask(warmUpChat, 1)
		}
	})
	before := t.machineCPU()
	o.inBurst = t.roundTripsPerTurn(few, func() { o.cpu = t.cpuPerTurn(few, func() { o.rate = t.rate(few) }) })
	o.machineCPU = milliseconds(t.machineCPU()-before) / few
	return o
}

// roundTrip returns the time that one really takes through the wire, whose timers are never early.
func (t *trial) roundTrip() float64 {
	if t.wire == nil {
		return 0
	}
	conn, err := pgx.Connect(t.ctx, t.wire.URL)
	if err != nil {
		t.fail(err)
		return 0
	}
	var took []float64
	for range 21 {
		began := time.Now()
		err = errors.Join(err, conn.Ping(t.ctx))
		took = append(took, milliseconds(time.Since(began)))
	}
	if err = errors.Join(err, conn.Close(t.ctx)); err != nil {
		t.fail(err)
	}
	return median(took)
}

func (t *trial) roundTripsPerTurn(turns int, work func()) float64 {
	if t.wire == nil {
		work()
		return 0
	}
	before := t.wire.RoundTrips()
	work()
	return float64(t.wire.RoundTrips()-before) / float64(turns)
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
