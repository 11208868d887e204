// Package gateway builds the running gateway from a config, and builds it anew when that changes.
package gateway

import (
	"context"
	"fmt"
	"sync"
	"time"

	"parley/agents/router"
	"parley/agents/router/budget"
	"parley/agents/router/setup"
	"parley/agents/tools/mcp"
	"parley/channels"
	"parley/internal/cluster"
	"parley/internal/config"
	"parley/internal/connector"
	"parley/internal/custom"
	"parley/internal/logging"
	"parley/internal/metrics"
	"parley/internal/playground"
	"parley/internal/store"
	"parley/internal/threads"
	"parley/scope"
	"parley/scope/sandbox"
)

const outageWait = 15 * time.Minute

// Gateway is a router together with the config that it runs on now.
type Gateway struct {
	Router     *router.Router
	Store      *store.Store
	Logger     *logging.Logger
	Playground *playground.Playground
	Metrics    *metrics.Metrics
	Connectors *connector.Dock
	Knowledge  Knowledge

	definitions custom.Storage
	files       scope.Storage
	outageWait  time.Duration
	// node is nil outside a cluster.
	node *cluster.Node

	mu       sync.Mutex
	cfg      *config.Config
	setup    setup.Gateway
	adapters map[connection]channels.Channel
	servers  mcp.Pool
	personal personalServers
	file     FileState
}

// Serve is [Start] for a process that stays: its turns wait out outages, and on Postgres it joins the other nodes there.
func Serve(ctx context.Context, cfg *config.Config, db *store.Store, logger *logging.Logger) (*Gateway, error) {
	if db.Postgres() == nil {
		return start(ctx, cfg, &Gateway{Store: db, Logger: logger, outageWait: outageWait})
	}
	node, err := cluster.Join(ctx, db.Postgres(), logger.Logger)
	if err != nil {
		return nil, fmt.Errorf("join the cluster: %w", err)
	}
	g, err := start(ctx, cfg, &Gateway{Store: db, Logger: logger, node: node, outageWait: outageWait})
	if err != nil {
		node.Close()
	}
	return g, err
}

// Start starts the router, as the only one on its store. The caller runs, drains and closes it.
func Start(ctx context.Context, cfg *config.Config, db *store.Store, logger *logging.Logger) (*Gateway, error) {
	return start(ctx, cfg, &Gateway{Store: db, Logger: logger})
}

func start(ctx context.Context, cfg *config.Config, g *Gateway) (_ *Gateway, err error) {
	db, logger := g.Store, g.Logger
	if g.files, err = OpenStorage(cfg, logger.Logger); err != nil {
		return nil, err
	}
	g.Playground, g.Knowledge = playground.New(g), OpenKnowledge(cfg, db, logger.Logger)
	g.Knowledge.Follows = g.node != nil
	board := new(cluster.Switchboard)
	if g.node != nil {
		board = g.node.Switchboard
	}
	g.Connectors = connector.NewDock(db, board, logger.Logger)
	g.Metrics = metrics.New(db, func() []router.AccountHealth { return g.Router.Health() })
	return g, g.apply(cfg, func(built setup.Gateway) (err error) {
		g.Router, err = router.Start(ctx, built)
		return err
	})
}

// Config returns the config in force.
func (g *Gateway) Config() *config.Config {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.cfg
}

// Setup returns the accounts and agents in force.
func (g *Gateway) Setup() setup.Gateway {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.setup
}

// Budget returns the budget in force.
func (g *Gateway) Budget() *budget.Budget { return g.Router.Budget() }

// CopyLessons implements [playground.Source].
func (g *Gateway) CopyLessons(ctx context.Context, to *store.Store) error {
	return to.CopyLessons(ctx, g.Store)
}

// BotName implements [playground.Source].
func (g *Gateway) BotName(account channels.Account) string {
	for _, health := range g.Router.Health() {
		if health.Account == account {
			return health.BotName
		}
	}
	return ""
}

// View implements [playground.Source].
func (g *Gateway) View(ctx context.Context, read func(store.Tx) error) error {
	return g.Store.View(ctx, read)
}

// Threads returns the way in for the users of the HTTP API.
func (g *Gateway) Threads() *threads.Service {
	return &threads.Service{Router: g.Router, Setup: g.Setup}
}

// Reload puts a config in force. After an error the old one stays, whole.
func (g *Gateway) Reload(cfg *config.Config) error {
	g.Logger.Update(g.Config().Log, cfg.Secrets()) // since an error may quote one
	err := g.apply(cfg, g.Router.Reload)
	if err == nil {
		g.Logger.Update(cfg.Log, nil)
	}
	return err
}

func (g *Gateway) apply(cfg *config.Config, use func(setup.Gateway) error) error {
	var before, personal personalServers
	defer func() { before.closeExcept(personal) }()
	var outdated mcp.Pool
	defer func() { outdated.Close() }() // without the lock, since a server may take seconds to end
	g.mu.Lock()
	defer g.mu.Unlock()
	servers := g.servers.Next(cfg.MCPServers, sandbox.Tether, g.Logger.Logger)
	supplies := Supplies{Files: g.files, Sources: servers.Sources(), Knowledge: g.Knowledge, Logger: g.Logger.Logger}
	built, err := supplies.Assemble(cfg, g.Store)
	if err != nil {
		return err
	}
	built.Agents.Custom = supplies.CustomAgents(cfg, g.definitions.Library(cfg, g.Store))
	sources := g.Knowledge.All(cfg)
	built.KeepKnowledge = func(ctx context.Context) { g.Knowledge.Run(ctx, sources) }
	built.Connectors = connector.Directory{Dock: g.Connectors, BaseURL: cfg.BaseURL(), Reserved: ReservedNames(cfg), Links: cfg.Sessions.IdentityLinks}
	personal, built.OAuth = g.personal.next(cfg, g.Logger.Logger)
	if g.node != nil {
		built.Cluster = g.node
	}
	built.Store, built.OutageWait = g.Metrics.Counting(built.Store), g.outageWait
	adapters := map[connection]channels.Channel{}
	for _, account := range cfg.Accounts {
		key := connectionOf(cfg, account, built)
		if adapters[key] = g.adapters[key]; adapters[key] == nil {
			if adapters[key], err = key.open(cfg, g.Store.Avatar(account.ID), g.Logger.Logger); err != nil {
				return err
			}
		}
		built.Accounts = append(built.Accounts, setup.Account{Channel: adapters[key], Rules: account.Rules})
	}
	if err := use(built); err != nil {
		return err
	}
	g.cfg, g.setup, g.adapters = cfg, built, adapters
	g.servers, outdated = servers, g.servers.Without(servers)
	g.personal, before = personal, g.personal
	return nil
}

// Close closes the playground, the router, and then the MCP servers.
func (g *Gateway) Close() {
	g.Playground.Close()
	g.Router.Close()
	g.Knowledge.Close()
	g.Connectors.Close()
	if g.node != nil {
		g.node.Close()
	}
	g.mu.Lock()
	servers, personal := g.servers, g.personal
	g.mu.Unlock()
	servers.Close()
	personal.closeExcept(nil)
}
