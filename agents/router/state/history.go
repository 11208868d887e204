package state

import (
	"strings"
	"time"

	"parley/agents/session"
	"parley/channels"
	"parley/internal/words"
)

// Remark is what is kept of a chat message, or else a count of messages that are Missing.
type Remark struct {
	// Sender, of an answer that is ByUs, is the person who asked. It is erased with their own words.
	Sender    session.Speaker `json:"sender,omitzero"`
	Bot       bool            `json:"bot,omitempty"`
	ByUs      bool            `json:"byUs,omitempty"`
	MessageID string          `json:"messageId,omitempty"`
	Edited    time.Time       `json:"edited,omitzero"`
	// Lead is what the gateway puts before Text, such as the skill that a command names.
	Lead     string             `json:"lead,omitempty"`
	Text     string             `json:"text,omitempty"`
	Forwards []channels.Forward `json:"forwards,omitempty"`
	Names    []channels.Mention `json:"names,omitempty"`
	// Job is set on what a job or a hook has posted.
	Job         string                `json:"job,omitempty"`
	Album       string                `json:"album,omitempty"`
	Attachments []channels.Attachment `json:"attachments,omitempty"`
	Use         Use                   `json:"use,omitempty"`
	Missing     int                   `json:"missing,omitempty"`
}

// Size returns the bytes of its words.
func (r Remark) Size() int {
	size := len(r.Text)
	for _, forward := range r.Forwards {
		size += len(forward.Text)
	}
	return size
}

// Words returns all that a search may find it by.
func (r Remark) Words() string {
	all := []string{r.Text}
	if !r.ByUs {
		all = append(all, r.Sender.Name)
	}
	for _, forward := range r.Forwards {
		all = append(all, forward.Text)
	}
	for _, file := range r.Attachments {
		all = append(all, file.Name)
	}
	return words.Fold(strings.Join(all, "\n"))
}

// Use is what a [Remark] is to the turn that gets it.
type Use string

// The uses.
const (
	Overheard    Use = ""
	BeginsThread Use = "begins-thread"
	RepliedTo    Use = "replied-to"
	Asks         Use = "asks"
)

// LineID is higher for a later [Line], and is never used again.
type LineID int64

// Line is a message in a room's history.
type Line struct {
	ID            LineID
	Place         channels.Place
	Time, Expires time.Time
	// Conversation is set for a question to the bot, and for its answer.
	Conversation session.ID
	// PrivateThread says that not everyone in the room can read it.
	PrivateThread bool
	Remark
}

// LineSearch selects a room's lines: those of one thread, or else of the chat and its public threads.
type LineSearch struct {
	Place channels.Place
	// Besides is a private thread that is searched too.
	Besides string
	// Since is included and Until is not, but for its lines below Before.
	Since, Until time.Time
	Before       LineID
	// Terms are folded parts of words, [MaxTerms] at most, of which a line must have Least.
	Terms []string
	Least int
}

// MaxTerms bounds those of a [LineSearch].
const MaxTerms = 6

// Span selects the lines of one place that lie between two others, and are no older than Since.
type Span struct {
	Place         channels.Place
	After, Before LineID
	Since         time.Time
	// Except is a conversation whose lines are left out.
	Except session.ID
}

// History holds what was said in rooms, until it expires.
type History interface {
	Add(Line) (LineID, error)
	// Of returns the zero Line for a message that has none.
	Of(chat channels.Place, messageID string) (Line, error)
	Replace(LineID, Remark) error
	// Detach takes a line out of its conversation, and puts it into a thread.
	Detach(id LineID, thread string) error
	Remove(LineID) error
	// Forget removes a person's lines, and notes when.
	Forget(person string, now time.Time) error
	// Forgotten returns that time, or the zero time.
	Forgotten(person string) (time.Time, error)
	// Search returns the newest first.
	Search(search LineSearch, limit int) ([]Line, error)
	// Begins returns the time of a chat's oldest line, or the zero time.
	Begins(chat channels.Place) (time.Time, error)
	// Latest returns a span's newest lines, oldest first, and counts the others up to 1,000.
	Latest(span Span, limit int) (lines []Line, others int, err error)
}
