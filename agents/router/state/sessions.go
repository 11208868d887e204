package state

import (
	"strings"
	"time"

	"parley/agents/router/rules"
	"parley/agents/session"
	"parley/channels"
)

// Conversation is one agent in one place. It outlasts its sessions.
type Conversation struct {
	Agent string         `json:"-"`
	Place channels.Place `json:"-"`
	// Session is empty until the first turn, and again after /new.
	Session session.ID `json:"-"`
	// Begun says that it has had a session.
	Begun bool `json:"begun,omitempty"`
	// ID marks its lines in the room's history. It is that of its first session, unless format 1 began it.
	ID session.ID `json:"id,omitempty"`
	// OfGuest says that it is one guest's own, in a room that has no threads.
	OfGuest bool `json:"-"`
	// Starter is the person for whose question the bot opened this thread.
	Starter string `json:"starter,omitempty"`
	// LastAlert is the id of the newest [Alert] that it has been given.
	LastAlert int64 `json:"lastAlert,omitempty"`
	// Options and Queue are what commands have chosen here.
	Options session.Options `json:"options,omitzero"`
	Queue   rules.QueueMode `json:"queue,omitempty"`
}

// Conversations map an agent and a place to the session that goes on there.
type Conversations interface {
	// Get returns a blank Conversation if there is none.
	Get(agent string, place channels.Place) (Conversation, error)
	// GetForUpdate is Get before a Put.
	GetForUpdate(agent string, place channels.Place) (Conversation, error)
	Put(Conversation) error
}

// Session says whose a log is.
type Session struct {
	ID    session.ID
	Agent string
	// Place is where it began, and zero for a heartbeat's.
	Place channels.Place
	// Owner is the person whose DM it is, and Room the audience of any other that has one.
	Owner, Room string
	// Folder is the session whose files it uses: its own, unless it is a fork or a sub-agent's.
	Folder session.ID
	// Parent is set for a sub-agent's.
	Parent           session.ID
	Created, Updated time.Time
	// Empty says that its log has no event.
	Empty bool
	// Heard is how far it has been given its room's history.
	Heard LineID
}

// InPrivateThread reports whether its audience is one thread of a room.
func (s Session) InPrivateThread() bool { return strings.Count(s.Room, ":") > 1 }

// SessionFilter selects sessions. An empty field selects all.
type SessionFilter struct {
	Owner          string
	Folder, Parent session.ID
	Limit          int
}

// Sessions hold the logs.
type Sessions interface {
	Add(Session) error
	Get(session.ID) (Session, error)
	// List returns the most recently used first.
	List(SessionFilter) ([]Session, error)
	// Expired returns some that have no turn to run, and have had no event since a moment or, in a room,
	// began before it.
	Expired(before time.Time, limit int) ([]Session, error)
	SetHeard(session.ID, LineID) error
	// RemoveUnused removes a session if it has neither events nor inputs.
	RemoveUnused(session.ID) error
	// Events returns a whole log, and Tail what is needed to go on with it: see [session.Log].
	Events(session.ID) ([]session.Event, error)
	Tail(session.ID) ([]session.Event, error)
	EventsAfter(id session.ID, seq int64) ([]session.Event, error)
	// Append fails with [session.ErrConflict] unless the events go on from the log's last.
	Append(session.ID, []session.Event) error
	// Remove leaves nothing of the session in the database's files.
	Remove(session.ID) error
}

// Item is an input together with what the router needs to prepare it and deliver its answer.
type Item struct {
	Session session.ID    `json:"-"`
	Input   session.Input `json:"input"`
	// Sender is set for a person's message, so that their rank can be checked again when its turn comes.
	Sender  *channels.Sender `json:"sender,omitempty"`
	Receipt ReceiptID        `json:"decision,omitempty"`
	// ReplyTo is zero if the answer goes nowhere.
	ReplyTo channels.Address `json:"replyTo,omitzero"`
	// Space is the guild or team of a person's message.
	Space string `json:"space,omitempty"`
	// Unattended says that it is a job's run, for which nobody is waiting.
	Unattended bool `json:"unattended,omitempty"`

	// ReportsTo is set for a background task.
	ReportsTo *Report `json:"reportsTo,omitempty"`
	// Sources are the chat messages that its text, context and attachments are made from, and made
	// from anew if one of them is edited or deleted while it waits.
	Sources []Remark `json:"sources,omitempty"`

	// Room is set for a question in a room.
	Room RoomContext `json:"room,omitzero"`
	// DecidesFor is the turn that asked for the approval which this input decides.
	DecidesFor session.InputID `json:"decidesFor,omitempty"`

	// NotBefore holds it back for messages that may yet be joined with it, which none is after JoinUntil.
	JoinUntil   time.Time             `json:"joinUntil,omitzero"`
	NotBefore   time.Time             `json:"notBefore,omitzero"`
	Album       string                `json:"album,omitempty"`
	Attachments []channels.Attachment `json:"attachments,omitempty"`
	// ThreadBefore is the id of a message whose thread is to be fetched up to it, as context.
	ThreadBefore string `json:"threadBefore,omitempty"`
	Retry        Retry  `json:"retry,omitzero"`
	// Uploads name files that are in the conversation's uploads already.
	Uploads []string `json:"uploads,omitempty"`
}

