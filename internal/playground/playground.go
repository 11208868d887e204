// Package playground lets the operator try the gateway's rules without a chat service. It runs a
// second router with the same agents and rules, on loopback channels, a database in memory and a
// folder of its own. So any id may be used in it, and none reaches what belongs to the real one.
package playground

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"parley/agents/router"
	"parley/agents/router/budget"
	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/channels"
	"parley/internal/config"
	"parley/internal/store"
	"parley/scope"
)

// Folder is the one in the state folder that holds the playground's files and memory. It is erased,
// so it has a name that nobody would give to a workspace.
const Folder = ".playground"

// homeRoom is the room that is admitted whatever the config says.
const homeRoom = "playground"

var errClosed = errors.New("the gateway is stopping")

// Source is the real gateway.
type Source interface {
	Config() *config.Config
	Setup() setup.Gateway
	Budget() *budget.Budget
	// CopyLessons gives a store what the real agents have been taught.
	CopyLessons(ctx context.Context, to *store.Store) error
	View(ctx context.Context, read func(store.Tx) error) error
	// BotName is empty for an account that has not connected.
	BotName(channels.Account) string
}

// Playground starts its router at the first message.
type Playground struct {
	source Source
	board  *board

	mu     sync.Mutex
	closed bool
	db     *store.Store
	router *router.Router
	// applied is the config that the router runs on, and setup what was made of it.
	applied *config.Config
	setup   setup.Gateway
	// copied is what each real place had set when it was last stood in for.
	copied map[channels.Place]state.PlaceSettings
}

// New returns an empty playground, which the caller closes.
func New(source Source) *Playground { return &Playground{source: source, board: newBoard()} }

// Accounts returns those that can be spoken to.
func (p *Playground) Accounts() (ids []channels.Account) {
	for _, account := range p.source.Config().DeclaredAccounts() {
		ids = append(ids, account.ID)
	}
	return ids
}

// Entries returns what has been said, once its version is another than after, or ctx ends.
func (p *Playground) Entries(ctx context.Context, after int64) (version int64, entries []Entry) {
	return p.board.read(ctx, after)
}

// Reset stops the turns under way, and forgets everything.
func (p *Playground) Reset() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.router == nil {
		return nil
	}
	p.router.Close()
	err := errors.Join(p.db.Close(), scope.EraseIsolated(p.setup.StateDir))
	p.router, p.db, p.applied = nil, nil, nil
	p.board.clear()
	return err
}

// Close resets the playground for good.
func (p *Playground) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	if err := p.Reset(); err != nil {
		p.source.Setup().Logger.Warn("could not clear the playground", "error", err)
	}
}

// prepare has the router run on the config in force.
func (p *Playground) prepare(ctx context.Context) (err error) {
	cfg := p.source.Config()
	switch {
	case p.closed:
		return errClosed
	case p.router == nil:
		err = p.start(ctx, cfg)
	case p.applied != cfg:
		p.setup = p.mirror(cfg)
		err = p.router.Reload(p.setup)
	}
	if err == nil {
		p.applied = cfg
	}
	return err
}

// start does not have the router Run, which would repeat the real one's timed work.
func (p *Playground) start(ctx context.Context, cfg *config.Config) (err error) {
	if p.db, err = store.OpenMemory(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	p.setup, p.copied = p.mirror(cfg), map[channels.Place]state.PlaceSettings{}
	if err = errors.Join(scope.EraseIsolated(p.setup.StateDir), p.source.CopyLessons(ctx, p.db)); err == nil { // a crash may have left files
		p.router, err = router.StartTrial(ctx, p.setup, p.source.Budget)
	}
	if err != nil {
		return errors.Join(err, p.db.Close())
	}
	return nil
}

// mirror names each thing that it takes from the real set-up, so that a new part of that stays out.
func (p *Playground) mirror(cfg *config.Config) setup.Gateway {
	live := p.source.Setup()
	logger := live.Logger.With("playground", true)
	mirrored := setup.Gateway{
		Agents: setup.Agents{Default: live.Agents.Default}, Bindings: live.Bindings,
		Access: rules.Access{Admins: cast(cfg, scope.Admin, live.Access.Admins), Members: cast(cfg, scope.Member, live.Access.Members), Tools: live.Access.Tools},
		Limits: live.Limits, Queue: live.Queue, Sessions: live.Sessions, Locale: live.Locale, Timezone: live.Timezone,
		Storage: scope.Storage{StateDir: filepath.Join(live.StateDir, Folder)}, Store: p.db.ForRouter(), Secrets: live.Secrets, Logger: logger,
	}
	if live.Agents.Custom != nil {
		mirrored.Agents.Custom = isolated{live.Agents.Custom, mirrored.StateDir}
	}
	for _, agent := range live.Agents.Configured {
		agent.Agent = agent.Isolated(mirrored.StateDir)
		mirrored.Agents.Configured = append(mirrored.Agents.Configured, agent)
	}
	for _, account := range cfg.DeclaredAccounts() {
		account.Rules.Rooms = slices.Concat([]rules.Room{{ID: homeRoom}}, account.Rules.Rooms)
		platform, _ := cfg.Platforms.Find(account.ID.Platform)
		mirrored.Accounts = append(mirrored.Accounts, setup.Account{Channel: loopback{account.ID, p.board, platform.CommandPrefix}, Rules: account.Rules})
	}
	return mirrored
}

// cast returns who has a rank in the playground: its own person, and the roles that the config names.
func cast(cfg *config.Config, rank scope.Rank, configured []rules.Principal) []rules.Principal {
	holders := slices.DeleteFunc(slices.Clone(configured), func(p rules.Principal) bool { return !p.IsRole() })
	for _, platform := range cfg.Platforms {
		holders = append(holders, rules.Principal{Platform: platform.Name, ID: personID(rank)})
	}
	return holders
}

func personID(rank scope.Rank) string { return "playground-" + rank.String() }
