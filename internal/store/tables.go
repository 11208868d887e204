package store

import (
	"parley/agents/router/state"
	"parley/agents/router/txn"
)

// Tx reaches the tables. It is valid only within the function that it was given to. It satisfies the Tx
// of each part of the router and, in an update, its Change.
type Tx struct {
	tx tx
	*txn.Effects
}

// APIUsers returns that table.
func (t Tx) APIUsers() state.APIUsers { return apiUsers{t.tx} }

// Alerts returns that table.
func (t Tx) Alerts() state.Alerts { return alerts{t.tx} }

// Approvals returns that table.
func (t Tx) Approvals() state.Approvals { return approvals{t.tx} }

// Artifacts returns that table.
func (t Tx) Artifacts() state.Artifacts { return artifacts{t.tx} }

// Connectors returns that table.
func (t Tx) Connectors() Connectors { return Connectors{t.tx} }

// ConsentLinks returns that table.
func (t Tx) ConsentLinks() state.ConsentLinks { return consentLinks{t.tx} }

// Conversations returns that table.
func (t Tx) Conversations() state.Conversations { return conversations{t.tx} }

// Erasures returns that table.
func (t Tx) Erasures() state.Erasures { return erasures{t.tx} }

// Grants returns that table.
func (t Tx) Grants() state.Grants { return grants{t.tx} }

// History returns that table.
func (t Tx) History() state.History { return history{t.tx} }

// Holdings returns that table.
func (t Tx) Holdings() Holdings { return Holdings{t.tx} }

// Inbox returns that table.
func (t Tx) Inbox() state.Inbox { return inbox{t.tx} }

// Jobs returns that table.
func (t Tx) Jobs() state.Jobs { return jobs{t.tx} }

// Lessons returns that table.
func (t Tx) Lessons() state.Lessons { return lessons{t.tx} }

// Listening returns that table.
func (t Tx) Listening() state.Listening { return listening{t.tx} }

// Notices returns that table.
func (t Tx) Notices() state.Notices { return notices{t.tx} }

// Outbox returns that table.
func (t Tx) Outbox() state.Outbox { return outbox{t.tx} }

// Pairings returns that table.
func (t Tx) Pairings() state.Pairings { return pairings{t.tx} }

// Peers returns that table.
func (t Tx) Peers() state.Peers { return peers{t.tx} }

// People returns that table.
func (t Tx) People() state.People { return people{t.tx} }

// Places returns that table.
func (t Tx) Places() state.Places { return places{t.tx} }

// Previews returns that table.
func (t Tx) Previews() state.Previews { return previews{t.tx} }

// Questions returns that table.
func (t Tx) Questions() state.Questions { return questions{t.tx} }

// Receipts returns that table.
func (t Tx) Receipts() state.Receipts { return receipts{t.tx} }

// Revocations returns that table.
func (t Tx) Revocations() state.Revocations { return revocations{t.tx} }

// Runs returns that table.
func (t Tx) Runs() state.Runs { return runs{t.tx} }

// Sessions returns that table.
func (t Tx) Sessions() state.Sessions { return sessions{t.tx} }

// Spending returns that table.
func (t Tx) Spending() state.Spending { return spending{t.tx} }

// Standing returns that table.
func (t Tx) Standing() state.Standing { return standing{t.tx} }

// Threads returns that table.
func (t Tx) Threads() Threads { return Threads{t.tx} }
