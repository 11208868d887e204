package cluster

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"parley/agents/router/setup"
	"parley/channels/channeltest"
	"parley/internal/store"
	"parley/internal/store/postgrestest"
)

// rosterOf is what a node sees, if holders has each duty's, or 0.
func rosterOf(viewer int, standing map[store.Duty][]int, holders map[store.Duty]int) (r roster) {
	for duty := range store.Duty(len(standing)) {
		for _, node := range standing[duty+1] {
			r = append(r, store.Candidacy{Duty: duty + 1, Node: node, Own: node == viewer, Holds: holders[duty+1] == node, Taken: holders[duty+1] != 0})
		}
	}
	return r
}

func TestMovingEndsWithEvenLoads(t *testing.T) {
	const nodes = 4
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		standing, holders := map[store.Duty][]int{}, map[store.Duty]int{}
		for duty := range store.Duty(1 + random.IntN(12)) {
			for _, node := range random.Perm(nodes)[:1+random.IntN(nodes)] {
				standing[duty+1] = append(standing[duty+1], node+1)
			}
			holders[duty+1] = slices.Min(standing[duty+1])
		}
		next := func() store.Duty { return rosterOf(0, standing, holders).toMove() }
		for duty, moves := next(), 1; duty != 0; duty, moves = next(), moves+1 {
			from := holders[duty]
			if holders[duty] = 0; next() != 0 {
				t.Fatalf("seed %d: a second duty moves before the first has arrived", seed)
			}
			taker := slices.IndexFunc(standing[duty], func(node int) bool { return !rosterOf(node, standing, holders).othersFirst(duty) })
			if holders[duty] = standing[duty][taker]; holders[duty] == from || moves > len(standing) {
				t.Fatalf("seed %d: move %d is from %d to %d", seed, moves, from, holders[duty])
			}
		}
		loads := rosterOf(0, standing, holders).loads()
		for duty, candidates := range standing {
			if slices.ContainsFunc(candidates, func(node int) bool { return loads[holders[duty]]-loads[node] > 1 }) {
				t.Errorf("seed %d: duty %d stays with node %d at the loads %v", seed, duty, holders[duty], loads)
			}
		}
	}
}

func TestADutyGoesOnlyToANodeThatAsksForIt(t *testing.T) {
	t.Parallel()
	url := postgrestest.Start(t).NewDatabase(t)
	a, b := join(t, url), join(t, url)
	one, two, nudges := a.Candidate("one"), a.Candidate("two"), 0
	nudge := func() { nudges++ }
	must(one.TryLease(t.Context(), nudge))
	lease := must(two.TryLease(t.Context(), nudge))
	if one.ShouldYield() || two.ShouldYield() || nudges > 0 {
		t.Error("it gives way to a node that stands for nothing")
	}

	idle := b.Candidate("two")
	if _, err := idle.TryLease(t.Context(), nudge); !errors.Is(err, setup.ErrTaken) || one.ShouldYield() {
		t.Errorf("beside its holder: %v", err)
	}
	channeltest.Until(t, "the duty that the other can do is to move", two.ShouldYield)
	lease.Release()
	if must(two.TryLease(t.Context(), nudge)); nudges != 1 { // since the other does not try again
		t.Errorf("it was taken back after %d nudges", nudges)
	}
	if idle.Withdraw(); two.ShouldYield() {
		t.Error("it gives way to a node that has withdrawn")
	}

	frozen := must(b.Postgres().Join(t.Context())) // which nothing renews
	defer frozen.Close()
	if err := frozen.Stand(t.Context(), frozen.Duty("two")); err != nil {
		t.Fatal(err)
	}
	channeltest.Until(t, "a silent node is offered nothing", func() bool { return !two.ShouldYield() })
	if must(b.Postgres().Gone(frozen.ID)) {
		t.Error("that took until it was gone")
	}
}

func TestAnUnfitNodeHasADutyOnlyWhileNoOtherIsFit(t *testing.T) {
	t.Parallel()
	url := postgrestest.Start(t).NewDatabase(t)
	broken, other, nudge := join(t, url).Candidate("one"), join(t, url).Candidate("one"), func() {}
	wantTaken := func(c setup.Candidate) {
		t.Helper()
		if _, err := c.TryLease(t.Context(), nudge); !errors.Is(err, setup.ErrTaken) {
			t.Fatalf("got %v", err)
		}
	}
	lease := must(broken.TryLease(t.Context(), nudge))
	if broken.SetFit(false); broken.ShouldYield() {
		t.Error("it gives way to nobody")
	}
	wantTaken(other)
	channeltest.Until(t, "it gives way", broken.ShouldYield)
	lease.Release()
	lease = must(other.TryLease(t.Context(), nudge))
	wantTaken(broken)
	if other.SetFit(false); other.ShouldYield() {
		t.Error("one unfit node gives way to another")
	}
	lease.Release()
	must(broken.TryLease(t.Context(), nudge))
}
