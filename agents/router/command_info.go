package router

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"parley/agents/llm"
	"parley/agents/router/budget"
	"parley/agents/router/phrases"
	"parley/agents/router/sessions"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/scope"
)

const receiptsShown, receiptsSearched = 10, 5000

// help lists the everyday commands that the sender can use here, or all of them. Any argument asks for all,
// since Discord has people fill in a field of that name.
func help(in *incoming) error {
	usable, err := in.usable()
	all := in.command.name == "help" && in.args() != ""
	var lines []string
	for _, command := range usable {
		if all || command.everyday {
			lines = append(lines, in.usageOf(command)+" – "+in.text(command.about))
		}
	}
	text := in.text(phrases.Help, phrases.List(lines))
	if !all {
		text += "\n\n" + in.text(phrases.HelpMore, in.prefix())
	}
	in.tellText(text)
	return err
}

func whoAmI(in *incoming) error {
	place := in.Message.Place.Chat
	if thread := in.Message.Place.Thread; thread != "" {
		place += ":" + thread
	}
	return in.answer(phrases.WhoAmI, string(in.Message.Place.Account.Platform)+":"+in.Message.Sender.ID, in.text(phrases.Rank(in.Who.Rank)), place)
}

// choices returns the conversation with all that a turn in it would get.
func (in *incoming) choices() (conversation state.Conversation, model llm.Spec, err error) {
	if conversation, err = in.conversation(); err == nil {
		conversation, err = in.router.conversations.Choices(in.tx, in.Arrival, conversation)
	}
	conversation.Options = in.For.Resolve(conversation.Options)
	return conversation, in.For.ModelFor(conversation.Options), err
}

func (in *incoming) log(id session.ID) (*session.State, error) {
	events, err := in.tx.Sessions().Tail(id)
	return session.Rebuild(events), err
}

func status(in *incoming) error {
	conversation, model, err := in.choices()
	if err != nil {
		return err
	}
	log, err := in.log(conversation.Session)
	if err != nil {
		return err
	}
	items, err := in.tx.Inbox().Of(conversation.Session)
	if err != nil {
		return err
	}
	used, capacity := log.Window(model).Tokens, max(log.Capacity(model), 1)
	tasks, err := in.tasks()
	in.tellText(in.text(phrases.Status, in.For.ID(), model.Name(), conversation.Options.Mode, conversation.Options.Thinking,
		used, capacity, 100*used/capacity, cmp.Or(conversation.Session, "-"), in.activity(log, items)) + tasks)
	return err
}

