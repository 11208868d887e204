package cluster

import (
	"slices"

	"parley/internal/store"
)

// roster is who stands for which duty, and who has it. Each node reads the same one, and draws the same conclusions.
type roster []store.Candidacy

// loads counts the duties of each node.
func (r roster) loads() map[int]int {
	loads := map[int]int{}
	for _, c := range r {
		if c.Holds {
			loads[c.Node]++
		}
	}
	return loads
}

// own returns this node's candidacy.
func (r roster) own(duty store.Duty) (own store.Candidacy) {
	if i := slices.IndexFunc(r, func(c store.Candidacy) bool { return c.Own && c.Duty == duty }); i >= 0 {
		own = r[i]
	}
	return own
}

// hasCandidate reports whether any node stands for a duty.
func (r roster) hasCandidate(duty store.Duty) bool {
	return slices.ContainsFunc(r, func(c store.Candidacy) bool { return c.Duty == duty })
}

// othersFirst reports whether a node with fewer duties than this one stands for a duty.
func (r roster) othersFirst(duty store.Duty) bool {
	loads, own := r.loads(), r.own(duty)
	return slices.ContainsFunc(r, func(c store.Candidacy) bool { return c.Duty == duty && loads[c.Node] < loads[own.Node] })
}

// toMove returns the duty whose holder is furthest ahead of a node that stands for it, if that is by two or more.
// So each move makes the loads more even, and moving ends. One duty moves at a time, and none while another is free.
func (r roster) toMove() (duty store.Duty) {
	loads, holders := r.loads(), map[store.Duty]int{}
	for _, c := range r {
		if !c.Taken {
			return 0
		} else if c.Holds {
			holders[c.Duty] = c.Node
		}
	}
	widest := 1
	for _, c := range r {
		if lead := loads[holders[c.Duty]] - loads[c.Node]; lead > widest {
			duty, widest = c.Duty, lead
		}
	}
	return duty
}
