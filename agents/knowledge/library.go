package knowledge

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"parley/agents/knowledge/internal/format"
)

// Library holds the sources of all agents, so that those which share one share its index, and a refresh
// outlasts a reload.
type Library struct {
	// Follows says that only [Library.Run] starts a refresh, which may be on another node.
	Follows bool
	// OnProgress, unless it is nil, hears of long refreshes in place of the log.
	OnProgress func(source string, read int)

	store Store
	// clones is the folder for those of git repositories.
	clones string
	logger *slog.Logger
	read   func(ctx context.Context, kind format.Kind, name string, content []byte) (format.Page, error)

	running sync.WaitGroup
	mu      sync.Mutex
	sources map[string]*source
}

// NewLibrary does no I/O. The caller closes it.
func NewLibrary(store Store, clones string, logger *slog.Logger) *Library {
	return &Library{store: store, clones: clones, logger: logger, read: format.Read, sources: map[string]*source{}}
}

// Base returns the knowledge that consists of these sources. The embedder may be nil.
func (l *Library) Base(sources []Settings, embedder Embedder) *Base {
	l.mu.Lock()
	defer l.mu.Unlock()
	base := &Base{embedder: embedder}
	for _, settings := range sources {
		key := settings.fingerprint("")
		if embedder != nil {
			key = settings.fingerprint(embedder.Name())
		}
		if l.sources[key] == nil {
			l.sources[key] = &source{library: l, key: key}
		}
		if !slices.ContainsFunc(base.shelves, func(s shelf) bool { return s.key == key }) {
			base.shelves = append(base.shelves, shelf{l.sources[key], settings, embedder})
		}
	}
	return base
}

// Run refreshes a base's sources when they are due, and removes all others, until ctx ends.
func (l *Library) Run(ctx context.Context, base *Base) {
	used := map[string]shelf{}
	for _, s := range base.shelves {
		used[s.key] = s
	}
	l.stop(func(key string) bool { return used[key].source == nil })
	if len(used) == 0 {
		return
	}
	wait := time.Minute
	for _, s := range used {
		wait = min(wait, s.interval())
	}
	for first := true; ctx.Err() == nil; first = false {
		for _, s := range used {
			if report, err := l.store.Report(ctx, s.key); err == nil && (first && s.isFolder() || s.isDue(report, wait)) {
				s.refresh(false)
			}
		}
		if err := l.sweep(ctx, used); err != nil && ctx.Err() == nil {
			l.logger.Warn("could not remove the outdated parts of the knowledge index", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
}

// sweep spares a source that has left the config for a day, since parley eval may be trying it out.
func (l *Library) sweep(ctx context.Context, used map[string]shelf) error {
	// A segment that is swapped in after this look is not among them.
	expired, err := l.store.Expired(ctx, time.Now())
	keys, keysErr := l.store.Sources(ctx)
	if err = errors.Join(err, keysErr); err != nil {
		return err
	}
	for _, key := range keys {
		if used[key].source == nil {
			report, err := l.store.Report(ctx, key)
			if err == nil && time.Since(report.Tried) > 24*time.Hour && !report.Progress.Running() {
				err = errors.Join(l.store.RemoveSource(ctx, key), os.RemoveAll(filepath.Join(l.clones, key)))
			}
			if err != nil {
				return err
			}
		}
		live, err := l.store.Segments(ctx, key)
		if err != nil {
			return err
		}
		expired = slices.DeleteFunc(expired, func(id int64) bool { return slices.Contains(live, id) })
	}
	for _, id := range expired {
		err = errors.Join(err, l.store.RemoveSegment(ctx, id))
	}
	return err
}

func (l *Library) stop(wanted func(key string) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.sources, func(key string, s *source) bool {
		if wanted(key) {
			s.stop()
		}
		return wanted(key)
	})
}

// Close ends the refreshes under way, which leaves their sources as they were.
func (l *Library) Close() {
	l.stop(func(string) bool { return true })
	l.running.Wait()
}
