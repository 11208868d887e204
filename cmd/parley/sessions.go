package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"parley/agents"
	"parley/agents/router/sessions"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
	"parley/internal/config"
	"parley/internal/gateway"
	"parley/internal/models"
	"parley/internal/store"
	"parley/internal/transcript"
	"parley/scope"
)

func (c *cli) sessionsCommand() *cobra.Command {
	return group("sessions", "Read, copy or delete the conversations' logs",
		listing(c, &cobra.Command{Use: "list", Short: "List the sessions, the most recently used first", Args: cobra.NoArgs}, "There is no session yet.", sessionRecords),
		c.readingLog("show ID", "Print a session for a person to read", func(events []session.Event) error { return transcript.Write(c.out, events) }),
		c.readingLog("export ID", "Print a session's events, one JSON line each", c.export),
		c.readingLog("replay ID", "Print each request that the model got, rebuilt from the session and verified", c.replay),
		c.forkCommand(), c.deleteCommand())
}

type sessionRecord struct {
	ID      session.ID     `json:"id"`
	Agent   string         `json:"agent"`
	Place   channels.Place `json:"place,omitzero"`
	Owner   string         `json:"owner,omitempty"`
	Parent  session.ID     `json:"parent,omitempty"`
	Created time.Time      `json:"created"`
	Updated time.Time      `json:"updated"`
}

func (r sessionRecord) cells() []string {
	where := describePlace(r.Place)
	if r.Parent != "" {
		where = "sub-agent of " + string(r.Parent)
	}
	return []string{string(r.ID), r.Updated.Format(time.DateTime), r.Agent, where}
}

func sessionRecords(cfg *config.Config, tx store.Tx, _ []string) (records []sessionRecord, err error) {
	sessions, err := tx.Sessions().List(state.SessionFilter{})
	for _, s := range sessions {
		records = append(records, sessionRecord{s.ID, s.Agent, s.Place, s.Owner, s.Parent, s.Created.In(cfg.Timezone), s.Updated.In(cfg.Timezone)})
	}
	return records, err
}

func noSuchSession(id session.ID, err error) error {
	if errors.Is(err, state.ErrNotFound) {
		return fmt.Errorf("there is no session %q: `parley sessions list` shows those that exist", id)
	}
	return err
}

func (c *cli) readSession(ctx context.Context, id session.ID) (record state.Session, events []session.Event, err error) {
	err = c.withStore(ctx, func(_ *config.Config, db *store.Store) error {
		return db.View(ctx, func(tx store.Tx) error {
			if record, err = tx.Sessions().Get(id); err == nil {
				events, err = tx.Sessions().Events(id)
			}
			return err
		})
	})
	return record, events, noSuchSession(id, err)
}

func (c *cli) readingLog(use, short string, show func([]session.Event) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1), RunE: func(command *cobra.Command, args []string) error {
		_, events, err := c.readSession(command.Context(), session.ID(args[0]))
		if err != nil {
			return err
		}
		return show(events)
	}}
}

func (c *cli) export(events []session.Event) error {
	encoder := json.NewEncoder(c.out)
	for _, event := range events {
		if err := encoder.Encode(event); err != nil {
			return err
		}
	}
	return nil
}

func (c *cli) replay(events []session.Event) error {
	for body, err := range agents.Replay(events, models.Encoder) {
		if err != nil {
			return err
		}
		c.printf("%s", body)
	}
	return nil
}

// changingSession returns a command that changes a session, and prints what change returns.
func (c *cli) changingSession(use, short string, change func(context.Context, *store.Store, scope.Storage, session.ID) (string, error)) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1), RunE: func(command *cobra.Command, args []string) error {
		id, outcome := session.ID(args[0]), ""
		if err := c.withStore(command.Context(), func(cfg *config.Config, db *store.Store) error {
			files, err := gateway.OpenStorage(cfg, slog.New(slog.DiscardHandler))
			if err != nil {
				return err
			}
			defer c.finishErasures(command.Context(), db, files, "the gateway deletes the files once it can")
			outcome, err = change(command.Context(), db, files, id)
			return err
		}); err != nil {
			return noSuchSession(id, err)
		}
		c.printf("%s", outcome)
		return nil
	}}
}

// finishErasures warns, with what follows from it, if erased files cannot be deleted now.
func (c *cli) finishErasures(ctx context.Context, db *store.Store, files scope.Storage, consequence string) {
	if err := sessions.NewEraser(&txn.DB{Store: db.ForRouter()}, files, nil).Finish(ctx); err != nil {
		c.warnf("parley: %v; %s", err, consequence)
	}
}

func (c *cli) forkCommand() *cobra.Command {
	var at int64
	command := c.changingSession("fork ID", "Copy a session and print the copy's id, for `parley chat --session`",
		func(ctx context.Context, db *store.Store, files scope.Storage, id session.ID) (string, error) {
			fork, _, err := sessions.Fork(ctx, db.ForRouter(), files, id, at)
			return string(fork.ID), err
		})
	command.Flags().Int64Var(&at, "at", 0, "copy only up to the event `SEQ`")
	return command
}

func (c *cli) deleteCommand() *cobra.Command {
	return c.changingSession("delete ID", "Erase a session, its sub-agents' sessions and its files",
		func(ctx context.Context, db *store.Store, _ scope.Storage, id session.ID) (string, error) {
			return "Deleted " + string(id) + ".", db.Update(ctx, func(tx store.Tx) error {
				record, err := tx.Sessions().Get(id)
				if err != nil {
					return err
				}
				return sessions.Erase(tx, record)
			})
		})
}
