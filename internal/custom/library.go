package custom

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"parley/internal/config"
	"parley/internal/store"
)

// A backend holds one user's definitions. A missing one is ErrNotFound.
type backend interface {
	names(ctx context.Context) ([]string, error)
	get(ctx context.Context, name string) (Definition, error)
	put(ctx context.Context, name string, d Definition) error
	remove(ctx context.Context, name string) error
}

// Storage is the part of a library that outlasts a change of the config. Its zero value is ready.
type Storage struct {
	// writing makes a check and its write one step.
	writing sync.Mutex

	mu       sync.Mutex
	inMemory map[string]*memory
}

func (s *Storage) memoryOf(user string) *memory {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inMemory == nil {
		s.inMemory = map[string]*memory{}
	}
	if s.inMemory[user] == nil {
		s.inMemory[user] = &memory{definitions: map[string]Definition{}}
	}
	return s.inMemory[user]
}

// Library is all users' custom agents under one config. It reads each anew, so an edit applies at once.
// Its methods take names from [ParseName].
type Library struct {
	storage *Storage
	cfg     *config.Config
	db      *store.Store
}

// Library returns the agents in the backend that the config names.
func (s *Storage) Library(cfg *config.Config, db *store.Store) *Library { return &Library{s, cfg, db} }

// Entry is a custom agent as its owner sees it.
type Entry struct {
	Name string
	Definition
	// ReadOnly says that it comes from the folder that all users share.
	ReadOnly bool
	// Problem is why it cannot run. If that is ErrBroken, the definition is unknown.
	Problem error
}

func (l *Library) backend(user string) backend {
	switch {
	case !l.cfg.Custom.InDatabase:
		return userFolder(l.cfg.StateDir, user)
	case l.cfg.Database.InMemory:
		return l.storage.memoryOf(user)
	default:
		return table{l.db.CustomAgents(), user}
	}
}

func (l *Library) shared() folder { return folder(filepath.Join(l.cfg.StateDir, "agents")) }

// reserved names are a configured agent's, or mean something else in a route or a command.
func (l *Library) reserved(name string) bool {
	return slices.Contains([]string{"agent", "check", "default"}, name) ||
		slices.ContainsFunc(l.cfg.Agents, func(agent config.Agent) bool { return strings.EqualFold(agent.ID, name) })
}

// Get returns a user's own agent, or else the shared one of that name.
func (l *Library) Get(ctx context.Context, user, name string) (entry Entry, err error) {
	entry.Name = name
	entry.Definition, err = l.backend(user).get(ctx, name)
	if errors.Is(err, ErrNotFound) && !l.reserved(name) {
		entry.ReadOnly = true
		entry.Definition, err = l.shared().get(ctx, name)
	}
	if errors.Is(err, ErrBroken) {
		entry.Problem = err
		return entry, nil
	}
	if err == nil {
		_, entry.Problem = blueprint(l.cfg, user, name, entry.Definition)
	}
	return entry, err
}

// List returns a user's own and the shared agents by name, those with a problem too.
func (l *Library) List(ctx context.Context, user string) ([]Entry, error) {
	own, err := l.backend(user).names(ctx)
	if err != nil {
		return nil, err
	}
	shared, err := l.shared().names(ctx)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(own, shared...)))) {
		if entry, err := l.Get(ctx, user, name); err == nil {
			entries = append(entries, entry)
		} else if !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	return entries, nil
}

// Available reports whether a user can give a new agent that name.
func (l *Library) Available(ctx context.Context, user, name string) (bool, error) {
	_, err := l.Get(ctx, user, name)
	if errors.Is(err, ErrNotFound) {
		return !l.reserved(name), nil
	}
	return false, err
}

// Create adds an agent.
func (l *Library) Create(ctx context.Context, user, name string, d Definition) (Entry, error) {
	l.storage.writing.Lock()
	defer l.storage.writing.Unlock()
	if available, err := l.Available(ctx, user, name); err != nil {
		return Entry{}, err
	} else if !available {
		return Entry{}, ErrTaken
	}
	if names, err := l.backend(user).names(ctx); err != nil {
		return Entry{}, err
	} else if len(names) >= maxAgentsPerUser {
		return Entry{}, invalid("a user has at most %d agents; delete one first", maxAgentsPerUser)
	}
	return l.put(ctx, user, name, d)
}

// Update changes an agent's definition.
func (l *Library) Update(ctx context.Context, user, name string, change func(*Definition) error) (Entry, error) {
	l.storage.writing.Lock()
	defer l.storage.writing.Unlock()
	entry, err := l.own(ctx, user, name)
	if err != nil {
		return Entry{}, err
	}
	if errors.Is(entry.Problem, ErrBroken) {
		return Entry{}, entry.Problem // what the change omits could not be kept
	}
	if err := change(&entry.Definition); err != nil {
		return Entry{}, err
	}
	return l.put(ctx, user, name, entry.Definition)
}

// Delete removes an agent's definition. Its threads and memory stay.
func (l *Library) Delete(ctx context.Context, user, name string) error {
	l.storage.writing.Lock()
	defer l.storage.writing.Unlock()
	if _, err := l.own(ctx, user, name); err != nil {
		return err
	}
	return l.backend(user).remove(ctx, name)
}

func (l *Library) own(ctx context.Context, user, name string) (Entry, error) {
	entry, err := l.Get(ctx, user, name)
	if err == nil && entry.ReadOnly {
		err = fmt.Errorf("%w: all users share it, so change agents/%s in the state folder", ErrReadOnly, name)
	}
	return entry, err
}

func (l *Library) put(ctx context.Context, user, name string, d Definition) (Entry, error) {
	if _, err := blueprint(l.cfg, user, name, d); err != nil {
		return Entry{}, err
	}
	return Entry{Name: name, Definition: d}, l.backend(user).put(ctx, name, d)
}
