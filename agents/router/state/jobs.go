package state

import (
	"time"

	"parley/agents/session"
	"parley/channels"
	"parley/heartbeat"
)

// Origin says where a job comes from.
type Origin string

// The origins. They are stored.
const (
	FromHeartbeat Origin = "heartbeat"
	FromConfig    Origin = "config"
	FromChat      Origin = "chat"
	FromOperator  Origin = "cli"
	FromHook      Origin = "hook"
)

// Configured reports whether the config file defines such a job.
func (o Origin) Configured() bool { return o == FromHeartbeat || o == FromConfig }

// Job is work that starts by itself, and how far it has come.
type Job struct {
	ID     string `json:"id"`
	Origin Origin `json:"origin"`
	Agent  string `json:"agent"`
	// Settings are stored without their texts if the config holds them, where they may include secrets.
	Settings heartbeat.Settings `json:"settings"`
	// Version is a hash of configured settings.
	Version string `json:"version,omitempty"`
	// At is the time of a job that runs once.
	At time.Time `json:"at,omitzero"`
	// Events is set for a hook of the config.
	Events *HookEvents `json:"events,omitempty"`
	// Maker is set for a job from a chat.
	Maker *Maker `json:"maker,omitempty"`

	// Mark is its place in its [heartbeat.Schedule], and Next the slot after that, if it is to run again.
	Mark time.Time `json:"mark"`
	Next time.Time `json:"next,omitzero"`
	// Requested is when someone asked for an extra run.
	Requested time.Time `json:"requested,omitzero"`
	// Expires is when a job that has had its one run is removed.
	Expires time.Time `json:"expires,omitzero"`
	// Session is that of its last turn.
	Session session.ID `json:"session,omitempty"`
	// Checked is a hash of what its check last showed, and Alert what it last reported, until an all-clear.
	Checked string `json:"checked,omitempty"`
	Alert   string `json:"alert,omitempty"`
	// Retargeted says that its last turn was begun for other readers, so the present ones have not had its alert.
	Retargeted bool `json:"retargeted,omitempty"`
	// Failures counts those in a row, which keep it from running before RetryAt, and in the end pause it.
	Failures int       `json:"failures,omitempty"`
	RetryAt  time.Time `json:"retryAt,omitzero"`
	Paused   bool      `json:"paused,omitempty"`
	// Held says that the operator has paused it, which no success and no change of the config ends.
	Held bool `json:"held,omitempty"`
	// Undelivered counts the reports in a row that its chat has refused.
	Undelivered int `json:"undelivered,omitempty"`
}

// Wake returns when the job next needs attention, or the zero time.
func (j Job) Wake() time.Time {
	for _, moment := range []time.Time{j.Requested, j.Next, j.Expires} {
		if !moment.IsZero() {
			return moment
		}
	}
	return time.Time{}
}

// HookEvents is one delivery to a hook, or those of a storm.
type HookEvents struct {
	Hook string `json:"hook"`
	// Prompt is empty if the texts are posted as they are.
	Prompt string `json:"prompt,omitempty"`
	// Texts are the last few, of Count.
	Texts []string `json:"texts"`
	Count int      `json:"count"`
}

// Maker is the person who made a job, and where.
type Maker struct {
	// Speaker has the rank that they had then, above which the job never rises.
	Speaker session.Speaker  `json:"speaker"`
	Sender  channels.Sender  `json:"sender"`
	ReplyTo channels.Address `json:"replyTo"`
	Space   string           `json:"space,omitempty"`
	// Asks says that /autorun was off there.
	Asks bool `json:"asks,omitempty"`
	// AtRisk says that untrusted text could have had a model put something private into its prompt.
	AtRisk bool `json:"atRisk,omitempty"`
	// Room and Folder are those of their [Session].
	Room   string     `json:"room,omitempty"`
	Folder session.ID `json:"folder"`
}

// Jobs are all timed work.
type Jobs interface {
	Get(id string) (Job, error)
	Put(Job) error
	// Remove takes the job's runs with it.
	Remove(id string) error
	// List returns all but the hooks, and MadeBy one person's, oldest first.
	List() ([]Job, error)
	MadeBy(person string) ([]Job, error)
	// InFolder returns those whose [Maker] has that folder.
	InFolder(session.ID) ([]Job, error)
	// Waking returns those whose [Job.Wake] is no later than a moment, earliest first.
	Waking(until time.Time, limit int) ([]Job, error)
}

// RunOutcome is what became of a slot.
type RunOutcome string

// The outcomes of a run. They are stored.
const (
	RunUnderWay  RunOutcome = "running"
	RunSent      RunOutcome = "sent"
	RunQuiet     RunOutcome = "quiet"     // there was nothing to say
	RunUnchanged RunOutcome = "unchanged" // the check showed the same as before
	RunRepeated  RunOutcome = "repeated"  // the alert was the same as before, and is not sent
	RunSkipped   RunOutcome = "skipped"
	RunMissed    RunOutcome = "missed"
	RunStopped   RunOutcome = "stopped"
	RunFailed    RunOutcome = "failed"
)

// Run is an entry in a job's ledger: one slot, or several in a row that ended alike without a turn.
type Run struct {
	Job      string     `json:"job"`
	Slot     time.Time  `json:"slot"`
	LastSlot time.Time  `json:"lastSlot"`
	Slots    int        `json:"slots"`
	Outcome  RunOutcome `json:"outcome"`
	Detail   string     `json:"detail,omitempty"`
	Session  session.ID `json:"session,omitempty"`
	// Requested says that it was asked for, and is not a slot of the schedule.
	Requested bool `json:"requested,omitempty"`
}

// Runs are the ledger, in which a job and a slot name one entry.
type Runs interface {
	// Add fails if the slot has an entry.
	Add(Run) error
	Update(Run) error
	Remove(Run) error
	// Of returns a job's entries, the newest first.
	Of(job string) ([]Run, error)
	In(session.ID) (Run, error)
}

// Alert is what a job has posted, kept for the conversation that goes on from it.
type Alert struct {
	// ID is higher for a later one.
	ID int64
	// Audience names a place or a person.
	Audience string
	Text     string
	Time     time.Time
}

// Alerts hold each audience's last few.
type Alerts interface {
	// Add drops all but the audience's newest keep alerts.
	Add(alert Alert, keep int) error
	// Of returns the audiences' alerts, oldest first.
	Of(audiences [4]string) ([]Alert, error)
	Remove(audience string) error
}
