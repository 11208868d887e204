package operator

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"time"

	"parley/agents/router/state"
	"parley/internal/store"
	"parley/internal/web/route"
)

const (
	usualDays = 30
	maxDays   = 366
)

type usage struct {
	Total    usageSum   `json:"total"`
	ByDay    []usageSum `json:"by_day"`
	ByAgent  []usageSum `json:"by_agent"`
	ByRoom   []usageSum `json:"by_room"`
	ByPerson []usageSum `json:"by_person"`
}

type usageSum struct {
	Key      string  `json:"key"`
	Calls    int     `json:"calls"`
	Tokens   int     `json:"tokens"`
	USD      float64 `json:"usd"`
	Unpriced int     `json:"unpriced_tokens"`
	Cost     string  `json:"cost"`
}

// sums holds a sum for each key.
type sums map[string]state.Spend

func (s sums) add(key string, spend state.Spend) {
	if sum := s[key]; key != "" {
		s[key] = state.Spend{Calls: sum.Calls + spend.Calls, Amount: sum.Plus(spend.Amount)}
	}
}

func (s sums) of(key string) usageSum {
	sum := s[key]
	return usageSum{Key: key, Calls: sum.Calls, Tokens: sum.Tokens, USD: sum.USD, Unpriced: sum.Unpriced, Cost: sum.Cost()}
}

func (s sums) dearest() []usageSum {
	all := views(slices.Collect(maps.Keys(s)), s.of)
	slices.SortFunc(all, func(a, b usageSum) int {
		return cmp.Or(cmp.Compare(b.USD, a.USD), cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(a.Key, b.Key))
	})
	return all[:min(len(all), maxRows)]
}

func (a api) usage(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	n, err := count(r, "days", usualDays, maxDays)
	if err != nil {
		return err
	}
	days := lastDays(time.Now().In(a.Config().Timezone), n)
	spends, err := store.Read(r.Context(), a.Store, func(tx store.Tx) ([]state.Spend, error) { return tx.Spending().Since(days[0]) })
	if err != nil {
		return err
	}
	const everything = "total"
	total, byDay, byAgent, byRoom, byPerson := sums{}, sums{}, sums{}, sums{}, sums{}
	for _, spend := range spends {
		total.add(everything, spend)
		byDay.add(spend.Day, spend)
		byAgent.add(spend.Agent, spend)
		byRoom.add(spend.Room, spend)
		byPerson.add(spend.Person, spend)
	}
	return route.Respond(w, http.StatusOK, usage{
		Total: total.of(everything), ByAgent: byAgent.dearest(), ByRoom: byRoom.dearest(), ByPerson: byPerson.dearest(),
		ByDay: views(days, byDay.of),
	})
}

// lastDays counts in UTC, where no day is skipped or repeated by a change of the clocks.
func lastDays(now time.Time, n int) (days []string) {
	for back := n - 1; back >= 0; back-- {
		days = append(days, time.Date(now.Year(), now.Month(), now.Day()-back, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
	return days
}
