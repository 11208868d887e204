package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"parley/channels/channeltest"
	"parley/internal/store"
	"parley/internal/store/postgrestest"
)

// firstState is the state folder of the first node, and on SQLite the only one.
const firstState = "state/0/"

// fleet is the gateways of a round: one on SQLite, or a cluster.
type fleet struct {
	// nodes has nil for one that is down, and launched has all that ever ran.
	nodes, launched []*node
	// serving has the nodes' addresses while all are up.
	serving atomic.Pointer[[]string]
	deaths  []death
	// postgres and its store are nil on SQLite.
	postgres *postgrestest.Server
	shared   *store.Store
}

// death lasts from a kill until the last call of the killed can have reached a platform.
type death struct{ from, until time.Time }

func (f *fleet) killsBetween(from, to time.Time) int {
	return len(slices.DeleteFunc(slices.Clone(f.deaths), func(d death) bool { return d.until.Before(from) || d.from.After(to) }))
}

func (r *faultRun) prepareNodes() {
	if r.nodes = make([]*node, max(*faultNodes, 1)); *faultNodes == 0 {
		return
	}
	r.postgres = postgrestest.Start(r.t)
	url := r.postgres.NewDatabase(r.t)
	r.database = fmt.Sprintf("\ndatabase: {backend: postgres, postgresUrl: %q}", url)
	shared, err := store.OpenPostgres(r.t.Context(), url)
	r.must(err)
	r.shared = shared
	r.t.Cleanup(func() { r.must(shared.Close()) })
}

// openStore keeps no SQLite file open for long, which would spare the next gateway its recovery.
func (r *faultRun) openStore() (db *store.Store, done func()) {
	if r.shared != nil {
		return r.shared, func() {}
	}
	db, err := store.Open(r.t.Context(), r.path(firstState+"parley.db"))
	r.must(err)
	return db, func() { r.must(db.Close()) }
}

// revive starts the nodes that are down, and returns them.
func (r *faultRun) revive() (started []*node) {
	if r.postgres == nil || r.launched == nil { // a cluster's nodes must agree
		r.reconfigure()
	}
	r.askedBefore = len(r.asked)
	for i, n := range r.nodes {
		if n == nil {
			r.nodes[i] = r.launchNode(r.path("state/" + strconv.Itoa(i)))
			started = append(started, r.nodes[i])
		}
	}
	r.launched = append(r.launched, started...)
	return started
}

func (r *faultRun) awaitNodes() {
	var urls []string
	for _, n := range r.nodes {
		n.awaitServing()
		urls = append(urls, n.url)
	}
	r.serving.Store(&urls)
}

// killNodes is told since when one of them may be dead already.
func (r *faultRun) killNodes(moment string, since time.Time, nodes ...*node) {
	// While others are connected, nothing shows when a platform has dealt with the last calls of the killed.
	const callsLandWithin = 300 * time.Millisecond
	r.serving.Store(nil)
	for _, n := range nodes {
		if n.kill(); n.process.ProcessState.Exited() {
			r.t.Errorf("a gateway ended by itself: %s", n.process.ProcessState)
		}
		r.nodes[slices.Index(r.nodes, n)] = nil
	}
	until := time.Now().Add(callsLandWithin)
	if len(nodes) == len(r.nodes) {
		r.until("the platforms have dealt with the last calls", func() bool {
			return !slices.ContainsFunc(r.services, func(s channeltest.Service) bool { return s.Connected() || !s.Deserted() })
		})
		until = time.Now()
	}
	r.total.add("kills: "+moment, 1)
	r.deaths = append(r.deaths, death{since, until})
}

func (r *faultRun) stopAll() {
	r.serving.Store(nil)
	for _, n := range r.nodes {
		n.signal(syscall.SIGTERM)
	}
	for _, n := range r.nodes {
		r.must(n.process.Wait())
	}
}

func (n *node) metrics() scrape {
	return scrape{n.w.t, operatorClient{n.w, n.url, wideToken}.get("/metrics")}
}

// isSpread reports whether each account is connected, and no node has two more than another.
func (r *faultRun) isSpread() bool {
	var counts []int
	all := 0
	for _, n := range r.nodes {
		connected := strings.Count(n.metrics().text, `state="connected"} 1`)
		counts, all = append(counts, connected), all+connected
	}
	return all == len(r.services) && slices.Max(counts)-slices.Min(counts) < 2
}

// holderOf returns the node that has a platform's account, or any while none has.
func (r *faultRun) holderOf(service channeltest.Service) *node {
	standby := fmt.Sprintf(`platform="%s",state="standby"} 1`, service.Platform())
	for _, n := range r.nodes[1:] {
		if !strings.Contains(n.metrics().text, standby) {
			return n
		}
	}
	return r.nodes[0]
}

// auditDeadlocks asks the server too, since a node may try again without a word.
func (r *faultRun) auditDeadlocks() {
	if r.postgres != nil {
		if _, rest, found := strings.Cut(r.postgres.Log(), "deadlock detected"); found {
			r.t.Errorf("DEADLOCK: Postgres has logged%.3000s", rest)
		}
	}
	if slices.ContainsFunc(r.launched, func(n *node) bool { return n.printed("deadlock") }) {
		r.t.Error("DEADLOCK: a gateway has logged one")
	}
}
