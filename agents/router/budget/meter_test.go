package budget

import (
	"context"
	"errors"
	"testing"
	"time"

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
