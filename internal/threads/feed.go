package threads

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"parley/agents"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/internal/store"
)

const (
	// changed tells a session's feeds of a change that no turn has made.
	changed agents.LiveType = "thread/changed"
	// quietAfter also bounds how late a feed sees what another process has done.
	quietAfter = 15 * time.Second
	// Each look filters the step's whole text again, so pieces are gathered for a moment.
	gatherFor = 25 * time.Millisecond
	maxQueued = 256
)

// ErrRewound ends a feed whose thread has gone on from a checkpoint, in another log.
var ErrRewound = errors.New("a rerun has taken the thread back to a checkpoint")

func announce(c Change, id session.ID) {
	c.Announce(agents.LiveEvent{Type: changed, Session: id})
}

// Feed follows a thread. A reader that falls behind misses live events, but nothing that is logged.
type Feed struct {
	// Snapshot is the thread as of the last Next.
	Snapshot
	user        User
	unsubscribe func()
	wake        chan struct{}
	// shown is the text that has been given out for each step that was seen to begin.
	shown map[int64]string

	mu      sync.Mutex
	live    []agents.LiveEvent
	stale   bool
	step    int64
	written strings.Builder
}

// Update is one thing that has happened. One of its fields is set.
type Update struct {
	Logged *session.Event
	Live   *agents.LiveEvent
	Delta  *Delta
}

// Delta is a piece of a [Message]'s visible text.
type Delta struct {
	Message int64
	Text    string
	// Replace says that it is all of the text, because what came before has turned out to be internal.
	Replace bool
}

// Follow returns a feed, which must be closed. Its first Next returns the whole log.
func (s *Service) Follow(ctx context.Context, user User, id string) (*Feed, error) {
	thread, err := s.find(ctx, user, id)
	if err != nil {
		return nil, err
	}
	return s.follow(user, thread), nil
}

func (s *Service) follow(user User, thread store.Thread) *Feed {
	f := &Feed{user: user, wake: make(chan struct{}, 1), shown: map[int64]string{}, stale: true}
	f.Thread, f.service = thread, s
	f.wake <- struct{}{}
	f.unsubscribe = s.Router.Subscribe(thread.Session.ID, f.watch)
	return f
}

// Close stops following.
func (f *Feed) Close() { f.unsubscribe() }

func (f *Feed) watch(event agents.LiveEvent) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch event.Type {
	case agents.TextDelta:
		// Without its beginning, nobody can tell whether a step's text is inside a tag.
		if event.Seq == f.step {
			f.written.WriteString(event.Text)
		}
	case agents.AgentPreStep:
		f.step = event.Seq
		f.written.Reset()
		fallthrough
	default:
		if f.stale = true; len(f.live) < maxQueued {
			f.live = append(f.live, event)
		}
	}
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// Next waits for something to happen, and returns it in order. It returns nothing if all stays quiet,
// or if only the Snapshot has changed. Reread says whether that may have.
func (f *Feed) Next(ctx context.Context) (updates []Update, reread bool, err error) {
	select {
	case <-ctx.Done():
		return nil, false, ctx.Err()
	case <-time.After(quietAfter):
		reread = true
	case <-f.wake:
	}
	f.mu.Lock()
	live, step, written := f.live, f.step, f.written.String()
	reread, f.live, f.stale = reread || f.stale, nil, false
	f.mu.Unlock()

	known := len(f.Log)
	if !reread {
		defer time.Sleep(gatherFor)
	} else if err := f.reread(ctx); err != nil {
		return nil, false, err
	}
	updates = f.merge(f.Log[known:], live)
	if step == int64(len(f.Log)) {
		updates = f.show(updates, step, session.VisibleSoFar(written))
	}
	return updates, reread, nil
}

func (f *Feed) reread(ctx context.Context) error {
	return txn.View(ctx, f.service.Router.DB(), func(tx Tx) error {
		thread, err := find(tx, f.user, f.ID)
		if err != nil {
			return err
		} else if thread.Session.ID != f.Session.ID {
			return ErrRewound
		}
		return f.catchUp(tx, thread)
	})
}

// merge puts each live event after the logged one that it followed, and completes a step's text before its message.
func (f *Feed) merge(logged Log, live []agents.LiveEvent) (updates []Update) {
	flush := func(upTo int64) {
		for ; len(logged) > 0 && logged[0].Seq <= upTo; logged = logged[1:] {
			event := logged[0]
			if message, ok := event.Data.(session.AssistantMessage); ok {
				text, _ := session.Visible(message.Text)
				updates = f.show(updates, event.Seq-1, text)
			}
			delete(f.shown, event.Seq-1)
			updates = append(updates, Update{Logged: &event})
		}
	}
	end := int64(len(f.Log))
	for i, event := range live {
		if flush(event.Seq); event.Type == agents.AgentDisposed || event.Status == agents.Idle {
			// The registry knows no sequence numbers, but its turn is over by then.
			if !slices.ContainsFunc(live[i:], func(later agents.LiveEvent) bool { return later.Seq > 0 }) {
				flush(end)
			}
		}
		if _, followed := f.shown[event.Seq]; event.Type == agents.AgentPreStep && !followed {
			f.shown[event.Seq] = ""
		}
		updates = append(updates, Update{Live: &event})
	}
	flush(end)
	return updates
}

func (f *Feed) show(updates []Update, step int64, text string) []Update {
	shown, followed := f.shown[step]
	if !followed || strings.HasPrefix(shown, text) && step == int64(len(f.Log)) || shown == text {
		return updates // a text that is still being written may be held back further than before
	}
	f.shown[step] = text
	rest, extends := strings.CutPrefix(text, shown)
	return append(updates, Update{Delta: &Delta{Message: step, Text: rest, Replace: !extends}})
}
