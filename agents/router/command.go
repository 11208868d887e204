package router

import (
	"context"
	"slices"
	"strings"

	"parley/agents/router/gate"
	"parley/agents/router/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/txn"
	"parley/scope"
)

// command is one of the chat's. None waits for a turn, and each has an answer.
type command struct {
	name string
	// argument is how /help shows what may follow the name, with capitals for what is to be filled in.
	argument string
	// field names the argument in a platform's menu, if its first word does not.
	field string
	about phrases.Phrase
	right right
	// useful says whether it is worth listing for a sender who has the right. Nil means always.
	useful func(*incoming) bool
	// everyday puts it into the short list.
	everyday bool
	// read comes before the transaction, and so may use files and take its time. It returns what is left
	// to do, if anything. A command that has no read only writes.
	read func(context.Context, *incoming) (write, error)
	// write runs within the transaction that records the message, so it takes effect exactly once.
	write write
	// shows says that anyone may use it without an argument, to see the setting.
	shows bool
	// isTurn says that it leads to a model call.
	isTurn bool
	// hidden keeps it out of menus, since an app or a button sends it.
	hidden bool
}

type write func(*incoming) error

// viewing makes a command's read of what needs no more than a view of the store.
func viewing(show func(*incoming) error) func(context.Context, *incoming) (write, error) {
	return func(ctx context.Context, in *incoming) (write, error) {
		return nil, in.view(ctx, func() error { return show(in) })
	}
}

func (in *incoming) view(ctx context.Context, read func() error) error {
	return txn.View(ctx, in.router.db, func(tx Change) error {
		in.tx = tx
		return read()
	})
}

// right is who may use a command.
type right int

const (
	anyone   right = iota
	starters       // of the DM or thread, and members anywhere
	askers         // who have started the thread, and members anywhere
	members
	moderators
	admins
)

func commands() []command {
	return []command{
		{name: "help", argument: "all", about: phrases.AboutHelp, everyday: true, write: help},
		{name: "start", hidden: true, write: greet},
		{name: "human", argument: "QUESTION", about: phrases.AboutHuman, useful: hasStaff, everyday: true, read: human},
		{name: "rate", hidden: true, write: rateAnswer},
		{name: "choose", hidden: true, write: choose},
		{name: "teach", argument: "TEXT", about: phrases.AboutTeach, everyday: true, right: members, write: teach},
		{name: "taught", argument: "WORDS | edit ID TEXT | remove ID", about: phrases.AboutTaught, right: members, read: taught},
		{name: "status", about: phrases.AboutStatus, everyday: true, read: viewing(status)},
		{name: "whoami", about: phrases.AboutWhoAmI, write: whoAmI},
		{name: "usage", about: phrases.AboutUsage, read: usage},
		{name: "why", about: phrases.AboutWhy, read: viewing(why)},
		{name: "skills", about: phrases.AboutSkills, read: listSkills},
		{name: "memory", about: phrases.AboutMemory, everyday: true, read: showMemory},
		{name: "forget", argument: "NOTE | all", about: phrases.AboutForget, read: forget},
		{name: "schedules", argument: "remove ID | resume ID", about: phrases.AboutSchedules, everyday: true, read: schedules},
		{name: "connector", argument: "add | remove NAME", about: phrases.AboutConnector, useful: mayPair, write: connector},
		{name: "connect", argument: "SERVICE", about: phrases.AboutConnect, useful: hasServices, write: connect},
		{name: "disconnect", argument: "SERVICE", about: phrases.AboutDisconnect, useful: hasServices, write: disconnect},
		{name: "new", about: phrases.AboutNew, everyday: true, right: starters, write: startAfresh},
		{name: "reset", about: phrases.AboutNew, right: starters, write: startAfresh},
		{name: "stop", about: phrases.AboutStop, everyday: true, write: stop},
		{name: "mode", argument: "agent | ask | plan", field: "mode", about: phrases.AboutMode, right: starters, shows: true, write: setMode},
		{name: "think", argument: "LEVEL", about: phrases.AboutThink, right: starters, shows: true, write: setThinking},
		{name: "queue", argument: "steer | followup | collect | interrupt", field: "mode", about: phrases.AboutQueue, right: starters, shows: true, write: setQueue},
		{name: "compact", about: phrases.AboutCompact, right: starters, isTurn: true, write: compact},
		{name: "steer", argument: "TEXT", about: phrases.AboutSteer, isTurn: true, write: steer},
		{name: "note", argument: "TEXT", about: phrases.AboutNote, right: starters, write: note},
		{name: "fork", about: phrases.AboutFork, right: starters, read: fork},
		{name: "confirm", about: phrases.AboutConfirm, right: starters, isTurn: true, read: confirmPlan},
		{name: "pause", about: phrases.AboutPause, right: askers, write: pause},
		{name: "resume", about: phrases.AboutResume, right: askers, write: resume},
		{name: "approve", argument: "ID [always]", about: phrases.AboutApprove, useful: decides, read: approve},
		{name: "deny", argument: "ID", about: phrases.AboutDeny, useful: decides, read: deny},
		{name: "approvals", argument: "revoke ID", about: phrases.AboutApprovals, useful: decides, read: listApprovals},
		{name: "accept", argument: "ID", about: phrases.AboutAccept, right: admins, read: accept},
		{name: gate.AllowCommand, argument: "helpdesk", about: phrases.AboutAllow, useful: inRoom, everyday: true, right: admins, write: allow},
		{name: "disallow", about: phrases.AboutDisallow, useful: inRoom, right: admins, write: disallow},
		{name: "block", argument: "PERSON", about: phrases.AboutBlock, right: moderators, write: block},
		{name: "unblock", argument: "PERSON", about: phrases.AboutUnblock, right: moderators, write: unblock},
		{name: "model", argument: "NAME", about: phrases.AboutModel, everyday: true, right: admins, shows: true, read: setModel},
		{name: "agent", argument: "ID", about: phrases.AboutAgent, right: admins, shows: true, read: setAgent},
		{name: "autorun", argument: "on | off", about: phrases.AboutAutoRun, right: admins, shows: true, write: setAutoRun},
	}
}

