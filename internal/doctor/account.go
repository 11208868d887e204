package doctor

import (
	"context"
	"errors"

	"parley/channels"
	"parley/internal/config"
	"parley/internal/gateway"
)

// Account asks its platform about one of the config's accounts.
func Account(ctx context.Context, cfg *config.Config, account config.Account) (channels.Checkup, Report) {
	subject := account.ID.String()
	checkup, err := askPlatform(ctx, cfg, account)
	var report Report
	if checkup.Bot != "" {
		report = append(report, ok(subject, "signed in as "+checkup.Bot))
	}
	for _, fault := range checkup.Faults {
		if fault.Minor {
			report = append(report, warning(subject, fault.Problem, fault.Remedy))
		} else {
			report = append(report, failure(subject, fault.Problem, fault.Remedy))
		}
	}
	if fatal, isFatal := errors.AsType[*channels.FatalError](err); isFatal {
		report = append(report, failure(subject, fatal.Err.Error(), fatal.Remedy))
	} else if err != nil {
		report = append(report, failure(subject, err.Error(), "check the network, and the account's proxy and apiUrl if it has them; then try again"))
	}
	return checkup, report.printable(cfg.Secrets())
}

func askPlatform(ctx context.Context, cfg *config.Config, account config.Account) (channels.Checkup, error) {
	adapter, err := gateway.Adapter(cfg, account)
	checker, able := adapter.(channels.Checker)
	if !able {
		return channels.Checkup{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	return checker.Check(ctx)
}
