package router

import (
	"context"
	"slices"
	"strings"
	"time"

	"parley/agents/router/gate"
	"parley/agents/router/phrases"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
)

var (
	// sharedWithThreads are the commands that need nothing of a platform.
	sharedWithThreads = strings.Fields("status whoami usage skills memory forget schedules mode think model autorun approve deny approvals teach taught")
	// leftToThreads start or end a thread's runs, so its own service carries them out.
	leftToThreads = strings.Fields("new reset stop compact steer note fork confirm agent")
)

// ThreadCommand is a chat command that the operator has typed in a thread of the HTTP API.
type ThreadCommand struct {
	Command channels.Command
	Speaker session.Speaker
	Agent   setup.Agent
	Session state.Session
	// Options are the thread's, which the command may change.
	Options session.Options

	// Answers are what the gateway says to it.
	Answers []string
	// Asks is set if it is for the agent after all: a skill's request, or a sentence that begins with a path.
	Asks string
}

// RunInThread runs a command as a chat would, but leaves to the caller what follows for the thread.
func (r *Router) RunInThread(ctx context.Context, c *ThreadCommand) (err error) {
	place := c.Session.Place
	sender := channels.Sender{ID: place.Account.ID, Name: c.Speaker.Name}
	in := &incoming{router: r.current.Load(), thread: c, Arrival: gate.Arrival{
		Now: time.Now(), For: c.Agent, Message: channels.Message{Place: place, Sender: sender, Command: &c.Command},
		Where: gate.Where{Home: channels.Place{Account: place.Account, Chat: sender.ID}}, // a user's threads are one room
	}}
	if err := in.view(ctx, func() (err error) {
		in.Who, err = in.router.gate.Identify(in.tx, place.Account, sender)
		return err
	}); err != nil {
		return err
	}
	in.Who.Speaker = c.Speaker
	if err := in.findInThread(ctx); err != nil {
		return err
	}
	write := in.command.write
	if in.command.read != nil {
		write, err = in.command.read(ctx, in)
	}
	if err != nil || write == nil {
		return err
	}
	said := len(c.Answers)
	return txn.Update(ctx, in.router.db, func(tx Change) error {
		in.tx, c.Answers = tx, c.Answers[:said]
		return write(in)
	})
}

func (in *incoming) findInThread(ctx context.Context) error {
	name, all := in.Message.Command.Name, commands()
	at := slices.IndexFunc(all, func(c command) bool { return c.name == name })
	switch {
	case name == "help" || name == "start":
		in.tellThreadsCommands()
	case at >= 0 && slices.Contains(sharedWithThreads, name):
		in.command.command = all[at]
	case at >= 0 && slices.Contains(leftToThreads, name): // which only a wrong argument brings here
		in.tell(phrases.Usage, in.usageOf(all[at]))
	case at >= 0:
		in.tell(phrases.NotInThreads, name)
	default:
		if err := in.findSkill(ctx, name); err != nil || in.command.known {
			return err
		} else if len(strings.Fields(in.args())) >= leastWordsOfText {
			in.thread.Asks = "/" + name + " " + in.args()
		} else {
			in.tell(phrases.UnknownCommand, in.prefix())
		}
	}
	return nil
}

func (in *incoming) tellThreadsCommands() {
	var lines []string
	for _, c := range commands() {
		if slices.Contains(sharedWithThreads, c.name) || slices.Contains(leftToThreads, c.name) {
			lines = append(lines, "`"+in.usageOf(c)+"` – "+in.text(c.about))
		}
	}
	in.tell(phrases.ThreadHelp, phrases.List(lines))
}

func (c *ThreadCommand) conversation() state.Conversation {
	return state.Conversation{Session: c.Session.ID, Options: c.Options}
}
