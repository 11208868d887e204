package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/internal/config"
	"parley/internal/connector"
	"parley/internal/store"
)

func (c *cli) connectorCommand() *cobra.Command {
	return group("connector", "Manage the connectors that people have paired with this gateway",
		&cobra.Command{
			Use: "add [PERSON]", Args: cobra.MaximumNArgs(1), RunE: c.addConnector,
			Short: "Print the command that pairs a connector for a person, such as telegram:1001 or api:ann (default: you, in the console)",
		},
		listing(c, &cobra.Command{Use: "list", Short: "List everyone's connectors", Args: cobra.NoArgs},
			"Nobody has a connector. `parley connector add`, or /connector add in a DM, pairs one.", connectorRecords),
		&cobra.Command{Use: "remove ID", Short: "Remove a connector", Args: cobra.ExactArgs(1), RunE: c.removeConnector})
}

func (c *cli) addConnector(command *cobra.Command, args []string) error {
	return c.withStore(command.Context(), func(cfg *config.Config, db *store.Store) error {
		var code connector.Code
		err := db.Update(command.Context(), func(tx store.Tx) (err error) {
			owner := state.APIPerson(state.Operator)
			if len(args) > 0 {
				if owner, err = accountNamed(tx, args[0]); err != nil {
					return err
				}
			}
			code, err = connector.IssueCode(tx, owner, time.Now())
			return err
		})
		if err == nil {
			c.warnf("Run this within %.0f minutes, in the folder that the bot should be able to read:", connector.CodeLifetime.Minutes())
			c.printf("%s", code.CommandLine(cfg.BaseURL()))
		}
		return err
	})
}

// accountNamed returns the id of a person in chat, or of a user of the HTTP API.
func accountNamed(tx store.Tx, name string) (string, error) {
	if user, overHTTP := strings.CutPrefix(strings.ToLower(name), state.APIPerson("")); overHTTP {
		_, err := tx.APIUsers().Rank(user)
		if errors.Is(err, state.ErrNotFound) {
			err = fmt.Errorf("the user %q has no token; `parley token list` shows who has", user)
		}
		return state.APIPerson(user), err
	}
	person, err := rules.ParsePrincipal(name, platforms)
	if err != nil {
		return "", fmt.Errorf("%w: %w", errUsage, err)
	} else if person.IsRole() {
		return "", fmt.Errorf("%w: a connector belongs to one person, and %s is a group", errUsage, person)
	}
	return person.String(), nil
}

type connectorRecord connector.Listed

func (r connectorRecord) cells() []string {
	presence := "online"
	if !r.Online {
		presence = "offline since " + r.Seen.Format("2006-01-02 15:04")
	}
	return []string{r.ID, r.Owner, r.Name, fmt.Sprint("tools: ", r.Tools), presence}
}

func connectorRecords(cfg *config.Config, tx store.Tx, _ []string) (records []connectorRecord, err error) {
	paired, err := tx.Connectors().List()
	for _, found := range paired {
		found.Paired, found.Seen = found.Paired.In(cfg.Timezone), found.Seen.In(cfg.Timezone)
		records = append(records, connectorRecord(connector.Describe(found)))
	}
	return records, err
}

func (c *cli) removeConnector(command *cobra.Command, args []string) error {
	return c.withStore(command.Context(), func(_ *config.Config, db *store.Store) error {
		var found store.Connector
		err := db.Update(command.Context(), func(tx store.Tx) (err error) {
			if found, err = tx.Connectors().Get(args[0]); err != nil {
				return err
			}
			return connector.Remove(tx, found)
		})
		if errors.Is(err, state.ErrNotFound) {
			return fmt.Errorf("no connector has the id %q; `parley connector list` shows them", args[0])
		} else if err == nil {
			c.printf("The connector %s of %s is removed.", found.Name, oneLine(found.Owner))
		}
		return err
	})
}
