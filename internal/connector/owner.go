package connector

import (
	"slices"
	"strings"

	"parley/agents/router/gate"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/internal/store"
)

// Tx is what pairing stores. It works beside a running gateway, for the chat, the HTTP API and the command line alike.
type Tx interface {
	Connectors() store.Connectors
	Standing() state.Standing
}

// Owner is all the ids of one person. A connector is stored under the one that asked for its code,
// and so stays with that account if a link is undone.
type Owner []string

// OwnerOf returns the person who has an id such as "telegram:1001" or "api:ann".
func OwnerOf(id string, links []rules.IdentityLink) Owner { return gate.Roster{Links: links}.IDs(id) }

// List returns the person's connectors. Two can have one name if their accounts were linked later.
func (o Owner) List(tx Tx) (all []store.Connector, err error) {
	for _, id := range o {
		own, err := tx.Connectors().Of(id)
		if err != nil {
			return nil, err
		}
		all = append(all, own...)
	}
	return all, nil
}

// Remove unpairs the person's connector of that name, or returns [state.ErrNotFound].
func (o Owner) Remove(tx Tx, name string) error {
	own, err := o.List(tx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(own, func(c store.Connector) bool { return strings.EqualFold(c.Name, name) })
	if at < 0 {
		return state.ErrNotFound
	}
	return Remove(tx, own[at])
}

// RemoveAll unpairs all of the person's connectors, and ends their code.
func (o Owner) RemoveAll(tx Tx) error {
	own, err := o.List(tx)
	if err != nil {
		return err
	}
	for _, connector := range own {
		if err := Remove(tx, connector); err != nil {
			return err
		}
	}
	for _, id := range o {
		if err := tx.Connectors().RemoveCode(id); err != nil {
			return err
		}
	}
	return nil
}

// Remove unpairs a connector, and ends its standing approvals. The node that holds its link then closes that.
func Remove(tx Tx, connector store.Connector) error {
	standing, err := tx.Standing().List()
	if err != nil {
		return err
	}
	for _, approval := range standing {
		if approval.Connector() != connector.ID {
			continue
		}
		if err := tx.Standing().Remove(approval.ID); err != nil {
			return err
		}
	}
	return tx.Connectors().Remove(connector.ID)
}
