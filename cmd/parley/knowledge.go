package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"parley/agents/knowledge"
	"parley/agents/router/helpdesk"
	"parley/agents/router/setup"
	"parley/internal/config"
	"parley/internal/gateway"
	"parley/internal/store"
	"parley/internal/terminal"
)

func (c *cli) knowledgeCommand() *cobra.Command {
	list := &cobra.Command{Use: "list", Short: "List the sources, with their pages, last refresh and skipped files", Args: cobra.NoArgs}
	asJSON := list.Flags().Bool("json", false, "print a JSON array")
	list.RunE = func(command *cobra.Command, _ []string) error {
		return c.reportSources(command.Context(), false, *asJSON)
	}
	sync := &cobra.Command{Use: "sync", Short: "Refresh all sources now, and wait", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return c.reportSources(command.Context(), true, false) }}
	return group("knowledge", "Look at, refresh and search what the agents know", list, sync, c.knowledgeSearchCommand())
}

// openKnowledge shows the progress of a long refresh on standard error.
func (c *cli) openKnowledge(cfg *config.Config, db *store.Store) gateway.Knowledge {
	library := gateway.OpenKnowledge(cfg, db, slog.New(slog.DiscardHandler))
	library.OnProgress = func(source string, read int) { c.warnf("Reading %s: %d so far", source, read) }
	return library
}

const noKnowledge = "No agent has knowledge. Give one a folder, a repository or a site: see docs/help-desk.md."

func (c *cli) reportSources(ctx context.Context, sync, asJSON bool) error {
	ctx, stopListening := untilInterrupted(ctx)
	defer stopListening()
	return c.withAnyStore(ctx, func(cfg *config.Config, db *store.Store) error {
		library := c.openKnowledge(cfg, db)
		defer library.Close()
		base, depth := library.All(cfg), knowledge.Folders
		if sync {
			depth = knowledge.Everything
		}
		failure := base.Sync(ctx, depth)
		all, err := base.Status(ctx)
		if err != nil {
			return err
		} else if asJSON || len(all) == 0 {
			return printJSON(c, all, asJSON, noKnowledge)
		}
		for _, status := range all {
			c.printSource(status, cfg.Timezone)
		}
		if sync && (failure != nil || slices.ContainsFunc(all, func(s knowledge.Status) bool { return s.Error != "" })) {
			return errors.Join(errors.New("not every source could be refreshed"), failure)
		}
		return nil
	})
}

func (c *cli) printSource(s knowledge.Status, zone *time.Location) {
	state := "not read yet; the gateway or parley knowledge sync does that"
	if !s.Refreshed.IsZero() {
		state = fmt.Sprintf("%d pages, refreshed %s", s.Pages, s.Refreshed.In(zone).Format(time.DateTime))
	}
	c.printf("%s\n  %s", s.Source, state)
	if s.Progress.Running() {
		c.printf("  a refresh is under way, and has read %d so far", s.Progress.Read)
	}
	if s.Error != "" {
		c.printf("  the last refresh failed: %s", oneLine(s.Error))
	}
	for _, skipped := range s.Skipped {
		c.printf("  skipped %s: %s", oneLine(skipped.Path), oneLine(skipped.Reason))
	}
	if more := s.SkippedCount - len(s.Skipped); more > 0 {
		c.printf("  skipped %d more", more)
	}
}

func (c *cli) knowledgeSearchCommand() *cobra.Command {
	command := &cobra.Command{Use: "search QUERY", Short: "Search as an agent would", Args: cobra.MinimumNArgs(1)}
	agentID := command.Flags().String("agent", "", "the agent's `ID` (default: the default agent)")
	asJSON := command.Flags().Bool("json", false, "print a JSON array")
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		return c.withAnyStore(ctx, func(cfg *config.Config, db *store.Store) error {
			library := c.openKnowledge(cfg, db)
			defer library.Close()
			built, err := gateway.Supplies{Knowledge: library, Logger: slog.New(slog.DiscardHandler)}.Assemble(cfg, db)
			if err != nil {
				return err
			}
			found, err := c.searchAs(ctx, built, cmp.Or(*agentID, built.Agents.Default), strings.Join(args, " "))
			if err != nil {
				return err
			} else if *asJSON || len(found) == 0 {
				return printJSON(c, found, *asJSON, "No passage matches.")
			}
			for _, passage := range found {
				c.printf("%s\n", terminal.Printable(helpdesk.Quote(passage)))
			}
			return nil
		})
	}
	return command
}

func (c *cli) searchAs(ctx context.Context, built setup.Gateway, agentID, query string) ([]knowledge.Passage, error) {
	agent, known := built.Agents.Load(agentID)
	if !known {
		return nil, fmt.Errorf("%w: there is no agent %q", errUsage, agentID)
	}
	reference, err := helpdesk.OpenIn(ctx, built.Store, agent)
	if err != nil || reference == nil {
		return nil, cmp.Or(err, fmt.Errorf("the agent %s has no knowledge", agentID))
	}
	if err := agent.Knowledge.Sync(ctx, knowledge.Unread); err != nil {
		c.warnf("A source could not be refreshed: %s", oneLine(err.Error()))
	}
	found, err := reference.Find(ctx, query)
	return found.Passages, err
}
