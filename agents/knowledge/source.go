package knowledge

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"parley/agents/knowledge/internal/index"
)

const (
	// A folder of up to this many files is looked through before each search, which takes about a millisecond.
	smallFolder = 200
	largeFolder = 2000
	// retryAfter is the longest wait after a refresh has failed.
	retryAfter = 5 * time.Minute
)

// source is what a process knows of one stored index.
type source struct {
	library *Library
	key     string

	mu sync.Mutex
	// running is the refresh under way, and next the one that follows it for those who came too late.
	running, next *run
	stopped       bool
	// files counts those that the last refresh met.
	files int
	// patience is until when searches wait for the first refresh.
	patience time.Time

	// insists has the next refresh try at once what has been put off.
	insists atomic.Bool

	loading sync.Mutex
	loaded  []*index.Segment
}

// run is one refresh.
type run struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

// shelf is a source as one config describes it.
type shelf struct {
	*source
	Settings
	embedder Embedder
}

func (s shelf) isDue(report Report, slack time.Duration) bool {
	interval := s.interval()
	if report.Error != "" {
		interval = min(interval, retryAfter)
	}
	return time.Since(report.Tried) > interval-slack/2
}

// refresh returns the one under way, unless that began too early to be fresh, or else starts one.
func (s shelf) refresh(fresh bool) *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.running != nil && !fresh:
		return s.running
	case s.next != nil:
		return s.next
	}
	ctx, cancel := context.WithCancel(context.Background())
	r, before := &run{cancel: cancel, done: make(chan struct{})}, s.running
	if s.stopped {
		cancel()
		close(r.done)
		return r
	} else if before == nil {
		s.running = r
	} else {
		s.next = r
	}
	s.library.running.Go(func() {
		defer cancel()
		if before != nil {
			<-before.done
		}
		files, err := s.update(ctx)
		if files > largeFolder {
			debug.FreeOSMemory() // an idle gateway would hold on to the garbage for minutes
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		r.err, s.files, s.running, s.next = err, files, s.next, nil
		close(r.done)
	})
	return r
}

func (r *run) wait(ctx context.Context) error {
	select {
	case <-r.done:
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *source) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
	for _, r := range []*run{s.running, s.next} {
		if r != nil {
			r.cancel()
		}
	}
}

var errNotIndexed = errors.New("the source is still being read")

// current returns the segments to search, and waits a while for the first ones.
func (s shelf) current(ctx context.Context) ([]*index.Segment, error) {
	segments, err := s.load(ctx)
	if err == nil && s.isSmall(segments) {
		const editShowsWithin = 3 * time.Second
		soon, cancel := context.WithTimeout(ctx, editShowsWithin)
		defer cancel()
		_ = s.refresh(true).wait(soon) // its report has the error
		return s.load(ctx)
	}
	for errors.Is(err, errNotIndexed) && s.isPatient() {
		var ended chan struct{}
		if !s.library.Follows {
			ended = s.refresh(false).done
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-ended:
			return s.load(ctx)
		case <-time.After(time.Second / 4):
			segments, err = s.load(ctx)
		}
	}
	return segments, err
}

func (s shelf) isSmall(segments []*index.Segment) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.isFolder() && !s.library.Follows && max(s.files, countPages(segments)) <= smallFolder
}

func (s shelf) isPatient() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.patience.IsZero() {
		if s.patience = time.Now().Add(90 * time.Second); s.Site != "" {
			s.patience = time.Now().Add(20 * time.Second) // a long crawl is not worth waiting for
		}
	}
	return time.Now().Before(s.patience)
}

// load returns the stored segments, and reads only those that are new to this process.
func (s *source) load(ctx context.Context) ([]*index.Segment, error) {
	ids, err := s.library.store.Segments(ctx, s.key)
	if err != nil {
		return nil, err
	} else if ids == nil {
		return nil, errNotIndexed
	}
	s.loading.Lock()
	defer s.loading.Unlock()
	segments := make([]*index.Segment, len(ids))
	for i, id := range ids {
		if at := slices.IndexFunc(s.loaded, func(known *index.Segment) bool { return known.ID == id }); at >= 0 {
			segments[i] = s.loaded[at]
		} else if segments[i], err = index.Load(ctx, s.library.store, id); err != nil {
			return nil, err
		}
	}
	s.loaded = segments
	return segments, nil
}

func countPages(segments []*index.Segment) (pages int) {
	for _, segment := range segments {
		pages += len(segment.Pages)
	}
	return pages
}
