// Package jobs runs the work that nobody is waiting for: heartbeats, schedules, reminders and hooks.
// All its state is in the store. A slot is claimed in the transaction that stores its work, and a
// turn's outcome is recorded in the one that ends it.
package jobs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"parley/agents/router/delivery"
	"parley/agents/router/gate"
	"parley/agents/router/history"
	"parley/agents/router/sessions"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/heartbeat"
)

// Tx is what jobs store.
type Tx interface {
	history.Tx
	sessions.Tx
	Jobs() state.Jobs
	Runs() state.Runs
	Notices() state.Notices
}

// Change is a [Tx] that may post and wake.
type Change interface {
	Tx
	txn.Change
}

// Jobs are those of one config. Where DB only changes records, the methods that need no scheduler
// work beside a running gateway, which notices a change within a second.
type Jobs struct {
	DB txn.Store
	// Configured come from [Configured].
	Configured    []state.Job
	Gate          gate.Gate
	Conversations sessions.Conversations
	Composer      delivery.Composer
	Timezone      *time.Location
	// PerPerson bounds those that one person makes in chats.
	PerPerson int
	Logger    *slog.Logger
}

// Configured returns a config's jobs as they are before their first run.
func Configured(agents []setup.Agent, schedules []heartbeat.Job, zone *time.Location) (jobs []state.Job) {
	add := func(id string, origin state.Origin, agent string, settings heartbeat.Settings) {
		if settings.Enabled() {
			settings.Timezone = cmp.Or(settings.Timezone, zone.String())
			jobs = append(jobs, state.Job{ID: id, Origin: origin, Agent: agent, Settings: settings, Version: hash(fmt.Sprint(agent, settings))})
		}
	}
	for _, agent := range agents {
		add("heartbeat:"+agent.ID(), state.FromHeartbeat, agent.ID(), agent.Heartbeat)
	}
	for _, entry := range schedules {
		add(entry.ID, state.FromConfig, entry.Agent, entry.Settings)
	}
	return jobs
}

func hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

func withID(id string) func(state.Job) bool {
	return func(job state.Job) bool { return job.ID == id }
}

// load returns a stored job with all its settings. One that has left the config is [state.ErrNotFound].
func (j *Jobs) load(tx Tx, id string) (state.Job, error) {
	job, err := tx.Jobs().Get(id)
	if err != nil || !job.Origin.Configured() {
		return job, err
	}
	defined := j.Configured
	at := slices.IndexFunc(defined, withID(id))
	if at < 0 {
		return job, state.ErrNotFound
	}
	job.Settings = defined[at].Settings
	return job, nil
}

// save leaves a configured job's texts in the config.
func save(tx Tx, job state.Job) error {
	if job.Origin.Configured() {
		kept := timing(job.Settings)
		kept.Target, kept.To, kept.AccountID = job.Settings.Target, job.Settings.To, job.Settings.AccountID
		job.Settings = kept
	}
	return tx.Jobs().Put(job)
}

func timing(s heartbeat.Settings) heartbeat.Settings {
	return heartbeat.Settings{Every: s.Every, Cron: s.Cron, Timezone: s.Timezone, ActiveHours: s.ActiveHours}
}

func target(s heartbeat.Settings) heartbeat.Settings {
	return heartbeat.Settings{Target: s.Target, To: s.To, AccountID: s.AccountID}
}

func once(job state.Job) bool { return !job.At.IsZero() }

// finished reports whether a job has had its only run, and is kept just for its history.
func finished(job state.Job) bool { return !job.Expires.IsZero() }

func scheduleOf(job state.Job) (*heartbeat.Schedule, error) {
	if once(job) {
		return heartbeat.Once(job.At, job.Settings.CatchUpAge), nil
	}
	return heartbeat.NewSchedule(job.Settings, nil)
}

// moveTo sets a job's place in its schedule.
func moveTo(job *state.Job, schedule *heartbeat.Schedule, mark time.Time) {
	if job.Mark, job.Next = mark, schedule.Next(mark); job.Paused {
		job.Next = time.Time{}
	}
}

// folderOf names the files that a job's check and all its runs share.
func folderOf(job state.Job) session.ID {
	if job.Maker != nil {
		return job.Maker.Folder
	}
	return session.ID("job_" + hash(job.Agent, job.ID))
}

// LiveFolders returns those of the jobs that are yet to run.
func (j *Jobs) LiveFolders(ctx context.Context) (map[session.ID]bool, error) {
	stored, err := txn.Read(ctx, j.DB, func(tx Tx) ([]state.Job, error) { return tx.Jobs().List() })
	folders := map[session.ID]bool{}
	for _, job := range stored {
		if !finished(job) {
			folders[folderOf(job)] = true
		}
	}
	return folders, err
}

// Timing says in a few characters when a job runs. It is empty for one that runs once.
func Timing(job state.Job) string {
	if every := job.Settings.Every; every > 0 {
		return "@every " + strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(every.String())
	}
	return job.Settings.Cron
}

// Moment writes a time for people, in its own zone.
func Moment(t time.Time) string {
	layout := "Mon 2006-01-02 15:04"
	if t.Second() != 0 {
		layout += ":05"
	}
	return t.Format(layout + " -07:00")
}

// now has no monotonic reading, which would hide suspends and changes of the clock.
func now() time.Time { return time.Now().Round(0) }
