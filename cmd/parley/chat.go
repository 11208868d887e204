package main

import (
	"context"
	"errors"
	"fmt"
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
	"parley/channels"
	"parley/internal/config"
	"parley/internal/custom"
	"parley/internal/store"
	"parley/internal/terminal"
)

func (c *cli) chatCommand() *cobra.Command {
	var agentID, sessionID string
	command := &cobra.Command{
		Use: "chat", Short: "Talk to an agent in the terminal, or answer piped input and exit", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return c.withAnyStore(command.Context(), func(cfg *config.Config, kept *store.Store) error {
				return c.chat(command.Context(), cfg, kept, agentID, session.ID(sessionID))
			})
		},
	}
	command.Flags().StringVar(&agentID, "agent", "", "the agent's `ID`, or a custom agent's name (default: the default agent)")
	command.Flags().StringVar(&sessionID, "session", "", "continue from a copy of the stored session `ID`")
	command.MarkFlagsMutuallyExclusive("agent", "session")
	return command
}

// goOnFrom makes a fork of a stored session the terminal's conversation.
func (c *cli) goOnFrom(ctx context.Context, t trial, id session.ID) (fork state.Session, err error) {
	record, events, err := c.readSession(ctx, id)
	if err == nil {
		err = t.db.Update(ctx, func(tx store.Tx) error {
			return errors.Join(tx.Sessions().Add(record), tx.Sessions().Append(id, events))
		})
	}
	if err == nil {
		fork, _, err = sessions.Fork(ctx, t.Store, t.Storage, id, 0)
	}
	if err != nil {
		return fork, err
	}
	return fork, t.db.Update(ctx, func(tx store.Tx) error {
		return tx.Conversations().Put(state.Conversation{Agent: record.Agent, Place: terminal.Channel{}.Place(), Session: fork.ID})
	})
}

func (c *cli) chat(ctx context.Context, cfg *config.Config, kept *store.Store, agentID string, from session.ID) (err error) {
	t, err := c.openTrial(ctx, cfg, kept)
	if err != nil {
		return err
	}
	defer t.close()
	settings := t.Gateway
	if from != "" {
		fork, forkErr := c.goOnFrom(ctx, t, from)
		if agentID = fork.Agent; forkErr != nil {
			return forkErr
		}
		defer func() { err = errors.Join(err, t.EraseSession(context.WithoutCancel(ctx), string(fork.Folder))) }()
	}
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
	running, err := router.StartTrial(ctx, settings, t.budget)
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
	return t.db.View(ctx, func(tx store.Tx) error { return checkAnswered(tx, settings.Agents.Default, screen.Place()) })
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
