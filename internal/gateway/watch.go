package gateway

import (
	"context"
	"maps"
	"time"

	"parley/internal/config"
)

// Looking is the one way that works for every editor, mount and symlink.
const lookEvery = 400 * time.Millisecond

// FileState is how the saved config differs from the one in force.
type FileState struct {
	// Refused says why it is not applied, and Since from when.
	Refused string
	Since   time.Time
	// NeedRestart are its settings that cannot change in a running process.
	NeedRestart []string
}

// FileState returns how the last save has fared.
func (g *Gateway) FileState() FileState {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.file
}

func (g *Gateway) setFileState(state FileState) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.file = state
}

// Watch reloads the config whenever it or .env is saved, until ctx ends. A broken one is logged.
func (g *Gateway) Watch(ctx context.Context, load func() (*config.Config, error)) {
	file := g.Config().File
	if file == "" {
		return
	}
	applied, outcome := g.Config().Saved(), FileState{}
	for seen, look := applied, time.Tick(lookEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-look:
		}
		// An editor may empty or remove the file before it writes it, and a shell's > for as long as its
		// command runs. An empty config is a valid one, which would end every connection.
		now := config.ReadSaved(file)
		switch emptied := now.Empty() && !applied.Empty(); {
		case now != seen:
		case emptied:
			g.setFileState(FileState{Refused: "the file is empty or missing"})
		case now != applied:
			applied, outcome = now, g.reloadFrom(load)
			fallthrough
		default:
			g.setFileState(outcome)
		}
		seen = now
	}
}

func (g *Gateway) reloadFrom(load func() (*config.Config, error)) FileState {
	old := g.Config()
	cfg, err := load()
	var pending []string
	if err == nil {
		pending = keepFixed(cfg, old)
		err = g.Reload(cfg)
	}
	if err != nil {
		g.Logger.Error("the changed config is not applied, and the old one stays", "error", err)
		return FileState{Refused: g.Logger.Mask(err.Error()), Since: time.Now()}
	}
	for _, warning := range cfg.Warnings {
		g.Logger.Warn(warning.String())
	}
	for _, key := range pending {
		g.Logger.Warn("this setting needs a restart", "key", key)
	}
	g.Logger.Info("config reloaded")
	return FileState{NeedRestart: pending}
}

// keepFixed puts back what cannot change in a running process, and names it.
func keepFixed(cfg, old *config.Config) (keys []string) {
	note := func(key string, changed bool) {
		if changed {
			keys = append(keys, key)
		}
	}
	note("stateDir", cfg.StateDir != old.StateDir)
	note("database", cfg.Database != old.Database)
	note("drive", cfg.Drive != old.Drive)
	note("server.listen", cfg.Server.Listen != old.Server.Listen)
	note("log.format", cfg.Log.Format != old.Log.Format)
	// Go's HTTP clients read these once.
	note("HTTPS_PROXY, HTTP_PROXY or NO_PROXY", !maps.Equal(cfg.ProxyVariables(), old.ProxyVariables()))
	cfg.Bound = old.Bound
	if old.Database.OnPostgres { // the queue is told its size once
		note("limits.maxConcurrentTurns", cfg.Limits.MaxConcurrentTurns != old.Limits.MaxConcurrentTurns)
	}
	cfg.StateDir, cfg.Database, cfg.Server.Listen, cfg.Log.Format = old.StateDir, old.Database, old.Server.Listen, old.Log.Format
	cfg.Drive = old.Drive
	return keys
}