// leastWordsOfText tells a sentence that begins with a path, such as "/tmp is full again", from a mistyped command.
const leastWordsOfText = 3

// invocation is the command that a message names.
type invocation struct {
	command
	// known says that it is one of ours or a skill, and admitted that the gate has let it be read.
	known, admitted bool
}

// readCommand finds the message's command, and does its reading. That costs nothing for someone whom
// the gate would turn away.
func (in *incoming) readCommand(ctx context.Context) error {
	name, all := in.Message.Command.Name, commands()
	at := slices.IndexFunc(all, func(c command) bool { return c.name == name })
	if in.command.known = true; at >= 0 {
		in.command.command = all[at]
	}
	err := in.view(ctx, func() error {
		// A second delivery is not read again, and neither is an edit, unless that will count as new.
		earlier, err := in.tx.Receipts().Of(in.Message)
		if err != nil || earlier.ID != 0 && earlier.Rule != gate.NoMention || !in.Message.Edited.IsZero() && !gate.Mentions(in.Message, in.For.GroupChat) {
			return err
		}
		verdict, err := in.judge()
		in.command.admitted = verdict.Action == gate.RunCommand
		return err
	})
	if in.command.known = at >= 0; at < 0 && in.command.admitted && err == nil {
		err = in.findSkill(ctx, name)
	}
	switch c := in.Message.Command; {
	case !in.command.known && !c.Native && c.Addressee == "" && len(strings.Fields(c.Args)) >= leastWordsOfText:
		in.Message.Command, in.command = nil, invocation{}
		return err
	case err != nil || !in.command.admitted:
		return err
	case !in.command.known:
		in.command.write = func(in *incoming) error { return in.answer(phrases.UnknownCommand, in.prefix()) }
	}
	if allowed, err := in.mayRun(ctx); err != nil || !allowed {
		in.command.write = nil
		return err
	} else if in.command.read != nil {
		in.command.write, err = in.command.read(ctx, in)
		return err
	}
	return nil
}

// mayRun tells a sender who may not.
func (in *incoming) mayRun(ctx context.Context) (allowed bool, err error) {
	if !in.command.shows || in.args() != "" {
		if err = in.view(ctx, func() error {
			allowed, err = in.has(in.command.right)
			return err
		}); !allowed {
			return false, err
		}
	}
	if in.command.isTurn && in.Where.Paused() {
		return false, in.answer(phrases.IsPaused, in.prefix())
	}
	return true, err
}

// runCommand does what is left of a command within the transaction.
func (in *incoming) runCommand() error {
	closedRoom := !in.Message.Place.Direct && !in.Where.Admitted() && in.Via.Rules.GroupPolicy != rules.GroupOpen
	switch {
	case !in.command.admitted: // its sender was throttled a moment ago
		in.slowDown()
		return nil
	case closedRoom && in.Who.Rank < scope.Admin && !in.refusals.allow(in.Message):
		in.answers = nil
		return nil
	case in.command.write == nil:
		return nil
	}
	return in.command.write(in)
}

func (in *incoming) args() string { return strings.TrimSpace(in.Message.Command.Args) }

// has reports whether the sender has a right, and tells them if they do not.
func (in *incoming) has(needed right) (bool, error) {
	refusal, err := in.refusal(needed)
	if refusal == "" || err != nil {
		return err == nil, err
	}
	if refusal == phrases.AdminsOnly {
		if hasAdmin, err := in.router.gate.Roster.HasAdmin(in.tx); err != nil {
			return false, err
		} else if !hasAdmin {
			return false, in.answer(phrases.NoAdminYet, in.Who.ID)
		}
	}
	return false, in.answer(refusal)
}

// refusal is empty if the sender has a right.
func (in *incoming) refusal(needed right) (phrases.Phrase, error) {
	switch rank := in.Who.Rank; {
	case needed == moderators && in.Who.In(in.router.setup.Access.Moderators):
	case needed == askers && rank < scope.Member:
		conversation, err := in.conversation()
		// Their pause must not replace a member's, which they could then lift.
		if err != nil || conversation.Starter != in.Who.ID || conversation.OfGuest || in.Where.Paused() && !in.Where.Here.PausedByAsker {
			return phrases.MembersOnly, err
		}
	case needed >= moderators && rank < scope.Admin:
		return phrases.AdminsOnly, nil
	case needed == members && rank < scope.Member:
		return phrases.MembersOnly, nil
	case needed == starters && rank < scope.Member && !in.Message.Place.Direct:
		conversation, err := in.conversation()
		if err != nil || conversation.Starter != in.Who.ID && !conversation.OfGuest {
			return phrases.MembersOrStarter, err
		}
	}
	return "", nil
}

// answer tells, and lets a command end with that in one statement.
func (in *incoming) answer(phrase phrases.Phrase, blanks ...any) error {
	in.tell(phrase, blanks...)
	return nil
}

func (in *incoming) usageOf(c command) string {
	return strings.TrimSpace(in.prefix() + c.name + " " + c.argument)
}

func (in *incoming) tellUsage() error {
	return in.answer(phrases.Usage, in.usageOf(in.command.command))
}
