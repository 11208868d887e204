package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"parley/internal/gateway"
	"parley/scope"
	"parley/scope/drive"
)

func (c *cli) migrateDriveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "drive", Short: "Move workspaces, memory, uploads and outputs from the state folder to the bucket", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			cfg, err := c.loadConfig()
			if err != nil {
				return err
			}
			files, err := gateway.OpenStorage(cfg, c.startLogging(cfg).Logger)
			if err != nil {
				return err
			}
			bucket, ok := files.Drive.(*drive.Drive)
			if !ok {
				return errors.New("there is no drive to move to: set drive.backend to s3, and fill in drive.s3")
			}
			ctx, stopListening := untilInterrupted(command.Context())
			defer stopListening()
			return c.moveToDrive(ctx, drive.LocalFolders(cfg.StateDir), bucket)
		},
	}
}

func (c *cli) moveToDrive(ctx context.Context, folders []string, bucket *drive.Drive) error {
	failed := 0
	for i, folder := range folders {
		count, notes, err := bucket.Import(ctx, folder)
		for _, note := range notes {
			c.warnf("%s: %s", folder, note)
		}
		switch {
		case errors.Is(err, scope.ErrDriveDown), ctx.Err() != nil:
			return fmt.Errorf("stopped at %s; nothing is lost, so run this again: %w", folder, errors.Join(err, ctx.Err()))
		case err != nil:
			failed++
			c.warnf("%s is left in the state folder: %v", folder, err)
		default:
			c.printf("[%d/%d] %s is moved (files: %d)", i+1, len(folders), folder, count)
		}
	}
	if len(folders) == 0 {
		c.printf("The state folder has no files that belong on the drive.")
	} else if failed > 0 {
		return fmt.Errorf("%d of %d folders did not reach the drive", failed, len(folders))
	}
	return nil
}
