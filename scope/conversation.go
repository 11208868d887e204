package scope

// Conversation says whose files and memory a turn reaches.
type Conversation struct {
	Session string
	// Owner is the person, such as "telegram:1002", in a DM. Elsewhere it is empty.
	Owner string
	// Room names the audience of a room and its public threads. With neither Owner nor Room, as for a
	// heartbeat, there is no memory.
	Room string
	// Rank is that of whoever started the turn.
	Rank Rank
	// Seen belongs to the turn. It may be nil.
	Seen *Seen
}

// Rank is how far a person is trusted. A higher rank has every right of a lower one.
type Rank int

// The ranks. Their numbers are stored.
const (
	Guest Rank = iota
	Member
	Admin
)

func (r Rank) String() string {
	switch r {
	case Admin:
		return "admin"
	case Member:
		return "member"
	default:
		return "guest"
	}
}

// Mode is how far a turn may go. The zero value means [AgentMode].
type Mode string

// The modes.
const (
	AgentMode Mode = "agent" // acts
	AskMode   Mode = "ask"   // only reads, and has no memory
	PlanMode  Mode = "plan"  // only reads, and ends in a plan
)

// Choices lists the values that a config file may use.
func (Mode) Choices() []string { return []string{"agent", "ask", "plan"} }
