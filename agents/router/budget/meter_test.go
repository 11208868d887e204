package budget

import (
	"context"
	"errors"
	"testing"
	"time"

	"parley/agents"
	"parley/agents/llm"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/internal/store"
)

var errNoAnswer = errors.New("the connection broke during the commit")

// doubtful is a store whose next commit fails, whether or not it is made.
type doubtful struct {
	txn.Store
	fails, made bool
}

func (d *doubtful) Update(ctx context.Context, change func(txn.Tx) error) error {
	if !d.fails {
		return d.Store.Update(ctx, change)
	}
	d.fails = false
	return errors.Join(errNoAnswer, d.Store.Update(ctx, func(tx txn.Tx) error {
		if err := change(tx); err != nil || d.made {
			return err
		}
		return errNoAnswer
	}))
}

func TestAHoldInDoubtIsReleasedAndNoOther(t *testing.T) {
	for _, made := range []bool{true, false} {
		db, err := store.OpenMemory(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		b := &Budget{DB: &txn.DB{Store: &doubtful{db.ForRouter(), true, made}}, Timezone: time.UTC}
		b.Limits.DailyTokens.Total = 1_000_000
		model := llm.Spec{MaxOutputTokens: 1000}
		unlucky := b.NewMeter(state.Payer{})
		if _, err := unlucky.Reserve(t.Context(), model, 500); !errors.Is(err, errNoAnswer) {
			t.Errorf("the first call: %v", err)
		}
		_, reserved := b.NewMeter(state.Payer{}).Reserve(t.Context(), model, 7)
		recorded := txn.Update(t.Context(), b.DB, unlucky.Record)
		held, err := store.Read(t.Context(), db, func(tx store.Tx) (state.Totals, error) { return tx.Spending().Held(state.Payer{Day: Today(time.UTC)}) })
		if err := errors.Join(reserved, recorded, err, db.Close()); err != nil || held.Total.Tokens != 1007 {
			t.Errorf("made %v: %d tokens are held, error %v", made, held.Total.Tokens, err)
		}
	}
}

func TestAPresumedCallIsHeldByTheCommitThatItJoins(t *testing.T) {
	for name, test := range map[string]struct {
		limit, others    int
		elsewhere, doubt bool
		want             error
		held             int
	}{
		"it fits":                {limit: 10_000, held: 1500},
		"it must be shortened":   {limit: 1400, want: agents.ErrTight},
		"it is refused":          {limit: 600, want: agents.ErrTight},
		"it must wait":           {limit: 2000, others: 1007, want: agents.ErrTight},
		"the log is elsewhere":   {limit: 10_000, elsewhere: true, want: agents.ErrTight},
		"the commit is in doubt": {limit: 10_000, doubt: true, want: errNoAnswer, held: 1500},
	} {
		t.Run(name, func(t *testing.T) {
			db, err := store.OpenMemory(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = db.Close() }()
			b := &Budget{DB: &txn.DB{Store: &doubtful{db.ForRouter(), test.doubt, true}}, Timezone: time.UTC}
			b.Limits.DailyTokens.Total = test.limit
			model, meter, log := llm.Spec{MaxOutputTokens: 1000}, b.NewMeter(state.Payer{}), b.DB
			if test.elsewhere {
				log = &txn.DB{Store: db.ForRouter()}
			} else if test.others > 0 {
				if _, err := b.NewMeter(state.Payer{}).Reserve(t.Context(), model, 7); err != nil {
					t.Fatal(err)
				}
			}
			commit := func(want error, wantHeld int) {
				t.Helper()
				got := txn.Update(t.Context(), log, func(c Change) error { return meter.Join(log, c) })
				held, err := store.Read(t.Context(), db, func(tx store.Tx) (state.Totals, error) { return tx.Spending().Held(state.Payer{Day: Today(time.UTC)}) })
				if !errors.Is(got, want) || err != nil || held.Total.Tokens != test.others+wantHeld {
					t.Errorf("the commit gives %v; %d tokens are held, error %v", got, held.Total.Tokens, err)
				}
			}
			reservation := meter.Presume(model, 500)
			if commit(test.want, test.held); test.want == nil {
				commit(nil, test.held) // not twice
			}
			reservation.Settle(&llm.Usage{})
			commit(nil, 0)
		})
	}
}
