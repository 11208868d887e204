package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"parley/agents/llm"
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
			job.Getenv = func(name string) string {
				value, _ := c.getenv(name)
				return value
			}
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
	cfg, err := c.loadConfig()
	if mistakes, ok := errors.AsType[*config.Error](err); ok {
		report.Missing = append(report.Missing, unexplained(mistakes.Problems, report.Missing)...)
	} else if err != nil {
		return err
	} else {
		report.Missing = append(report.Missing, stillLacking(cfg, report.Missing)...)
		report.Changes = append(report.Changes, unexplained(cfg.Warnings, nil)...)
	}
	c.printf("Wrote %s. Any tokens and keys are in the .env file beside it. Files copied: %d.", c.configPath, report.Copied)
	c.printNotes("Before Parley can start, it needs these:", report.Missing)
	c.printNotes("What works differently from now on:", report.Changes)
	if len(report.Unused) > 0 {
		c.printf("\nOther settings that Parley does not use: %d. They are listed at the end of %s.", len(report.Unused), c.configPath)
	}
	parley, flag := commandName(c.inService), "--config "+shellWord(c.configPath)
	if report.Owner != "" {
		c.printf("\n%s is the bot's admin, and the only person who can use the memory from OpenClaw.", report.Owner)
	} else {
		c.printf("\nThe bot has no admin yet, because OpenClaw's settings do not name one person as its owner.\n"+
			"Once it runs, send it a direct message, and run this with the code that you get: %s pair approve CODE --admin %s", parley, flag)
	}
	if len(report.Missing) > 0 {
		c.printf("\nParley is not ready yet. Supply what is listed at the top, and check the result with: %s doctor %s", parley, flag)
	} else {
		c.printf("\nStop OpenClaw first, because two programs cannot use the same bot. Then start Parley with: %s %s", parley, flag)
	}
	return nil
}

// unexplained leaves out the problems with a variable that has a note already.
func unexplained(problems []config.Problem, explained []openclaw.Note) (notes []openclaw.Note) {
	for _, problem := range problems {
		if !slices.ContainsFunc(explained, func(note openclaw.Note) bool { return strings.Contains(problem.Text, note.Subjects[0]+" ") }) {
			text := problem.Text
			problem.Text = ""
			notes = append(notes, openclaw.Note{Subjects: []string{problem.String()}, Text: text})
		}
	}
	return notes
}

// stillLacking finds what makes a config useless although it loads.
func stillLacking(cfg *config.Config, explained []openclaw.Note) (notes []openclaw.Note) {
	hasNote := slices.ContainsFunc(explained, func(note openclaw.Note) bool { return strings.HasSuffix(note.Subjects[0], "_BOT_TOKEN") })
	if len(cfg.Accounts) == 0 && !hasNote {
		notes = append(notes, openclaw.Note{Subjects: []string{"A bot"}, Text: "No Telegram, Discord or Slack bot was found. Add one's token under channels."})
	}
	for _, agent := range cfg.Agents {
		if endpoint, err := cfg.Catalog.Resolve(agent.Model.Primary); err == nil && endpoint.Spec.API == llm.EchoAPI {
			notes = append(notes, openclaw.Note{
				Subjects: []string{"A model for the agent " + agent.ID},
				Text:     "Without one it would only repeat each message. Add a key such as ANTHROPIC_API_KEY or OPENAI_API_KEY to the .env file.",
			})
		}
	}
	return notes
}

func (c *cli) printNotes(title string, notes []openclaw.Note) {
	if len(notes) > 0 {
		c.printf("\n%s", title)
	}
	for _, note := range notes {
		c.printf("  %s\n      %s", oneLine(strings.Join(note.Subjects, ", ")), oneLine(note.Text))
	}
}
