package main

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/url"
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
	faultKills = flag.Int("kills", len(moments), "how often the fault run kills a gateway")
	faultSeed  = flag.Uint64("seed", 1, "the seed of the fault run's first round; each further round adds one")
	faultNodes = flag.Int("nodes", 0, "run the fault run on a cluster of this many nodes, in place of on SQLite")
)

const (
	// Each round has a fresh state folder, so that catching up does not outgrow the gateway's short lives.
	killsPerRound = 25
	// One call in so many goes wrong.
	platformOdds, modelOdds = 10, 6
	// recoveryTime is spent only by a run that fails. It covers a second attempt at catching up.
	recoveryTime = 3 * time.Minute
	// unjoinedRoom is a Slack channel without the bot, where only commands reach it.
	unjoinedRoom = 3
)

var (
	faultPeople = []channeltest.Person{ada, mia, gus}
	faultAdmins = slices.Concat(faultPeople, []channeltest.Person{quietPerson, patientPerson})
)

// TestFaults is the fault run of docs/reliability.md.
func TestFaults(t *testing.T) {
	if sharedPostgres != nil {
		t.Skip("its flag for a cluster is -nodes")
	}
	t.Parallel()
	total := &tally{}
	t.Cleanup(func() { t.Logf("in all:\n%s", total) })
	for done, seed := 0, *faultSeed; done < *faultKills; done, seed = done+killsPerRound, seed+1 {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			r := newFaultRun(t, seed, min(killsPerRound, *faultKills-done), total)
			r.warmUp()
			for life := 0; len(r.deaths) < r.kills; life++ {
				r.live(life)
			}
			r.suffer()
			r.recover()
			r.awaitSummary()
			r.stopAll()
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
	// withdrawn says that the gateway has stored its edit or deletion while it waited.
	withdrawn bool
}

func (a asking) answered() bool {
	return slices.ContainsFunc(a.service.Posts(), func(post channeltest.Post) bool { return strings.Contains(post.Text, a.mark(1)) })
}

// faultRun is one round: people ask, things go wrong, and a gateway is killed and started again.
type faultRun struct {
	*wideWorld
	fleet
	total *tally
	kills int
	// plan decides what happens, and fate which calls go wrong. The calls' order is up to the machine.
	plan, fate *dice
	stormy     atomic.Bool
	// victim is killed when the next part of an answer reaches its platform.
	victim atomic.Pointer[victim]
	// struck is its node, at a moment that has one.
	struck *node
	// outageEnds is until when a downQuestion is refused, and hold keeps back the answer to a heldQuestion.
	outageEnds atomic.Pointer[time.Time]
	hold       atomic.Pointer[chan struct{}]
	// heard counts the requests that hold each question, or the mark of its task.
	heard tally
	// lostAnswers counts the unconfirmed sends of each mark. Telegram's sends without one count under their chat.
	lostAnswers tally

	guests guests
	hooks  hookSender
	docs   docs

	began   time.Time
	threads map[channels.Platform]string
	asked   []asking
	// askedBefore counts what was asked before the last start.
	askedBefore int
	// waitsTold counts the notices of a wait for the model from before the last outage.
	waitsTold int
	// edits are still to be made.
	edits []func()
}

func newFaultRun(t *testing.T, seed uint64, kills int, total *tally) *faultRun {
	r := &faultRun{
		wideWorld: onAllPlatforms(t), total: total, kills: kills, plan: newDice(seed, 1), fate: newDice(seed, 2),
		began: time.Now(), threads: map[channels.Platform]string{},
	}
	r.prepareNodes()
	r.prepareDocs()
	r.model.Script(r.answer)
	for _, service := range r.services {
		service.Befall(func(call channeltest.Call) channeltest.Mishap { return r.mishap(service, call) })
	}
	r.slack.Kick(unjoinedRoom)
	r.slack.DelayShares(500 * time.Millisecond)
	return r
}

// noon is a zone in which the day's budgets and notices outlast a round.
func (r *faultRun) noon() string { return fmt.Sprintf("Etc/GMT%+d", r.began.UTC().Hour()-12) }

// reconfigure writes settings that may differ from the last ones.
func (r *faultRun) reconfigure() {
	r.configure(r.settings(func() bool { return r.plan.oneIn(2) }, faultAdmins...) + r.guestSettings() + r.hookSettings() + fmt.Sprintf(`
timezone: %s
queue: {mode: %s}
agents: {defaults: {model: priced/one, contextWindow: 1000000, sandbox: {mode: "off"}, tools: {autoRun: true}, knowledge: [{path: docs, refresh: 1s}]}}`,
		r.noon(), pick(r.plan, "steer", "followup", "collect")))
}

func (r *faultRun) answer(request llmtest.Request) llmtest.Reply {
	reply, open := soundReply(request), openQuestions(request)
	if task, isTask := taskOf(request); isTask {
		r.heard.add(task.mark(0), 1)
	}
	for _, q := range open {
		r.heard.add(string(q), 1)
	}
	for _, q := range open {
		switch {
		case q.is(guestQuestion):
			return r.guests.bill(q, reply)
		case q.is(downQuestion) && time.Now().Before(*r.outageEnds.Load()):
			r.total.add("faults: model calls refused in an outage", 1)
			return llmtest.Reply{Status: http.StatusServiceUnavailable}
		case q.is(heldQuestion):
			reply.Hold = *r.hold.Load()
		}
	}
	if r.stormy.Load() && r.fate.oneIn(modelOdds) {
		r.total.add("faults: model calls refused or broken off", 1)
		return spoiled(reply, r.fate)
	}
	return reply
}

func (r *faultRun) mishap(service channeltest.Service, call channeltest.Call) channeltest.Mishap {
	marks := markWord.FindAllString(string(call.Body), -1)
	if v := r.victim.Load(); len(marks) > 0 && v != nil && v.service == service && r.victim.CompareAndSwap(v, nil) {
		_ = v.process.Kill() // it may have ended already
		return 0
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

// warmUp makes each chat known, since a first DM during a downtime is beyond any gateway's reach.
func (r *faultRun) warmUp() {
	r.revive()
	r.awaitNodes()
	r.until("all platforms are connected, and none is about to move", func() bool { return r.isSpread() && r.allConnected() })
	for _, service := range r.services {
		r.threads[service.Platform()] = service.StartThread(1)
		for _, person := range faultAdmins {
			r.put(service, plainQuestion, saying{From: person})
		}
		r.put(service, plainQuestion, saying{From: ada, Room: 1, Mention: true})
		r.put(service, plainQuestion, saying{From: ada, Room: 2, Mention: true})
		r.put(service, commandQuestion, saying{From: ada})
	}
	r.sendGuest()
	r.until("each platform's command is answered, and the guest heard", func() bool {
		return r.guests.billed.of(r.guests.name(0)) > 0 && !slices.ContainsFunc(r.asked, func(a asking) bool { return a.is(commandQuestion) && !a.answered() })
	})
	r.recover()
}

// live goes from one start to the next: through faults, a kill, and the downtime after it.
func (r *faultRun) live(life int) {
	moment := moments[life%len(moments)]
	if moment.prepare != nil {
		moment.prepare(r)
	}
	// A restart would hide a gateway that is stuck, so some must get over their faults by themselves.
	if r.suffer(); moment.prepare == nil && life >= len(moments) && r.plan.oneIn(12) {
		r.recover()
		r.suffer()
	}
	if life%2 == 1 {
		r.sendGuest()
	}
	r.killAt(moment)
	if !r.checkIndex() {
		r.total.add("knowledge: kills that left the index whole, but behind", 1)
	}
	for range r.plan.roll(3) {
		r.askAnything()
	}
	if r.plan.oneIn(4) {
		r.total.add("faults: Slack gives up on its retries", 1)
		r.slack.Forget()
	}
	if started := r.revive(); life >= len(moments) && len(r.deaths) < r.kills && r.plan.oneIn(8) {
		time.Sleep(r.plan.upTo(100 * time.Millisecond))
		r.killNodes("while starting", time.Now(), started...)
		r.revive()
	}
}

// suffer is most of a second of questions and faults. Its sleeps place them in time, and wait for nothing.
func (r *faultRun) suffer() {
	r.stormy.Store(true)
	r.awaitNodes()
	for range 3 + r.plan.roll(8) {
		switch roll := r.plan.roll(16); {
		case roll == 0:
			r.total.add("faults: dropped sockets and polls", 1)
			pick(r.plan, r.services...).Disconnect()
		case roll == 1 && r.postgres == nil:
			r.fillDisk()
		case roll == 2:
			r.changePage(r.plan.roll(docPages))
		case roll == 3:
			r.callHook()
		default:
			r.askAnything()
		}
		time.Sleep(r.plan.upTo(160 * time.Millisecond))
	}
}

// recover ends the faults, and waits until the running gateways have dealt with all that was asked.
func (r *faultRun) recover() {
	r.stormy.Store(false)
	r.makeEdits()
	unheard := func(a asking) bool {
		return !a.is(commandQuestion) && !a.is(goneQuestion) && !a.withdrawn && r.heard.of(string(a.query)) == 0
	}
	// Only a kill may lose a command that has been acknowledged, or else an account's move in a channel without the bot.
	owed := func(a asking) bool {
		return (r.discord.Acknowledged(a.commandLine()) || r.slack.Acknowledged(a.commandLine())) && !a.answered() &&
			(r.postgres == nil || a.chat != r.slack.RoomID(unjoinedRoom))
	}
	var lacking string
	if !comesWithin(recoveryTime, 50*time.Millisecond, func() bool {
		switch lacking = ""; {
		case !r.allConnected():
			lacking = "a platform is not connected"
		case r.hooks.underWay.Load() > 0:
			lacking = "a hook is not accepted"
		case slices.ContainsFunc(r.asked, unheard):
			lacking = "a question is not heard"
		case slices.ContainsFunc(r.asked[r.askedBefore:], owed):
			lacking = "a command is not answered"
		case !r.atRest(r.nodes[0].metrics):
			lacking = "work is left"
		}
		return lacking == ""
	}) {
		r.t.Errorf("the gateway has not come to rest: %s", lacking)
	}
	r.awaitIndex()
}

func (r *faultRun) askAnything() {
	if r.plan.oneIn(3) {
		r.makeEdits()
	}
	service, said := pick(r.plan, r.services...), saying{From: pick(r.plan, faultPeople...), Room: pick(r.plan, 0, 0, 0, 1, 1, 2)}
	kind := pick(r.plan, plainQuestion, longQuestion, longQuestion, slowQuestion, slowQuestion, toolQuestion, toolQuestion, fileQuestion, commandQuestion,
		taskQuestion, lateQuestion, goneQuestion)
	if said.Mention = said.Room != 0; said.Room == 1 && r.plan.oneIn(2) {
		said.Thread = r.threads[service.Platform()]
	}
	switch {
	case kind == commandQuestion && said.Room == 2 && service == r.slack:
		r.put(service, kind, saying{From: said.From, Room: unjoinedRoom})
	case kind == lateQuestion:
		r.mentionLater(service, said.From)
	case kind == goneQuestion:
		_, message := r.put(service, kind, saying{From: said.From})
		service.Delete(message)
	case kind != commandQuestion && r.plan.oneIn(6):
		r.askAndTouchUp(service, kind, said)
	default:
		r.put(service, kind, said)
	}
}

// expect notes a new question, which is to be answered where it is said.
func (r *faultRun) expect(service channeltest.Service, kind string, said saying) query {
	a := asking{query: query(fmt.Sprint(kind, len(r.asked))), service: service, chat: service.DirectID(said.From)}
	if said.Room != 0 {
		a.chat = service.RoomID(said.Room)
	}
	r.asked = append(r.asked, a)
	return a.query
}

func (r *faultRun) put(service channeltest.Service, kind string, said saying) (query, channeltest.Said) {
	q := r.expect(service, kind, said)
	switch kind {
	case commandQuestion:
		service.Invoke(said.From, said.Room, q.commandLine())
		return q, channeltest.Said{}
	case fileQuestion:
		r.write("work/"+q.fileName(), string(q))
	}
	said.Text = string(q)
	return q, service.Say(said)
}
