package main

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"

	"github.com/spf13/cobra"

	"parley/internal/backup"
	"parley/internal/gateway"
	"parley/internal/playground"
	"parley/scope/drive"
)

func (c *cli) backupCommand() *cobra.Command {
	return c.archiving("backup FILE", "Save the database and the state folder in a ZIP file, also while the gateway runs",
		func(ctx context.Context, site backup.Site, archive string) error {
			saved, err := backup.Save(ctx, site, archive)
			if err != nil {
				return err
			}
			for _, name := range saved.Unreadable {
				c.warnf("parley: left out %q, which cannot be read", name)
			}
			c.printf("Saved the database and the state folder's files (%d) in %s.", saved.Files, archive)
			return nil
		})
}

func (c *cli) restoreCommand() *cobra.Command {
	return c.archiving("restore FILE", "Restore the database and the state folder from a backup; stop the gateway first",
		func(ctx context.Context, site backup.Site, archive string) error {
			former, err := backup.Restore(ctx, site, archive)
			if err != nil {
				return err
			}
			c.printf("Restored %s.", archive)
			for _, dir := range former {
				c.printf("What was there is now in %s. Delete that once all is well.", dir)
			}
			if site.Download != nil {
				c.printf("The bucket is unchanged. Run `parley migrate drive` to put the restored files into it.")
			}
			return nil
		})
}

// archiving returns a command that works on an archive, and tidies up after an interrupt.
func (c *cli) archiving(use, short string, work func(context.Context, backup.Site, string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1), RunE: func(command *cobra.Command, args []string) error {
		cfg, err := c.loadConfig()
		if err != nil {
			return err
		}
		if cfg.Database.InMemory {
			return errors.New("database.backend is memory, which can be neither saved nor restored: use sqlite or postgres")
		}
		archive, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		site := backup.Site{StateDir: cfg.StateDir, Database: cfg.Database.Path, Leave: []string{filepath.Join(cfg.StateDir, playground.Folder)}}
		if cfg.Database.OnPostgres {
			site.PostgresURL = cfg.Database.PostgresURL
		}
		site.Leave = append(site.Leave, cfg.KeyFile()) // beside the database it would protect nothing
		site.Leave = append(site.Leave, filepath.Join(cfg.StateDir, drive.CopiesFolder), cfg.IndexDir())
		if files, err := gateway.OpenStorage(cfg, slog.New(slog.DiscardHandler)); err != nil {
			return err
		} else if bucket, ok := files.Drive.(*drive.Drive); ok {
			site.Download = bucket.Download
		}
		if cfg.File != "" {
			site.Leave = append(site.Leave, cfg.File, filepath.Join(filepath.Dir(cfg.File), ".env"))
		}
		ctx, stopListening := untilInterrupted(command.Context())
		defer stopListening()
		return work(ctx, site, archive)
	}}
}
