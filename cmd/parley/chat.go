package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"parley/agents/router"
	"parley/agents/router/gate"
	"parley/agents/router/rules"
	"parley/agents/router/sessions"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/agents/tools/mcp"
	"parley/channels"
	"parley/internal/config"
	"parley/internal/custom"
	"parley/internal/gateway"
	"parley/internal/store"
	"parley/internal/terminal"
	"parley/scope/sandbox"
)

func (c *cli) chatCommand() *cobra.Command {
	var agentID, sessionID string
	command := &cobra.Command{
		Use: "chat", Short: "Talk to an agent in the terminal, or answer piped input and exit", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			cfg, err := c.loadConfig()
			if err != nil {
				return err
			}
			// A database of its own lets it run beside a gateway, which would otherwise take up its turns.
			db, err := store.OpenMemory(command.Context())
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, db.Close()) }()
			if sessionID != "" {
				if agentID, err = c.copySession(command.Context(), session.ID(sessionID), db); err != nil {
					return err
				}
			}
			if !cfg.Custom.InDatabase || cfg.Database.InMemory {
				return c.chat(command.Context(), cfg, db, new(custom.Storage).Library(cfg, db), agentID)
			}
			return c.withStore(command.Context(), func(_ *config.Config, kept *store.Store) error {
				return c.chat(command.Context(), cfg, db, new(custom.Storage).Library(cfg, kept), agentID)
			})
		},
	}
	command.Flags().StringVar(&agentID, "agent", "", "the agent's `ID`, or a custom agent's name (default: the default agent)")
	command.Flags().StringVar(&sessionID, "session", "", "go on from a copy of the stored session `ID`")
	command.MarkFlagsMutuallyExclusive("agent", "session")
	return command
}

// copySession makes a fork of a stored session the terminal's conversation, and returns its agent.
func (c *cli) copySession(ctx context.Context, id session.ID, to *store.Store) (agentID string, err error) {
	record, events, err := c.readSession(ctx, id)
	if err != nil {
		return "", err
	}
	return record.Agent, to.Update(ctx, func(tx store.Tx) error {
		if err := errors.Join(tx.Sessions().Add(record), tx.Sessions().Append(id, events)); err != nil {
			return err
		}
		fork, err := sessions.Fork(tx, id, 0)
		if err != nil {
			return err
		}
		return tx.Conversations().Put(state.Conversation{Agent: record.Agent, Place: terminal.Channel{}.Place(), Session: fork.ID})
	})
}

func (c *cli) chat(ctx context.Context, cfg *config.Config, db *store.Store, library *custom.Library, agentID string) error {
	cfg.Log.Level = max(cfg.Log.Level, slog.LevelWarn)
	logger := c.startLogging(cfg).Logger
	servers := mcp.Pool{}.Next(cfg.MCPServers, sandbox.Tether, logger)
	defer servers.Close()
	files, err := gateway.OpenStorage(cfg, logger)
	if err != nil {
		return err
	}
	defer c.finishErasures(ctx, db, files, "some files stay on the drive")
	settings, err := gateway.Assemble(cfg, db, files, servers.Sources(), logger)
	if err != nil {
		return err
	}
	settings.Agents.Custom = gateway.CustomAgents(cfg, library, files.Drive, servers.Sources(), logger)
	settings.ArtifactsURL = "" // no server has this database
	if agentID != "" {
		agent, found := settings.Agents.Load(agentID)
		if !found {
			agent, found = settings.Agents.Load(custom.ID(custom.Operator, strings.ToLower(agentID)))
		}
		if !found {
			return fmt.Errorf("%w: there is no agent %q", errUsage, agentID)
		}
		settings.Agents.Default = agent.ID()
	}
	file, isFile := c.in.(*os.File)
	screen := &terminal.Channel{In: c.in, Out: c.out, Interactive: isFile && isatty.IsTerminal(file.Fd())}
	settings.Bindings, settings.Sessions, settings.Queue.Debounce = nil, rules.Sessions{}, 0
	settings.Accounts = []setup.Account{{Channel: screen, Rules: rules.Account{DMPolicy: rules.DMOpen}}}
	settings.Access.Admins = []rules.Principal{{Platform: terminal.Platform, ID: terminal.UserID}}
	running, err := router.Start(ctx, settings)
	if err != nil {
		return err
	}
	defer running.Close()
	if screen.Interactive {
		agent := gate.New(settings).DefaultAgentOf(screen.Account())
		c.printf("Agent %s, model %s.\n/help lists the commands, and Ctrl-D ends. The conversation is not kept.", agent.ID(), describeModel(agent.Model()))
		return screen.Listen(ctx, awaitingAnswers{running})
	}
	if err := screen.Listen(ctx, awaitingAnswers{running}); err != nil {
		return err
	}
	return db.View(ctx, func(tx store.Tx) error { return checkAnswered(tx, settings.Agents.Default, screen.Place()) })
}

// awaitingAnswers keeps the next prompt from showing before the answer.
type awaitingAnswers struct{ router *router.Router }

func (awaitingAnswers) Connected(string) {}

func (a awaitingAnswers) Handle(ctx context.Context, message channels.Message) error {
	if err := a.router.Handle(ctx, message); err != nil {
		return err
	}
	return a.router.Drain(ctx)
}

// checkAnswered lets a script tell a failure's notice from an answer by the exit status.
func checkAnswered(tx store.Tx, agentID string, place channels.Place) error {
	conversation, err := tx.Conversations().Get(agentID, place)
	if err != nil {
		return err
	}
	events, err := tx.Sessions().Events(conversation.Session)
	if err != nil || len(events) == 0 {
		return err
	}
	switch last := events[len(events)-1].Data.(type) {
	case session.ApprovalAsked:
		return errors.New("the turn needs an approval: run parley chat in a terminal, or set tools.autoRun")
	case session.TurnEnd:
		if last.Reason != session.Answered && last.Reason != session.Compacted {
			return fmt.Errorf("the turn ended without an answer (%s)", last.Reason)
		}
	}
	return nil
}
