package router

import (
	"context"
	"sync"

	"parley/agents/router/delivery"
	"parley/agents/router/txn"
)

const thinkerFound txn.Signal = "a model thinks without an opening tag"

// thinkers remembers which models begin their text in the middle of their reasoning.
type thinkers struct {
	mu    sync.Mutex
	known map[string]bool
	// stale is closed when any node has found another.
	stale <-chan struct{}
}

func thinkerSubject(model string) string { return "thinks unmarked " + model }

// ThinksUnmarked implements [agents.Host].
func (h *host) ThinksUnmarked(ctx context.Context, model string) bool {
	t := &h.owner.thinkers
	t.mu.Lock()
	defer t.mu.Unlock()
	select {
	case <-t.stale:
		t.known = nil
	default:
	}
	if t.known == nil {
		t.known, t.stale = map[string]bool{}, h.router.db.Next(thinkerFound)
	}
	if _, asked := t.known[model]; !asked {
		thinks, err := txn.Read(ctx, h.router.db, func(tx Tx) (bool, error) { return tx.Notices().Given(delivery.Ever, thinkerSubject(model)) })
		if err != nil {
			return true // which costs only a preview
		}
		t.known[model] = thinks
	}
	return t.known[model]
}

func noteThinker(c Change, model string) error {
	first, err := c.Notices().First(delivery.Ever, thinkerSubject(model))
	if first {
		c.Signal(thinkerFound)
	}
	return err
}
