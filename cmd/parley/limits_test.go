package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/channels/channeltest"
)

// billEachCall makes the model echo, and report this usage for each call.
func (w *world) billEachCall(usage llm.Usage) {
	w.model.Script(func(r llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "re: " + r.LastLine(), Usage: usage} })
}

// totalSpent sums what `parley usage` lists.
func (w *world) totalSpent() (sum spendRecord) {
	w.t.Helper()
	var records []spendRecord
	w.must(json.Unmarshal([]byte(w.mustCLI("usage", "--json")), &records))
	for _, record := range records {
		sum.Calls, sum.Tokens, sum.USD = sum.Calls+record.Calls, sum.Tokens+record.Tokens, sum.USD+record.USD
	}
	return sum
}

func (w *world) orderOfRequests() string {
	var lines []string
	for _, request := range w.model.Requests() {
		lines = append(lines, request.LastLine())
	}
	return strings.Join(lines, ", ")
}

func TestTooManyTurnsAMinuteGetOneNotice(t *testing.T) {
	w := onTelegram(t).start(`{limits: {turnsPerMinute: 2}, queue: {mode: followup}}`)
	for range 6 {
		w.Say(saying{From: gus, Text: "guest"})
		w.Say(saying{From: ada, Text: "admin"})
	}
	w.rules(12)
	w.stop()
	w.restart()
	w.Say(saying{From: gus, Room: 1, Mention: true, Text: "guest"})
	equal(t, "in another chat, after a restart", w.rules(13)[12], "throttled")
	has(t, w.ask(saying{From: gus, Text: "/whoami"}).Text, "guest")
	equal(t, "answers to the guest", len(w.postsWith("re: guest")), 2)
	equal(t, "answers to the admin", len(w.postsWith("re: admin")), 6)
	equal(t, "notices", len(w.postsWith("in a minute")), 1)
}

func TestNoBudgetIsOvershotByABurstOrARestart(t *testing.T) {
	t.Parallel()
	for _, unit := range []struct {
		key         string
		limit, call float64
	}{{"dailyTokens", 10000, 1500}, {"dailyUsd", 0.03, 0.006}} {
		for _, scope := range []string{"person", "room", "agent", "total"} {
			t.Run(unit.key+"."+scope, func(t *testing.T) {
				w := onTelegram(t)
				w.billEachCall(llm.Usage{Input: 1000, Output: 500})
				w.start(fmt.Sprintf(`{limits: {%s: {%s: %v}}, access: {admins: []}}`, unit.key, scope, unit.limit))
				question := func(i int) saying {
					from := gus
					if scope != "person" {
						from.Number = 100 + i
					}
					return saying{From: from, Room: 1, Thread: fmt.Sprint(10 + i), Mention: true, Text: "hello"}
				}
				for i := range 10 {
					w.Say(question(i))
				}
				w.rules(10)
				w.stop()
				calls := len(w.model.Requests())
				if calls < 2 || float64(calls)*unit.call > unit.limit+1e-9 {
					t.Errorf("%d calls of %v under a limit of %v", calls, unit.call, unit.limit)
				}
				equal(t, "tokens on record", w.totalSpent().Tokens, calls*1500)
				w.restart()
				late := question(10)
				if scope == "person" {
					late.Room = 2 // Gus has been told once in the first
				}
				has(t, w.ask(late).Text, "limit")
				elsewhere := w.ask(saying{From: gil, Room: 2, Mention: true, Text: "hello"}).Text
				equal(t, "another person is answered in another room", elsewhere == "re: hello", scope == "person" || scope == "room")
			})
		}
	}
}

func TestACallCutOffByAKillIsChargedInFull(t *testing.T) {
	w := onTelegram(t)
	w.holdModel("slow")
	w.start(`limits: {dailyTokens: {total: 6000}}`)
	w.Say(saying{From: gus, Text: "slow"})
	w.awaitRequests(1)
	w.kill()
	w.restart()
	w.await("ask again tomorrow")
	equal(t, "model requests", len(w.model.Requests()), 1)
	if spent := w.totalSpent().Tokens; spent < 5000 || spent > 6000 {
		t.Errorf("%d tokens are on record", spent)
	}
}