// tasks lists those in the background. A model has worded them from what only their starter's turn could see,
// so nobody else can have the words shown.
func (in *incoming) tasks() (string, error) {
	here := in.Message.Place
	items, err := in.tx.Inbox().InChat(here.Account, here.Chat)
	var lines []string
	for _, task := range tasksIn(items) {
		line := phrases.Inline(task.Input.Speaker.Name) + ", " + task.Input.Time.In(in.router.setup.Timezone).Format("15:04")
		if own := task.Input.Speaker.ID == in.Who.ID; own && (task.ReplyTo.Thread == here.Thread || !task.ReportsTo.PrivateThread) {
			lines = append(lines, line+": "+phrases.Inline(task.Input.Text))
		} else if task.ReplyTo.Thread == here.Thread {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return "", err
	}
	return "\n\n" + in.text(phrases.Tasks, in.prefix(), phrases.List(lines)), nil
}

func (in *incoming) activity(log *session.State, items []state.Item) string {
	activity := phrases.Idle
	if turn, open := log.Turn(); open && turn.Awaits() != "" {
		if activity = phrases.AwaitingApproval; turn.Calls[0].Service != "" {
			activity = phrases.AwaitingConsent
		} else if turn.Calls[0].Chooses {
			activity = phrases.AwaitingChoice
		}
	} else if open {
		activity = phrases.Working
	} else if in.Where.Paused() {
		activity = phrases.PausedState
	}
	waiting := slices.DeleteFunc(sessions.Inputs(items), func(input session.Input) bool { return input.Status != session.Waiting })
	if len(waiting) == 0 {
		return in.text(activity)
	}
	return in.text(activity) + in.text(phrases.Waiting, len(waiting))
}

func why(in *incoming) error {
	filter := state.ReceiptFilter{Account: in.Message.Place.Account, Chat: in.Message.Place.Chat, Limit: receiptsShown, Among: receiptsSearched}
	if in.Who.Rank < scope.Admin {
		filter.Sender = in.Who.ID
	}
	receipts, err := in.tx.Receipts().Recent(filter)
	if err != nil {
		return err
	}
	var lines []string
	for _, r := range receipts {
		lines = append(lines, fmt.Sprintf("%s %s (%s) `%s`: %s", r.Time.In(in.router.setup.Timezone).Format(time.TimeOnly),
			phrases.Inline(r.Sender.Name), r.Sender.ID, r.Rule, in.text(phrases.Outcome(r.Rule, r.Ending))))
	}
	if len(lines) == 0 {
		return in.answer(phrases.NothingDecided)
	}
	return in.answer(phrases.Why, phrases.List(lines))
}

const payersShown = 5

func usage(ctx context.Context, in *incoming) (write, error) {
	today, err := txn.Read(ctx, in.router.budget.DB, func(tx Tx) ([]state.Spend, error) { return tx.Spending().Since(budget.Today(in.router.setup.Timezone)) })
	if err != nil {
		return nil, err
	}
	byPerson := sumBy(today, func(s state.Spend) string { return s.Person })
	parts := []string{in.text(phrases.OwnUsage, in.amount(byPerson[in.Who.ID]))}
	usd := in.router.setup.Limits.DailyUsd.Person
	if in.Who.Rank == scope.Guest {
		usd = tightest(usd, in.router.setup.Limits.DailyUsd.Guest)
	}
	if usd > 0 {
		parts = append(parts, in.text(phrases.OwnLimitUSD, state.Dollars(usd)))
	}
	if tokens := in.router.setup.Limits.DailyTokens.Person; tokens > 0 {
		parts = append(parts, in.text(phrases.OwnLimitTokens, tokens))
	}
	if in.Who.Rank == scope.Admin {
		total := sumBy(today, func(s state.Spend) string { return s.Day })[budget.Today(in.router.setup.Timezone)]
		parts = append(parts, in.text(phrases.AllUsage, in.amount(total)),
			in.ranking(phrases.ByAgent, sumBy(today, func(s state.Spend) string { return s.Agent })))
	}
	// Who uses the bot, and where, is not for a room to read.
	if in.Who.Rank == scope.Admin && in.Message.Place.Direct {
		parts = append(parts, in.ranking(phrases.ByRoom, sumBy(today, func(s state.Spend) string { return s.Room })), in.ranking(phrases.ByPerson, byPerson))
	}
	in.tellText(strings.Join(parts, "\n\n"))
	return nil, nil
}

func sumBy(spends []state.Spend, key func(state.Spend) string) map[string]state.Amount {
	sums := map[string]state.Amount{}
	for _, spend := range spends {
		if name := key(spend); name != "" {
			sums[name] = sums[name].Plus(spend.Amount)
		}
	}
	return sums
}

func (in *incoming) amount(a state.Amount) string {
	return in.text(phrases.UsageAmount, a.Tokens, budget.Cost(in.locale(), a))
}

func (in *incoming) ranking(title phrases.Phrase, sums map[string]state.Amount) string {
	names := slices.SortedFunc(maps.Keys(sums), func(a, b string) int {
		return cmp.Or(cmp.Compare(sums[b].USD, sums[a].USD), cmp.Compare(sums[b].Tokens, sums[a].Tokens), cmp.Compare(a, b))
	})
	var lines []string
	for _, name := range names[:min(len(names), payersShown)] {
		lines = append(lines, phrases.Inline(name)+": "+in.amount(sums[name]))
	}
	if len(lines) == 0 {
		return ""
	}
	return in.text(title, phrases.List(lines))
}
