package gateway

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"parley/internal/config"
	"parley/internal/logging"
	"parley/internal/store"
)

func TestAConfigSavedDuringStartUpApplies(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	file := filepath.Join(t.TempDir(), "config.yaml")
	save := func(locale string) {
		must(os.WriteFile(file, []byte("{stateDir: state, agents: {defaults: {workspace: work, agentDir: agent}}, locale: "+locale+"}"), 0o600))
	}
	load := func() (*config.Config, error) {
		return config.Load(file, func(string) (string, bool) { return "", false }, nil)
	}
	save("en")
	cfg, err := load()
	must(err)
	save("zh")

	db, err := store.OpenMemory(t.Context())
	must(err)
	defer func() { must(db.Close()) }()
	g, err := Start(t.Context(), cfg, db, logging.New(io.Discard, cfg.Log, nil))
	must(err)
	defer g.Router.Close()
	defer g.Playground.Close()
	ctx, stop := context.WithTimeout(t.Context(), 30*time.Second)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	watching.Go(func() { g.Watch(ctx, load) })

	for look := time.Tick(10 * time.Millisecond); g.Config().Locale != "zh"; {
		select {
		case <-look:
		case <-ctx.Done():
			t.Fatal("the gateway still runs on the config that it loaded")
		}
	}
}
