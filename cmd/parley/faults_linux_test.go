package main

import (
	"flag"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"parley/agents/llm/llmtest"
	"parley/channels"
	"parley/channels/channeltest"
)

var (
	faultKills = flag.Int("kills", 6, "how often the fault run kills the gateway")
	faultSeed  = flag.Uint64("seed", 1, "the seed of the fault run's first round; each further round adds one")
)

const (
	// Each round has a fresh state folder, so that catching up does not outgrow the gateway's short lives.
	killsPerRound = 20
	// One call in so many goes wrong.
	platformOdds, modelOdds = 10, 6
	// recoveryTime is spent only by a run that fails. It covers a second attempt at catching up.
	recoveryTime = 3 * time.Minute
	// unjoinedRoom is a Slack channel without the bot, where only commands reach it.
	unjoinedRoom = 3
)

var faultPeople = []channeltest.Person{ada, mia, gus}

// TestFaults is the fault run of docs/reliability.md.
func TestFaults(t *testing.T) {
	if sharedPostgres != nil {
		t.Skip("a full disk and a restart at once are a single node's")
	}
	t.Parallel()
	total := &tally{}
	t.Cleanup(func() { t.Logf("in all:\n%s", total) })
	for done, seed := 0, *faultSeed; done < *faultKills; done, seed = done+killsPerRound, seed+1 {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			r := newFaultRun(t, seed, total)
			r.warmUp()
			for range min(killsPerRound, *faultKills-done) {
				r.live()
			}
			r.begin()
			r.suffer()
			r.recover()
			r.stop()
			r.until("Slack shows the last uploads", func() bool { return r.slack.Sharing() == 0 })
			r.audit()
		})
	}
}

// tally counts what a run did and found.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(what string, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[what] += n
}

func (t *tally) of(what string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.counts[what]
}

func (t *tally) String() (text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, what := range slices.Sorted(maps.Keys(t.counts)) {
		text += fmt.Sprintf("%6d %s\n", t.counts[what], what)
	}
	return text
}

// asking is a question, and where it was put.
type asking struct {
	query
	service channeltest.Service
	chat    string
}

func (a asking) answered() bool {
	return slices.ContainsFunc(a.service.Posts(), func(post channeltest.Post) bool { return strings.Contains(post.Text, a.mark(1)) })
}

// faultRun is one round: people ask, things go wrong, and the gateway is killed and started again.
type faultRun struct {
	*wideWorld
	total *tally
	// plan decides what happens, and fate which calls go wrong. The calls' order is up to the machine.
	plan, fate *dice
	stormy     atomic.Bool
	// victim is killed when the next part of an answer reaches a platform.
	victim atomic.Pointer[os.Process]
	// heard counts the requests that hold each question, and refused those of them that went wrong.
	heard, refused tally
	// lostAnswers counts the unconfirmed sends of each mark. Telegram's sends without one count under their chat.
	lostAnswers tally

	threads map[channels.Platform]string
	asked   []asking
	starts  []time.Time
	// askedBefore counts what was asked before the last start.
	askedBefore int
}

func newFaultRun(t *testing.T, seed uint64, total *tally) *faultRun {
	r := &faultRun{wideWorld: onAllPlatforms(t), total: total, plan: newDice(seed, 1), fate: newDice(seed, 2), threads: map[channels.Platform]string{}}
	r.model.Script(r.answer)
	for _, service := range r.services {
		service.Befall(r.mishap)
	}
	r.slack.Kick(unjoinedRoom)
	r.slack.DelayShares(500 * time.Millisecond)
	return r
}

func (r *faultRun) answer(request llmtest.Request) llmtest.Reply {
	spoil := r.stormy.Load() && r.fate.oneIn(modelOdds)
	for _, q := range openQuestions(request) {
		if r.heard.add(string(q), 1); spoil {
			r.refused.add(string(q), 1)
		}
	}
	if spoil {
		r.total.add("faults: model calls refused or broken off", 1)
		return spoiled(soundReply(request), r.fate)
	}
	return soundReply(request)
}

func (r *faultRun) mishap(call channeltest.Call) channeltest.Mishap {
	marks := markWord.FindAllString(string(call.Body), -1)
	if len(marks) > 0 {
		if victim := r.victim.Swap(nil); victim != nil {
			_ = victim.Kill() // it may have ended already
			return 0
		}
	}
	if !r.stormy.Load() || !r.fate.oneIn(platformOdds) {
		return 0
	}
	mishap := pick(r.fate, channeltest.RateLimited, channeltest.RequestLost, channeltest.AnswerLost)
	r.total.add("faults: platform calls "+map[channeltest.Mishap]string{
		channeltest.RateLimited: "with a 429", channeltest.RequestLost: "with a 502", channeltest.AnswerLost: "whose answer is lost",
	}[mishap], 1)
	if mishap == channeltest.AnswerLost {
		for _, mark := range marks {
			r.lostAnswers.add(mark, 1)
		}
		if form, err := url.ParseQuery(string(call.Body)); err == nil && len(marks) == 0 && strings.HasSuffix(call.Path, "/sendMessage") {
			r.lostAnswers.add(form.Get("chat_id"), 1)
		}
	}
	return mishap
}

// begin starts a gateway, with settings that may differ from the last one's.
func (r *faultRun) begin() {
	r.until("the platforms have dealt with the last calls", func() bool {
		return !slices.ContainsFunc(r.services, func(s channeltest.Service) bool { return s.Connected() || !s.Deserted() })
	})
	r.configure(r.settings(func() bool { return r.plan.oneIn(2) }, faultPeople...) + fmt.Sprintf(`
queue: {mode: %s}
agents: {defaults: {model: %s, contextWindow: 1000000, sandbox: {mode: "off"}, tools: {autoRun: true}}}`,
		pick(r.plan, "steer", "followup", "collect"), pick(r.plan, "test/two", "other/three")))
	r.starts, r.askedBefore = append(r.starts, time.Now()), len(r.asked)
	r.launch()
}

