// Package webhook checks and reads what services such as GitHub, Sentry and Alertmanager deliver by themselves.
package webhook

import "parley/heartbeat"

// Settings are an entry of the config's hooks.
type Settings struct {
	ID     string
	Verify Scheme
	Secret string
	When   Filter
	// Prompt goes to the agent with the payload. Message is filled from the payload, and posted with no model call.
	Prompt, Message string
	// These are as for a schedule.
	Agent                string
	Target               heartbeat.Target
	To, AccountID, Model string
}

// Scheme is how a sender proves itself.
type Scheme string

// The schemes.
const (
	GitHub   Scheme = "github"
	Sentry   Scheme = "sentry"
	Standard Scheme = "standard"
	Bearer   Scheme = "bearer"
)

// Choices lists the values that a config file may use.
func (Scheme) Choices() []string { return []string{"github", "sentry", "standard", "bearer"} }

// Filter has paths in a payload, each with the values that pass.
type Filter map[string][]string
