package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/agents/tools"
	"parley/channels"
)

const (
	toolName       = "schedule"
	maxPromptBytes = 4000
	// shortestInChat is the least time between two runs of a job from a chat.
	shortestInChat = time.Minute
)

type toolArguments struct {
	Action   string `json:"action" jsonschema:"add, list or remove"`
	ID       string `json:"id,omitempty"`
	At       string `json:"at,omitempty" jsonschema:"RFC 3339"`
	Every    string `json:"every,omitempty" jsonschema:"e.g. 30m"`
	Cron     string `json:"cron,omitempty"`
	Timezone string `json:"timezone,omitempty" jsonschema:"the user's, IANA"`
	Prompt   string `json:"prompt,omitempty"`
	InThread bool   `json:"inThread,omitempty" jsonschema:"repeat here, not in the room"`
}

var declaration = sync.OnceValue(func() tools.Declaration[toolArguments] {
	return tools.Declare[toolArguments](tools.Definition{
		Name: toolName, Group: tools.GroupAutomation,
		Description: "Reminders and recurring tasks that answer in this chat. add takes one of at, every, cron, and a prompt that makes sense without this conversation.",
	})
})

// Tools returns the schedule tool for a turn that a person has opened on a platform. So neither a
// job, a hook nor a sub-agent can make jobs.
func (j *Jobs) Tools(record state.Session, opener state.Item) []tools.Tool {
	to := opener.ReplyTo
	if via, inChat := j.Gate.Accounts.Get(to.Account); opener.Unattended || opener.Sender == nil || !inChat || via.Channel.Limits().Transient {
		return nil
	}
	to.Invocation, to.ReplyTo = "", ""
	t := &tool{jobs: j, agent: record.Agent, privateThread: record.InPrivateThread(), maker: state.Maker{
		Speaker: opener.Input.Speaker, Sender: *opener.Sender, ReplyTo: to, Space: opener.Space, Room: record.Room, Folder: record.Folder,
	}}
	t.maker.Asks = !*cmp.Or(opener.Input.Options.AutoRun, new(true))
	return []tools.Tool{declaration().Bind(t.call)}
}

type tool struct {
	jobs  *Jobs
	agent string
	maker state.Maker
	// privateThread says that the room may not see what is asked for.
	privateThread bool
}

func (t *tool) viewer() Viewer { return Viewer{Speaker: t.maker.Speaker, Room: t.maker.Room} }

func (t *tool) call(ctx context.Context, env tools.Env, args toolArguments) (string, error) {
	t = new(*t) // since a call changes it
	t.maker.AtRisk = env.AtRisk
	switch strings.ToLower(strings.TrimSpace(args.Action)) {
	case "add":
		return t.add(ctx, args)
	case "list":
		return t.list(ctx)
	case "remove":
		return "Removed.", txn.Update(ctx, t.jobs.DB, func(c Change) error { return t.remove(c, args.ID) })
	default:
		return "", errors.New("action must be add, list or remove")
	}
}

func (t *tool) add(ctx context.Context, args toolArguments) (string, error) {
	job := state.Job{Origin: state.FromChat, Agent: t.agent, Maker: &t.maker}
	if job.Settings.Prompt = strings.TrimSpace(args.Prompt); job.Settings.Prompt == "" || len(job.Settings.Prompt) > maxPromptBytes {
		return "", fmt.Errorf("prompt must say what to do when it is due, in at most %d bytes", maxPromptBytes)
	}
	if err := (When{args.At, args.Every, args.Cron, args.Timezone}).Apply(&job, t.jobs.Timezone); err != nil {
		return "", err
	}
	if !once(job) && !args.InThread && !t.privateThread {
		t.leaveThread(ctx)
	}
	job, slots, err := t.jobs.draft(job)
	if err != nil {
		return "", err
	}
	if len(slots) > 1 && slots[1].Sub(slots[0]) < shortestInChat {
		return "", errors.New("a schedule from a chat may run once a minute at most")
	}
	if err := txn.Update(ctx, t.jobs.DB, func(c Change) error { return t.store(c, job) }); err != nil {
		return "", err
	}
	var times []string
	for _, slot := range slots {
		times = append(times, Moment(slot))
	}
	zone := ""
	if name := slots[0].Location().String(); name != "" && name != "Local" {
		zone = " (" + name + ")"
	}
	return fmt.Sprintf("Scheduled with the id %s. Tell the user when it runs next%s: %s", job.ID, zone, strings.Join(times, "; ")), nil
}

