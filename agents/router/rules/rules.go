// Package rules holds the router's settings: who may speak, where, and to which agent.
package rules

import (
	"regexp"
	"time"

	"parley/agents/router/phrases"

	"parley/agents/tools"
	"parley/channels"
)

// DMPolicy says which strangers may write to the bot directly.
type DMPolicy string

// The policies for direct messages.
const (
	DMPairing   DMPolicy = "pairing"   // a stranger gets a code for the operator to approve
	DMAllowlist DMPolicy = "allowlist" // members and admins only
	DMOpen      DMPolicy = "open"
	DMDisabled  DMPolicy = "disabled" // nobody, not even admins
)

// Choices lists the values that a config file may use.
func (DMPolicy) Choices() []string { return []string{"pairing", "allowlist", "open", "disabled"} }

// GroupPolicy says in which rooms the bot listens.
type GroupPolicy string

// The policies for rooms.
const (
	GroupAllowlist GroupPolicy = "allowlist" // configured rooms, and those admitted by /allow
	GroupOpen      GroupPolicy = "open"
	GroupDisabled  GroupPolicy = "disabled"
)

// Choices lists the values that a config file may use.
func (GroupPolicy) Choices() []string { return []string{"allowlist", "open", "disabled"} }

// Account is the rules of one bot account.
type Account struct {
	DMPolicy DMPolicy
	// AllowFrom are user ids that count as members.
	AllowFrom   []string
	GroupPolicy GroupPolicy
	Rooms       []Room
	// Pacing keeps sends under the platform's rates.
	Pacing bool
	// Streaming shows a reply while it is written.
	Streaming bool
	// AllowBots lets other bots address this one, for a few turns in a row.
	AllowBots bool
	// CatchUpAge is how old a missed message may be to be fetched and answered.
	CatchUpAge time.Duration
}

// Room admits a chat, a "<chat>:<topic>", or a whole server.
type Room struct {
	ID string
	// RequireMention is true if it is nil.
	RequireMention *bool
	// HelpDesk answers opening questions without a mention. It is false if it is nil.
	HelpDesk *bool
	// Welcome greets those who join.
	Welcome      string
	SystemPrompt string
}

// Access gives people their ranks, and ranks their tools.
type Access struct {
	Admins  []Principal
	Members []Principal
	// Moderators are members who may also block guests.
	Moderators []Principal
	Tools      RankTools
}

// RankTools narrow an agent's tools by the rank of whoever started the turn.
type RankTools struct {
	Member tools.Policy
	Guest  tools.Policy
	// Hook narrows a member's further, for a run that reads what an outside system has sent.
	Hook tools.Policy
}

// Binding sends the messages that match to an agent.
type Binding struct {
	AgentID string
	Match   Match
}

// Match selects messages. Every field that is set must hold.
type Match struct {
	Channel channels.Platform
	// AccountID is any account if it is empty or "*".
	AccountID string
	Peer      Peer
	GuildID   string
	// Roles holds if the sender has any of them. It needs Channel.
	Roles  []string
	TeamID string
}

// Peer is a person, for DMs, or a chat, thread or "<chat>:<topic>". The id "*" is any of that kind.
type Peer struct {
	Kind PeerKind
	ID   string
}

// PeerKind tells DMs from rooms. The zero value is either.
type PeerKind string

// DirectPeer is the kind of a DM. "group" and "channel" both mean a room.
const DirectPeer PeerKind = "direct"

// Choices lists the values that a config file may use.
func (PeerKind) Choices() []string { return []string{"direct", "group", "channel"} }

// GroupChat says what an agent answers in a room, and where.
type GroupChat struct {
	RespondToMentions    bool
	RespondToBotCommands bool
	ThreadMode           ThreadMode
	// MentionPatterns also count as a mention.
	MentionPatterns []*regexp.Regexp
	// HistoryLimit is how many of the room's messages travel with a mention, and Keep how long they are stored.
	HistoryLimit int
	Keep         time.Duration
}

// Handoff says whom an agent calls when it cannot help.
type Handoff struct {
	To []Principal
	// Room is "<channel>:<chat>", where they are told too.
	Room string
}

// IsSet reports whether there is anybody to call.
func (h Handoff) IsSet() bool { return len(h.To) > 0 || h.Room != "" }

// Questions says which of those that are put to an agent with knowledge are listed for the operator.
type Questions struct {
	IncludeDirect bool
}

// ThreadMode says whether an answer in a room goes under the question.
type ThreadMode string

// The thread modes.
const (
	ThreadAuto ThreadMode = "auto"
	ThreadOff  ThreadMode = "off"
)

// Choices lists the values that a config file may use.
func (ThreadMode) Choices() []string { return []string{"auto", "off"} }

// Locale is the language of the gateway's own sentences.
type Locale = phrases.Locale
