package budget

import (
	"cmp"
	"slices"

	"parley/agents/router/state"
)

// Status is how one budget stands today.
type Status struct {
	// Key is its setting, and Scope the last word of that.
	Key, Scope string
	InUSD      bool
	Allowed    float64
	// Shares has one entry with no name for a budget that all share. For any other it has each who has
	// spent of theirs, the most first.
	Shares []Share
}

// Share is what one person, room or agent has used of a budget.
type Share struct {
	Name string
	Used float64
}

// Report returns each budget that is set.
func (b *Budget) Report(ledger state.Spending) (report []Status, err error) {
	const nobody = "-" // has spent nothing, but has every kind of budget
	day := Today(b.Timezone)
	spends, err := ledger.Since(day)
	if err != nil {
		return nil, err
	}
	// Whoever has not spent as a guest has used nothing of a guest's budget, so all may pass for one.
	payers := []state.Payer{{Day: day, Agent: nobody, Room: nobody, Person: nobody, Class: state.OfGuests}, {Day: day, Class: state.OfJobs}}
	for _, spend := range spends {
		spend.Class = state.OfGuests
		payers = append(payers, spend.Payer)
	}
	for _, payer := range payers {
		spent, err := ledger.Spent(payer)
		if err != nil {
			return nil, err
		}
		for _, l := range b.limitsOf(payer) {
			report = withShare(report, l, l.Used(spent))
		}
	}
	for _, status := range report {
		slices.SortStableFunc(status.Shares, func(a, b Share) int { return cmp.Compare(b.Used, a.Used) })
	}
	return report, nil
}

func withShare(report []Status, l state.Limit, used float64) []Status {
	at := slices.IndexFunc(report, func(s Status) bool { return s.Key == key(l) })
	if at < 0 {
		at, report = len(report), append(report, Status{Key: key(l), Scope: setting(l), InUSD: l.InUSD, Allowed: l.Allowed})
	}
	shares := &report[at].Shares
	if (used > 0 || whose(l) == "") && !slices.ContainsFunc(*shares, func(s Share) bool { return s.Name == whose(l) }) {
		*shares = append(*shares, Share{whose(l), used})
	}
	return report
}