// Report says where a background task's result goes.
type Report struct {
	Session session.ID      `json:"session"`
	Room    RoomContext     `json:"room,omitzero"`
	Options session.Options `json:"options,omitzero"`
	// PrivateThread says that it was started in one.
	PrivateThread bool `json:"privateThread,omitempty"`
}

// RoomContext says where a question stands in its room. Its turn gets what was said there before it.
type RoomContext struct {
	// Place is under the chat's first id.
	Place channels.Place `json:"place"`
	// Line is the question's own.
	Line         LineID     `json:"line,omitempty"`
	Conversation session.ID `json:"conversation"`
	// Unaddressed says that it did not name the bot, and is answered only because the room needs no mention.
	Unaddressed bool `json:"unaddressed,omitempty"`
	// AtHelpDesk says that its room is one, and ForHelpDesk that it is taken up only for that reason.
	AtHelpDesk  bool `json:"atHelpDesk,omitempty"`
	ForHelpDesk bool `json:"forHelpDesk,omitempty"`
	// Borrowed says that the conversation is not one that the asker may start afresh.
	Borrowed bool `json:"borrowed,omitempty"`
}

// Retry is an item's wait for models that have failed, or for its chat's outbox to shrink.
type Retry struct {
	// Since is when models first failed its turn, and At when that is tried again. At is zero from then on.
	Since time.Time `json:"since,omitzero"`
	At    time.Time `json:"at,omitzero"`
	// Model is the one that the turn prefers.
	Model string `json:"model,omitempty"`
	// Told says that its speaker knows of the wait.
	Told bool `json:"told,omitempty"`
}

// Inbox holds the inputs of all sessions until their turns end.
type Inbox interface {
	Add(Item) error
	// Of returns a session's items, Waiting those that no turn has taken, InChat those answered in a chat
	// or its threads, and From a speaker's: in one session, or in all if the id is empty. All are oldest first.
	Of(session.ID) ([]Item, error)
	Waiting(session.ID) ([]Item, error)
	InChat(account channels.Account, chat string) ([]Item, error)
	From(speaker string, id session.ID) ([]Item, error)
	// Has reports whether a session has any item, and CountFrom counts a speaker's. Unlike those above,
	// they keep no other change from the sessions.
	Has(session.ID) (bool, error)
	CountFrom(speaker string) (int, error)
	// Busy returns, for each session with a turn to run or to finish, its oldest such item. A task in the
	// background does not count as a sub-agent.
	Busy(subAgentsToo bool) ([]Item, error)
	// Due returns some of the items whose Retry.At has come, oldest first.
	Due(now time.Time) ([]Item, error)
	// Ahead counts the other sessions that have an older item to answer in the same chat.
	Ahead(Item) (int, error)
	// Replace changes a stored item, which keeps its place.
	Replace(Item) error
	// Move makes its change fail with [session.ErrConflict] unless the input exists with the status from.
	Move(in session.ID, id session.InputID, from, to session.Status) error
	// Unsteered makes its change fail with [session.ErrSteered] if a steer is waiting.
	Unsteered(session.ID) error
	Remove(session.InputID) error
	// Release removes a session's inputs that are not waiting.
	Release(session.ID) error
}

// Link lets whoever knows a secret see one artifact for a time.
type Link struct {
	Secret  string
	Expires time.Time
}

// Artifacts hold the content of the artifacts that logs name. It goes with its session.
type Artifacts interface {
	Add(session.ID, session.Artifact) error
	// Copy gives a session an artifact that another has, without its link. It passes over one that none has.
	Copy(to session.ID, path string) error
	Content(_ session.ID, path string) ([]byte, error)
	// SetLink keeps only a hash of the secret.
	SetLink(_ session.ID, path string, link Link) error
	// Linked returns the content that a secret leads to, or [ErrNotFound].
	Linked(secret string, now time.Time) ([]byte, error)
}

// Erasure is files that are still to be deleted. That is too slow for a transaction, and may fail, so
// the transaction only records it.
type Erasure struct {
	ID      string       `json:"-"`
	Person  string       `json:"person,omitempty"`
	Folders []session.ID `json:"folders,omitempty"`
	// Answer, which has no text yet, is for the person who has asked for it in a chat.
	Answer *Outgoing `json:"answer,omitempty"`
	// Language is that of their app.
	Language string `json:"language,omitempty"`
}

// Erasures holds those that are not done yet.
type Erasures interface {
	Add(Erasure) error
	// Oldest returns at most limit of them.
	Oldest(limit int) ([]Erasure, error)
	// Remove fails with [ErrNotFound] if it is gone.
	Remove(id string) error
}
