package metrics

import (
	"cmp"
	"context"
	"slices"

	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/internal/store"
)

// Counting returns a store that counts what is committed through it, so that neither a message's
// second delivery nor a transaction that fails is counted.
func (m *Metrics) Counting(db txn.Store) txn.Store { return countingStore{db, m} }

type countingStore struct {
	txn.Store
	metrics *Metrics
}

func (s countingStore) Update(ctx context.Context, change func(txn.Tx) error) error {
	var w written
	err := txn.Update(ctx, s.Store, func(tx store.Tx) error {
		w = written{Tx: tx}
		return change(&w)
	})
	if err == nil {
		s.metrics.count(&w)
	}
	return err
}

func (m *Metrics) count(w *written) {
	for _, receipt := range w.receipts {
		m.messages.add(1, string(receipt.Place.Account.Platform), receipt.Rule)
	}
	for _, event := range w.events {
		switch data := event.Data.(type) {
		case session.TurnEnd:
			m.turns.add(1, string(data.Reason))
		case session.StepEnd:
			m.modelCalls.add(1, cmp.Or(string(data.Failure), "ok"))
			m.tokens.add(float64(data.Usage.Input), "input")
			m.tokens.add(float64(data.Usage.CacheRead), "cache_read")
			m.tokens.add(float64(data.Usage.CacheWrite), "cache_write")
			m.tokens.add(float64(data.Usage.Output), "output")
		}
	}
	m.cost.add(w.spent.USD)
	m.unpriced.add(float64(w.spent.Unpriced))
}

// written is a transaction that notes what is to be counted.
type written struct {
	store.Tx
	receipts []state.Receipt
	events   []session.Event
	spent    state.Amount
	// added are new sessions. Events that come with them are copies, as in a fork.
	added []session.ID
}

func (w *written) Receipts() state.Receipts { return receipts{w.Tx.Receipts(), w} }
func (w *written) Sessions() state.Sessions { return sessions{w.Tx.Sessions(), w} }
func (w *written) Spending() state.Spending { return spending{w.Tx.Spending(), w} }

type receipts struct {
	state.Receipts
	written *written
}

func (d receipts) Add(receipt state.Receipt) (id state.ReceiptID, err error) {
	if id, err = d.Receipts.Add(receipt); id != 0 {
		d.written.receipts = append(d.written.receipts, receipt)
	}
	return id, err
}

type sessions struct {
	state.Sessions
	written *written
}

func (s sessions) Add(record state.Session) error {
	s.written.added = append(s.written.added, record.ID)
	return s.Sessions.Add(record)
}

func (s sessions) Append(id session.ID, events []session.Event) error {
	if !slices.Contains(s.written.added, id) {
		s.written.events = append(s.written.events, events...)
	}
	return s.Sessions.Append(id, events)
}

type spending struct {
	state.Spending
	written *written
}

func (s spending) Charge(payer state.Payer, amount state.Amount, hold state.HoldID) error {
	s.written.spent = s.written.spent.Plus(amount)
	return s.Spending.Charge(payer, amount, hold)
}
