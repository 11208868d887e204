package custom

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"parley/agents/router/state"
	"parley/internal/store"
)

// table is a user's backend in the database.
type table struct {
	rows store.CustomAgents
	user string
}

func (t table) names(ctx context.Context) ([]string, error) { return t.rows.Names(ctx, t.user) }

func (t table) get(ctx context.Context, name string) (d Definition, err error) {
	text, err := t.rows.Get(ctx, t.user, name)
	if err != nil {
		return d, fromStore(err)
	}
	if err := json.Unmarshal([]byte(text), &d); err != nil {
		return d, fmt.Errorf("%w: %w", ErrBroken, err)
	}
	return d, nil
}

func (t table) put(ctx context.Context, name string, d Definition) error {
	text, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return t.rows.Put(ctx, t.user, name, string(text))
}

func (t table) remove(ctx context.Context, name string) error {
	return fromStore(t.rows.Remove(ctx, t.user, name))
}

func fromStore(err error) error {
	if errors.Is(err, state.ErrNotFound) {
		return ErrNotFound
	}
	return err
}

// memory stands in for a table where the database is in memory. That has only one connection, which
// the router's transaction holds while it looks for an agent.
type memory struct {
	mu          sync.Mutex
	definitions map[string]Definition
}

func (m *memory) names(context.Context) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Keys(m.definitions)), nil
}

func (m *memory) get(_ context.Context, name string) (Definition, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	d, found := m.definitions[name]
	if !found {
		return d, ErrNotFound
	}
	return d, nil
}

func (m *memory) put(_ context.Context, name string, d Definition) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.definitions[name] = d
	return nil
}

func (m *memory) remove(_ context.Context, name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, found := m.definitions[name]; !found {
		return ErrNotFound
	}
	delete(m.definitions, name)
	return nil
}
