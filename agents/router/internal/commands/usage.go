package commands

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"parley/agents/router/internal/budget"
	"parley/agents/router/internal/phrases"
	"parley/agents/router/state"
	"parley/scope"
)

const payersShown = 5

func usage(r *request) error {
	today, err := r.Spending().Since(budget.Today(r.Timezone))
	if err != nil {
		return err
	}
	byPerson := sumBy(today, func(s state.Spend) string { return s.Person })
	parts := []string{r.Text(phrases.OwnUsage, r.amount(byPerson[r.Who.ID]))}
	if usd := r.Limits.DailyUsd.Person; usd > 0 {
		parts = append(parts, r.Text(phrases.OwnLimitUSD, state.Dollars(usd)))
	}
	if tokens := r.Limits.DailyTokens.Person; tokens > 0 {
		parts = append(parts, r.Text(phrases.OwnLimitTokens, tokens))
	}
	if r.Who.Rank == scope.Admin {
		total := sumBy(today, func(s state.Spend) string { return s.Day })[budget.Today(r.Timezone)]
		parts = append(parts, r.Text(phrases.AllUsage, r.amount(total)),
			r.ranking(phrases.ByAgent, sumBy(today, func(s state.Spend) string { return s.Agent })))
	}
	// Who uses the bot, and where, is not for a room to read.
	if r.Who.Rank == scope.Admin && r.Message.Place.Direct {
		parts = append(parts, r.ranking(phrases.ByRoom, sumBy(today, func(s state.Spend) string { return s.Room })), r.ranking(phrases.ByPerson, byPerson))
	}
	r.TellText(strings.Join(parts, "\n\n"))
	return nil
}

func sumBy(spends []state.Spend, key func(state.Spend) string) map[string]state.Amount {
	sums := map[string]state.Amount{}
	for _, spend := range spends {
		if name := key(spend); name != "" {
			sums[name] = sums[name].Plus(spend.Amount)
		}
	}
	return sums
}

func (r *request) amount(a state.Amount) string {
	return r.Text(phrases.UsageAmount, a.Tokens, budget.Cost(r.Hub, a))
}

func (r *request) ranking(title phrases.Phrase, sums map[string]state.Amount) string {
	names := slices.SortedFunc(maps.Keys(sums), func(a, b string) int {
		return cmp.Or(cmp.Compare(sums[b].USD, sums[a].USD), cmp.Compare(sums[b].Tokens, sums[a].Tokens), cmp.Compare(a, b))
	})
	var lines []string
	for _, name := range names[:min(len(names), payersShown)] {
		lines = append(lines, phrases.Inline(name)+": "+r.amount(sums[name]))
	}
	if len(lines) == 0 {
		return ""
	}
	return r.Text(title, phrases.List(lines))
}
