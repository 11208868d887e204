package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"parley/agents/router/gate"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/internal/config"
	"parley/internal/store"
	"parley/scope"
)

func (c *cli) pairCommand() *cobra.Command {
	return group("pair", "Let in people who have written to the bot", c.pairListCommand(), c.pairApproveCommand(), c.pairRevokeCommand())
}

// pairingRecord is a waiting request, or someone whose request was approved.
type pairingRecord struct {
	Person  string    `json:"person"`
	Name    string    `json:"name"`
	Rank    string    `json:"rank,omitempty"`
	Blocked bool      `json:"blocked,omitempty"`
	Code    string    `json:"code,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

func (r pairingRecord) cells() []string {
	if r.Blocked {
		return []string{r.Person, r.Name, "blocked"}
	}
	if r.Code == "" {
		return []string{r.Person, r.Name, r.Rank}
	}
	return []string{r.Person, r.Name, "waiting with the code " + r.Code + " until " + r.Expires.Format("15:04")}
}

func (c *cli) pairListCommand() *cobra.Command {
	return listing(c, &cobra.Command{Use: "list", Short: "List waiting requests, and paired and blocked people", Args: cobra.NoArgs},
		"Nobody is paired or waiting. A DM to the bot makes a request.", pairingRecords)
}

func pairingRecords(cfg *config.Config, tx store.Tx, _ []string) (records []pairingRecord, err error) {
	waiting, err := tx.Pairings().List(time.Now())
	if err != nil {
		return nil, err
	}
	for _, p := range waiting {
		records = append(records, pairingRecord{Person: p.Person, Name: p.Name, Code: p.Code, Expires: p.Expires.In(cfg.Timezone)})
	}
	people, err := tx.People().List()
	for _, p := range people {
		records = append(records, pairingRecord{Person: p.ID, Name: p.Name, Rank: p.Rank.String(), Blocked: p.Blocked})
	}
	return records, err
}

func (c *cli) pairApproveCommand() *cobra.Command {
	var admin bool
	command := &cobra.Command{Use: "approve CODE|PERSON", Short: "Make someone a member, by their pairing code or by an id such as telegram:1001", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			rank := scope.Member
			if admin {
				rank = scope.Admin
			}
			return c.withStore(command.Context(), func(_ *config.Config, db *store.Store) error {
				var person state.Person
				err := db.Update(command.Context(), func(tx store.Tx) (err error) {
					person, err = gate.ApprovePairing(tx, platforms, args[0], rank, time.Now())
					return err
				})
				if errors.Is(err, state.ErrNotFound) {
					return fmt.Errorf("no request has the code %q: a code works once and for an hour; `parley pair list` shows those that wait", args[0])
				} else if err != nil {
					return err
				}
				c.printf("%s now has the rank %s, and can write to the bot.", oneLine(person.Name+" "+person.ID), person.Rank)
				return nil
			})
		}}
	command.Flags().BoolVar(&admin, "admin", false, "make them an admin")
	return command
}

func (c *cli) pairRevokeCommand() *cobra.Command {
	return &cobra.Command{Use: "revoke PERSON", Short: "Undo the pairing of a person, such as telegram:1001", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			person, err := rules.ParsePrincipal(args[0], platforms)
			if err != nil {
				return fmt.Errorf("%w: %w", errUsage, err)
			}
			return c.withStore(command.Context(), func(cfg *config.Config, db *store.Store) error {
				var found bool
				if err := db.Update(command.Context(), func(tx store.Tx) (err error) {
					stored, err := tx.People().Get(person.String())
					found, stored.Rank = stored.Rank > scope.Guest, scope.Guest
					return errors.Join(err, tx.People().Put(stored))
				}); err != nil {
					return err
				}
				if !found {
					return fmt.Errorf("%s is not paired: `parley pair list` shows who is. If the config gives them their rank, edit the config", person)
				}
				c.printf("%s is no longer paired.", person)
				_, err := c.endGrants(command.Context(), cfg, db, person.String(), "")
				return err
			})
		}}
}