// leaveThread has a repeating job post to the room, where people would see it. It stays in a lasting topic, and
// where the room takes no posts or would not get this agent's.
func (t *tool) leaveThread(ctx context.Context) {
	room := t.maker.ReplyTo.Place
	room.Thread = ""
	a, err := t.jobs.Gate.Arrive(ctx, t.jobs.DB, channels.Message{Place: room, Space: t.maker.Space, Sender: t.maker.Sender})
	if err != nil || room == t.maker.ReplyTo.Place || a.Via.Channel.Limits().ThreadsAreTopics || a.For.ID() != t.agent ||
		!room.Direct && !a.Where.Admitted() && a.Via.Rules.GroupPolicy != rules.GroupOpen {
		return
	}
	if directory, has := a.Via.Channel.(channels.Directory); has && !room.Direct && t.maker.ReplyTo.NewThread == "" {
		found, err := directory.Room(ctx, channels.RoomQuery{Text: room.Chat})
		if err != nil {
			return
		} else if rights, err := directory.Rights(ctx, found, t.maker.Sender.ID); err != nil || !rights.Post {
			return
		}
	}
	t.maker.ReplyTo = channels.Address{Place: room}
}

func (t *tool) store(c Change, job state.Job) error {
	own, err := c.Jobs().MadeBy(t.maker.Speaker.ID)
	if err != nil {
		return err
	}
	// A model that has lost a call's result tends to make it again.
	if at := slices.IndexFunc(own, func(old state.Job) bool {
		return !finished(old) && old.Settings == job.Settings && old.At.Equal(job.At) && old.Maker.ReplyTo.Place == t.maker.ReplyTo.Place
	}); at >= 0 {
		return fmt.Errorf("the same is scheduled here already, with the id %s", own[at].ID)
	}
	if limit := t.jobs.PerPerson; limit > 0 {
		if err := makeRoom(c, own, limit); err != nil {
			return err
		}
	}
	return add(c, job)
}

// makeRoom removes the oldest of a person's jobs that are over, until there are fewer than the limit.
func makeRoom(c Change, own []state.Job, limit int) error {
	var over []state.Job
	for _, job := range own {
		if running, err := isRunning(c, job.Session); err != nil {
			return err
		} else if finished(job) && !running {
			over = append(over, job)
		}
	}
	excess := max(len(own)+1-limit, 0)
	if excess > len(over) {
		return fmt.Errorf("one person may have %d schedules; remove one first", limit)
	}
	for _, job := range over[:excess] {
		if err := Remove(c, job); err != nil {
			return err
		}
	}
	return nil
}

func (t *tool) list(ctx context.Context) (string, error) {
	const shownBytes = 200
	jobs, err := t.jobs.Visible(ctx, t.viewer())
	if len(jobs) == 0 {
		return "There are no schedules to show here.", err
	}
	var text strings.Builder
	for _, job := range jobs {
		next := "next " + Moment(job.Next)
		if job.Held {
			next = "paused by the operator"
		} else if job.Paused {
			next = "paused after failures"
		}
		fmt.Fprintf(&text, "%s: %s: %q\n", job.ID, strings.TrimSpace(Timing(job)+" "+next), session.Clip(t.viewer().Subject(job), shownBytes))
	}
	return text.String(), nil
}

func (t *tool) remove(c Change, id string) error {
	job, err := t.jobs.FindVisible(c, t.viewer(), id)
	switch {
	case errors.Is(err, state.ErrNotFound):
		return errors.New("this person has no schedule with that id here; list shows the ids")
	case err != nil:
		return err
	case job.Maker == nil:
		return errors.New("the operator made that one, and this tool cannot remove it")
	default:
		return Remove(c, job)
	}
}
