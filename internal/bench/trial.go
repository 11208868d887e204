package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	"parley/internal/store/postgrestest"
)

const (
	// patience is how long any one wait may last.
	patience = 5 * time.Minute
	// settle lets the work that follows a start or an answer end.
	settle = 300 * time.Millisecond

	warmUpChat = 999
	firstChat  = 1000
	// room is a group, as every chat with a negative id is.
	room = -1000
)

// subject is a program to measure.
type subject struct {
	program string
	isRelay bool
	nodes   int
	// postgres is the URL of a server, or empty for SQLite.
	postgres string
	// distance is added to each round trip to that server.
	distance time.Duration
	// scratch holds the folders of its trials.
	scratch string
}

// conditions are what a trial changes of the usual ones.
type conditions struct {
	modelDelay    time.Duration
	contextWindow int
	// budgets sets daily limits for each person and for all, too high to be reached.
	budgets bool
	// priced gives the model a price, without which it is free to the default budget.
	priced bool
}

// Parley runs on its defaults, but for open DMs and groups, every built-in tool, and no pacing or throttle.
const configTemplate = `server: {listen: "127.0.0.1:0"}
database: %s
limits: {turnsPerMinute: 0%s}
providers:
  - {id: bench, api: openai, baseUrl: %q, apiKey: none, models: [{id: model, contextWindow: %d%s}]}
channels:
  telegram: {botToken: "1:bench", apiUrl: %q, dmPolicy: open, groupPolicy: open, pacing: false}
access:
  tools: {guest: {allow: ["*"]}}
agents:
  defaults: {model: bench/model}
`

// trial is a subject with services and a database of its own. Its first failure ends its context, after
// which its methods return at once, and [subject.try] reports it.
type trial struct {
	subject
	ctx       context.Context
	fail      func(error)
	telegram  *telegram
	model     *model
	home      string
	arguments []string
	running   []*process
	// wire is set if Postgres is at a distance.
	wire *postgrestest.Wire
}

// try starts the subject, has it answer one message, and then measures it.
func (s subject) try(ctx context.Context, c conditions, measure func(*trial)) (err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	t := &trial{subject: s, ctx: ctx, fail: fail, telegram: newTelegram(fail), model: &model{delay: c.modelDelay}}
	if t.home, err = os.MkdirTemp(s.scratch, "trial"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(t.home)) }()
	database := "{backend: sqlite}"
	if s.postgres != "" {
		address, drop, createErr := scratchDatabase(ctx, s.postgres)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, drop()) }()
		if s.distance > 0 {
			if t.wire, err = postgrestest.OpenWire(address, s.distance); err != nil {
				return err
			}
			defer t.wire.Close()
			address = t.wire.URL
		}
		database = fmt.Sprintf("{backend: postgres, postgresUrl: %q}", address)
	}
	bots, models := httptest.NewServer(t.telegram), httptest.NewServer(t.model)
	defer bots.Close()
	defer models.Close()
	if err := t.configure(c, database, bots.URL, models.URL); err != nil {
		return err
	}
	defer t.stop(syscall.SIGKILL)
	t.start()
	t.ask(warmUpChat, 1)
	t.pause(settle)
	measure(t)
	return context.Cause(ctx)
}

func (t *trial) configure(c conditions, database, bots, models string) error {
	if t.isRelay {
		t.arguments = []string{bots + "/bot1:bench", models + "/chat/completions"}
		return nil
	}
	var limits, price string
	if c.budgets {
		limits = fmt.Sprintf(", dailyTokens: {person: %[1]d, total: %[1]d}", math.MaxInt32)
	}
	if c.priced {
		price = ", price: {input: 0.05, output: 0.2}" // at which a trial stays within the budgets of guests
	}
	file := filepath.Join(t.home, "config.yaml")
	t.arguments = []string{"serve", "--config", file}
	return os.WriteFile(file, fmt.Appendf(nil, configTemplate, database, limits, models, cmp.Or(c.contextWindow, 200_000), price, bots), 0o600)
}

// start returns the time until the first poll.
func (t *trial) start() time.Duration {
	select {
	case <-t.telegram.polled:
	default:
	}
	began := time.Now()
	for node := range t.nodes {
		home := filepath.Join(t.home, strconv.Itoa(node))
		err := os.MkdirAll(home, 0o700)
		if err != nil {
			t.fail(err)
		} else if p, err := startProcess(t.ctx, home, t.fail, t.program, t.arguments...); err != nil {
			t.fail(err)
		} else {
			t.running = append(t.running, p)
		}
	}
	return t.await(t.telegram.polled, "a poll").Sub(began)
}

func (t *trial) stop(signal os.Signal) {
	for _, p := range t.running {
		p.stop(signal)
	}
	t.running = nil
}

// ask puts a question in each of count chats at once, and returns the time until the last answer.
func (t *trial) ask(first, count int) time.Duration { return t.askAbout("", first, count) }

func (t *trial) askAbout(subject string, first, count int) time.Duration {
	asked := t.telegram.ask(subject, first, count)
	return t.await(asked.ended, "an answer").Sub(asked.began)
}

// amidChatter does work while the room gets so many messages a second that are not for the bot.
func (t *trial) amidChatter(perSecond float64, work func()) {
	ctx, stop := context.WithCancel(t.ctx)
	var talk sync.WaitGroup
	talk.Go(func() {
		for began, said := time.Now(), 0; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			due := int(time.Since(began).Seconds() * perSecond) // by the clock, since a sleep may take longer
			t.telegram.chatter(room, due-said)
			said = due
		}
	})
	work()
	stop()
	talk.Wait()
}

func (t *trial) await(event <-chan time.Time, what string) time.Time {
	select {
	case at := <-event:
		return at
	case <-time.After(patience):
		t.fail(fmt.Errorf("%s did not come in %v", what, patience))
	case <-t.ctx.Done():
	}
	return time.Now()
}

func (t *trial) pause(wait time.Duration) {
	select {
	case <-time.After(wait):
	case <-t.ctx.Done():
	}
}

func (t *trial) usage() usage {
	used, err := usageOf(t.running)
	if err != nil {
		t.fail(err)
	}
	return used
}

// cpuPerTurn returns the processor time, in milliseconds, that each of the turns in work takes.
func (t *trial) cpuPerTurn(turns int, work func()) float64 {
	before := t.usage().cpu
	work()
	return milliseconds(t.usage().cpu-before) / float64(turns)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
