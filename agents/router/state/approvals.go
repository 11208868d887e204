package state

import (
	"strings"
	"time"

	"parley/agents/session"
)

// Approval is a call that waits for a decision.
type Approval struct {
	session.ApprovalAsked
	Agent   string          `json:"agent"`
	Session session.ID      `json:"session"`
	Turn    session.InputID `json:"turn"`
	// Item is the one that opened the turn, with the address at which the request was made.
	Item Item `json:"item"`
	// Forwarded says that the admins were sent it in their DMs.
	Forwarded bool `json:"forwarded,omitempty"`
	// Connector is the id of the one whose tool is called. Then its owner decides, and nobody else.
	Connector string `json:"connector,omitempty"`
	// Workspace is where the turn works, as [scope.Scope.WorkspaceID] names it.
	Workspace string `json:"workspace,omitempty"`
	// Posts are the messages that carry its buttons.
	Posts []Outgoing `json:"posts,omitempty"`
}

// Always returns the standing approval of the same call.
func (a Approval) Always(by string, now time.Time) StandingApproval {
	return StandingApproval{
		ID: a.ID, Agent: StandingFor(a.Agent, a.Connector), Tool: a.Call.Name, Arguments: a.Call.Arguments,
		Workspace: HoldsIn(a.Call.Name, a.Workspace), By: by, Since: now,
	}
}

// IsForApprovers reports whether they decide on it, and not the person whose turn it is.
func (a Approval) IsForApprovers() bool { return a.Consent == nil && a.Choice == nil }

// AwaitsConsent reports whether it is a call that waits for that person to connect that service.
func (a Approval) AwaitsConsent(person, service string) bool {
	return a.Consent != nil && a.Consent.Service == service && a.Item.Input.Speaker.ID == person && time.Now().Before(a.Expires)
}

// Approvals are those that are still open.
type Approvals interface {
	Add(Approval) error
	// List returns them in the order in which they expire.
	List() ([]Approval, error)
	Of(session.ID) ([]Approval, error)
	Remove(Approval) error
}

// StandingApproval lets an agent make one exact call without asking.
type StandingApproval struct {
	ID, Agent       string
	Tool, Arguments string
	// Workspace is the one that it holds in, or [Anywhere]. It is empty once it has lapsed.
	Workspace string
	By        string
	Since     time.Time
}

// Anywhere is the Workspace of a standing approval whose call does the same in all.
const Anywhere = "*"

// HoldsIn returns the Workspace of a standing approval. What a command does depends on the files that it finds.
func HoldsIn(tool, workspace string) string {
	if tool == "bash" {
		return workspace
	}
	return Anywhere
}

// With its colon, it is no agent's id.
const connectorPrefix = "connector:"

// StandingFor returns the Agent of a call's standing approval. For a connector's tool that names the
// connector, since someone else's may have a tool of the same name.
func StandingFor(agent, connector string) string {
	if connector != "" {
		return connectorPrefix + connector
	}
	return agent
}

// Connector returns the id of the connector that it is for, if it is for one.
func (a StandingApproval) Connector() string {
	if id, is := strings.CutPrefix(a.Agent, connectorPrefix); is {
		return id
	}
	return ""
}

// Standing holds the standing approvals.
type Standing interface {
	Add(StandingApproval) error
	// Has looks for one with the same Agent, Tool, Arguments and Workspace.
	Has(StandingApproval) (bool, error)
	// HasIn reports whether any but a person's own holds in a workspace, and Lapse ends those.
	HasIn(workspace, except string) (bool, error)
	Lapse(workspace, except string) error
	List() ([]StandingApproval, error)
	Remove(id string) error
}
