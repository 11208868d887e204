package budget

import (
	"errors"
	"testing"
	"time"

	"parley/agents"
	"parley/agents/llm"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/internal/store"
)

func TestAModelOfNoKnownPriceIsDearToGuestsAndJobsUnlessItIsLocal(t *testing.T) {
	db, err := store.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	b := &Budget{DB: &txn.DB{Store: db.ForRouter()}, Timezone: time.UTC, Limits: rules.Limits{DailyUsd: rules.DollarBudget{Guest: 1, Guests: 2, Jobs: 3}}}
	for _, test := range []struct {
		payer state.Payer
		local bool
		// calls, of $0.45 each, are how many of ten are made.
		calls int
	}{
		{state.Payer{Person: "first", Class: state.OfGuests}, false, 2},
		{state.Payer{Person: "second", Class: state.OfGuests}, false, 2},
		{state.Payer{Person: "third", Class: state.OfGuests}, false, 0},
		{state.Payer{Person: "third", Class: state.OfGuests}, true, 10},
		{state.Payer{Class: state.OfJobs}, false, 6},
		{state.Payer{Person: "first"}, false, 10},
	} {
		meter, calls := b.NewMeter(test.payer), 0
		for range 10 {
			reservation, err := meter.Reserve(t.Context(), llm.Spec{MaxOutputTokens: 1000, Local: test.local}, 25_000)
			if err == nil {
				calls++
				reservation.Settle(&llm.Usage{Input: 25_000, Output: 1000})
			} else if !errors.Is(err, agents.ErrOverBudget) {
				t.Fatal(err)
			}
		}
		if err := txn.Update(t.Context(), b.DB, meter.Record); err != nil || calls != test.calls {
			t.Errorf("%+v made %d calls, error %v", test, calls, err)
		}
	}
}
