package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"parley/agents/router"
	"parley/agents/router/jobs"
	"parley/agents/router/state"
	"parley/internal/config"
	"parley/internal/database"
	"parley/internal/gateway"
	"parley/internal/store"
)

func (c *cli) scheduleRunCommand() *cobra.Command {
	return &cobra.Command{Use: "run ID", Short: "Run a job once now; its schedule stays as it is", Args: cobra.ExactArgs(1), RunE: func(command *cobra.Command, args []string) error {
		ctx, id := command.Context(), args[0]
		err := c.withStore(ctx, func(cfg *config.Config, db *store.Store) error { return c.runJobHere(ctx, cfg, db, id) })
		if !errors.Is(err, store.ErrClaimed) {
			return explainUnknownJob(err)
		}
		if err = c.withSchedules(ctx, func(schedules *jobs.Jobs) error { return schedules.Request(ctx, id) }); err == nil {
			c.printf("The gateway starts it now. `parley schedule history %s` shows how it ends.", id)
		}
		return err
	}}
}

// runJobHere stands in for the gateway until the job's answer is sent. It does not listen.
func (c *cli) runJobHere(ctx context.Context, cfg *config.Config, db *store.Store, id string) error {
	release, err := database.Claim(ctx, cfg.Database, db)
	if err != nil {
		return err
	}
	defer release()
	cfg.Log.Level = max(cfg.Log.Level, slog.LevelWarn)
	running, err := gateway.Start(ctx, cfg, db, c.startLogging(cfg))
	if err != nil {
		return err
	}
	defer running.Close()
	if err := running.Router.Jobs().RunNow(ctx, id); err != nil {
		return err
	}
	if err := running.Router.Drain(ctx); err != nil {
		return err
	}
	job, err := router.Jobs(running.Setup()).Get(ctx, id)
	if err != nil || len(job.Runs) == 0 {
		return err
	}
	switch run := job.Runs[0]; run.Outcome {
	case state.RunFailed, state.RunSkipped, state.RunStopped:
		return fmt.Errorf("%s: %s", run.Outcome, run.Detail)
	case state.RunUnderWay:
		c.printf("It waits for an approval, and goes on once the gateway runs.")
	default:
		c.printf("%s", strings.TrimSpace(string(run.Outcome)+" "+string(run.Session)))
	}
	return nil
}
