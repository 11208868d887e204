package main

import (
	"fmt"
	"strings"
	"time"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/agents/router/budget"
	"parley/agents/router/state"
	"parley/channels/channeltest"
	"parley/internal/store"
	"parley/scope"
)

// A guest asks twice on each platform at once, and so races for the last turn and the last call that they may have.
const (
	guestTurns, guestCalls = 3, 2
	// Each call costs all that it may.
	guestTokens, guestCallUSD = 1000, 0.001
)

// guests are the round's strangers. Nothing is promised them but their limits.
type guests struct {
	count int
	chats map[string]bool
	// billed counts each one's calls as the provider does.
	billed tally
}

func (g *guests) name(number int) string { return fmt.Sprint(guestQuestion, number) }

func (g *guests) person(number int) channeltest.Person {
	return channeltest.Person{Number: 100 + number, Name: g.name(number)}
}

func (g *guests) bill(q query, reply llmtest.Reply) llmtest.Reply {
	g.billed.add(string(q), 1)
	reply.Usage = llm.Usage{Input: 1, Output: guestTokens}
	return reply
}

// sharedCalls is what all guests may have. It runs out late in the round, and being odd, amid one guest's calls.
func (r *faultRun) sharedCalls() int { return r.kills/2 | 1 }

// budgetFor leaves room for the input, but not for a shortened call.
func budgetFor(calls int) float64 { return (float64(calls) + 0.25) * guestCallUSD }

func (r *faultRun) guestSettings() string {
	var links []string
	for number := range 1 + r.kills/2 {
		var ids []string
		for _, service := range r.services {
			ids = append(ids, fmt.Sprintf(`"%s:%s"`, service.Platform(), service.UserID(r.guests.person(number))))
		}
		links = append(links, fmt.Sprintf("{name: %s, ids: [%s]}", r.guests.name(number), strings.Join(ids, ", ")))
	}
	return fmt.Sprintf(`
session: {identityLinks: [%s]}
limits: {turnsPerMinute: %d, dailyUsd: {guest: %f, guests: %f, total: %d}}
providers: [{id: priced, %s, apiKey: %s, models: [{id: one, maxOutputTokens: %d, price: {input: 0.001, output: %f}}]}]`,
		strings.Join(links, ", "), guestTurns, budgetFor(guestCalls), budgetFor(r.sharedCalls()), pick(r.plan, 0, 0, 1000),
		fmt.Sprintf(pick(r.plan, `api: openai, baseUrl: "%s/v1"`, `api: anthropic, baseUrl: "%s"`), r.model.URL()), modelKey, guestTokens, guestCallUSD/guestTokens*1e6)
}

func (r *faultRun) sendGuest() {
	guest := r.guests.person(r.guests.count)
	if r.guests.count++; r.guests.chats == nil {
		r.guests.chats = map[string]bool{}
	}
	for range 2 {
		for _, service := range r.services {
			service.Say(saying{From: guest, Text: guest.Name})
			r.guests.chats[service.DirectID(guest)] = true
		}
	}
}

func (r *faultRun) auditGuests(tx store.Tx, receipts []state.Receipt) error {
	turns, billed := map[string]int{}, 0
	for _, receipt := range receipts {
		if receipt.Rule == "throttled" {
			r.total.add("guests: messages throttled", 1)
		} else if receipt.Sender.Rank == scope.Guest && receipt.Outcome == state.GotTurn {
			if turns[receipt.Sender.ID]++; turns[receipt.Sender.ID] > guestTurns {
				r.t.Errorf("OVERSHOT: %s has had %d turns", receipt.Sender.ID, turns[receipt.Sender.ID])
			}
			r.total.add("guests: turns", 1)
		}
	}
	for number := range r.guests.count {
		calls := r.guests.billed.of(r.guests.name(number))
		if billed += calls; calls > guestCalls {
			r.t.Errorf("OVERSHOT: %s has had %d calls", r.guests.name(number), calls)
		}
	}
	r.total.add("guests: model calls", billed)
	zone, err := time.LoadLocation(r.noon())
	r.must(err)
	all := state.Payer{Day: budget.Today(zone), Class: state.OfGuests}
	spent, err := tx.Spending().Spent(all)
	r.must(err)
	held, err := tx.Spending().Held(all)
	if counted := spent.Class.USD + held.Class.USD; counted < float64(billed)*guestCallUSD || counted > budgetFor(r.sharedCalls()) {
		r.t.Errorf("OVERSHOT: the guests have had %d calls of %d, which count as $%f", billed, r.sharedCalls(), counted)
	}
	return err
}
