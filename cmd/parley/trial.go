package main

import (
	"context"
	"log/slog"

	"parley/agents/router/budget"
	"parley/agents/router/setup"
	"parley/agents/router/txn"
	"parley/agents/tools/mcp"
	"parley/internal/config"
	"parley/internal/custom"
	"parley/internal/gateway"
	"parley/internal/store"
	"parley/scope/sandbox"
)

// trial is a router's set-up on a database in memory. That lets it run beside a gateway, which would
// otherwise take up its turns.
type trial struct {
	setup.Gateway
	db, kept *store.Store
	close    func()
}

func (c *cli) openTrial(ctx context.Context, cfg *config.Config, kept *store.Store) (t trial, err error) {
	cfg.Log.Level = max(cfg.Log.Level, slog.LevelWarn)
	logger := c.startLogging(cfg).Logger
	files, err := gateway.OpenStorage(cfg, logger)
	if err != nil {
		return t, err
	}
	if t.db, err = store.OpenMemory(ctx); err != nil {
		return t, err
	}
	servers := mcp.Pool{}.Next(cfg.MCPServers, sandbox.Tether, logger)
	supplies := gateway.Supplies{Files: files, Sources: servers.Sources(), Knowledge: c.openKnowledge(cfg, kept), Logger: logger}
	t.kept, t.close = kept, func() {
		supplies.Knowledge.Close()
		c.finishErasures(ctx, t.db, files, "some files stay on the drive")
		servers.Close()
		_ = t.db.Close() // it holds nothing that is to last
	}
	if t.Gateway, err = supplies.Assemble(cfg, t.db); err == nil {
		err = t.db.CopyLessons(ctx, kept)
	}
	if err != nil {
		t.close()
		return t, err
	}
	t.Agents.Custom = supplies.CustomAgents(cfg, new(custom.Storage).Library(cfg, kept))
	t.ArtifactsURL = "" // no server has this database
	return t, nil
}

func (t trial) budget() *budget.Budget {
	return &budget.Budget{DB: &txn.DB{Store: t.kept.ForRouter()}, Limits: t.Limits, Timezone: t.Timezone}
}
