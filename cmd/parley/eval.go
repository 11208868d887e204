package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"parley/agents/router/state"
	"parley/internal/config"
	"parley/internal/eval"
	"parley/internal/store"
	"parley/internal/terminal"
)

const evalHelp = `Eval asks past questions again under the present config, and prints the old and
new answers side by side. It posts nothing, and runs no tool that has an effect.
To try a change before it is live, make it in a copy of the config in the same
folder, and name the copy with --config.

In place of past questions it takes a FILE, with one of these on each line:
  {"question": "How long does a refund take?", "pages": ["billing/refunds.md"]}`

type evalOptions struct {
	since      age
	agent      string
	count      uint
	maxUSD     float64
	searchOnly bool
}

func (c *cli) evalCommand() *cobra.Command {
	command := &cobra.Command{Use: "eval [FILE]", Short: "Try the present config on past questions", Long: evalHelp, Args: cobra.MaximumNArgs(1)}
	flags, o := command.Flags(), evalOptions{since: age(7 * 24 * time.Hour)}
	flags.Var(&o.since, "since", "how far back to go")
	flags.StringVar(&o.agent, "agent", "", "ask the agent with this `ID` (default: the one that was asked, or the default agent)")
	flags.UintVar(&o.count, "count", 200, "how many past questions to ask at most, starting with the newest")
	flags.Float64Var(&o.maxUSD, "max-usd", 5, "the most `DOLLARS` to spend")
	flags.BoolVar(&o.searchOnly, "search-only", false, "compare only the sources, and call no model but embeddings.model")
	command.RunE = func(command *cobra.Command, args []string) error {
		if !(o.maxUSD > 0) {
			return fmt.Errorf("%w: --max-usd must be above 0; --search-only asks no chat model", errUsage)
		}
		ctx, stopListening := untilInterrupted(command.Context())
		defer stopListening()
		return c.withAnyStore(ctx, func(cfg *config.Config, db *store.Store) error {
			cases, err := evalCases(ctx, db, args, o)
			if err != nil || len(cases) == 0 {
				return cmp.Or(err, errors.New("there are no questions in that time; go further back with --since, or name a file"))
			}
			return c.eval(ctx, cfg, db, cases, o)
		})
	}
	return command
}

func evalCases(ctx context.Context, db *store.Store, args []string, o evalOptions) (cases []eval.Case, err error) {
	if len(args) > 0 {
		if cases, err = eval.ReadCases(args[0]); err != nil {
			err = fmt.Errorf("%w: %w", errUsage, err)
		}
		return cases, err
	}
	past, err := store.Read(ctx, db, func(tx store.Tx) ([]state.Question, error) {
		return tx.Questions().Since(o.since.start(), int(o.count))
	})
	for _, q := range slices.Backward(past) {
		cases = append(cases, eval.Case{Question: q.Text, Old: &q})
	}
	return cases, err
}

func (c *cli) eval(ctx context.Context, cfg *config.Config, db *store.Store, cases []eval.Case, o evalOptions) error {
	eval.Restrict(cfg)
	t, err := c.openTrial(ctx, cfg, db)
	if err != nil {
		return err
	}
	defer t.close()
	if _, known := t.Agents.Load(o.agent); !known && o.agent != "" {
		return fmt.Errorf("%w: there is no agent %q", errUsage, o.agent)
	}
	run := eval.Run{Gateway: t.Gateway, Accounts: cfg.DeclaredAccounts(), Budget: t.budget(), Agent: o.agent, MaxUSD: o.maxUSD, SearchOnly: o.searchOnly}
	if !o.searchOnly {
		c.warnf("Asking %d questions. This spends %s at most (--max-usd), and posts nothing.", len(cases), state.Dollars(o.maxUSD))
	}
	if cfg.EmbeddingsModel != "" {
		c.warnf("Each question, and every page that is not embedded yet, goes to %s. That may be a whole source, and --max-usd does not limit its cost.", cfg.EmbeddingsModel)
	}
	report := eval.Report{Width: cmp.Or(terminal.Width(c.out), 120), SearchOnly: o.searchOnly}
	err = run.Ask(ctx, cases, func(done int, each eval.Case, now state.Question) {
		c.printf("[%d/%d] %s", done, len(cases), report.Add(each, now))
	})
	c.printf("%s", report.Summary())
	return err
}
