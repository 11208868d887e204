// Package threads lets the users of the HTTP API hold sessions. Their messages go into the same
// inboxes as those from chats, and their answers are read from the log.
package threads

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"parley/agents/router"
	"parley/agents/router/approvals"
	"parley/agents/router/sessions"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
	"parley/internal/store"
	"parley/scope"
)

const (
	maxMetadataBytes = 16 << 10
	maxThreads       = 10_000
)

// What the service refuses with. The texts are for the user.
var (
	ErrNoThread     = errors.New("there is no such thread")
	ErrNoRun        = errors.New("there is no such run")
	ErrNoCheckpoint = errors.New("there is no such checkpoint or message")
	ErrNoApproval   = errors.New("no such call waits for a decision")
	ErrNoFile       = errors.New("there is no such file")
	ErrReadOnly     = errors.New("this conversation belongs to a channel; fork it to go on")
	ErrBusy         = errors.New("the thread has a run under way")
	ErrEnded        = errors.New("the run has ended")
	ErrNoPlan       = errors.New("the thread has no plan to confirm")
	ErrNoFailure    = errors.New("the last turn has not failed")
	ErrNoAgent      = errors.New("the thread's agent no longer exists; name another in assistant_id")
	ErrNoInput      = errors.New("there is no message to answer")
	ErrTakesNoFiles = errors.New("/steer and /note take no files; send them with an ordinary message")
	ErrMetadata     = errors.New("a thread's metadata may have 16 KiB")
	ErrThrottled    = errors.New("too many runs in a minute; try again shortly")
	ErrInboxFull    = errors.New("too many messages are waiting")
	ErrTooMany      = errors.New("a user may have 10,000 threads; delete some")
	ErrStorageFull  = errors.New("this would pass your storage limit")
	ErrAdminsOnly   = errors.New("only an admin may decide on a call")
)

// User is who calls.
type User struct {
	Name string
	Rank scope.Rank
	// Operator also reads the channels' sessions, and decides on any call.
	Operator bool
}

func (u User) speaker() session.Speaker {
	return session.Speaker{ID: state.APIPerson(u.Name), Name: u.Name, Rank: u.Rank}
}

// Tx is what threads store.
type Tx interface {
	sessions.Tx
	Threads() store.Threads
	Holdings() store.Holdings
}

// Change is a [Tx] that may post and wake.
type Change interface {
	Tx
	approvals.Change
}

// Service holds no state of its own, and is safe for concurrent use. It must not be used beside the router's Drain.
type Service struct {
	Router *router.Router
	// Setup returns the one in force.
	Setup func() setup.Gateway
}

// Settings are what a user chooses for a thread. What is empty stays as it is.
type Settings struct {
	// Metadata is merged, and a null removes its key.
	Metadata map[string]json.RawMessage
	Mode     scope.Mode
}

// Titled returns the settings that name a thread.
func Titled(title string) Settings {
	encoded, _ := json.Marshal(title) // a string always can be
	return Settings{Metadata: map[string]json.RawMessage{"title": encoded}}
}

func (s Settings) applyTo(thread *store.Thread) error {
	merged, size := map[string]json.RawMessage{}, 0
	maps.Copy(merged, thread.Metadata)
	maps.Copy(merged, s.Metadata)
	maps.DeleteFunc(merged, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	for key, value := range merged {
		size += len(key) + len(value)
	}
	if size > maxMetadataBytes {
		return ErrMetadata
	}
	thread.Metadata, thread.Mode = merged, cmp.Or(s.Mode, thread.Mode)
	return nil
}

// Create makes a thread, unless the user has one of that id. An empty id is made up.
func (s *Service) Create(ctx context.Context, user User, id, agent string, settings Settings) (_ string, created bool, err error) {
	sessionID := session.NewID()
	id = cmp.Or(id, string(sessionID))
	err = txn.Update(ctx, s.Router.DB(), func(c Change) error {
		created = false
		if _, err := find(c, user, id); !errors.Is(err, ErrNoThread) {
			return err
		}
		// The command line and the folder then go by the same id. No other user may choose a folder.
		if free, err := isFree(c, session.ID(id)); err != nil {
			return err
		} else if free && user.Operator {
			sessionID = session.ID(id)
		}
		thread := newThread(user, id, sessionID, agent)
		if err := settings.applyTo(&thread); err != nil {
			return err
		}
		created = true
		return add(c, user, thread, nil)
	})
	return id, created, err
}

func add(tx Tx, user User, thread store.Thread, log Log) error {
	if !user.Operator {
		if last, err := tx.Threads().List(store.ThreadFilter{User: user.Name, Offset: maxThreads - 1, Limit: 1}); err != nil || len(last) > 0 {
			return cmp.Or(err, ErrTooMany)
		}
	}
	if err := sessions.AddCopy(tx, thread.Session, log); err != nil {
		return err
	}
	return tx.Threads().Put(thread)
}

func isFree(tx Tx, id session.ID) (bool, error) {
	if _, err := tx.Sessions().Get(id); !errors.Is(err, state.ErrNotFound) {
		return false, err
	}
	users, err := tx.Sessions().List(state.SessionFilter{Folder: id, Limit: 1})
	return len(users) == 0, err
}

// newThread makes the user's threads one room: each has its own files, and all share a memory.
func newThread(user User, id string, sessionID session.ID, agent string) store.Thread {
	now, person := time.Now(), user.speaker().ID
	return store.Thread{User: user.Name, ID: id, Created: now, Session: state.Session{
		ID: sessionID, Agent: agent, Owner: person, Room: person, Created: now,
		Place: channels.Place{Account: channels.Account{Platform: state.API, ID: user.Name}, Chat: id},
	}}
}

// Change applies settings to a thread.
func (s *Service) Change(ctx context.Context, user User, id string, settings Settings) error {
	return s.update(ctx, user, id, func(_ Change, thread *store.Thread) error { return settings.applyTo(thread) })
}

// update changes one of the user's own threads, and stores it.
func (s *Service) update(ctx context.Context, user User, id string, change func(Change, *store.Thread) error) error {
	if _, err := s.find(ctx, user, id); err != nil {
		return err
	}
	return txn.Update(ctx, s.Router.DB(), func(c Change) error {
		thread, err := find(c, user, id)
		if err != nil {
			return err
		} else if thread.User == "" {
			return ErrReadOnly
		}
		announce(c, thread.Session.ID)
		if err := change(c, &thread); err != nil {
			return err
		}
		return c.Threads().Put(thread)
	})
}

// find also loads the thread's agent, for a transaction that follows.
func (s *Service) find(ctx context.Context, user User, id string) (store.Thread, error) {
	thread, err := txn.Read(ctx, s.Router.DB(), func(tx Tx) (store.Thread, error) { return find(tx, user, id) })
	s.Setup().Agents.Load(thread.Session.Agent)
	return thread, err
}

func find(tx Tx, user User, id string) (store.Thread, error) {
	if id == "" {
		return store.Thread{}, ErrNoThread
	}
	found, err := tx.Threads().List(store.ThreadFilter{User: user.Name, Channels: user.Operator, ID: id})
	if err != nil || len(found) == 0 {
		return store.Thread{}, cmp.Or(err, ErrNoThread)
	}
	return found[0], nil
}
