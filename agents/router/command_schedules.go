package router

import (
	"context"
	"errors"
	"strings"

	"parley/agents/router/history"
	"parley/agents/router/jobs"
	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/scope"
)

func (in *incoming) viewer() jobs.Viewer {
	viewer := jobs.Viewer{Speaker: in.Who.Speaker}
	if !in.Message.Place.Direct {
		viewer.Room = in.Audience()
	}
	return viewer
}

func schedules(ctx context.Context, in *incoming) (write, error) {
	verb, id, _ := strings.Cut(strings.ToLower(in.args()), " ")
	if verb == "" || verb == "list" {
		return nil, in.listSchedules(ctx)
	} else if id == "" || verb != "remove" && verb != "resume" {
		return nil, in.tellUsage()
	}
	return func(in *incoming) error { return in.changeSchedule(verb, id) }, nil
}

func (in *incoming) changeSchedule(verb, id string) error {
	job, err := in.router.jobs.FindVisible(in.tx, in.viewer(), id)
	switch {
	case errors.Is(err, state.ErrNotFound):
		return in.answer(phrases.NoSuchJob, in.prefix())
	case err != nil:
		return err
	case verb == "resume" && job.Held && in.Who.Rank < scope.Admin:
		return in.answer(phrases.AdminsOnly)
	case verb == "resume":
		in.tell(phrases.JobResumed)
		return jobs.Resume(in.tx, job)
	case job.Origin.Configured():
		return in.answer(phrases.JobInConfig)
	default:
		in.tell(phrases.JobRemoved)
		return jobs.Remove(in.tx, job)
	}
}

func (in *incoming) listSchedules(ctx context.Context) error {
	visible, err := in.router.jobs.Visible(ctx, in.viewer())
	if err != nil {
		return err
	} else if len(visible) == 0 {
		return in.answer(phrases.NoSchedules)
	}
	var lines []string
	for _, job := range visible {
		when := in.text(phrases.NextRun, jobs.Moment(job.Next))
		if job.Held {
			when = in.text(phrases.PausedState)
		} else if job.Paused {
			when = in.text(phrases.JobIsPaused)
		}
		if timing := jobs.Timing(job); timing != "" {
			when = phrases.Inline(timing) + ", " + when
		}
		lines = append(lines, "`"+job.ID+"` "+when+": "+phrases.Inline(in.viewer().Subject(job)))
	}
	return in.answer(phrases.Schedules, in.prefix(), phrases.List(lines))
}

// eraseSchedules removes all that the sender has made, wherever they made it.
func (in *incoming) eraseSchedules() error {
	made, err := in.tx.Jobs().MadeBy(in.Who.ID)
	if err != nil {
		return err
	}
	for _, job := range made {
		if err := jobs.Remove(in.tx, job); err != nil {
			return err
		}
	}
	return history.ForgetAlerts(in.tx, in.Arrival)
}
