package router

import (
	"time"

	"parley/channels"
)

// AccountState is how an account's connection stands.
type AccountState string

// The states of an account.
const (
	Connecting   AccountState = "connecting" // for the first time
	Connected    AccountState = "connected"
	Reconnecting AccountState = "reconnecting"
	Stopped      AccountState = "stopped" // by a failure that reconnecting cannot mend
	Standby      AccountState = "standby" // it is left to another node of the cluster
)

// AccountHealth is what has become of an account since the router started.
type AccountHealth struct {
	Account channels.Account
	State   AccountState
	Since   time.Time
	BotName string
	// LastError outlasts a reconnect. For a stopped account it is a [*channels.FatalError].
	LastError   error
	LastErrorAt time.Time
	// Sent and Failed count the messages that have left the outbox.
	Sent, Failed int
}

// Health reports on each account, in the set-up's order.
func (r *Router) Health() []AccountHealth {
	h := r.current.Load()
	var all []AccountHealth
	for _, account := range h.Accounts {
		health := r.connections.of(account.Channel)
		health.Sent, health.Failed = h.Courier.Sends(health.Account)
		all = append(all, health)
	}
	return all
}
