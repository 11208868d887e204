package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"parley/agents/router/gate"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/heartbeat"
	"parley/scope"
)

// targetOf returns where a job's answers go, which is the zero address for nowhere.
func (j *Jobs) targetOf(tx Tx, job state.Job) (channels.Address, error) {
	to, err := j.addressOf(tx, job)
	if err == nil {
		err = j.unlessPaused(tx, to)
	}
	return to, err
}

const pausedThere skip = "the bot is paused in its chat"

func (j *Jobs) unlessPaused(tx Tx, to channels.Address) error {
	account, known := j.Gate.Accounts.Get(to.Account)
	if !known {
		return nil
	}
	to.Chat = cmp.Or(to.Chat, to.User)
	where, err := gate.Locate(tx, account, channels.Message{Place: to.Place})
	if err == nil && where.Paused() {
		return pausedThere
	}
	return err
}

func (j *Jobs) addressOf(tx Tx, job state.Job) (to channels.Address, err error) {
	if job.Maker != nil {
		if _, known := j.Gate.Accounts.Get(job.Maker.ReplyTo.Account); !known {
			return to, skip("the account through which it was made is not set up")
		}
		return job.Maker.ReplyTo, nil
	}
	switch settings := job.Settings; settings.Target {
	case heartbeat.Nowhere:
		return to, nil
	case heartbeat.Owner, "":
		return j.ownersDM(tx, settings.AccountID)
	case heartbeat.Last:
		return j.lastPlace(tx, job.Agent)
	default:
		account, found := j.Gate.Accounts.On(channels.Platform(settings.Target), settings.AccountID)
		if !found {
			return to, skip("its target is " + settings.Target + ", and no such account has a token")
		}
		to.Account = account.Channel.Account()
		to.Chat, to.Thread, _ = strings.Cut(settings.To, ":")
		return to, nil
	}
}

func (j *Jobs) ownersDM(tx Tx, accountID string) (channels.Address, error) {
	admins, err := j.Gate.Roster.Admins(tx)
	if err != nil {
		return channels.Address{}, err
	}
	for _, admin := range admins {
		if account, found := j.Gate.Accounts.On(admin.Platform, accountID); found && !admin.IsRole() {
			return channels.Address{Place: channels.Place{Account: account.Channel.Account(), Direct: true}, User: admin.ID}, nil
		}
	}
	return channels.Address{}, skip("its target is owner, and there is no admin to write to: pair one, or set access.admins")
}

// lastPlace is never a guest's, or a stranger could draw the reports to themselves.
func (j *Jobs) lastPlace(tx Tx, agent string) (to channels.Address, err error) {
	last, err := tx.Receipts().LastStaffTurn(agent)
	if err != nil && !errors.Is(err, state.ErrNotFound) {
		return to, err
	}
	account, reachable := j.Gate.Accounts.Get(last.Place.Account)
	if !reachable {
		return to, skip("its target is last, and no member has spoken to the agent lately")
	}
	var person rules.Principal
	if err := person.UnmarshalText([]byte(last.Sender.ID)); err != nil {
		return to, err
	}
	who, err := j.Gate.Roster.Identify(tx, person.Platform, channels.Sender{ID: person.ID}, account.Rules.AllowFrom)
	if err != nil {
		return to, err
	}
	where, err := gate.Locate(tx, account, channels.Message{Place: last.Place, Space: last.Space})
	open := last.Place.Direct || where.Admitted() || account.Rules.GroupPolicy == rules.GroupOpen
	// Roles cannot be read within a transaction, and an admitted room is not a place of their choosing.
	trusted := who.Rank >= scope.Member || !last.Place.Direct && where.Admitted() && len(j.Gate.RolesOn(last.Place.Account.Platform)) > 0
	if err == nil && (!trusted || who.Blocked || !open) {
		err = skip("its target is last, and that person or room has lost access since")
	}
	return channels.Address{Place: last.Place}, err
}

const (
	rolesTimeout = 15 * time.Second
	// rolesWait is how long a slot waits for a platform that does not tell roles, before it fails.
	rolesWait = 5 * time.Minute
)

// readRoles asks the platform again if the maker's rank may rest on a role.
func (a *attempt) readRoles(ctx context.Context) (err error) {
	sender := a.job.Maker.Sender
	a.item.Sender = &sender
	account, _ := a.jobs.Gate.Accounts.Get(a.job.Maker.ReplyTo.Account)
	reader, hasRoles := account.Channel.(channels.RoleReader)
	if !hasRoles || len(a.jobs.Gate.RolesOn(account.Channel.Account().Platform)) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, rolesTimeout)
	defer cancel()
	if sender.Roles, err = reader.Roles(ctx, sender.ID); err == nil || len(a.job.Maker.Sender.Roles) == 0 {
		return nil
	}
	if min(a.now.Sub(a.job.Wake()), a.uptime) >= rolesWait {
		return failure("its maker's roles could not be read: " + err.Error())
	}
	return fmt.Errorf("read its maker's roles: %w", err)
}

// admitMaker lets a job run only if its maker could ask for it in the same place now. It gives the
// item, which has their Sender, their rights.
func (e *entry) admitMaker(item *state.Item) error {
	maker := e.job.Maker
	agent, known := e.jobs.Gate.Agents.Loaded(e.job.Agent)
	if !known {
		return noAgent
	}
	message := channels.Message{Place: maker.ReplyTo.Place, Space: maker.Space, Sender: *item.Sender, Mentioned: true}
	arrival, err := e.jobs.Gate.ArriveWithin(e, message)
	if err != nil {
		return err
	}
	who, where := arrival.Who, arrival.Where
	verdict := gate.Decide(gate.Facts{
		Message: message, Account: arrival.Via.Rules, GroupChat: rules.GroupChat{RespondToMentions: true},
		Sender: gate.Sender{Rank: who.Rank, Blocked: who.Blocked}, Place: gate.Place{Listed: where.Admitted()},
	})
	if verdict.Action != gate.Answer {
		return skip("its maker would get no answer there now, by the rule " + verdict.Rule)
	}
	input := &item.Input
	input.Speaker, input.Options = who.Speaker, session.Options{Mode: scope.AgentMode, Instructions: where.Room.SystemPrompt}
	input.Inherits = session.Exposure{Private: maker.AtRisk, Pages: maker.AtRisk, Rewritten: maker.AtRisk}
	input.Speaker.Rank = min(who.Rank, maker.Speaker.Rank)
	routed := arrival.For.ID() == agent.ID()
	arrival.For = agent
	conversation, err := e.jobs.Conversations.Of(e, arrival)
	if err == nil {
		conversation, err = e.jobs.Conversations.Choices(e, arrival, conversation)
	}
	if err != nil {
		return err
	}
	if autoRun := conversation.Options.AutoRun; maker.Asks || autoRun != nil && !*autoRun {
		input.Options.AutoRun = new(false)
	}
	if !agent.Offers(toolName, input.Speaker.Rank, input.Options, declaration().Bind(nil)) {
		return skip("its maker may no longer use the schedule tool")
	}
	if !routed && input.Speaker.Rank < scope.Admin { // an admin may choose any agent
		return otherAgent
	}
	return nil
}
