package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"parley/agents/router/jobs"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/heartbeat"
	"parley/internal/web/route"
)

const (
	nextRunsShown = 3
	summaryBytes  = 200
)

type scheduleView struct {
	ID         string       `json:"id"`
	Origin     state.Origin `json:"origin"`
	Agent      string       `json:"agent"`
	When       string       `json:"when"`
	Timezone   string       `json:"timezone"`
	Target     string       `json:"target"`
	TargetName string       `json:"target_name"`
	Summary    string       `json:"summary"`
	Maker      string       `json:"maker"`
	MakerName  string       `json:"maker_name"`
	Paused     bool         `json:"paused"`
	State      string       `json:"state"`
	// Reason says why it is not active.
	Reason string      `json:"reason,omitempty"`
	Next   []time.Time `json:"next"`
	Runs   []runView   `json:"runs"`
}

type runView struct {
	Slot      time.Time        `json:"slot"`
	LastSlot  time.Time        `json:"last_slot"`
	Slots     int              `json:"slots"`
	Requested bool             `json:"requested,omitempty"`
	Session   session.ID       `json:"session,omitempty"`
	Outcome   state.RunOutcome `json:"outcome"`
	Detail    string           `json:"detail,omitempty"`
}

func (a api) schedules(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	schedules := a.Router.Jobs()
	all, err := schedules.List(r.Context())
	obstacles := map[string]string{}
	for i := 0; i < len(all) && err == nil; i++ {
		obstacles[all[i].ID], err = schedules.Obstacle(r.Context(), all[i].Job)
	}
	if err != nil {
		return err
	}
	return respondNamed(a, w, r, func(n *names) ([]scheduleView, error) {
		return views(all, func(job jobs.Status) scheduleView {
			view := viewOfJob(n, job, schedules.Timezone)
			view.State, view.Reason = stateOf(job.Job, obstacles[job.ID])
			return view
		}), nil
	})
}

func stateOf(job state.Job, obstacle string) (name, reason string) {
	switch {
	case !job.Expires.IsZero():
		return "finished", ""
	case job.Held:
		return "paused", obstacle
	case job.Paused:
		return "paused", fmt.Sprintf("it failed %d times in a row", job.Failures)
	case obstacle != "":
		return "blocked", obstacle
	case job.Failures > 0:
		return "failing", "its last run failed; it leaves out more runs after each failure, and is paused after five"
	default:
		return "active", ""
	}
}

func viewOfJob(n *names, job jobs.Status, zone *time.Location) scheduleView {
	settings := job.Settings
	view := scheduleView{
		ID: job.ID, Origin: job.Origin, Agent: job.Agent, When: cmp.Or(job.Timing, "once"), Timezone: settings.Timezone, Paused: job.Paused,
		Target: strings.TrimSpace(string(settings.Target) + " " + settings.To), TargetName: n.room(string(settings.Target) + ":" + settings.To),
		Maker: string(job.Origin), Next: nextRuns(job.Job, zone),
		Runs: views(job.Runs, func(run state.Run) runView {
			return runView{run.Slot, run.LastSlot, run.Slots, run.Requested, run.Session, run.Outcome, run.Detail}
		}),
	}
	if !job.Origin.Configured() { // whose texts may hold secrets
		view.Summary = session.Clip(settings.Prompt+settings.Message, summaryBytes)
	}
	if maker := job.Maker; maker != nil {
		view.Maker, view.Target = maker.Speaker.ID, string(maker.ReplyTo.Account.Platform)+" "+maker.ReplyTo.Chat
		if view.MakerName, view.TargetName = maker.Speaker.Name, n.place(maker.ReplyTo.Place); maker.ReplyTo.Direct {
			view.TargetName = "DM with " + maker.Speaker.Name
		}
	}
	return view
}

func (a api) changeSchedule(change func(*jobs.Jobs, context.Context, string) error) func(http.ResponseWriter, *http.Request, route.Caller) error {
	return func(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
		switch err := change(a.Router.Jobs(), r.Context(), r.PathValue("id")); {
		case errors.Is(err, state.ErrNotFound):
			return route.Error(http.StatusNotFound, "there is no such schedule")
		case errors.Is(err, jobs.ErrInConfig), errors.Is(err, jobs.ErrFinished), errors.Is(err, jobs.ErrHook):
			return route.Error(http.StatusConflict, "%v", err)
		case err != nil:
			return err
		}
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
}

func nextRuns(job state.Job, zone *time.Location) []time.Time {
	if job.Next.IsZero() {
		return []time.Time{}
	}
	schedule, err := heartbeat.NewSchedule(job.Settings, zone)
	if err != nil { // it runs once
		return []time.Time{job.Next}
	}
	return append([]time.Time{job.Next}, schedule.Coming(job.Next, nextRunsShown-1)...)
}
