package threads

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"parley/agents/router/sessions"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
	"parley/internal/store"
	"parley/scope"
)

const maxWaiting = 200

// Strategy says what a new run does about those under way.
type Strategy string

// The strategies.
const (
	Reject    Strategy = "reject"
	Enqueue   Strategy = "enqueue"
	Interrupt Strategy = "interrupt" // stops them
	Rollback  Strategy = "rollback"  // stops them, and goes on as if they had not been
)

// Request is an input for a thread.
type Request struct {
	Kind session.Kind
	// Text may be empty with a Checkpoint, whose next message is then asked again.
	Text string
	// AgentID takes the thread over, if it is set.
	AgentID    string
	Strategy   Strategy
	Checkpoint string
	// ConfirmsPlan takes the place of a text, and switches to agent mode.
	ConfirmsPlan bool
	// Retries takes the place of a text, after a turn that has failed.
	Retries bool
	// Uploads, unless it is nil, chooses among the files of which no run has been told.
	Uploads []string
	// Key, unless it is empty, makes a second request with it return the run of the first.
	Key string
}

// Start puts an input into a thread's inbox. The feed misses nothing of its run, and must be closed.
func (s *Service) Start(ctx context.Context, user User, id string, request Request) (run Run, feed *Feed, err error) {
	s.Setup().Agents.Load(request.AgentID) // for the transaction
	err = s.update(ctx, user, id, func(c Change, thread *store.Thread) error {
		start := &starting{Change: c, service: s, Request: request, user: user, thread: thread, before: Snapshot{service: s}, now: time.Now()}
		c.After(func() { feed = s.follow(user, *thread) }) // before the session is woken
		run, err = start.run()
		return err
	})
	return run, feed, err
}

func (s *starting) run() (Run, error) {
	earlier, repeats := done(*s.thread, s.Key)
	if err := s.look(repeats); err != nil || repeats {
		run, _ := s.before.Run(earlier.Run)
		return run, err
	}
	if item, waits := s.before.postponed(); waits && s.Retries {
		run, _ := s.before.Run(item.Input.ID)
		return run, hasten(s, item)
	}
	for _, step := range []func() error{s.confirmPlan, s.retry, s.makeWay, s.assign, s.throttle} {
		if err := step(); err != nil {
			return Run{}, err
		}
	}
	run, err := s.enqueue()
	if err != nil {
		return run, err
	}
	noteDone(s.thread, store.Request{Key: s.Key, Run: run.ID})
	return run, s.service.checkStorage(s.Change, s.user)
}

// starting is one request within its transaction.
type starting struct {
	Change
	Request
	service *Service
	user    User
	thread  *store.Thread
	before  Snapshot
	now     time.Time
	receipt state.ReceiptID
}

// look reads the log only for a request that is about it, since other writers wait meanwhile.
func (s *starting) look(repeats bool) (err error) {
	if s.Checkpoint != "" || s.Strategy == Rollback || s.ConfirmsPlan || s.Retries || repeats {
		return s.before.catchUp(s.Change, *s.thread)
	}
	s.before.Summary, err = s.service.summarize(s.Change, *s.thread)
	return err
}

func (s *starting) confirmPlan() error {
	if !s.ConfirmsPlan {
		return nil
	} else if !s.before.PlanReady() {
		return ErrNoPlan
	}
	s.thread.Mode, s.Text = scope.AgentMode, "I confirm the plan. Carry it out now."
	return nil
}

// makeWay applies the strategy and the checkpoint.
func (s *starting) makeWay() error {
	log, length, err := s.before.locate(s.Change, Point{Checkpoint: s.Checkpoint})
	if err != nil {
		return err
	}
	if !s.Retries {
		s.Text = cmp.Or(s.Text, log[length:].question())
	}
	if s.Text == "" && s.Kind != session.Compact && len(s.files()) == 0 {
		return ErrNoInput
	}
	kept := log[:length]
	if s.Strategy == Rollback && s.Checkpoint == "" && kept.Open() {
		kept = kept.BeforeLastTurn()
	}
	rewinds := kept.Checkpoint() != s.before.Log.Checkpoint()
	halts := s.Strategy == Interrupt || s.Strategy == Rollback
	if s.before.occupied() && !halts && (s.Strategy == Reject || rewinds) {
		return ErrBusy
	}
	if halts || rewinds {
		if err := halt(s.Change, s.before.Summary); err != nil {
			return err
		}
	}
	if rewinds {
		return rewind(s.Change, s.thread, kept)
	}
	return nil
}

