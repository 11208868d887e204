package operator

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"time"

	"parley/agents/router/budget"
	"parley/agents/router/state"
	"parley/internal/store"
	"parley/internal/web/route"
)

const (
	usualDays = 30
	maxDays   = 366
)

type usage struct {
	Total    usageSum     `json:"total"`
	ByDay    []usageSum   `json:"by_day"`
	ByAgent  []usageSum   `json:"by_agent"`
	ByRoom   []usageSum   `json:"by_room"`
	ByPerson []usageSum   `json:"by_person"`
	Budgets  []budgetView `json:"budgets"`
}

// The keys of what was spent in no room, or for no person.
const inDMs, unattended = "direct", "unattended"

type budgetView struct {
	Key     string      `json:"key"`
	InUSD   bool        `json:"in_usd"`
	Allowed float64     `json:"allowed"`
	Shares  []shareView `json:"shares"`
}

type shareView struct {
	Key  string  `json:"key"`
	Name string  `json:"name,omitempty"`
	Used float64 `json:"used"`
	Left float64 `json:"left"`
}

func (n *names) budget(status budget.Status) budgetView {
	return budgetView{status.Key, status.InUSD, status.Allowed, views(status.Shares[:min(len(status.Shares), usualRows)], func(share budget.Share) shareView {
		view := shareView{Key: share.Name, Used: share.Used, Left: max(status.Allowed-share.Used, 0)}
		switch status.Scope {
		case "room":
			view.Name = n.room(share.Name)
		case "person", "guest":
			view.Name = n.person(share.Name)
		}
		return view
	})}
}

func named(all []usageSum, name func(key string) string) []usageSum {
	for i, sum := range all {
		switch sum.Key {
		case inDMs:
			all[i].Name = "DMs"
		case unattended:
			all[i].Name = "Schedules and hooks"
		default:
			all[i].Name = name(sum.Key)
		}
	}
	return all
}

type usageSum struct {
	Key      string  `json:"key"`
	Calls    int     `json:"calls"`
	Tokens   int     `json:"tokens"`
	USD      float64 `json:"usd"`
	Unpriced int     `json:"unpriced_tokens"`
	Cost     string  `json:"cost"`
	Name     string  `json:"name,omitempty"`
}

// sums holds a sum for each key.
type sums map[string]state.Spend

func (s sums) add(key string, spend state.Spend) {
	s[key] = state.Spend{Calls: s[key].Calls + spend.Calls, Amount: s[key].Plus(spend.Amount)}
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
	length, err := count(r, "days", usualDays, maxDays)
	if err != nil {
		return err
	}
	days := lastDays(time.Now().In(a.Config().Timezone), length)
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
		if spend.Room == "" && spend.Person != "" {
			spend.Room = inDMs
		}
		byRoom.add(cmp.Or(spend.Room, unattended), spend)
		byPerson.add(cmp.Or(spend.Person, unattended), spend)
	}
	return respondNamed(a, w, r, func(n *names) (usage, error) {
		budgets, err := a.Budget().Report(n.Spending())
		return usage{
			Total: total.of(everything), ByDay: views(days, byDay.of), ByAgent: byAgent.dearest(),
			ByRoom: named(byRoom.dearest(), n.room), ByPerson: named(byPerson.dearest(), n.person), Budgets: views(budgets, n.budget),
		}, err
	})
}

// lastDays counts in UTC, where no day is skipped or repeated by a change of the clocks.
func lastDays(now time.Time, n int) (days []string) {
	for back := n - 1; back >= 0; back-- {
		days = append(days, time.Date(now.Year(), now.Month(), now.Day()-back, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
	return days
}
