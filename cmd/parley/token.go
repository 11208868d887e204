package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"parley/internal/config"
	"parley/internal/store"
	"parley/internal/web"
	"parley/internal/web/tokens"
)

func (c *cli) tokenCommand() *cobra.Command {
	return group("token", "Manage the tokens for the HTTP API",
		&cobra.Command{Use: "show", Short: "Print the admin's token", Args: cobra.NoArgs, RunE: c.showToken},
		c.issueTokenCommand(), c.listTokensCommand(),
		&cobra.Command{Use: "revoke USER", Short: "Revoke a user's token", Args: cobra.ExactArgs(1), RunE: c.revokeToken})
}

func (c *cli) showToken(*cobra.Command, []string) error {
	cfg, err := c.loadConfig()
	if err != nil {
		return err
	}
	token, err := web.AdminToken(cfg)
	if err == nil {
		c.printf("%s", token)
	}
	return err
}

func (c *cli) issueTokenCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "issue USER", Short: "Print a new token for a user; their earlier token stops working", Args: cobra.ExactArgs(1),
	}
	rank := command.Flags().String("rank", "guest", "the user's `RANK`: guest, member or admin")
	command.RunE = func(command *cobra.Command, args []string) error {
		return c.withStore(command.Context(), func(_ *config.Config, db *store.Store) error {
			issued, err := tokens.Issue(command.Context(), db, tokens.Holder{User: args[0], Rank: *rank})
			if errors.Is(err, tokens.ErrInvalid) {
				return fmt.Errorf("%w: %w", errUsage, err)
			} else if err == nil {
				c.printf("%s", issued.Token)
			}
			return err
		})
	}
	return command
}

type holderRecord tokens.Holder

func (r holderRecord) cells() []string { return []string{r.User, r.Rank} }

func (c *cli) listTokensCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the users who have a token", Args: cobra.NoArgs}
	asJSON := command.Flags().Bool("json", false, "print a JSON array")
	command.RunE = func(command *cobra.Command, _ []string) error {
		return c.withStore(command.Context(), func(_ *config.Config, db *store.Store) error {
			holders, err := tokens.Holders(command.Context(), db)
			if err != nil {
				return err
			}
			var records []holderRecord
			for _, holder := range holders {
				records = append(records, holderRecord(holder))
			}
			return list(c, records, *asJSON, "No one has a token. `parley token issue USER` makes one.")
		})
	}
	return command
}

func (c *cli) revokeToken(command *cobra.Command, args []string) error {
	return c.withStore(command.Context(), func(_ *config.Config, db *store.Store) error {
		err := tokens.Revoke(command.Context(), db, args[0])
		if err == nil {
			c.printf("The token of %s no longer works.", oneLine(args[0]))
		}
		return err
	})
}
