package connector

import (
	"time"

	"parley/internal/store"
)

// Listed is a connector as the HTTP API and the command line show it.
type Listed struct {
	ID     string    `json:"id"`
	Name   string    `json:"name"`
	Owner  string    `json:"owner"`
	Online bool      `json:"online"`
	Tools  int       `json:"tools"`
	Paired time.Time `json:"paired_at"`
	Seen   time.Time `json:"seen_at"`
}

// Describe returns how a connector is shown now.
func Describe(c store.Connector) Listed {
	return Listed{ID: c.ID, Name: c.Name, Owner: c.Owner, Online: c.Online(time.Now()), Tools: c.Tools, Paired: c.Paired, Seen: c.Seen}
}
