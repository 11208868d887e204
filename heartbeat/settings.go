package heartbeat

import "time"

// Job is an entry of the config's schedules.
type Job struct {
	ID    string
	Agent string
	Settings
}

// Settings describe an agent's heartbeat or another timed job. There is none unless Every or Cron is set.
type Settings struct {
	Every time.Duration
	Cron  string
	// Timezone is an IANA name. If it is empty, the gateway's applies.
	Timezone    string
	ActiveHours ActiveHours
	// CatchUpAge is how late a slot may still run.
	CatchUpAge time.Duration

	Target    Target
	AccountID string
	// To is a chat or channel id, or "<chat>:<thread>".
	To string

	// Prompt goes to the model, for a heartbeat together with HEARTBEAT.md.
	Prompt string
	// Message is sent as it is, with no model call.
	Message string
	// Check is a command. While its output stays the same, nothing else runs.
	Check string
	// Model replaces the agent's for this job.
	Model string
	// AutoRun lets the job's tools run without approval.
	AutoRun bool
	// Network is granted to Check and to the job's commands.
	Network bool
}

// Enabled reports whether there is a heartbeat at all.
func (s Settings) Enabled() bool { return s.Every > 0 || s.Cron != "" }

// ActiveHours limit a heartbeat to a part of the day, as "HH:MM". End is not included, may be
// "24:00", and may precede Start. The zero value is the whole day.
type ActiveHours struct {
	Start, End string
	Timezone   string
}

// Target says where a heartbeat's reply goes: one of the constants, or a platform's name.
type Target string

// The targets that name no platform.
const (
	Owner   Target = "owner" // the first admin's DM
	Last    Target = "last"  // where a member or admin last spoke to the agent
	Nowhere Target = "none"
)

// Targets lists all that there are, given the platforms' names.
func Targets(platforms []string) []string {
	return append([]string{string(Owner), string(Last), string(Nowhere)}, platforms...)
}