func TestACallThatLacksRoomOnlyForAnothersReservationWaits(t *testing.T) {
	w := onTelegram(t)
	release := w.holdModel("slow")
	w.start(`limits: {dailyTokens: {total: 6000}}`)
	w.Say(saying{From: gus, Text: "slow"})
	w.awaitRequests(1)
	w.Say(saying{From: gil, Text: "next"})
	w.until("the second turn is under way", func() bool {
		return slices.ContainsFunc(w.Typings(), func(typing channeltest.Typing) bool { return typing.Chat == w.DirectID(gil) })
	})
	equal(t, "model requests", len(w.model.Requests()), 1)
	release()
	w.await("re: next")
}

func TestAdminsAreToldOnceAtEightyPercentAndOnceAtTheLimit(t *testing.T) {
	w := onTelegram(t)
	w.billEachCall(llm.Usage{Input: 40000, Output: 1000})
	w.start(`limits: {dailyTokens: {total: 50000}}`)
	w.Say(saying{From: gus, Text: "hello"})
	nearly := w.await("80%")
	equal(t, "chat", nearly.Chat, w.DirectID(ada))
	has(t, nearly.Text, "limits.dailyTokens.total", "50000", "41000")
	w.Say(saying{From: gus, Text: "more"})
	w.await("turning requests away")
	w.stop()
	w.restart()
	w.Say(saying{From: gus, Text: "still more"})
	w.rules(3)
	w.stop()
	equal(t, "model requests", len(w.model.Requests()), 1)
	equal(t, "notices", len(w.postsWith("80%"))+len(w.postsWith("turning requests away")), 2)
}

func TestOneLongMessageIsNotReportedAsTheLimit(t *testing.T) {
	w := onTelegram(t).start(`limits: {dailyTokens: {total: 6000}}`)
	w.ask(saying{From: gus, Text: strings.Repeat("word ", 800)})
	w.askAndRead(saying{From: gil, Text: "hello"})
	w.stop()
	equal(t, "notices that the limit is reached", len(w.postsWith("turning requests away")), 0)
}

func TestARefusedMessageDoesNotShutARoomForOthers(t *testing.T) {
	w := onTelegram(t).start(`{limits: {dailyTokens: {person: 7000}}, access: {admins: []}}`)
	has(t, w.ask(saying{From: gus, Room: 1, Mention: true, Text: strings.Repeat("word ", 800)}).Text, "limit")
	equal(t, "to someone who has spent nothing", w.ask(saying{From: gil, Room: 1, Mention: true, Text: "hello"}).Text, "re: hello")
}

func TestNothingIsTranscribedOnceTheBudgetIsSpent(t *testing.T) {
	w := onTelegram(t)
	var transcribed atomic.Int32
	w.model.ScriptTranscript(func(string, []byte) string { return fmt.Sprint("recording ", transcribed.Add(1)) })
	w.billEachCall(llm.Usage{Input: 9000, Output: 1000})
	w.start(`{limits: {dailyTokens: {total: 10000}}, transcription: {model: test/two}}`)
	w.askAndRead(saying{From: gus, Text: "hello"})
	w.Say(saying{From: gus, File: "voice.ogg", Content: []byte("OggS sound")})
	w.await("ask again tomorrow")
	equal(t, "transcriptions", transcribed.Load(), 0)
}

