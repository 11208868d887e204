package threads

import (
	"context"
	"errors"
	"slices"
	"strings"

	"parley/agents/router"
	"parley/agents/router/phrases"
	"parley/agents/router/setup"
	"parley/agents/session"
	"parley/channels"
	"parley/internal/mask"
	"parley/internal/store"
)

// Reply is what came of a chat command. It is no part of the log.
type Reply struct {
	// Text is Markdown, and empty where the thread itself shows the effect.
	Text string
	// Thread is the id of the one that the command has made.
	Thread string
}

// typed is a command in its thread.
type typed struct {
	*Service
	channels.Command
	user    User
	thread  Summary
	request Request
}

// Command carries out the chat command in a request's text. Any other text starts a run.
func (s *Service) Command(ctx context.Context, user User, id string, request Request) (Reply, error) {
	snapshot, err := s.Get(ctx, user, id)
	if err != nil {
		return Reply{}, err
	} else if snapshot.User == "" {
		return Reply{}, ErrReadOnly
	} else if earlier, repeats := done(snapshot.Thread, request.Key); repeats {
		return Reply{Text: earlier.Text, Thread: earlier.Thread}, nil
	}
	t := typed{Service: s, user: user, thread: snapshot.Summary, request: request}
	parsed := channels.ParseCommand(request.Text)
	if parsed == nil {
		return t.start(ctx, session.Followup, request.Text)
	}
	t.Command = *parsed
	t.Args = strings.TrimSpace(t.Args)
	reply, err := t.run(ctx)
	if err != nil || request.Key == "" {
		return reply, err
	}
	return reply, t.remember(context.WithoutCancel(ctx), reply) // a client that has gone will ask again
}

// remember notes the request's key, unless a run has.
func (t typed) remember(ctx context.Context, reply Reply) error {
	err := t.update(ctx, t.user, t.thread.ID, func(_ Change, thread *store.Thread) error {
		if _, noted := done(*thread, t.request.Key); !noted {
			noteDone(thread, store.Request{Key: t.request.Key, Text: reply.Text, Thread: reply.Thread})
		}
		return nil
	})
	if errors.Is(err, ErrNoThread) { // deleted meanwhile
		return nil
	}
	return err
}

func (t typed) run(ctx context.Context) (reply Reply, err error) {
	switch name, thread := t.Name, t.thread; {
	case name == "new" || name == "reset":
		reply.Thread, _, err = t.Create(ctx, t.user, "", thread.Session.Agent, Settings{Mode: thread.Mode})
		return reply, err
	case name == "fork":
		reply.Thread, _, err = t.Branch(ctx, t.user, thread.ID, Point{}, Settings{})
		return reply, err
	case name == "stop":
		return t.stop(ctx)
	case name == "agent":
		return t.chooseAgent(ctx)
	case name == "compact":
		return t.start(ctx, session.Compact, "")
	case name == "confirm":
		t.request.ConfirmsPlan = true
		return t.start(ctx, session.Followup, "")
	case (name == "steer" || name == "note") && len(t.request.Uploads) > 0:
		return reply, ErrTakesNoFiles
	case name == "steer" && t.Args != "":
		return t.start(ctx, session.Steer, t.Args)
	case name == "note" && t.Args != "":
		return t.start(ctx, session.Inject, t.Args)
	default:
		return t.asInChat(ctx)
	}
}

func (t typed) say(phrase phrases.Phrase, blanks ...any) Reply {
	return Reply{Text: t.Router.Composer().Text(phrase, blanks...)}
}

func (t typed) start(ctx context.Context, kind session.Kind, text string) (Reply, error) {
	t.request.Kind, t.request.Text, t.request.Strategy = kind, text, Enqueue
	_, feed, err := t.Start(ctx, t.user, t.thread.ID, t.request)
	if err == nil {
		feed.Close()
	}
	return Reply{}, err
}

func (t typed) stop(ctx context.Context) (reply Reply, err error) {
	err = t.update(ctx, t.user, t.thread.ID, func(c Change, thread *store.Thread) error {
		now, err := t.summarize(c, *thread)
		if err != nil {
			return err
		} else if now.ActiveRun() == 0 && len(now.Approvals) == 0 {
			reply = t.say(phrases.NothingToStop)
		}
		return halt(c, now)
	})
	return reply, err
}

func (t typed) chooseAgent(ctx context.Context) (Reply, error) {
	agents := t.Setup().Agents
	var names []string
	for _, choice := range append(agents.Choosable(), setup.Choice{Name: "default", ID: agents.Default}) {
		if names = append(names, choice.Name); strings.EqualFold(choice.Name, t.Args) {
			agents.Load(choice.ID) // for the transaction
			return t.say(phrases.SettingNow, t.say(phrases.Setting(t.Name)).Text, choice.Name), t.update(ctx, t.user, t.thread.ID, func(c Change, thread *store.Thread) error {
				return (&starting{Change: c, service: t.Service, Request: Request{AgentID: choice.ID}, thread: thread}).assign()
			})
		}
	}
	return t.say(phrases.SettingIs, t.say(phrases.Setting(t.Name)).Text, t.thread.Session.Agent, "/agent "+strings.Join(names, " | ")), nil
}

func (t typed) asInChat(ctx context.Context) (Reply, error) {
	agent, known := t.Setup().Agents.Load(t.thread.Session.Agent)
	if !known {
		return Reply{}, ErrNoAgent
	}
	// Without an id they mean the call that waits here, which the router cannot tell.
	if slices.Contains([]string{"approve", "approve always", "deny"}, strings.ToLower(strings.TrimSpace(t.Name+" "+t.Args))) && len(t.thread.Approvals) > 0 {
		t.Args += " " + t.thread.Approvals[len(t.thread.Approvals)-1].ID
	}
	before := options(t.thread.Thread)
	command := router.ThreadCommand{Command: t.Command, Speaker: t.user.speaker(), Agent: agent, Session: t.thread.Session, Options: before}
	err := t.Router.RunInThread(ctx, &command)
	if err == nil && command.Asks != "" {
		return t.start(ctx, session.Followup, command.Asks)
	} else if err == nil && command.Options != before {
		err = t.update(ctx, t.user, t.thread.ID, func(c Change, thread *store.Thread) error { return choose(c, thread, command.Options) })
	}
	return Reply{Text: mask.Text(strings.Join(command.Answers, "\n\n"), t.Setup().Secrets)}, err
}

// options returns those of a thread's next run.
func options(thread store.Thread) session.Options {
	thread.Options.Mode = thread.Mode
	return thread.Options
}

// choose also reaches the messages that were given Auto-Run when they were sent.
func choose(c Change, thread *store.Thread, chosen session.Options) error {
	thread.Mode, chosen.Mode = chosen.Mode, ""
	thread.Options = chosen
	items, err := c.Inbox().Of(thread.Session.ID)
	for i := 0; i < len(items) && err == nil && (chosen.AutoRun == nil || !*chosen.AutoRun); i++ {
		items[i].Input.Options.AutoRun = chosen.AutoRun
		err = c.Inbox().Replace(items[i])
	}
	return err
}