// warmUp makes each chat known, since a first DM during a downtime is beyond any gateway's reach.
func (r *faultRun) warmUp() {
	r.begin()
	r.until("all platforms are connected", r.allConnected)
	for _, service := range r.services {
		r.threads[service.Platform()] = service.StartThread(1)
		for _, person := range faultPeople {
			r.put(service, plainQuestion, saying{From: person})
		}
		r.put(service, plainQuestion, saying{From: ada, Room: 1, Mention: true})
		r.put(service, plainQuestion, saying{From: ada, Room: 2, Mention: true})
		r.put(service, commandQuestion, saying{From: ada})
	}
	r.until("each platform's command is answered", func() bool {
		return !slices.ContainsFunc(r.asked, func(a asking) bool { return a.is(commandQuestion) && !a.answered() })
	})
	r.recover()
	r.stop()
}

// live is one gateway from its start to its kill, and the downtime after it.
func (r *faultRun) live() {
	r.begin()
	if r.plan.oneIn(10) {
		r.total.add("kills: while starting", 1)
		time.Sleep(r.plan.upTo(100 * time.Millisecond))
	} else {
		// A restart would hide a gateway that is stuck, so some must get over their faults by themselves.
		if r.suffer(); r.plan.oneIn(10) {
			r.recover()
			r.suffer()
		}
		r.awaitMoment()
	}
	gateway := r.gateway
	if r.kill(); gateway.ProcessState.Exited() {
		r.t.Errorf("the gateway ended by itself: %s", gateway.ProcessState)
	}
	r.victim.Store(nil)
	for range r.plan.roll(3) {
		r.askAnything()
	}
	if r.plan.oneIn(4) {
		r.total.add("faults: Slack gives up on its retries", 1)
		r.slack.Forget()
	}
}

// suffer is a second or so of questions and faults. Its sleeps place them in time, and wait for nothing.
func (r *faultRun) suffer() {
	r.stormy.Store(true)
	r.until("the gateway is up", func() bool { return slices.ContainsFunc(r.services, channeltest.Service.Connected) })
	for range 4 + r.plan.roll(10) {
		switch r.plan.roll(12) {
		case 0:
			r.total.add("faults: dropped sockets and polls", 1)
			pick(r.plan, r.services...).Disconnect()
		case 1:
			r.fillDisk()
		default:
			r.askAnything()
		}
		time.Sleep(r.plan.upTo(250 * time.Millisecond))
	}
}

// awaitMoment returns at once, or at one of the two moments that chance alone would seldom hit.
func (r *faultRun) awaitMoment() {
	moment, hasCome := "at a random moment", func() bool { return true }
	switch service, who := pick(r.plan, r.services...), (saying{From: pick(r.plan, faultPeople...)}); r.plan.roll(3) {
	case 0:
		r.victim.Store(r.gateway.Process)
		r.put(service, pick(r.plan, plainQuestion, longQuestion), who)
		moment, hasCome = "between a send and its answer", func() bool { return r.victim.Load() == nil }
	case 1:
		before := r.read("work/" + ledger)
		r.put(service, toolQuestion, who)
		moment, hasCome = "between a tool's effect and its result", func() bool { return r.read("work/"+ledger) != before }
	}
	if !comesWithin(3*time.Second, 2*time.Millisecond, hasCome) {
		moment = "at a random moment"
	}
	r.total.add("kills: "+moment, 1)
}

// recover ends the faults, and waits until the running gateway has dealt with all that was asked.
func (r *faultRun) recover() {
	r.stormy.Store(false)
	unheard := func(a asking) bool { return !a.is(commandQuestion) && r.heard.of(string(a.query)) == 0 }
	// Only a kill may lose a command that has been acknowledged.
	owed := func(a asking) bool {
		return (r.discord.Acknowledged(a.commandLine()) || r.slack.Acknowledged(a.commandLine())) && !a.answered()
	}
	if !comesWithin(recoveryTime, 50*time.Millisecond, func() bool {
		return r.allConnected() && !slices.ContainsFunc(r.asked, unheard) && !slices.ContainsFunc(r.asked[r.askedBefore:], owed) && r.atRest()
	}) {
		r.t.Error("the gateway has not come to rest with every question heard and every command answered")
	}
}

func (r *faultRun) askAnything() {
	service, said := pick(r.plan, r.services...), saying{From: pick(r.plan, faultPeople...), Room: pick(r.plan, 0, 0, 0, 1, 1, 2)}
	kind := pick(r.plan, plainQuestion, longQuestion, longQuestion, slowQuestion, slowQuestion, toolQuestion, toolQuestion, fileQuestion, commandQuestion)
	if said.Mention = said.Room != 0; said.Room == 1 && r.plan.oneIn(2) {
		said.Thread = r.threads[service.Platform()]
	}
	if kind == commandQuestion && said.Room == 2 && service == r.slack {
		said.Room = unjoinedRoom
	}
	r.put(service, kind, said)
}

func (r *faultRun) put(service channeltest.Service, kind string, said saying) {
	a := asking{query(fmt.Sprint(kind, len(r.asked))), service, service.DirectID(said.From)}
	if said.Room != 0 {
		a.chat = service.RoomID(said.Room)
	}
	r.asked = append(r.asked, a)
	if kind == fileQuestion {
		r.write("work/"+a.fileName(), string(a.query))
	}
	if said.Text = string(a.query); kind == commandQuestion {
		service.Invoke(said.From, said.Room, a.commandLine())
	} else {
		service.Say(said)
	}
}
