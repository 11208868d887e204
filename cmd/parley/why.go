package main

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/channels"
	"parley/internal/config"
	"parley/internal/store"
)

type decisionRecord struct {
	Time        time.Time      `json:"time"`
	Place       channels.Place `json:"place"`
	Message     string         `json:"message"`
	Person      string         `json:"person"`
	Name        string         `json:"name"`
	Agent       string         `json:"agent"`
	Rule        string         `json:"rule"`
	Explanation string         `json:"explanation"`
}

func (r decisionRecord) cells() []string {
	return []string{r.Time.Format(time.DateTime), describePlace(r.Place), r.Name + " (" + r.Person + ")", r.Rule + ": " + r.Explanation}
}

func (c *cli) whyCommand() *cobra.Command {
	command := &cobra.Command{Use: "why [MESSAGE-LINK]", Short: "List recent messages, each with the rule that answered or ignored it", Args: cobra.MaximumNArgs(1)}
	count := command.Flags().Uint("count", 50, "how many to list")
	const none = "No such message has arrived in the last 30 days. If one was written, the platform did not pass it on; parley doctor may find out why."
	return listing(c, command, none, func(cfg *config.Config, tx store.Tx, args []string) (records []decisionRecord, err error) {
		var filter state.ReceiptFilter
		if len(args) > 0 {
			if filter, err = parseMessageLink(args[0]); err != nil {
				return nil, err
			}
		}
		filter.Limit = int(*count)
		decisions, err := tx.Receipts().Recent(filter)
		for _, d := range decisions {
			records = append(records, decisionRecord{
				Time: d.Time.In(cfg.Timezone), Place: d.Place, Message: d.MessageID, Person: d.Sender.ID, Name: d.Sender.Name,
				Agent: d.Agent, Rule: d.Rule, Explanation: phrases.Outcome(d.Rule, d.Ending).In(cfg.Locale),
			})
		}
		return records, err
	})
}

// parseMessageLink reads what "Copy message link" gives. A link that does not tell the chat matches
// that message's id in every chat.
func parseMessageLink(link string) (filter state.ReceiptFilter, err error) {
	for _, p := range platforms {
		for _, form := range p.Links {
			pattern := regexp.MustCompile(form.Pattern)
			if match := pattern.FindString(link); match != "" {
				filter.Account.Platform = p.Name
				filter.Chat, filter.MessageID = pattern.ReplaceAllString(match, form.Chat), pattern.ReplaceAllString(match, form.MessageID)
				return filter, nil
			}
		}
	}
	return filter, fmt.Errorf("%w: %q is not a link to a message on any of %s", errUsage, link, strings.Join(platforms.Names(), ", "))
}
