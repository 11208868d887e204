package wizard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"parley/channels"
	"parley/internal/config"
	"parley/internal/doctor"
)

// chooseAccounts checks the bots that are known already, and then asks for more.
func (w *Wizard) chooseAccounts(ctx context.Context) error {
	cfg, err := w.preview(w.plan)
	if err != nil {
		return err
	}
	for _, p := range w.Platforms {
		if err := w.checkGiven(ctx, cfg, p); err != nil {
			return err
		}
	}
	if w.Terminal != nil {
		return w.askForAccounts(ctx)
	}
	if len(cfg.Accounts) == 0 {
		for _, p := range w.Platforms {
			w.showSteps(p)
		}
		w.say("\nNo bot token was given. Get one as above, and run init again with it; --help lists the flags.")
	}
	return nil
}

func (w *Wizard) checkGiven(ctx context.Context, cfg *config.Config, p channels.Descriptor) error {
	account, err := w.accountOf(cfg, w.plan, p)
	if variable := p.Tokens[0].Variable; err != nil && w.plan.secrets[variable] == w.exported(variable) {
		w.plan, err = w.plan.without(p.Tokens), nil // the gateway ignores that variable too
	}
	if err != nil || account.Tokens == nil {
		return err
	}
	outcome, err := w.checkAccount(ctx, cfg, account)
	if err != nil || outcome == keep {
		return err
	}
	w.plan = w.plan.without(p.Tokens)
	return w.askForAccount(ctx, p)
}

// accountOf returns the account that has the plan's tokens, or else the platform's own, if any.
func (w *Wizard) accountOf(cfg *config.Config, planned plan, p channels.Descriptor) (config.Account, error) {
	account, _ := ownAccount(cfg, p.Name)
	variable := p.Tokens[0].Variable
	token := planned.secrets[variable]
	if token == "" {
		return account, nil
	}
	if i := slices.IndexFunc(cfg.Accounts, func(a config.Account) bool { return a.ID.Platform == p.Name && a.Tokens[0] == token }); i >= 0 {
		return cfg.Accounts[i], nil
	}
	return account, badAnswer("%s has a %s token of its own, which wins over %s; change it there", w.Path, p.Title, variable)
}

func (w *Wizard) askForAccounts(ctx context.Context) error {
	for {
		cfg, err := w.preview(w.plan)
		if err != nil {
			return err
		}
		var lacking []string
		for _, p := range w.Platforms {
			if !slices.ContainsFunc(cfg.Accounts, func(a config.Account) bool { return a.ID.Platform == p.Name }) {
				lacking = append(lacking, p.Title)
			}
		}
		if len(lacking) == 0 {
			return nil
		}
		question, options := "Add a bot on another platform?", append([]string{"no"}, lacking...)
		if len(cfg.Accounts) == 0 {
			question, options = "Where will people talk to the bot?", append(lacking, "only in the console and the terminal")
		}
		choice, err := w.Terminal.choose(question, options...)
		i := slices.IndexFunc(w.Platforms, func(p channels.Descriptor) bool { return p.Title == choice })
		if err != nil || i < 0 {
			return err
		}
		if err := w.askForAccount(ctx, w.Platforms[i]); err != nil {
			return err
		}
	}
}

func (w *Wizard) showSteps(p channels.Descriptor) {
	w.say("\nTo make a bot on %s:\n%s", p.Title, p.SetupSteps)
}

// askForAccount adds a platform's tokens to the plan, unless the user gives up on it.
func (w *Wizard) askForAccount(ctx context.Context, p channels.Descriptor) error {
	w.showSteps(p)
	for {
		outcome, err := w.tryTokens(ctx, p)
		if !w.toldOfMistake(err) && (err != nil || outcome == keep) {
			return err
		}
	}
}

func (w *Wizard) tryTokens(ctx context.Context, p channels.Descriptor) (verdict, error) {
	trial := w.plan
	w.say("")
	for _, t := range p.Tokens {
		value, err := w.Terminal.askSecret(strings.ToUpper(t.Name[:1]) + t.Label()[1:] + ", hidden; Enter skips: ")
		if err != nil || value == "" {
			return keep, err
		}
		if trial, err = trial.withSecret(t.Variable, value); err != nil {
			return replace, err
		}
	}
	cfg, err := w.preview(trial)
	if err != nil {
		return replace, err
	}
	account, err := w.accountOf(cfg, trial, p)
	if err != nil {
		return replace, err
	}
	outcome, err := w.checkAccount(ctx, cfg, account)
	if outcome == keep {
		w.plan = trial
	}
	return outcome, err
}

// toldOfMistake prints an error that another answer can mend, and reports whether err was one.
func (w *Wizard) toldOfMistake(err error) bool {
	_, badConfig := errors.AsType[*config.Error](err)
	if _, bad := errors.AsType[AnswerError](err); !bad && !badConfig {
		return false
	}
	w.say("%v", err)
	return true
}

func (w *Wizard) checkAccount(ctx context.Context, cfg *config.Config, account config.Account) (verdict, error) {
	// An existing config may name another server than the user did, which must not get the token.
	if address := w.plan.apiURLs[account.ID.Platform]; address != "" && strings.TrimRight(address, "/") != account.APIURL {
		return replace, w.needsEdit("channels." + string(account.ID.Platform) + ".apiUrl")
	}
	var checkup channels.Checkup
	var report doctor.Report
	outcome, err := w.settle(func() doctor.Report {
		checkup, report = doctor.Account(ctx, cfg, account)
		return report
	})
	if err != nil || outcome != keep {
		return outcome, err
	}
	if checkup.Invite != "" {
		w.say("Open this link to invite the bot to your server:\n  %s", checkup.Invite)
	}
	if checkup.Bot != "" && report.Count(doctor.Failed) == 0 {
		w.bots = append(w.bots, fmt.Sprintf("%s on %s", checkup.Bot, account.ID.Platform))
	}
	return keep, nil
}
