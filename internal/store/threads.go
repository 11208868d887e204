package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"parley/agents/router/state"
	"parley/agents/session"
	"parley/scope"
)

// Thread is the name by which a user of the HTTP API knows a session.
type Thread struct {
	// User is empty where a channel's session is seen as a thread.
	User    string        `json:"-"`
	ID      string        `json:"-"`
	Session state.Session `json:"-"`

	Created  time.Time                  `json:"created"`
	Metadata map[string]json.RawMessage `json:"metadata,omitempty"`
	Mode     scope.Mode                 `json:"mode,omitempty"`
	// Options are what commands have chosen, but for the mode.
	Options session.Options `json:"options,omitzero"`
	// Source is the id of the thread that it is a fork of.
	Source string `json:"source,omitempty"`
	// Earlier are the sessions that reruns have replaced, oldest first. Each is a child of the next.
	Earlier []session.ID `json:"earlier,omitempty"`
	// Uploads are the files of which no run has been told yet.
	Uploads []string `json:"uploads,omitempty"`
	// Done are the last requests that came with a key, oldest first.
	Done []Request `json:"done,omitempty"`
}

// Request is what came of one that may be sent again: its run, its files, or a command's reply.
type Request struct {
	Key    string          `json:"key"`
	Run    session.InputID `json:"run,omitempty"`
	Files  []File          `json:"files,omitempty"`
	Text   string          `json:"text,omitempty"`
	Thread string          `json:"thread,omitempty"`
}

// File is a regular file in one of a thread's folders.
type File struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// ThreadFilter selects a user's threads.
type ThreadFilter struct {
	User string
	// Channels adds the sessions that are no user's threads, under their own ids.
	Channels bool
	// ID selects one, if it is set.
	ID            string
	Limit, Offset int
}

// Glance is what a list shows of a log.
type Glance struct {
	// Opening is the start of the first message.
	Opening string
	LastEnd session.Reason
}

// Threads hold the threads. One goes when its session is removed.
type Threads struct{ tx }

// Put stores a thread.
func (t Threads) Put(thread Thread) error {
	return t.exec(`INSERT INTO threads (owner, id, session, data) VALUES (?1, ?2, ?3, ?4) ON CONFLICT (owner, id) DO UPDATE SET session = ?3, data = ?4`,
		thread.User, thread.ID, thread.Session.ID, jsonColumn{thread})
}

// List returns the most recently used first.
func (t Threads) List(f ThreadFilter) ([]Thread, error) {
	const (
		own = `SELECT t.owner, t.id AS name, t.session, t.data, s.updated FROM threads t JOIN sessions s ON s.id = t.session WHERE t.owner = ?1`
		// Without a thread, a session of the API is a fork that was made elsewhere. It is still its user's.
		others = ` UNION ALL SELECT '', id, id, '{}', updated FROM sessions s
			WHERE ?2 AND parent = '' AND (platform != ?3 OR account = ?1) AND NOT EXISTS (SELECT 1 FROM threads WHERE session = s.id)`
		page = ` ORDER BY updated DESC, name LIMIT ?5 OFFSET ?6`
	)
	query := own + ` AND ?4 = ''` + others + page // two statements, so that one can use the indexes
	from := t.long()
	if f.ID != "" {
		from = t.tx
		t.lock("thread", f.User, f.ID)
		query = own + ` AND t.id = ?4` + others + ` AND id = ?4` + page
	}
	found, err := all(from, scanThread, query, f.User, f.Channels, state.API, f.ID, cmp.Or(f.Limit, noLimit), f.Offset)
	if err != nil {
		return nil, err
	}
	kept := found[:0]
	for _, thread := range found {
		if thread.Session, err = sessions(t).Get(thread.Session.ID); errors.Is(err, state.ErrNotFound) {
			continue // erased meanwhile
		} else if err != nil {
			return nil, err
		}
		thread.Created = cmp.Or(thread.Created, thread.Session.Created)
		kept = append(kept, thread)
	}
	return kept, nil
}

func scanThread(r row) (thread Thread, err error) {
	err = r.Scan(&thread.User, &thread.ID, &thread.Session.ID, jsonColumn{&thread}, new(int64))
	return thread, err
}

// Reassign stores a session's agent and parent.
func (t Threads) Reassign(s state.Session) error {
	return t.exec(`UPDATE sessions SET agent = ?, parent = ? WHERE id = ?`, s.Agent, s.Parent, s.ID)
}

// Glance returns what a list shows of a log. It reads JSON here and not in SQL, where Postgres refuses a text that holds a NUL.
func (t Threads) Glance(id session.ID) (Glance, error) {
	const openingBytes = 2000
	type message struct{ Text string }
	// A quote within a text is escaped, so only the field itself can match.
	first, err := orZero(one(t.tx, document[message], `SELECT data FROM events
		WHERE session = ? AND type = 'user/message' AND substr(data, 1, 60) NOT LIKE '%"kind":"inject"%' ORDER BY seq LIMIT 1`, id))
	if err != nil {
		return Glance{}, err
	}
	end, err := orZero(one(t.tx, document[session.TurnEnd], `SELECT data FROM events WHERE session = ? AND type = 'turn/end' ORDER BY seq DESC LIMIT 1`, id))
	return Glance{Opening: strings.ToValidUTF8(first.Text[:min(len(first.Text), openingBytes)], ""), LastEnd: end.Reason}, err
}

// Texts returns those of a log's messages, the newest first. A model's have internal text still in them.
func (t Threads) Texts(id session.ID) ([]string, error) {
	return all(t.long(), func(r row) (string, error) {
		message, err := document[struct{ Text string }](r)
		return message.Text, err
	}, `SELECT data FROM events WHERE session = ? AND type IN ('user/message', 'assistant/message', 'assistant/partial') ORDER BY seq DESC`, id)
}

// Revoked returns the inputs that ask for a turn, or hold one, for users who have no token.
func (t Threads) Revoked() ([]state.Item, error) {
	return inbox(t).items(selectItems+`WHERE speaker LIKE ?1 || '%' AND speaker != ?1 || ?2 AND kind != ?3 AND status IN (?4, ?5)
		AND speaker NOT IN (SELECT ?1 || holder FROM api_tokens) ORDER BY id`,
		state.APIPerson(""), state.Operator, session.Inject, session.Waiting, session.Claimed)
}
