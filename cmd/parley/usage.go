package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"parley/agents/router/state"
	"parley/internal/config"
	"parley/internal/store"
)

type spendRecord struct {
	state.Spend
	Cost string `json:"cost"`
}

func (r spendRecord) cells() []string {
	return []string{r.Day, r.Agent, cmp.Or(r.Room, "-"), cmp.Or(r.Person, "-"),
		fmt.Sprint(r.Calls, " calls"), fmt.Sprint(r.Tokens, " tokens"), r.Cost}
}

func (c *cli) usageCommand() *cobra.Command {
	command := &cobra.Command{Use: "usage", Short: "List tokens and cost by day, agent, room and person", Args: cobra.NoArgs}
	days := command.Flags().Uint("days", 7, "how many days to cover, today included")
	return listing(c, command, "No model has been called in that time.", func(cfg *config.Config, tx store.Tx, _ []string) (records []spendRecord, err error) {
		spends, err := tx.Spending().Since(time.Now().In(cfg.Timezone).AddDate(0, 0, 1-int(*days)).Format(time.DateOnly))
		for _, spend := range spends {
			records = append(records, spendRecord{spend, spend.Cost()})
		}
		return records, err
	})
}
