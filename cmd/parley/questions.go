package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"parley/agents/router/helpdesk"
	"parley/heartbeat"
	"parley/internal/config"
	"parley/internal/eval"
	"parley/internal/store"
)

// age is a flag's length of time, such as 7d.
type age time.Duration

func (a *age) String() string { return fmt.Sprint(time.Duration(*a).Hours()/24, "d") }
func (*age) Type() string     { return "AGE" }

func (a *age) Set(text string) error {
	length, err := heartbeat.ParseDuration(text)
	if *a = age(length); err != nil || length <= 0 {
		return fmt.Errorf("%q is not a length of time; write one such as 24h or 7d", text)
	}
	return nil
}

func (a *age) start() time.Time { return time.Now().Add(-time.Duration(*a)) }

func (c *cli) questionsCommand() *cobra.Command {
	command := &cobra.Command{Use: "questions", Short: "List what was asked of agents with knowledge, the newest first", Args: cobra.NoArgs}
	flags, since := command.Flags(), age(30*24*time.Hour)
	flags.Var(&since, "since", "how far back to go")
	open := flags.Bool("open", false, "only questions that found no source, got a 👎 or were handed to a person; similar ones are grouped")
	asJSON, asCSV := flags.Bool("json", false, "print a JSON array"), flags.Bool("csv", false, "print a table for a spreadsheet")
	command.MarkFlagsMutuallyExclusive("json", "csv")
	command.RunE = func(command *cobra.Command, _ []string) error {
		return c.withStore(command.Context(), func(cfg *config.Config, db *store.Store) error {
			entries, err := store.Read(command.Context(), db, func(tx store.Tx) ([]helpdesk.Entry, error) { return helpdesk.Review(tx, since.start()) })
			if len(entries) == helpdesk.MaxReviewed {
				c.warnf("Only the newest %d questions are looked at.", helpdesk.MaxReviewed)
			}
			if *open {
				entries = slices.DeleteFunc(entries, func(e helpdesk.Entry) bool { return !e.Open })
				slices.SortStableFunc(entries, func(a, b helpdesk.Entry) int { return cmp.Compare(a.Group, b.Group) })
			}
			switch {
			case err != nil:
				return err
			case *asCSV:
				return helpdesk.Export(c.out, entries, cfg.Timezone)
			case *asJSON || len(entries) == 0:
				return printJSON(c, entries, *asJSON, "There are no such questions in that time.")
			}
			c.printQuestions(entries, *open, cfg.Timezone)
			return nil
		})
	}
	return command
}

func (c *cli) printQuestions(entries []helpdesk.Entry, grouped bool, zone *time.Location) {
	sizes := map[int]int{}
	for _, e := range entries {
		sizes[e.Group]++
	}
	for i, e := range entries {
		if grouped && sizes[e.Group] > 1 && (i == 0 || entries[i-1].Group != e.Group) {
			c.printf("== %d like this ==", sizes[e.Group])
		}
		c.printf("%s  %s  %s", e.Time.In(zone).Format(time.DateTime), oneLine(e.Asker.Name), strings.TrimSpace(string(e.Outcome)+" "+e.Rating.Emoji()))
		for _, line := range [][2]string{{"question", e.Text}, {"answer", e.Answer}, {"sources", eval.Paths(e.Sources)}, {"link", e.Link}} {
			if line[1] != "" {
				c.printf("  %-9s%.400s", line[0], oneLine(line[1]))
			}
		}
		c.printf("")
	}
}
