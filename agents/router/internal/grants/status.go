package grants

import (
	"time"

	"parley/agents/router/setup"
	"parley/agents/router/state"
)

// Status is whether a person has connected a service.
type Status struct {
	Service   string
	Connected bool
	Since     time.Time
}

// Statuses returns one for each service.
func Statuses(tx state.Tx, settings setup.OAuth, person string) ([]Status, error) {
	held, err := tx.Grants().List(person)
	statuses := make([]Status, len(settings.Services))
	for i, service := range settings.Services {
		statuses[i].Service = service.Name
		for _, grant := range held {
			if grant.Service == service.Name && settings.StatusOf(grant) == setup.Usable {
				statuses[i].Connected, statuses[i].Since = true, grant.Since
			}
		}
	}
	return statuses, err
}
