package wizard

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"parley/agents/router/gate"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/internal/config"
	"parley/internal/database"
	"parley/internal/gateway"
	"parley/internal/logging"
	"parley/internal/store"
	"parley/internal/terminal"
	"parley/scope"
)

// What is not sent by then waits for the gateway's first start.
const drainTime = 5 * time.Second

// makeAdmin gives the gateway its first admin, or says how to.
func (w *Wizard) makeAdmin(ctx context.Context, cfg *config.Config) (err error) {
	switch {
	case w.Given.Admin == "" && (len(cfg.Accounts) == 0 || len(cfg.Access.Admins) > 0):
		return nil
	case cfg.Database.InMemory:
		w.say("\nA database in memory keeps no pairing. Put the admin's id, which /whoami shows, into access.admins.")
		return nil
	}
	db, err := database.Open(ctx, cfg.Database)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if w.Given.Admin != "" {
		return w.approve(ctx, db, w.Given.Admin)
	}
	hasAdmin, err := store.Read(ctx, db, func(tx store.Tx) (bool, error) { return gate.Roster{Access: cfg.Access}.HasAdmin(tx) })
	switch {
	case err != nil || hasAdmin:
		return err
	case !slices.ContainsFunc(cfg.Accounts, func(a config.Account) bool { return a.Rules.DMPolicy == rules.DMPairing }):
		w.say("\nThere is no admin yet. Put the id that /whoami shows into access.admins.")
		return nil
	case w.Terminal != nil && len(w.bots) > 0:
		if paired, err := w.pair(ctx, cfg, db); paired || err != nil {
			return err
		}
	}
	w.say("\nThere is no admin yet. Once the gateway runs, send the bot a DM, and run this with its code:\n  %s pair approve CODE --admin", w.Command)
	return nil
}

// pair takes the code from the owner's own hands, since the first to write to a bot may be a stranger.
func (w *Wizard) pair(ctx context.Context, cfg *config.Config, db *store.Store) (paired bool, err error) {
	// If the claim fails a gateway is running, and that one hands out the code.
	if release, err := database.Claim(ctx, cfg.Database, db); err == nil {
		defer release()
		stop, err := w.listen(ctx, cfg, db)
		if err != nil {
			return false, err
		}
		defer stop()
	}
	w.say("\nNow make yourself the admin. Send a direct message to\n  %s\nThe bot answers with a code. Type the code here; you need not run the command in its answer.",
		terminal.Printable(strings.Join(w.bots, ", or\n  ")))
	for {
		code, err := w.Terminal.ask("Code (Enter skips)", "")
		if errors.Is(err, errStopped) || code == "" && err == nil {
			return false, nil
		} else if err != nil {
			return false, err
		}
		if err := w.approve(ctx, db, strings.Trim(code, "`")); !errors.Is(err, state.ErrNotFound) {
			return err == nil, err
		}
		w.say("Nobody has that code. It is the 8 letters and digits in the bot's answer.")
	}
}

// listen runs the gateway, without its HTTP server, until stop is called.
func (w *Wizard) listen(ctx context.Context, cfg *config.Config, db *store.Store) (stop func(), err error) {
	logger := logging.New(w.Terminal.screen, config.Log{Level: slog.LevelError}, cfg.Secrets())
	running, err := gateway.Start(ctx, cfg, db, logger)
	if err != nil {
		return nil, err
	}
	listening, stopListening := context.WithCancel(ctx)
	var intake sync.WaitGroup
	intake.Go(func() { running.Router.Run(listening) })
	return func() {
		stopListening()
		intake.Wait()
		draining, cancel := context.WithTimeout(ctx, drainTime)
		defer cancel()
		_ = running.Router.Drain(draining) // see drainTime
		running.Close()
	}, nil
}

func (w *Wizard) approve(ctx context.Context, db *store.Store, codeOrPerson string) error {
	var person state.Person
	if err := db.Update(ctx, func(tx store.Tx) (err error) {
		person, err = gate.ApprovePairing(tx, w.Platforms, codeOrPerson, scope.Admin, time.Now())
		return err
	}); err != nil {
		return err
	}
	w.say("%s is now an admin.", strings.Join(strings.Fields(terminal.Printable(person.Name+" "+person.ID)), " "))
	return nil
}
