package state

import (
	"time"

	"parley/agents/knowledge"
	"parley/agents/session"
	"parley/channels"
)

// Question is something that was asked of an agent with knowledge. Its ID is that of its input.
type Question struct {
	ID    session.InputID `json:"id"`
	Agent string          `json:"agent"`
	// Session is empty if it got no turn.
	Session session.ID      `json:"session,omitempty"`
	Asker   session.Speaker `json:"asker"`
	Time    time.Time       `json:"time"`
	// Place is where its answer goes. MessageID and Link are those of its first message.
	Place     channels.Place `json:"place"`
	Space     string         `json:"space,omitempty"`
	MessageID string         `json:"message,omitempty"`
	Link      string         `json:"link,omitempty"`
	// Lines are the asker's messages that Text is made of, and made of anew after an edit.
	Lines []Remark `json:"lines,omitempty"`

	Text    string           `json:"question"`
	Answer  string           `json:"answer"`
	Sources []knowledge.Page `json:"sources"`
	Outcome QuestionOutcome  `json:"outcome"`
	Cost    Amount           `json:"cost"`
	// Closed says that staff have taught its answer, or have dismissed it.
	Closed bool `json:"closed,omitempty"`
	// Rating is set on one that is read: the asker's own, or else that of most who gave one.
	Rating Rating `json:"rating"`
}

// QuestionOutcome is what became of a [Question]. The names are stored.
type QuestionOutcome string

// The outcomes.
const (
	Unfinished   QuestionOutcome = "unfinished"
	Answered     QuestionOutcome = "answered"
	NothingFound QuestionOutcome = "nothing-found"
	HandedOver   QuestionOutcome = "handed-over"
)

// Rating is empty where nobody has given one.
type Rating string

// The ratings.
const (
	Up   Rating = "up"
	Down Rating = "down"
)

// Emoji returns "" for no rating.
func (r Rating) Emoji() string { return map[Rating]string{Up: "👍", Down: "👎"}[r] }

// Questions go with their sessions.
type Questions interface {
	Put(Question) error
	// Get, First, Latest and AnsweredBy return the zero Question if there is none.
	Get(session.InputID) (Question, error)
	First(thread channels.Place) (Question, error)
	// Latest returns an asker's last in a thread, or in a chat with all its threads.
	Latest(place channels.Place, asker string) (Question, error)
	// AnsweredBy returns the one that a message of the bot's answers.
	AnsweredBy(chat channels.Place, messageID string) (Question, error)
	// Holding returns those that have a message among their Lines.
	Holding(chat channels.Place, messageID string) ([]Question, error)
	// Between and Since return the newest first.
	Between(chat channels.Place, since, until time.Time, limit int) ([]Question, error)
	Since(since time.Time, limit int) ([]Question, error)
	// Rate replaces a person's rating, and Unrate takes it back if it is this one.
	Rate(id session.InputID, person string, rating Rating) error
	Unrate(id session.InputID, person string, rating Rating) error

	Remove(session.InputID) error
	// RemoveFrom also removes the person's ratings.
	RemoveFrom(person string) error
	// RemoveBefore removes some of the older ones, and reports whether there were any.
	RemoveBefore(time.Time) (bool, error)
}

// Lesson is what an agent has been taught, and whose words it holds.
type Lesson struct {
	knowledge.Lesson
	Agent    string `json:"agent"`
	AuthorID string `json:"authorId,omitempty"`
	AskerID  string `json:"askerId,omitempty"`
}

// Lessons last until someone removes them.
type Lessons interface {
	Put(Lesson) error
	Get(id string) (Lesson, error)
	// Of returns an agent's, and All every agent's, the newest first.
	Of(agent string) ([]Lesson, error)
	All() ([]Lesson, error)
	// Naming returns those that a person has taught, or whose question was theirs.
	Naming(person string) ([]Lesson, error)
	// Revision counts an agent's, and returns a text that is another after each change. It is empty for none.
	Revision(agent string) (count int, revision string, err error)
	Remove(id string) error
}

// Ticket is where the bot stands with one asker: in their thread, or in a room that has no threads.
type Ticket struct {
	// Answered is when a help desk last did so, and SteppedBack when it left the asker to a person.
	Answered    time.Time `json:"answered,omitzero"`
	SteppedBack time.Time `json:"steppedBack,omitzero"`
	// Called is when a person was last called.
	Called time.Time `json:"called,omitzero"`
}
