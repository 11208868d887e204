// Package doctor finds what keeps a configured gateway from working, and names each remedy. It takes
// no message and no lock, so it can run beside that gateway.
package doctor

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"parley/internal/config"
)

const (
	// A local model may have to be loaded before it answers.
	checkTimeout = time.Minute
	checksAtOnce = 8
)

// Examine makes every check. Each model is asked to call a tool.
func Examine(ctx context.Context, cfg *config.Config) Report {
	checks := []func() Report{
		func() Report { return settings(cfg) },
		func() Report { return append(storage(ctx, cfg), storedGrants(ctx, cfg)...) },
		func() Report { return cloudDrive(ctx, cfg) },
		func() Report { return sources(ctx, cfg) },
	}
	if len(cfg.Accounts) == 0 {
		checks = append(checks, func() Report {
			return Report{warning("accounts", "no bot token is set", "run parley init")}
		})
	}
	for _, account := range cfg.Accounts {
		checks = append(checks, func() Report {
			_, report := Account(ctx, cfg, account)
			return report
		})
	}
	trials := newTrials(cfg)
	for _, name := range modelsInUse(cfg) {
		checks = append(checks, func() Report { return trials.check(ctx, name) })
	}
	for _, server := range cfg.MCPServers {
		checks = append(checks, func() Report {
			if server.OAuth != nil {
				return oauthProvider(ctx, cfg, server.Service())
			}
			return Report{mcpServer(ctx, server)}
		})
	}
	checks = append(checks, func() Report { return sandboxes(cfg.Agents) }, func() Report { return skills(cfg) })

	reports := make([]Report, len(checks))
	var running errgroup.Group
	running.SetLimit(checksAtOnce)
	for i, check := range checks {
		running.Go(func() error {
			reports[i] = check()
			return nil
		})
	}
	_ = running.Wait() // a check reports its failure as a finding
	var all Report
	for _, finding := range slices.Concat(reports...) {
		if !slices.Contains(all, finding) { // auto may lead to a model that is also named
			all = append(all, finding)
		}
	}
	return all.printable(cfg.Secrets())
}
