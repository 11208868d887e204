package doctor

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"parley/agents/knowledge"
	"parley/internal/config"
	"parley/internal/database"
	"parley/internal/gateway"
	"parley/internal/store"
)

// sources reads the folders, and reports what is stored of the other sources.
func sources(ctx context.Context, cfg *config.Config) (report Report) {
	if !slices.ContainsFunc(cfg.Agents, func(agent config.Agent) bool { return len(agent.Knowledge) > 0 }) {
		return nil
	}
	db := new(store.Store) // beside SQLite the index is a file of its own
	if cfg.Database.OnPostgres {
		var err error
		if db, err = database.Open(ctx, cfg.Database); err != nil {
			return nil // the check of the storage says why
		}
		defer func() { _ = db.Close() }()
	}
	library := gateway.OpenKnowledge(cfg, db, slog.New(slog.DiscardHandler))
	defer library.Close()
	base := library.All(cfg)
	soon, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	_ = base.Sync(soon, knowledge.Folders) // the reports have the errors
	all, err := base.Status(ctx)
	if err != nil {
		return Report{failure("knowledge", err.Error(), "check that "+cfg.IndexDir()+" can be written; it may be deleted while the gateway is stopped")}
	}
	for _, status := range all {
		report = append(report, source(status)...)
	}
	return report
}

func source(s knowledge.Status) (report Report) {
	const named = 3
	subject := "knowledge " + s.Source
	switch {
	case s.Error != "":
		report = Report{warning(subject, "its last refresh failed: "+s.Error, "mend that, and run parley knowledge sync")}
	case s.Refreshed.IsZero():
		report = Report{warning(subject, "it has not been read yet", "start the gateway, or run parley knowledge sync")}
	case s.Pages == 0:
		report = Report{warning(subject, "it has no page", "check its path, include and exclude")}
	default:
		report = Report{ok(subject, fmt.Sprintf("%d pages, and %d files skipped", s.Pages, s.SkippedCount))}
	}
	var examples []string
	for _, skipped := range s.Skipped {
		if len(examples) < named && !skipped.IsAsset() {
			examples = append(examples, skipped.Path+" ("+skipped.Reason+")")
		}
	}
	if len(examples) > 0 {
		report = append(report, warning(subject, "some files are skipped, such as "+strings.Join(examples, ", "),
			"parley knowledge list names them; convert them, or leave them out with exclude"))
	}
	return report
}
