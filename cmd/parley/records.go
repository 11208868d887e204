package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"parley/channels"
	"parley/internal/config"
	"parley/internal/database"
	"parley/internal/store"
	"parley/internal/terminal"
)

// withStore runs a command on the gateway's database, whether or not the gateway is running.
func (c *cli) withStore(ctx context.Context, use func(*config.Config, *store.Store) error) error {
	return c.withAnyStore(ctx, func(cfg *config.Config, db *store.Store) error {
		if cfg.Database.InMemory {
			return errors.New("database.backend is memory, so this command cannot see the gateway's data: use sqlite, or give people their ranks under access in the config")
		}
		return use(cfg, db)
	})
}

// withAnyStore makes do with an empty database, if the gateway's is in memory.
func (c *cli) withAnyStore(ctx context.Context, use func(*config.Config, *store.Store) error) error {
	cfg, err := c.loadConfig()
	if err != nil {
		return err
	}
	db, err := database.Open(ctx, cfg.Database)
	if err != nil {
		return err
	}
	return errors.Join(use(cfg, db), db.Close())
}

// tabular is a record that a listing command prints.
type tabular interface{ cells() []string }

// list prints records as aligned columns or as a JSON array.
func list[R tabular](c *cli, records []R, asJSON bool, ifNone string) error {
	if asJSON || len(records) == 0 {
		return printJSON(c, records, asJSON, ifNone)
	}
	table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	for _, record := range records {
		cells := record.cells()
		for i, cell := range cells {
			cells[i] = oneLine(cell)
		}
		if _, err := fmt.Fprintln(table, strings.Join(cells, "\t")); err != nil {
			return err
		}
	}
	return table.Flush()
}

// printJSON prints records as an array, or else says that there are none.
func printJSON[R any](c *cli, records []R, asJSON bool, ifNone string) error {
	if !asJSON {
		c.printf("%s", ifNone)
		return nil
	}
	encoder := json.NewEncoder(c.out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(append([]R{}, records...))
}

// oneLine makes a stranger's display name safe to print.
func oneLine(text string) string { return strings.Join(strings.Fields(terminal.Printable(text)), " ") }

// listing returns a command that prints the records which read finds.
func listing[R tabular](c *cli, command *cobra.Command, ifNone string, read func(*config.Config, store.Tx, []string) ([]R, error)) *cobra.Command {
	asJSON := command.Flags().Bool("json", false, "print a JSON array")
	command.RunE = func(command *cobra.Command, args []string) error {
		return c.withStore(command.Context(), func(cfg *config.Config, db *store.Store) error {
			records, err := store.Read(command.Context(), db, func(tx store.Tx) ([]R, error) { return read(cfg, tx, args) })
			if err != nil {
				return err
			}
			return list(c, records, *asJSON, ifNone)
		})
	}
	return command
}

func describePlace(place channels.Place) string {
	if place.Chat == "" {
		return "-"
	}
	return strings.TrimSuffix(place.Account.String()+" "+place.Chat+":"+place.Thread, ":")
}
