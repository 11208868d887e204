package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"parley/agents/router/gate"
	"parley/agents/router/grants"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/internal/config"
	"parley/internal/gateway"
	"parley/internal/store"
)

func (c *cli) oauthCommand() *cobra.Command {
	return group("oauth", "List or disconnect the services that people have connected with /connect",
		listing(c, &cobra.Command{Use: "list", Short: "List who has connected which service", Args: cobra.NoArgs},
			"Nobody has connected a service.", grantRecords),
		&cobra.Command{
			Use: "revoke PERSON [SERVICE]", Short: "Delete a person's tokens for a service, or for all, and revoke them at the provider",
			Args: cobra.RangeArgs(1, 2), RunE: c.revokeGrants,
		})
}

type grantRecord struct {
	Person  string            `json:"person"`
	Name    string            `json:"name"`
	Service string            `json:"service"`
	Since   time.Time         `json:"since"`
	Status  setup.GrantStatus `json:"state"`
}

func (r grantRecord) cells() []string {
	return []string{r.Person, r.Name, r.Service, r.Since.Format(time.DateOnly), string(r.Status)}
}

func grantRecords(cfg *config.Config, tx store.Tx, _ []string) (records []grantRecord, err error) {
	grants, err := tx.Grants().List("")
	settings := gateway.OAuth(cfg)
	for _, g := range grants {
		records = append(records, grantRecord{g.Person, g.Name, g.Service, g.Since.In(cfg.Timezone), settings.StatusOf(g)})
	}
	return records, err
}

func (c *cli) revokeGrants(command *cobra.Command, args []string) error {
	ctx, person, service := command.Context(), args[0], ""
	if len(args) > 1 {
		if service = args[1]; service == "" { // an unset variable must not stand for all
			return fmt.Errorf("%w: the service's name is empty", errUsage)
		}
	}
	return c.withStore(ctx, func(cfg *config.Config, db *store.Store) error {
		if configured, known := gateway.OAuth(cfg).Service(service); known {
			service = configured.Name
		}
		ended, err := c.endGrants(ctx, cfg, db, person, service)
		if err == nil && ended == 0 {
			return fmt.Errorf("%q has no such connection: `parley oauth list` shows those that there are", person)
		}
		return err
	})
}

// endGrants tells the providers itself, since the gateway may not be running.
func (c *cli) endGrants(ctx context.Context, cfg *config.Config, db *store.Store, person, service string) (count int, err error) {
	var ended []state.Grant
	if err := db.Update(ctx, func(tx store.Tx) (err error) {
		ended, err = grants.End(tx, gate.Roster{Links: cfg.Sessions.IdentityLinks}.IDs(person), service)
		return err
	}); err != nil || len(ended) == 0 {
		return 0, err
	}
	for _, grant := range ended {
		c.printf("Disconnected %s for %s.", grant.Service, grant.Person)
	}
	left, err := grants.Grants{OAuth: gateway.OAuth(cfg), DB: &txn.DB{Store: db.ForRouter()}, Logger: c.startLogging(cfg).Logger}.Revoke(ctx)
	if left > 0 {
		c.warnf("parley: a provider has yet to revoke some tokens (%d); the running gateway keeps asking", left)
	}
	return len(ended), err
}
