package connector

import (
	"time"

	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/agents/router/txn"
)

// Directory is the dock as one config sees it. It implements setup.Connectors.
type Directory struct {
	Dock    *Dock
	BaseURL string
	// Reserved are the names that begin the tools of the gateway's own MCP servers. A connector of
	// such a name would pass for one in policies and approvals.
	Reserved []string
	Links    []rules.IdentityLink
}

// Of returns a person's connectors, each with its tools unless its name is reserved.
func (d Directory) Of(tx txn.Tx, person string) (found []setup.Connector, err error) {
	err = txn.With(tx, func(tx Tx) error {
		own, err := OwnerOf(person, d.Links).List(tx)
		for _, c := range own {
			shown := setup.Connector{ID: c.ID, Name: c.Name, Online: c.Online(time.Now()), Seen: c.Seen, Tools: c.Tools}
			if !IsReserved(c.Name, d.Reserved) {
				shown.Source = source{d.Dock, c}
			}
			found = append(found, shown)
		}
		return err
	})
	return found, err
}

// Invite issues a code.
func (d Directory) Invite(tx txn.Tx, account string) (commandLine string, lasts time.Duration, err error) {
	err = txn.With(tx, func(tx Tx) error {
		code, err := IssueCode(tx, account, time.Now())
		commandLine = code.CommandLine(d.BaseURL)
		return err
	})
	return commandLine, CodeLifetime, err
}

// Remove is [Owner.Remove].
func (d Directory) Remove(tx txn.Tx, person, name string) error {
	return txn.With(tx, func(tx Tx) error { return OwnerOf(person, d.Links).Remove(tx, name) })
}

// RemoveAll is [Owner.RemoveAll].
func (d Directory) RemoveAll(tx txn.Tx, person string) error {
	return txn.With(tx, OwnerOf(person, d.Links).RemoveAll)
}
