package gateway

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"parley/agents/router"
	"parley/internal/config"
	"parley/scope"
	"parley/scope/drive"
)

// OpenStorage returns where a config keeps conversations' files. A drive connects when it is first
// used, and lasts as long as the process.
func OpenStorage(cfg *config.Config, logger *slog.Logger) (files scope.Storage, err error) {
	files.StateDir = cfg.StateDir
	if cfg.Drive.Backend == drive.S3 {
		files.Drive, err = drive.New(cfg.Drive, cfg.StateDir, logger)
	}
	return files, err
}

// TendDrive finishes erasures and looks after this node's local copies, until ctx ends. Every node runs it.
func (g *Gateway) TendDrive(ctx context.Context) {
	const lookEvery = time.Second
	bucket, ok := g.files.Drive.(*drive.Drive)
	if !ok {
		return
	}
	var tending sync.WaitGroup
	defer tending.Wait()
	tending.Go(func() { bucket.MaintainCopies(ctx, g.Logger.Logger) })
	warnings := rate.Sometimes{Interval: 10 * time.Minute}
	for {
		if err := router.FinishErasures(ctx, g.Store, g.files); err != nil && ctx.Err() == nil {
			warnings.Do(func() {
				g.Logger.Warn("could not erase files from the drive; it is tried until it works", "error", err)
			})
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookEvery):
		}
	}
}
