package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"parley/internal/config"
	"parley/internal/doctor"
	"parley/internal/terminal"
)

func (c *cli) doctorCommand() *cobra.Command {
	command := &cobra.Command{Use: "doctor", Short: "Check the config, bots, models, MCP servers and sandbox, and say how to fix each problem", Args: cobra.NoArgs}
	asJSON := command.Flags().Bool("json", false, "print a JSON array")
	command.RunE = func(command *cobra.Command, _ []string) error {
		cfg, err := c.loadConfig()
		if bad, ok := errors.AsType[*config.Error](err); ok && *asJSON {
			return errors.Join(err, c.printFindings(doctor.BadConfig(bad)))
		} else if err != nil {
			return err
		}
		report := doctor.Examine(command.Context(), cfg)
		if !*asJSON {
			c.printf("%s", report.Wrapped(terminal.Width(c.out)))
		} else if err := c.printFindings(report); err != nil {
			return err
		}
		if failed := report.Count(doctor.Failed); failed > 0 {
			return fmt.Errorf("%d of %d checks failed", failed, len(report))
		}
		return nil
	}
	return command
}

func (c *cli) printFindings(report doctor.Report) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}
