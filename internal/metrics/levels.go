package metrics

import (
	"context"
	"time"

	"parley/agents/router"
)

const readTimeout = 5 * time.Second

// accounts returns what the router keeps count of itself.
func (m *Metrics) accounts() []*family {
	states := gauge("parley_account_state", "1 for the state that an account is in, 0 for the others.", "account", "platform", "state")
	sends := counter("parley_sends_total", "Messages that were sent or given up.", "account", "outcome", "platform")
	for _, health := range m.health() {
		platform, id := string(health.Account.Platform), health.Account.ID
		for _, state := range []router.AccountState{router.Connecting, router.Connected, router.Reconnecting, router.Stopped, router.Standby} {
			states.add(0, id, platform, string(state))
		}
		states.add(1, id, platform, string(health.State))
		sends.add(float64(health.Sent), id, "sent", platform)
		sends.add(float64(health.Failed), id, "failed", platform)
	}
	return []*family{states, sends}
}

// backlog returns nothing if the database cannot be read.
func (m *Metrics) backlog(ctx context.Context) []*family {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	backlog, err := m.db.Backlog(ctx)
	if err != nil {
		return nil
	}
	inbox, outbox := gauge("parley_inbox_depth", "Inputs whose turn has not ended."), gauge("parley_outbox_depth", "Messages that wait to be sent.")
	inbox.add(float64(backlog.Inbox))
	outbox.add(float64(backlog.Outbox))
	return []*family{inbox, outbox}
}
