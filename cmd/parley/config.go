package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"parley/internal/config"
)

func (c *cli) configCommand() *cobra.Command {
	return group("config", "Check or show the settings",
		&cobra.Command{Use: "check", Short: "Report each mistake in the config with its line", Args: cobra.NoArgs,
			RunE: func(*cobra.Command, []string) error {
				cfg, err := c.loadConfig()
				if err != nil {
					return err
				}
				c.printWarnings(cfg)
				c.printf("%s: ok", cmp.Or(cfg.File, "no config file, so the defaults apply"))
				return nil
			}},
		&cobra.Command{Use: "show", Short: "Print the resolved settings, with secrets masked", Args: cobra.NoArgs,
			RunE: func(*cobra.Command, []string) error {
				cfg, err := c.loadConfig()
				if err != nil {
					return err
				}
				return cfg.Show(c.out)
			}})
}

func (c *cli) loadConfig() (*config.Config, error) {
	if err := c.joinService(); err != nil {
		return nil, err
	}
	cfg, err := config.Load(c.configPath, c.getenv, platforms)
	if err != nil {
		return nil, err
	}
	// HTTP clients read their proxy from the process's environment, so these must get there from .env.
	for name, value := range cfg.ProxyVariables() {
		if _, isSet := c.getenv(name); !isSet {
			if err := os.Setenv(name, value); err != nil {
				return nil, err
			}
		}
	}
	return cfg, nil
}

func (c *cli) printWarnings(cfg *config.Config) {
	for _, warning := range cfg.Warnings {
		c.warnf("warning: %s", warning)
	}
}
