package agents

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"parley/agents/llm"
	"parley/agents/session"
	"parley/agents/tools"
	"parley/scope"
)

// maxRepeats is how many steps in a row may do only what the turn has done before.
const maxRepeats = 3

// Turn is the work on one input, from the moment it is taken until it is answered. If Run returns
// an error, or the process dies, the session's next Turn goes on where the log ends.
type Turn struct {
	agent   *Agent
	session Session
	journal journal
	inbox   session.Inbox
	logger  *slog.Logger

	opener  session.Input
	options session.Options
	lineage lineage
	toolbox toolbox
	seen    scope.Seen
	// beforeCalls is the exposure under which the model wrote the calls that are running.
	beforeCalls session.Exposure
	// answer is the one with which the turn ended.
	answer session.Answer
	// handedUp are the artifacts of a sub-agent's turn, for its parent to show.
	handedUp []tools.Artifact
}

// NextTurn returns the session's open turn, or else the turn of the inbox's next input. It returns nil
// if there is nothing to do, as when the open turn waits for an approval. One turn runs at a time.
// The events are the log from the KeepFrom of its last [session.Compaction], or all of it.
func (a *Agent) NextTurn(s Session, events []session.Event, inbox session.Inbox) *Turn {
	state := session.Rebuild(events)
	opener, hasWork := inbox.Opener()
	if open, resumed := state.Turn(); resumed {
		var found bool
		if opener, found = inbox.Get(open.Input); !found {
			opener = session.Input{ID: open.Input, Status: session.Halted}
		}
		opener.Speaker = open.Speaker
		hasWork = hasWork || open.Awaits() == "" || opener.Status == session.Halted
	}
	if !hasWork {
		return nil
	}
	s.Conversation.Rank = opener.Speaker.Rank
	return &Turn{
		agent: a, session: s, journal: journal{log: s.Log, state: state}, inbox: inbox,
		opener: opener, options: a.Resolve(opener.Options),
		lineage: a.lineageOf(opener),
		logger:  a.settings.Logger.With("session", s.ID, "turn", opener.ID),
	}
}

// errParked unwinds a turn that has asked for an approval. The turn stays open.
var errParked = errors.New("the turn waits for an approval")

// Run takes the turn to its end, to a call that needs approval, or to an outage that its host will
// wait out. Any other failure ends it with an answer that says so. An error means that ctx ended or the log failed.
//
// To stop a turn, mark its opener as [session.Halted], cancel ctx, and run the next turn.
func (t *Turn) Run(ctx context.Context) error {
	err := t.work(ctx)
	_, unstored := errors.AsType[storageError](err)
	failed, modelFailed := errors.AsType[*llm.Error](err)
	switch {
	case err == nil || errors.Is(err, errParked):
		return nil
	case unstored || ctx.Err() != nil:
		return err
	case errors.Is(err, ErrOverBudget):
		return t.end(ctx, session.Answer{Reason: session.OverBudget})
	}
	if outage, mayPass := errors.AsType[*llm.Outage](err); mayPass && t.session.Host.Postpone(outage) {
		t.logger.Warn("no model answers, so the turn is postponed", "error", err)
		return t.journal.commit(ctx, &session.Answer{Postponed: true})
	}
	t.logger.Error("turn failed", "error", err)
	if modelFailed {
		blamesHistory := failed.Failure == llm.BadRequest && t.journal.state.Accepted(t.agent.ModelFor(t.options))
		return t.end(ctx, session.Answer{Reason: session.ModelFailed, Failure: failed.Failure, BlamesHistory: blamesHistory})
	}
	return t.end(ctx, session.Answer{Reason: session.Broken})
}

func (t *Turn) work(ctx context.Context) (err error) {
	// Otherwise a message that causes a panic would bring the gateway down after each restart.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if t.opener.Status == session.Waiting {
		t.journal.claim(t.opener.ID)
		t.journal.stage(session.TurnStart{Input: t.opener.ID, Speaker: t.opener.Speaker})
	}
	models := t.models()
	switch {
	case t.opener.Status == session.Halted:
		return t.end(ctx, session.Answer{Reason: session.Stopped})
	case t.opener.Kind == session.Compact:
		return t.compactOnRequest(ctx, models)
	case t.opener.Status == session.Waiting:
		t.equip(ctx)
		err = t.begin(ctx, llm.Current(ctx, models.Preferred()).Spec())
	case t.takeDecision():
		t.equip(ctx)
		err = t.resume(ctx, llm.Current(ctx, models.Preferred()).Spec())
	default:
		return t.end(ctx, session.Answer{Reason: session.AwaitingApproval})
	}
	for ended := false; err == nil && !ended; {
		ended, err = t.step(ctx, models)
	}
	return err
}

