package eval

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"parley/agents/knowledge"
	"parley/agents/router"
	"parley/agents/router/budget"
	"parley/agents/router/gate"
	"parley/agents/router/helpdesk"
	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
	"parley/internal/config"
)

// Restrict leaves a config only what has no effect outside a trial. Its questions are asked by a member who has
// a guest's tools at most, so that they use up none of the real guests' budget.
func Restrict(cfg *config.Config) {
	const mostSteps = 8
	tools := &cfg.Access.Tools
	tools.Member = tools.Guest
	tools.Member.Deny = slices.Concat(tools.Guest.Deny, strings.Fields("group:fs group:runtime group:memory group:web group:automation group:chat group:mcp"))
	cfg.MCPServers, cfg.Limits.MaxSteps, cfg.Limits.TurnsPerMinute = nil, min(cfg.Limits.MaxSteps, mostSteps), 0
	cfg.Queue.Debounce = 0
	for i := range cfg.Agents {
		agent := &cfg.Agents[i]
		agent.GroupChat.HistoryLimit, agent.GroupChat.RespondToMentions, agent.Identity.HumanDelay.MinMs, agent.Identity.HumanDelay.MaxMs = 0, true, 0, 0
	}
}

// Run is one evaluation, on a gateway whose store is thrown away.
type Run struct {
	Gateway  setup.Gateway
	Accounts []config.Account
	// Budget is the real one.
	Budget *budget.Budget
	// Agent, unless it is empty, gets every question.
	Agent      string
	MaxUSD     float64
	SearchOnly bool

	router *router.Router
	asker  string
	said   transcript
}

// ErrOverBudget ends a run early.
var ErrOverBudget = errors.New("stopped at a spending limit: --max-usd, or one of the config's")

// Ask puts the cases one after another, each in a new conversation.
func (r *Run) Ask(ctx context.Context, cases []Case, report func(done int, c Case, now state.Question)) (err error) {
	if !r.SearchOnly {
		if err := r.start(ctx); err != nil {
			return err
		}
		defer r.router.Close()
	}
	synced := map[string]bool{}
	for i, c := range cases {
		agent := r.agentFor(c)
		if !synced[agent.ID()] {
			if synced[agent.ID()] = true; agent.Knowledge.Sync(ctx, knowledge.Unread) != nil && ctx.Err() == nil {
				r.Gateway.Logger.Warn("a source could not be refreshed; see parley knowledge list")
			}
		}
		now, err := r.try(ctx, agent, c, fmt.Sprint("eval-", i))
		if err != nil {
			return err
		}
		report(i+1, c, now)
	}
	return nil
}

// try calls no model for a question that a help desk has passed over, and would pass over again.
func (r *Run) try(ctx context.Context, agent setup.Agent, c Case, id string) (state.Question, error) {
	if r.SearchOnly {
		return r.search(ctx, agent, c)
	} else if c.Old != nil && c.Old.Session == "" {
		found, err := r.search(ctx, agent, c)
		if err != nil && !errors.Is(err, errNoKnowledge) {
			return found, err
		} else if len(found.Sources) == 0 {
			return state.Question{Outcome: state.NothingFound}, nil
		}
	}
	return r.ask(ctx, agent, c, id)
}

var errNoKnowledge = errors.New("has no knowledge")

func (r *Run) agentFor(c Case) setup.Agent {
	id := r.Agent
	if c.Old != nil {
		id = cmp.Or(id, c.Old.Agent)
	}
	agent, known := r.Gateway.Agents.Load(id)
	if !known {
		agent, _ = r.Gateway.Agents.Load(r.Gateway.Agents.Default)
	}
	return agent
}

func (r *Run) search(ctx context.Context, agent setup.Agent, c Case) (now state.Question, err error) {
	reference, err := helpdesk.OpenIn(ctx, r.Gateway.Store, agent)
	if err != nil || reference == nil {
		return now, cmp.Or(err, fmt.Errorf("the agent %s %w", agent.ID(), errNoKnowledge))
	}
	found, err := reference.Find(ctx, c.Question)
	for _, passage := range found.Passages {
		now.Sources = append(now.Sources, passage.Page)
	}
	return now, err
}

func (r *Run) start(ctx context.Context) (err error) {
	r.asker = "eval-" + strings.ToLower(rand.Text()[:6])
	g := r.Gateway
	g.Accounts = nil
	for _, account := range r.Accounts {
		g.Accounts = append(g.Accounts, setup.Account{
			Channel: &mute{account.ID, &r.said}, Rules: rules.Account{GroupPolicy: rules.GroupOpen, Rooms: account.Rules.Rooms, AllowFrom: []string{r.asker}},
		})
	}
	r.Budget.Cap, r.Budget.Limits.DailyUsd.Person, r.Budget.Limits.DailyTokens.Person = r.MaxUSD, 0, 0
	r.Budget.Limits.DailyUsd.Room, r.Budget.Limits.DailyTokens.Room = 0, 0
	r.router, err = router.StartTrial(ctx, g, func() *budget.Budget { return r.Budget })
	return err
}

// ask uses a new thread of the room that the question came from, whose settings then apply.
func (r *Run) ask(ctx context.Context, agent setup.Agent, c Case, id string) (now state.Question, err error) {
	m := channels.Message{
		ID: id, Place: channels.Place{Account: r.Accounts[0].ID, Chat: "eval", Thread: id},
		Sender: channels.Sender{ID: r.asker, Name: "Guest"}, Text: c.Question, Mentioned: true,
	}
	if old := c.Old; old != nil && slices.ContainsFunc(r.Accounts, func(a config.Account) bool { return a.ID == old.Place.Account }) {
		m.Place.Account, m.Place.Chat, m.Space = old.Place.Account, old.Place.Chat, old.Space
	}
	db := r.Gateway.Store
	if err := txn.Update(ctx, db, func(tx gate.Tx) error { return tx.Places().Put(m.Place, state.PlaceSettings{Agent: agent.ID()}) }); err != nil {
		return now, err
	}
	if err := errors.Join(r.router.Handle(ctx, m), r.router.Drain(ctx)); err != nil {
		return now, err
	}
	err = txn.View(ctx, db, func(tx helpdesk.Tx) error {
		receipt, err := tx.Receipts().Of(m)
		if err != nil || receipt.Ending == string(session.OverBudget) {
			return cmp.Or(err, ErrOverBudget)
		}
		now, err = tx.Questions().First(m.Place)
		return err
	})
	now.Answer = cmp.Or(now.Answer, r.said.take(m.Place.Thread))
	return now, err
}

// transcript has what would have been posted in each thread.
type transcript struct {
	mu    sync.Mutex
	texts map[string]string
}

func (t *transcript) take(thread string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer clear(t.texts)
	return strings.TrimSpace(t.texts[thread])
}

// mute stands in for an account, and reaches nobody.
type mute struct {
	id   channels.Account
	said *transcript
}

func (m *mute) Account() channels.Account                     { return m.id }
func (*mute) Limits() channels.Limits                         { return channels.Limits{Transient: true} }
func (*mute) Typing(context.Context, channels.Address) error  { return nil }
func (*mute) Listen(context.Context, channels.Receiver) error { return errors.ErrUnsupported }

func (m *mute) Send(_ context.Context, reply channels.Reply) (string, error) {
	m.said.mu.Lock()
	defer m.said.mu.Unlock()
	if m.said.texts == nil {
		m.said.texts = map[string]string{}
	}
	m.said.texts[reply.To.Thread] += reply.Chunk.Plain + "\n"
	return "", nil
}
