package gateway

import (
	"context"
	"log/slog"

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

// TendDrive looks after this node's local copies of a drive, until ctx ends.
func (g *Gateway) TendDrive(ctx context.Context) {
	if bucket, ok := g.files.Drive.(*drive.Drive); ok {
		bucket.MaintainCopies(ctx, g.Logger.Logger)
	}
}
