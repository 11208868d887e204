package hub

import (
	"context"
	"encoding/json"

	"parley/agents/router/internal/delivery"
	"parley/agents/router/state"
)

// Update runs change in a transaction, and then does what it has asked for. In a cluster that is part
// of the transaction, since it may be another node's to do.
func (h *Hub) Update(ctx context.Context, change func(*Change) error) error {
	c := &Change{Hub: h}
	err := h.Store.Update(ctx, func(tx state.Tx) error {
		c.Tx = tx
		if err := change(c); err != nil {
			return err
		}
		h.nameTurn(c.send)
		if err := delivery.Post(tx, c.send); err != nil || h.Cluster == nil {
			return err
		}
		return c.tellPeers()
	})
	if err != nil {
		return err
	}
	for _, do := range c.afterwards {
		do()
	}
	if h.Cluster == nil {
		c.followUp()
	}
	return nil
}

func (c *Change) followUp() {
	c.Courier.Dispatch(c.send)
	c.Hear(c.news)
	for _, w := range c.wakes {
		c.Registry.Wake(w.session, w.rank)
	}
}

func (c *Change) tellPeers() error {
	for _, message := range c.send {
		c.Ring(OutboxBell(message.To.Account))
	}
	for _, w := range c.wakes {
		c.Peers().Wake(w.session, w.rank)
	}
	if c.news.empty() {
		return nil
	}
	body, err := json.Marshal(c.news)
	c.Peers().Tell(NewsTopic, body)
	return err
}
