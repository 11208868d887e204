package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"parley/internal/config"
	"parley/internal/openclaw"
)

func (c *cli) importCommand() *cobra.Command {
	var owner string
	command := &cobra.Command{
		Use: "openclaw FILE", Short: "Write the config that matches an openclaw.json, and copy its agents' files", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			c.configPath = cmp.Or(c.configPath, "config.yaml")
			job := openclaw.Import{Source: args[0], Config: c.configPath}
			job.StateDir, _ = c.getenv("PARLEY_HOME")
			job.Home, _ = os.UserHomeDir() // without one, a path with ~ is not found and so reported
			if err := job.Owner.UnmarshalText([]byte(owner)); owner != "" && err != nil {
				return fmt.Errorf("%w: %w", errUsage, err)
			}
			report, err := job.Run(command.Context())
			if err != nil {
				return err
			}
			return c.reportImport(report)
		},
	}
	command.Flags().StringVar(&owner, "owner", "", "the `PERSON`, such as telegram:1001, who becomes admin and gets the memory")
	return group("import", "Move from another gateway", command)
}

func (c *cli) reportImport(report openclaw.Report) error {
	c.printf("Wrote %s, with its secrets in .env beside it, and copied %d files.", c.configPath, report.Copied)
	if report.Owner != "" {
		c.printf("%s is the admin, and the memory is theirs alone.", report.Owner)
	} else {
		c.printf("The owner could not be told, so there is no admin yet: pair one, or import again with --owner.")
	}
	if len(report.LeftOut) > 0 {
		c.printf("\nNot carried over:")
	}
	for _, entry := range report.LeftOut {
		c.printf("  %s", oneLine(entry))
	}
	cfg, err := c.loadConfig()
	if mistakes, ok := errors.AsType[*config.Error](err); ok {
		c.printf("\nBefore Parley can start:\n%v", mistakes)
		return nil
	} else if err != nil {
		return err
	}
	c.printWarnings(cfg)
	c.printf("\nStop OpenClaw, since the two would share the bots. Then run: %s --config %s", commandName(c.inService), shellWord(c.configPath))
	return nil
}
