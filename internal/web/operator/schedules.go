package operator

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"parley/agents/router"
	"parley/agents/router/jobs"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/heartbeat"
	"parley/internal/web/route"
)

const (
	nextRunsShown = 3
	pastRunsShown = 10
	summaryBytes  = 200
)

type scheduleView struct {
	ID       string      `json:"id"`
	Agent    string      `json:"agent"`
	When     string      `json:"when"`
	Timezone string      `json:"timezone"`
	Target   string      `json:"target"`
	Summary  string      `json:"summary"`
	Maker    string      `json:"maker"`
	Paused   bool        `json:"paused"`
	Next     []time.Time `json:"next"`
	Runs     []runView   `json:"runs"`
}

type runView struct {
	Slot    time.Time        `json:"slot"`
	Outcome state.RunOutcome `json:"outcome"`
	Detail  string           `json:"detail,omitempty"`
}

func (a api) schedules(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	gateway := a.Setup()
	all, err := router.Jobs(gateway).List(r.Context())
	if err != nil {
		return err
	}
	return route.Respond(w, http.StatusOK, views(all, func(job jobs.Status) scheduleView { return viewOfJob(job, gateway.Timezone) }))
}

func viewOfJob(job jobs.Status, zone *time.Location) scheduleView {
	settings := job.Settings
	view := scheduleView{
		ID: job.ID, Agent: job.Agent, When: cmp.Or(job.Timing, "once"), Timezone: settings.Timezone, Paused: job.Paused,
		Target: strings.TrimSpace(string(settings.Target) + " " + settings.To), Maker: string(job.Origin), Next: nextRuns(job.Job, zone),
		Runs: views(job.Runs[:min(len(job.Runs), pastRunsShown)], func(run state.Run) runView { return runView{run.Slot, run.Outcome, run.Detail} }),
	}
	if !job.Origin.Configured() { // whose texts may hold secrets
		view.Summary = session.Clip(settings.Prompt+settings.Message, summaryBytes)
	}
	if maker := job.Maker; maker != nil {
		view.Maker, view.Target = maker.Speaker.ID, string(maker.ReplyTo.Account.Platform)+" "+maker.ReplyTo.Chat
	}
	return view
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
