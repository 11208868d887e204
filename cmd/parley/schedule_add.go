package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"parley/agents/router/jobs"
	"parley/agents/router/state"
	"parley/heartbeat"
)

func (c *cli) scheduleAddCommand() *cobra.Command {
	var (
		job  state.Job
		when jobs.When
	)
	command := &cobra.Command{
		Use: "add", Short: "Add a schedule or a reminder", Args: cobra.NoArgs,
		Example: `  parley schedule add --cron "0 9 * * 1-5" --tz Europe/Berlin --prompt "Summarize yesterday" --target slack --to C01`,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := checkJobFlags(job.Settings); err != nil {
				return fmt.Errorf("%w: %w", errUsage, err)
			}
			return c.withSchedules(command.Context(), func(schedules *jobs.Jobs) error {
				job.Agent = cmp.Or(job.Agent, schedules.Gate.Agents.Default)
				id, slots, err := schedules.Add(command.Context(), job, when)
				if errors.Is(err, jobs.ErrBadJob) {
					return fmt.Errorf("%w: %w", errUsage, err)
				} else if err == nil {
					c.printf("Added %s. It runs next at:", id)
					c.printSlots(slots)
				}
				return err
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&when.At, "at", "", "run once, at this `TIME`, such as 2027-01-31T09:00:00+01:00")
	flags.StringVar(&when.Every, "every", "", "run at this `INTERVAL`, such as 30m")
	flags.StringVar(&when.Cron, "cron", "", "run by this crontab `SPEC`")
	flags.StringVar(&when.Timezone, "tz", "", "the `ZONE` of its times (default: the gateway's)")
	flags.StringVar(&job.Agent, "agent", "", "the agent's `ID` (default: the default agent)")
	flags.StringVar(&job.Settings.Prompt, "prompt", "", "the `TEXT` that the model gets")
	flags.StringVar(&job.Settings.Message, "message", "", "a fixed `TEXT`, sent with no model call")
	flags.StringVar((*string)(&job.Settings.Target), "target", string(heartbeat.Owner), "`WHERE` it answers: "+strings.Join(heartbeat.Targets(platforms.Names()), ", "))
	flags.StringVar(&job.Settings.To, "to", "", "the `CHAT` on that platform, or CHAT:THREAD")
	flags.StringVar(&job.Settings.AccountID, "account", "", "the `ID` of the account that sends")
	return command
}

func checkJobFlags(settings heartbeat.Settings) error {
	switch onPlatform := slices.Contains(platforms.Names(), string(settings.Target)); {
	case (strings.TrimSpace(settings.Prompt) == "") == (strings.TrimSpace(settings.Message) == ""):
		return errors.New("give one of --prompt and --message")
	case !slices.Contains(heartbeat.Targets(platforms.Names()), string(settings.Target)):
		return errors.New("--target is one of " + strings.Join(heartbeat.Targets(platforms.Names()), ", "))
	case onPlatform != (settings.To != ""):
		return errors.New("to post in a chat, give both --target PLATFORM and --to CHAT; other targets take no --to")
	default:
		return nil
	}
}

func (c *cli) printSlots(slots []time.Time) {
	for _, slot := range slots {
		c.printf("%s", slot.Format(time.RFC3339))
	}
}

func (c *cli) scheduleNextCommand() *cobra.Command {
	command := &cobra.Command{Use: "next SPEC", Short: "Print the coming times of a crontab spec, or of an interval such as 30m", Args: cobra.ExactArgs(1)}
	zone := command.Flags().String("tz", "", "the `ZONE` of the spec (default: the gateway's)")
	from := command.Flags().Time("from", time.Time{}, []string{time.RFC3339}, "start after this `TIME`, such as 2027-01-31T09:00:00+01:00 (default: now)")
	count := command.Flags().Uint16("count", 5, "print `N` times")
	command.RunE = func(_ *cobra.Command, args []string) error {
		settings := heartbeat.Settings{Cron: args[0], Timezone: *zone}
		if every, err := heartbeat.ParseDuration(args[0]); err == nil {
			settings.Cron, settings.Every = "", every
		}
		if *zone == "" {
			cfg, err := c.loadConfig()
			if err != nil {
				return err
			}
			settings.Timezone = cfg.Timezone.String()
		}
		schedule, err := heartbeat.NewSchedule(settings, nil)
		if err != nil {
			return fmt.Errorf("%w: %w", errUsage, err)
		}
		c.printSlots(schedule.Coming(cmp.Or(*from, time.Now()), int(*count)))
		return nil
	}
	return command
}
