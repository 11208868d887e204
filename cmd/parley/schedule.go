package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"parley/agents/router"
	"parley/agents/router/jobs"
	"parley/agents/router/state"
	"parley/internal/config"
	"parley/internal/gateway"
	"parley/internal/store"
)

func (c *cli) scheduleCommand() *cobra.Command {
	return group("schedule", "Manage heartbeats, schedules and reminders",
		c.scheduleListCommand(), c.scheduleHistoryCommand(), c.scheduleAddCommand(), c.scheduleRunCommand(), c.scheduleNextCommand(),
		c.scheduleChangeCommand("remove ID", "Remove a job that is not in the config file", "Removed", (*jobs.Jobs).Remove),
		c.scheduleChangeCommand("pause ID", "Keep a job from running until it is resumed", "Paused", (*jobs.Jobs).Pause),
		c.scheduleChangeCommand("resume ID", "Start a paused job again", "Resumed", (*jobs.Jobs).Resume))
}

func (c *cli) withSchedules(ctx context.Context, use func(*jobs.Jobs) error) error {
	return c.withStore(ctx, func(cfg *config.Config, db *store.Store) error {
		quiet := slog.New(slog.DiscardHandler)
		files, err := gateway.OpenStorage(cfg, quiet)
		if err != nil {
			return err
		}
		built, err := gateway.Supplies{Files: files, Knowledge: gateway.OpenKnowledge(cfg, db, quiet), Logger: quiet}.Assemble(cfg, db) // which searches nothing
		if err != nil {
			return err
		}
		defer c.finishErasures(ctx, db, files, "the gateway deletes the files once it can")
		return explainUnknownJob(use(router.Jobs(built)))
	})
}

func explainUnknownJob(err error) error {
	if errors.Is(err, state.ErrNotFound) {
		return errors.New("there is no such job; `parley schedule list` shows the ids")
	}
	return err
}

type jobRecord struct {
	ID       string       `json:"id"`
	Agent    string       `json:"agent"`
	Origin   state.Origin `json:"origin"`
	Maker    string       `json:"maker,omitempty"`
	Timing   string       `json:"timing"`
	Timezone string       `json:"timezone"`
	Next     time.Time    `json:"next,omitzero"`
	Paused   bool         `json:"paused"`
	// Text is left out for the config's jobs, where it may hold secrets.
	Text    string      `json:"text,omitempty"`
	History []state.Run `json:"history"`
}

func newJobRecord(job jobs.Status) jobRecord {
	record := jobRecord{
		ID: job.ID, Agent: job.Agent, Origin: job.Origin, Timing: cmp.Or(job.Timing, "once"), Timezone: job.Settings.Timezone,
		Next: job.Next, Paused: job.Paused, History: append([]state.Run{}, job.Runs...),
	}
	if !job.Origin.Configured() {
		record.Text = job.Settings.Prompt + job.Settings.Message
	}
	if job.Maker != nil {
		record.Maker = job.Maker.Speaker.ID
	}
	return record
}

func (r jobRecord) cells() []string {
	next, last := "next "+r.Next.Format(time.RFC3339), "not run yet"
	if r.Paused {
		next = "paused"
	} else if r.Next.IsZero() {
		next = "done"
	}
	if len(r.History) > 0 {
		last = "last " + string(r.History[0].Outcome)
	}
	return []string{r.ID, r.Agent, cmp.Or(r.Maker, string(r.Origin)), r.Timing, r.Timezone, next, last, fmt.Sprintf("%.60s", r.Text)}
}

func (c *cli) scheduleListCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the jobs, each with its next time and last outcome", Args: cobra.NoArgs}
	asJSON := command.Flags().Bool("json", false, "print a JSON array")
	command.RunE = func(command *cobra.Command, _ []string) error {
		return c.withSchedules(command.Context(), func(schedules *jobs.Jobs) error {
			jobs, err := schedules.List(command.Context())
			if err != nil {
				return err
			}
			var records []jobRecord
			for _, job := range jobs {
				records = append(records, newJobRecord(job))
			}
			return list(c, records, *asJSON, "There are no schedules.")
		})
	}
	return command
}

type runRecord struct{ state.Run }

func (r runRecord) cells() []string {
	var extent string
	if r.Slots > 1 {
		extent = fmt.Sprintf("%d scheduled times, until %s", r.Slots, r.LastSlot.Format(time.RFC3339))
	} else if r.Requested {
		extent = "on request"
	}
	return []string{r.Slot.Format(time.RFC3339), string(r.Outcome), extent, string(r.Session), r.Detail}
}

func (c *cli) scheduleHistoryCommand() *cobra.Command {
	command := &cobra.Command{Use: "history ID", Short: "List a job's recent runs and how each ended, the newest first", Args: cobra.ExactArgs(1)}
	asJSON := command.Flags().Bool("json", false, "print a JSON array")
	command.RunE = func(command *cobra.Command, args []string) error {
		return c.withSchedules(command.Context(), func(schedules *jobs.Jobs) error {
			job, err := schedules.Get(command.Context(), args[0])
			if err != nil {
				return err
			}
			var records []runRecord
			for _, run := range job.Runs {
				records = append(records, runRecord{run})
			}
			return list(c, records, *asJSON, "It has not run yet.")
		})
	}
	return command
}

func (c *cli) scheduleChangeCommand(use, short, done string, change func(*jobs.Jobs, context.Context, string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1), RunE: func(command *cobra.Command, args []string) error {
		err := c.withSchedules(command.Context(), func(schedules *jobs.Jobs) error { return change(schedules, command.Context(), args[0]) })
		if err == nil {
			c.printf("%s %s.", done, args[0])
		}
		return err
	}}
}
