package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"parley/internal/config"
	"parley/internal/store"
)

func (c *cli) migratePostgresCommand() *cobra.Command {
	return &cobra.Command{
		Use: "postgres", Short: "Copy the SQLite database to database.postgresUrl, while the gateway is stopped", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			cfg, err := c.loadConfig()
			if err != nil {
				return err
			}
			if cfg.Database.PostgresURL == "" {
				return fmt.Errorf("%w: set database.postgresUrl to the database that is to take the copy", errUsage)
			}
			if _, err := os.Stat(cfg.Database.Path); err != nil {
				return fmt.Errorf("there is no SQLite database to copy: %w", err)
			}
			ctx, stopListening := untilInterrupted(command.Context())
			defer stopListening()
			if err := c.copyToPostgres(ctx, cfg.Database); err != nil {
				return fmt.Errorf("%w; nothing was copied", err)
			}
			c.printf("The copy is complete and verified. %s is left as it was.", cfg.Database.Path)
			if !cfg.Database.OnPostgres {
				c.printf("Set database.backend to postgres before the gateway starts again.")
			}
			return nil
		},
	}
}

func (c *cli) copyToPostgres(ctx context.Context, where config.Database) error {
	release, err := store.Claim(where.Path)
	if err != nil {
		return err
	}
	defer release()
	shown := time.Now()
	return store.Copy{Path: where.Path, URL: where.PostgresURL, Report: func(p store.Progress) {
		if p.Verified {
			c.printf("%-20s %d rows, verified", p.Table, p.Rows)
		} else if time.Since(shown) >= time.Second {
			c.printf("%-20s %d of %d rows", p.Table, p.Copied, p.Rows)
			shown = time.Now()
		}
	}}.Run(ctx)
}
