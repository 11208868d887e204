package playground

import (
	"context"
	"log/slog"

	"parley/agents/router/budget"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/internal/store"
)

// payerName stands for the room and the person in the real ledger.
const payerName = "playground"

// billing is the playground's store. Its model calls cost real money, so the real ledger is told of them.
type billing struct {
	txn.Store
	ledger txn.Store
	logger *slog.Logger
}

func (b billing) Update(ctx context.Context, change func(txn.Tx) error) error {
	var spent []state.Spend
	if err := txn.Update(ctx, b.Store, func(tx store.Tx) error { return change(billedTx{tx, &spent}) }); err != nil {
		return err
	}
	for _, spend := range spent {
		payer := state.Payer{Day: spend.Day, Agent: spend.Agent, Room: payerName, Person: payerName}
		// The change is stored, so this failure must not be returned as its own.
		if err := txn.Update(context.WithoutCancel(ctx), b.ledger, func(tx budget.Change) error { return tx.Spending().Charge(payer, spend.Amount) }); err != nil {
			b.logger.Error("could not record what the playground has spent", "error", err)
		}
	}
	return nil
}

type billedTx struct {
	store.Tx
	spent *[]state.Spend
}

func (t billedTx) Spending() state.Spending { return billedSpending{t.Tx.Spending(), t.spent} }

type billedSpending struct {
	state.Spending
	spent *[]state.Spend
}

func (s billedSpending) Charge(payer state.Payer, amount state.Amount) error {
	*s.spent = append(*s.spent, state.Spend{Payer: payer, Amount: amount})
	return s.Spending.Charge(payer, amount)
}
