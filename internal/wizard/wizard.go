// Package wizard is the guided set-up: it gathers tokens and a model, checks each, writes the config
// and .env, and makes the owner an admin. It changes no config that exists, and only adds to .env.
package wizard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"parley/channels"
	"parley/internal/config"
	"parley/internal/doctor"
	"parley/internal/terminal"
)

// Answers are those that were given in advance. Any may be empty.
type Answers struct {
	// Tokens are by their variables.
	Tokens map[string]string
	// APIURLs replace the platforms' own servers.
	APIURLs map[channels.Platform]string
	// Model is "provider/model", or a provider for its default model.
	Model, ModelKey string
	// ModelURL is that of an OpenAI-compatible server.
	ModelURL string
	// Admin is a person, such as "telegram:1001".
	Admin string
	// Docs is a source of knowledge.
	Docs string
}

// Wizard is one run of the set-up.
type Wizard struct {
	// Path is the config file, which may exist.
	Path      string
	Getenv    func(string) (string, bool)
	Out       io.Writer
	Platforms channels.Platforms
	// Terminal is nil if nobody can be asked. Then a failed check ends the run.
	Terminal   *Terminal
	Given      Answers
	SkipChecks bool
	// Command is how the user is to run Parley on this config.
	Command string
	// Service says that systemd runs the gateway on this config.
	Service bool
	// System is the operating system, as [runtime.GOOS] names it.
	System string

	keepsConfig bool
	plan        plan
	// bots are the names of those that passed their checks.
	bots []string
}

// AnswerError says why an answer cannot be used, whatever a check would find.
type AnswerError string

func (e AnswerError) Error() string { return string(e) }

func badAnswer(format string, args ...any) error { return AnswerError(fmt.Sprintf(format, args...)) }

var errCheckFailed = errors.New("a check failed, so nothing was written; fix the problem above, or pass --skip-checks")

// Run writes nothing until every question about tokens and the model is settled.
func (w *Wizard) Run(ctx context.Context) error {
	_, err := os.Lstat(w.Path)
	if w.keepsConfig = err == nil; err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := w.takeGiven(); err != nil {
		return err
	}
	if w.keepsConfig {
		w.say("%s exists and stays as it is. New secrets are added to %s.", w.Path, w.dotEnvPath())
	} else {
		w.say("This writes %s, and puts the secrets into %s.", w.Path, w.dotEnvPath())
	}
	for _, step := range []func(context.Context) error{w.chooseAccounts, w.chooseModel, w.chooseShell, w.chooseBudget, w.chooseDocs} {
		if err := step(ctx); errors.Is(err, errStopped) {
			return fmt.Errorf("%w, and nothing was written", err)
		} else if err != nil {
			return err
		}
	}
	cfg, err := w.save()
	if err != nil {
		return err
	}
	if err := w.makeAdmin(ctx, cfg); err != nil {
		return err
	}
	if w.Service {
		w.say("\nDone. The service applies these settings by itself. To check on it, run:\n  systemctl status parley")
	} else {
		w.say("\nDone. Start the gateway with:\n  %s", w.Command)
	}
	for _, p := range w.Platforms {
		if slices.ContainsFunc(cfg.Accounts, func(a config.Account) bool { return a.ID.Platform == p.Name }) {
			w.say("To use the bot in a room on %s, add it there and type %sallow.", p.Title, cmp.Or(p.CommandPrefix, "/"))
			if w.plan.docs != "" {
				w.say("To have it answer questions there without a mention, type %sallow helpdesk.", cmp.Or(p.CommandPrefix, "/"))
			}
		}
	}
	w.say("If something does not work, run: %s doctor", w.Command)
	return nil
}

func (w *Wizard) chooseBudget(context.Context) error {
	if w.keepsConfig || w.Terminal == nil {
		return nil
	}
	w.say("\nAnyone in a room that you admit can use the bot as a guest, and each guest may spend $%v a day.", w.plan.budget.Guest)
	for question := "Dollars a day for all guests together"; ; question = "Type an amount such as 10 or 2.50, or 0 for no limit" {
		answer, err := w.Terminal.ask(question, fmt.Sprint(w.plan.budget.Guests))
		if usd, wrong := strconv.ParseFloat(strings.Trim(answer, "$ "), 64); err != nil || wrong == nil && usd >= 0 && usd < 1e6 {
			w.plan.budget.Guests = usd
			return err
		}
	}
}

// preview returns the config as it would be if a plan were saved.
func (w *Wizard) preview(p plan) (*config.Config, error) {
	getenv := func(name string) (string, bool) {
		if value, planned := p.secrets[name]; planned {
			return value, true
		}
		return w.Getenv(name)
	}
	if w.keepsConfig {
		return config.Load(w.Path, getenv, w.Platforms)
	}
	return config.Draft(w.Path, p.configText(w.Platforms), getenv, w.Platforms)
}

// verdict is what becomes of an answer after its check.
type verdict int

const (
	keep verdict = iota
	replace
)

// settle runs a check until it passes, or the user says what to do about its failure.
func (w *Wizard) settle(check func() doctor.Report) (verdict, error) {
	for !w.SkipChecks {
		if w.Terminal != nil {
			w.say("Checking...")
		}
		report := check()
		w.say("%s", report.Wrapped(terminal.Width(w.Out)))
		if report.Count(doctor.Failed) == 0 {
			break
		}
		if w.Terminal == nil {
			return keep, errCheckFailed
		}
		const again, another, anyway = "check again", "enter it again", "keep it anyway"
		switch choice, err := w.Terminal.choose("What now?", another, again, anyway); {
		case err != nil || choice == anyway:
			return keep, err
		case choice == another:
			return replace, nil
		}
	}
	return keep, nil
}

func (w *Wizard) say(format string, args ...any) {
	_, _ = fmt.Fprintf(w.Out, format+"\n", args...) // there is nowhere to report a closed output
}
