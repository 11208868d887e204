package threads

import (
	"cmp"
	"context"
	"time"

	"parley/agents/router/sessions"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/internal/store"
	"parley/scope"
)

// maxEarlier is how many of the logs that reruns have replaced a thread keeps, for their checkpoints.
const maxEarlier = 20

// Branch copies a thread up to a point into a new one of the user's, with files of its own.
func (s *Service) Branch(ctx context.Context, user User, id string, at Point, settings Settings) (branch, checkpoint string, err error) {
	var (
		sessionID = session.NewID()
		from      session.ID
		fork      state.Session
	)
	err = txn.Update(ctx, s.Router.DB(), func(c Change) error {
		source, err := find(c, user, id)
		if err != nil {
			return err
		}
		snapshot, err := s.read(c, source)
		if err != nil {
			return err
		}
		log, length, err := snapshot.locate(c, at)
		if err != nil {
			return err
		}
		checkpoint = log[:length].Checkpoint()
		thread := newThread(user, string(sessionID), sessionID, source.Session.Agent)
		thread.Session.Folder, thread.Metadata, thread.Source = sessionID, source.Metadata, id
		thread.Options = session.Options{Model: source.Options.Model, Thinking: source.Options.Thinking}
		from, fork = source.Session.Folder, thread.Session
		thread.Mode, err = snapshot.modeAt(c, log[:length])
		if snapshot.Title != "" && settings.Metadata == nil {
			settings = Titled(title("Fork of " + snapshot.Title))
		}
		if err := cmp.Or(err, settings.applyTo(&thread)); err != nil {
			return err
		}
		if err := add(c, user, thread, log[:length]); err != nil {
			return err
		}
		if err := c.Holdings().CopyUploads(from, sessionID); err != nil {
			return err
		}
		return s.checkStorage(c, user)
	})
	if err == nil {
		err = sessions.CopyFiles(ctx, s.Router.DB(), s.Setup().Storage, from, fork)
	}
	return string(sessionID), checkpoint, err
}

// modeAt returns the mode in which the thread went on from a part of its log, or would from all of it.
func (s Snapshot) modeAt(tx Tx, log Log) (scope.Mode, error) {
	logged := session.Rebuild(log).Mode()
	if len(log) > 0 && log.Checkpoint() != s.Log.Checkpoint() {
		return logged, nil
	} else if s.User != "" {
		return s.Mode, nil
	}
	conversation, err := tx.Conversations().Get(s.Session.Agent, s.Session.Place)
	if conversation.Session == s.Session.ID {
		return cmp.Or(conversation.Options.Mode, logged), err
	}
	return logged, err
}

// rewind moves a thread to a new session, since a log is never edited. The old one becomes its child,
// and so is erased with it.
func rewind(c Change, thread *store.Thread, kept Log) error {
	old := thread.Session
	thread.Session.ID, thread.Session.Created = session.NewID(), time.Now()
	if err := sessions.AddCopy(c, thread.Session, kept); err != nil {
		return err
	}
	old.Parent = thread.Session.ID
	if err := c.Threads().Reassign(old); err != nil {
		return err
	}
	if err := moveInjections(c, old.ID, thread.Session.ID); err != nil {
		return err
	}
	if thread.Earlier = append(thread.Earlier, old.ID); len(thread.Earlier) <= maxEarlier {
		return nil
	}
	oldest := state.Session{ID: thread.Earlier[0], Folder: old.Folder}
	thread.Earlier = thread.Earlier[1:]
	return sessions.Erase(c, oldest)
}

func moveInjections(tx Tx, from, to session.ID) error {
	items, err := tx.Inbox().Of(from)
	for _, item := range items {
		if item.Session = to; item.Input.Kind != session.Inject || item.Input.Status != session.Waiting {
			continue
		}
		if err := tx.Inbox().Remove(item.Input.ID); err != nil {
			return err
		}
		if err := tx.Inbox().Add(item); err != nil {
			return err
		}
	}
	return err
}
