package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"runtime/debug"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"parley/agents/router"
	"parley/agents/router/gate"
	"parley/agents/router/phrases"
	"parley/internal/config"
	"parley/internal/database"
	"parley/internal/gateway"
	"parley/internal/logging"
	"parley/internal/resident"
	"parley/internal/store"
	"parley/internal/web"
)

// drainTime is within the 30 s that Kubernetes waits before SIGKILL.
const drainTime = 25 * time.Second

// gcPercent is twice Go's own. The heap is so small that a burst of turns would otherwise start a
// collection every few dozen, each of which scans the stacks of all.
const gcPercent = 200

func (c *cli) serve(command *cobra.Command, _ []string) (err error) {
	if _, chosen := c.getenv("GOGC"); !chosen { // first, which spares the start a collection
		debug.SetGCPercent(gcPercent)
	}
	var loading sync.WaitGroup
	defer loading.Wait()
	loading.Go(phrases.Preload)
	ctx, stopListening := untilInterrupted(command.Context())
	defer stopListening()
	cfg, err := c.loadConfig()
	if err != nil {
		return err
	}
	c.printWarnings(cfg)
	if !cfg.Database.InMemory && !cfg.Database.OnPostgres {
		release, err := store.Claim(cfg.Database.Path)
		if err != nil {
			return err
		}
		defer release()
	}
	db, err := database.Open(ctx, cfg.Database)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	return c.runGateway(ctx, cfg, db)
}

// startLogging also takes over the default logger, so that no library's output escapes the masking.
func (c *cli) startLogging(cfg *config.Config) *logging.Logger {
	logger := logging.New(c.errOut, cfg.Log, cfg.Secrets())
	slog.SetDefault(logger.Logger)
	return logger
}

func (c *cli) runGateway(ctx context.Context, cfg *config.Config, db *store.Store) error {
	logger := c.startLogging(cfg)
	listener, err := net.Listen("tcp", cfg.Server.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with server.listen or PARLEY_LISTEN", err)
	}
	defer func() { _ = listener.Close() }() // the server has closed it, if it came to that
	cfg.Bound = listener.Addr().String()
	if _, err := web.AdminToken(cfg); err != nil { // made now, so that replies are kept free of it from the start
		return err
	}
	running, err := gateway.Serve(ctx, cfg, db, logger)
	if err != nil {
		return err
	}
	defer running.Close()
	hasAdmin, err := store.Read(ctx, db, func(tx store.Tx) (bool, error) { return gate.Roster{Access: cfg.Access}.HasAdmin(tx) })
	if err != nil {
		return err
	}
	server := web.NewServer(running)
	link, err := server.SignInLink(listener.Addr())
	if err != nil {
		return err
	}
	summary := overview{console: link, cfg: cfg, settings: running.Setup(), address: listener.Addr(), hasAdmin: hasAdmin, inService: c.inService}

	// Intake stops first, so that what is left to drain can only shrink.
	ctx, stopIntake := context.WithCancel(ctx)
	defer stopIntake()
	var intake sync.WaitGroup
	intake.Go(func() { running.Router.Run(ctx) })
	intake.Go(func() { running.Threads().StopRevoked(ctx) })
	intake.Go(func() { running.Watch(ctx, c.loadConfig) })
	intake.Go(func() { running.TendDrive(ctx) })
	intake.Go(func() { db.KeepTidy(ctx, logger.Logger) })
	c.printf("%s", summary) // only now, since it waits for the sandbox's trial run
	intake.Go(resident.Trim)
	err = server.Serve(ctx, listener)
	stopIntake()
	drain(context.WithoutCancel(ctx), running.Router, &intake, logger.Logger)
	return err
}

// drain lets the turns and sends under way finish, unless that takes too long or a second signal comes.
func drain(ctx context.Context, running *router.Router, intake *sync.WaitGroup, logger *slog.Logger) {
	ctx, stopListening := untilInterrupted(ctx)
	defer stopListening()
	ctx, cancel := context.WithTimeout(ctx, drainTime)
	defer cancel()
	logger.Info("stopping once the answers under way are sent; interrupt again to stop now")
	// The time counts for the intake too, since a node lets go of an account only when its sends are recorded.
	defer context.AfterFunc(ctx, running.Abort)()
	intake.Wait()
	if running.Drain(ctx) != nil {
		logger.Warn("stopped with work left; the next start finishes it")
	}
}