func TestSubAgentsAndSummariesCountForWhoeverAsked(t *testing.T) {
	w := onTelegram(t)
	w.obeyTools()
	w.start(`limits: {dailyTokens: {person: 900000}}`)
	w.Say(saying{From: mia, Text: `spawn_agent {"task": "count"}`})
	w.await("result: re: count")
	w.Say(saying{From: mia, Text: "/compact"})
	w.await("now a summary")
	spent := w.totalSpent()
	equal(t, "calls on record", spent.Calls, 4)
	has(t, w.ask(saying{From: mia, Text: "/usage"}).Text, fmt.Sprint("you have used ", spent.Tokens, " tokens"), "900000")
	guests := w.ask(saying{From: gus, Text: "/usage"}).Text
	has(t, guests, "used 0 tokens")
	lacks(t, guests, w.person(mia), "In all")
	has(t, w.ask(saying{From: ada, Text: "/usage"}).Text, w.person(mia), "In all")
	lacks(t, w.ask(saying{From: ada, Room: 1, Mention: true, Text: "/usage"}).Text, w.person(mia))
}

func TestHeartbeatsAreHeldToTheBudget(t *testing.T) {
	w := onTelegram(t)
	w.model.Script(func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "HEARTBEAT_OK", Usage: llm.Usage{Input: 49000, Output: 500}}
	})
	w.write("agent/HEARTBEAT.md", "- check the disk")
	w.start(`{limits: {dailyTokens: {agent: 50000}}, agents: {defaults: {heartbeat: {every: 1s}}}}`)
	has(t, w.await("turning requests away").Text, "limits.dailyTokens.agent", "49500")
	equal(t, "model requests", len(w.model.Requests()), 1)
}

func TestAdminsByRoleAreToldOfTheBudget(t *testing.T) {
	onPlatformsWithRoles(t, func(t *testing.T, w *world, roles channeltest.RoleService, role, principal string) {
		roles.GiveRole(ada, role)
		w.billEachCall(llm.Usage{Input: 40000, Output: 1000})
		w.start(fmt.Sprintf(`{limits: {dailyTokens: {total: 50000}}, access: {admins: [%q]}}`, principal))
		has(t, w.askAndRead(saying{From: ada, Room: 1, Mention: true, Text: "hello"}), "admin")
		w.stop()
		equal(t, "notices", len(w.postsWith("80%")), 1)
	})
}

func TestACostLimitNeedsAPrice(t *testing.T) {
	w := onTelegram(t)
	w.configure(`{limits: {dailyUsd: {total: 5}}, agents: {defaults: {model: test/two}}}`)
	output, status := w.cli("", "config", "check")
	equal(t, "status", status, 2)
	has(t, output, "price is not known")
	w.start(`limits: {dailyUsd: {total: 5}}`)
	has(t, w.ask(saying{From: ada, Text: "/model test/two"}).Text, "price is not known")
}

func TestStartUpWarnsOfGuestsWithNoBudget(t *testing.T) {
	for overrides, warned := range map[string]bool{"{}": false, "limits: {dailyUsd: {total: 0}}": true} {
		t.Run(fmt.Sprint(warned), func(t *testing.T) {
			w := onTelegram(t).start(overrides)
			w.stop()
			equal(t, "warned", strings.Contains(w.output.String(), "limits.daily"), warned)
		})
	}
}

func TestUnderLoadStaffGoFirst(t *testing.T) {
	w := onTelegram(t)
	release := w.holdModel("slow")
	w.start(`limits: {maxConcurrentTurns: 1}`)
	for i, s := range []saying{{From: gus, Text: "slow"}, {From: gil, Text: "guest"}, {From: mia, Text: "member"}} {
		w.Say(s)
		w.rules(i + 1)
		w.awaitRequests(1)
	}
	release()
	w.awaitRequests(3)
	equal(t, "order", w.orderOfRequests(), "slow, member, guest")
}

func TestAGuestWhoInterruptsThemselvesStaysBehindOthers(t *testing.T) {
	w := onTelegram(t)
	w.holdModel("slow")
	w.start(`limits: {maxConcurrentTurns: 1}`)
	w.ask(saying{From: gus, Text: "/queue interrupt"})
	w.Say(saying{From: gus, Text: "slow"})
	w.awaitRequests(1)
	w.Say(saying{From: gil, Text: "first"})
	w.rules(3)
	w.Say(saying{From: gus, Text: "second"})
	w.awaitRequests(3)
	equal(t, "order", w.orderOfRequests(), "slow, first, second")
}
