package main

import (
	"os"
	"slices"
	"strings"
	"time"

	"parley/channels/channeltest"
)

// moment is a time for a kill that chance alone would seldom hit.
type moment struct {
	name string
	// prepare, if it is set, comes before the life's faults. bringOn comes after them, and reports whether the moment is there.
	prepare func(*faultRun)
	bringOn func(*faultRun, channeltest.Service) bool
}

const anyMoment = "at a random moment"

// Each round goes through them in turn. The two that leave something to wait for come first.
var moments = []moment{
	{name: "while hooks arrive", bringOn: (*faultRun).amidHooks},
	{name: "while a turn waits for a model", prepare: (*faultRun).beginOutage, bringOn: (*faultRun).inOutage},
	{name: "between a send and its answer", bringOn: (*faultRun).inSend},
	{name: "between a tool's effect and its result", bringOn: (*faultRun).inTool},
	{name: "after a waiting message was edited or deleted", bringOn: (*faultRun).afterRevision},
	{name: "around the end of a background task", bringOn: (*faultRun).inTask},
	{name: "while the index is written", bringOn: (*faultRun).inRefresh},
	{name: anyMoment, bringOn: func(*faultRun, channeltest.Service) bool { return true }},
}

// These two ask only for a moment, so that their questions seldom wait behind others.
var quietPerson, patientPerson = gil, channeltest.Person{Number: 5, Name: "Pat"}

// victim is the gateway that sends to a platform.
type victim struct {
	service channeltest.Service
	process *os.Process
}

// soon waits for what a run can do without, since earlier faults may hold it up.
func soon(holds func() bool) bool {
	return comesWithin(1500*time.Millisecond, 5*time.Millisecond, holds)
}

// killAt kills any node of a cluster, and now and then all.
func (r *faultRun) killAt(m moment) {
	service, doomed := pick(r.plan, r.services...), []*node{pick(r.plan, r.nodes...)}
	if at := slices.IndexFunc(r.services, channeltest.Service.Connected); at >= 0 && !service.Connected() {
		service = r.services[at]
	}
	if r.plan.oneIn(8) {
		doomed = slices.Clone(r.nodes)
	}
	hold := make(chan struct{})
	defer close(hold)
	r.hold.Store(&hold)
	r.struck = nil
	since := time.Now()
	if !m.bringOn(r, service) {
		m.name = anyMoment
	}
	if r.struck == nil {
		since = time.Now()
	} else {
		doomed = []*node{r.struck}
	}
	r.killNodes(m.name, since, doomed...)
	r.victim.Store(nil)
}

func (r *faultRun) inSend(service channeltest.Service) bool {
	r.struck = r.holderOf(service)
	r.victim.Store(&victim{service, r.struck.process.Process})
	r.put(service, pick(r.plan, plainQuestion, longQuestion), saying{From: quietPerson})
	return soon(func() bool { return r.victim.Load() == nil })
}

func (r *faultRun) inTool(service channeltest.Service) bool {
	before := r.read("work/" + ledger)
	r.put(service, toolQuestion, saying{From: quietPerson})
	return soon(func() bool { return r.read("work/"+ledger) != before })
}

func (r *faultRun) inTask(service channeltest.Service) bool {
	q, _ := r.put(service, taskQuestion, saying{From: quietPerson})
	defer time.Sleep(r.plan.upTo(taskTime * 3 / 2))
	return soon(func() bool { return r.heard.of(q.mark(0)) > 0 })
}

// beginOutage has the model stay away beyond the kill, and often for long enough that the turn waits twice.
func (r *faultRun) beginOutage() {
	r.outageEnds.Store(new(time.Now().Add(4*time.Second + r.plan.upTo(6*time.Second))))
	r.waitsTold = r.countWaitsTold()
	r.put(pick(r.plan, r.services...), downQuestion, saying{From: patientPerson})
}

func (r *faultRun) inOutage(channeltest.Service) bool {
	return comesWithin(3*time.Second, 20*time.Millisecond, func() bool { return r.countWaitsTold() > r.waitsTold })
}

func (r *faultRun) countWaitsTold() (count int) {
	for _, service := range r.services {
		count += len(slices.DeleteFunc(service.Posts(), func(post channeltest.Post) bool { return !strings.Contains(post.Text, askersNotice) }))
	}
	return count
}