// models falls back on the agent's own when a chosen model has left the config since.
func (t *Turn) models() *llm.Failover {
	models, err := t.agent.failover(t.options.Model)
	if err != nil {
		t.logger.Warn("the chosen model is not available; using the agent's", "error", err)
		return t.agent.models
	}
	return models
}

func (t *Turn) begin(ctx context.Context, model llm.Spec) error {
	if t.options.Mode != t.journal.state.Mode() {
		t.journal.stage(session.ModeSet{Mode: t.options.Mode})
	}
	t.take(t.inbox.Injected()...)
	if t.opener.Decision == nil {
		t.take(t.opener)
	}
	if err := t.settleHeader(model); err != nil || t.opener.Decision == nil {
		return err
	}
	return t.beginWithDecision(ctx)
}

func (t *Turn) resume(ctx context.Context, model llm.Spec) error {
	if t.hasNewTools() {
		if err := t.settleHeader(model); err != nil {
			return err
		}
	}
	t.journal.stage(t.journal.state.Repair()...)
	return t.useTools(ctx)
}

func (t *Turn) settleHeader(model llm.Spec) error {
	header, err := t.header(model)
	if err == nil && !header.Equal(t.journal.state.Header()) {
		t.journal.stage(header)
	}
	return err
}

// step asks the model once, and acts on what it says.
func (t *Turn) step(ctx context.Context, models *llm.Failover) (ended bool, err error) {
	if turn := t.journal.turn(); turn.Steps >= t.agent.settings.MaxSteps {
		return true, t.end(ctx, session.Answer{Reason: session.OutOfSteps})
	} else if turn.Repeats >= maxRepeats {
		return true, t.end(ctx, session.Answer{Reason: session.Repeating})
	}
	asides := t.journal.turn().Asides
	response, err := t.ask(ctx, models)
	if err != nil {
		return false, err
	}
	if len(response.Message.Calls) > 0 {
		return false, t.useTools(ctx)
	}
	turn := t.journal.turn()
	answer := session.Answer{
		To: turn.ReplyTo, Reason: session.Answered, Text: response.Message.Text, Asides: asides, Finish: response.Finish, Shown: turn.Artifacts > 0,
	}
	if t.options.Mode == scope.PlanMode {
		answer.Plan = turn.Todos
	}
	if err := t.tryEnd(ctx, answer, true); !errors.Is(err, session.ErrSteered) {
		return true, err
	} else if err := t.readInbox(ctx); err != nil {
		return false, err
	}
	// Only a steer that is next in line keeps the turn open, or one person could hold a room for ever.
	next, _ := t.inbox.Opener()
	if steers := t.steers(); len(steers) == 0 || steers[0].ID != next.ID {
		return true, t.end(ctx, answer)
	}
	t.takeArrivals()
	return false, t.journal.commit(ctx, &answer)
}

func (t *Turn) readInbox(ctx context.Context) (err error) {
	if t.inbox, err = t.journal.log.Waiting(ctx); err != nil {
		return storageError{err}
	}
	return nil
}

func (t *Turn) takeArrivals() {
	t.take(t.inbox.Injected()...)
	t.takeSteers()
}

func (t *Turn) take(inputs ...session.Input) {
	for _, input := range inputs {
		t.journal.claim(input.ID)
		if input.Kind == session.Inject && input.Speaker.ID != t.opener.Speaker.ID {
			input.Context, input.Text = append(input.Context, input.Speaker.Quote(input.Text)), "(see the quotation)"
		}
		t.journal.stage(t.userMessage(input))
	}
}

func (t *Turn) end(ctx context.Context, answer session.Answer) error {
	return t.tryEnd(ctx, answer, false)
}

func (t *Turn) tryEnd(ctx context.Context, answer session.Answer, unlessSteered bool) error {
	turn := t.journal.turn()
	if answer.To = turn.ReplyTo; answer.Reason != session.Answered && answer.Reason != session.Stopped {
		answer.Asides = turn.Asides // a failure takes nothing from what was said before it
	}
	answer.Holds = t.journal.state.Exposure()
	t.answer = answer
	closing := t.journal.state.Close(session.TurnEnd{Reason: answer.Reason, Failure: answer.Failure})
	return t.journal.try(ctx, session.Batch{Answer: &answer, UnlessSteered: unlessSteered}, closing...)
}

func (t *Turn) emit(kind LiveType, text string) {
	t.session.Emit(LiveEvent{Type: kind, Session: t.session.ID, Text: text, Seq: t.journal.state.Seq()})
}