// files returns the uploads that the run is told of.
func (s *starting) files() []string {
	return slices.DeleteFunc(slices.Clone(s.thread.Uploads), func(name string) bool {
		return s.Kind != session.Followup || s.Uploads != nil && !slices.Contains(s.Uploads, name)
	})
}

// halt ends all that a thread is doing or waiting for. Its injections stay.
func halt(c Change, thread Summary) error {
	if err := sessions.Halt(c, slices.DeleteFunc(slices.Clone(thread.inbox), func(item state.Item) bool { return item.Input.Kind == session.Inject })...); err != nil {
		return err
	}
	return sessions.CloseApprovals(c, func(a state.Approval) bool { return a.Session == thread.Session.ID })
}

// assign lets another agent take over, but not a turn or an approval that was meant for the last one.
func (s *starting) assign() error {
	record := &s.thread.Session
	if _, known := s.service.Setup().Agents.Loaded(cmp.Or(s.AgentID, record.Agent)); !known {
		return ErrNoAgent
	} else if s.AgentID == "" || s.AgentID == record.Agent {
		return nil
	}
	now, err := s.service.summarize(s.Change, *s.thread)
	if err != nil {
		return err
	} else if len(now.Approvals) > 0 || now.occupied() {
		return ErrBusy
	}
	record.Agent = s.AgentID
	return s.Threads().Reassign(*record)
}

// throttle counts a run as the gate counts a message that gets a turn.
func (s *starting) throttle() (err error) {
	if s.Kind == session.Inject {
		return nil
	}
	speaker := s.user.speaker()
	if limit := s.service.Setup().Limits.TurnsPerMinute; limit > 0 && speaker.Rank < scope.Admin {
		if used, err := s.Receipts().Activity(speaker.ID, s.now.Add(-time.Minute), s.now); err != nil || used.Turns >= limit {
			return cmp.Or(err, ErrThrottled)
		}
	}
	s.receipt, err = s.Receipts().Add(state.Receipt{
		Place: s.thread.Session.Place, MessageID: rand.Text(), Time: s.now, Sender: speaker, Agent: s.thread.Session.Agent,
		Rule: "api-run", Outcome: state.GotTurn,
	})
	return err
}

func (s *starting) enqueue() (Run, error) {
	waiting, err := s.Inbox().Of(s.thread.Session.ID) // as makeWay has left it
	if err != nil {
		return Run{}, err
	}
	if s.Kind != session.Inject { // only a run takes injections away, so they must not keep it out
		waiting = slices.DeleteFunc(waiting, func(item state.Item) bool { return item.Input.Kind == session.Inject })
	}
	if len(waiting) >= maxWaiting {
		return Run{}, ErrInboxFull
	}
	item := state.Item{
		Session: s.thread.Session.ID, Sender: &channels.Sender{ID: s.user.Name, Name: s.user.Name}, Receipt: s.receipt, Uploads: s.files(),
		// With no account the answer is posted nowhere. As from a DM, a request for approval goes to the admins.
		ReplyTo: channels.Address{Place: channels.Place{Direct: true}},
		Input:   session.Input{Kind: s.Kind, Speaker: s.user.speaker(), Time: s.now, Text: s.Text, Options: options(*s.thread)},
	}
	s.thread.Uploads = slices.DeleteFunc(s.thread.Uploads, func(name string) bool { return slices.Contains(item.Uploads, name) })
	if err := txn.Enqueue(s, item); err != nil {
		return Run{}, err
	}
	items, err := s.Inbox().Of(item.Session)
	if err != nil {
		return Run{}, err
	}
	return Run{ID: items[len(items)-1].Input.ID, Status: RunPending, Created: s.now, Updated: s.now}, nil
}
