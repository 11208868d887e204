package intake

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"parley/agents/router/internal/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
)

const (
	// maxWaiting is counted per person, so that nobody can fill a room's inbox for the others.
	maxWaiting = 200
	// The parts of an album arrive as messages of their own, and nothing says which is the last.
	albumWait = 1500 * time.Millisecond
	// These bound what is joined into one input, and how long joining may put it off.
	maxJoinedBytes = 32 << 10
	maxDebounces   = 10
	// maxAlbumBytes bounds a long text that has come in parts, of which only the first counts against the sender's rate.
	maxAlbumBytes = 128 << 10
)

// ErrTooManyWaiting refuses an input whose speaker has too many in the inbox.
var ErrTooManyWaiting = errors.New("too many messages are waiting")

// Entry is an input that is about to go into an inbox.
type Entry struct {
	state.Item
	arrival *Arrival
	queue   rules.QueueMode
	// first says that its conversation has had no session before.
	first bool
	// earlier are the speaker's other items in the session.
	earlier []state.Item
}

// NewEntry makes an input from the sender for the conversation that answers at an address.
func (a *Arrival) NewEntry(kind session.Kind, text string, to channels.Address) (*Entry, error) {
	conversation, first, err := a.open(to)
	if err != nil {
		return nil, err
	}
	if err := a.injectAlerts(conversation, to.Thread, first); err != nil {
		return nil, err
	}
	if conversation, err = a.Choices(conversation); err != nil {
		return nil, err
	}
	earlier, err := a.Inbox().From(a.Who.ID, conversation.Session)
	// Notes are counted apart, or they would keep out the very message that could take them.
	earlier = slices.DeleteFunc(earlier, func(item state.Item) bool { return (item.Input.Kind == session.Inject) != (kind == session.Inject) })
	if err == nil && len(earlier) >= maxWaiting {
		err = ErrTooManyWaiting
	}
	return &Entry{arrival: a, queue: conversation.Queue, first: first, earlier: earlier, Item: state.Item{
		Session: conversation.Session, Sender: &a.Message.Sender, Decision: a.Decision, ReplyTo: to, Space: a.Message.Space,
		Sources: []state.Remark{a.request(text)},
		Input:   session.Input{Kind: kind, Speaker: a.Who.Speaker, Text: text, Time: cmp.Or(a.Message.Time, a.Now), Options: conversation.Options},
	}}, err
}

// request returns the message as the source of an input with this text, which may differ from its own
// by what a command puts before its arguments.
func (a *Arrival) request(text string) state.Remark {
	source := a.remark()
	if source.Use = state.Asks; a.Message.Command != nil {
		source.Lead = strings.TrimSuffix(text, a.Message.Command.Args)
		source.Text = text[len(source.Lead):]
	}
	return source
}

// Ask gives the message a turn, with its files and the room's context. Text stands for its own.
func (a *Arrival) Ask(text string) error {
	entry, err := a.NewEntry(session.Followup, strings.TrimSpace(text), a.answerAddress())
	if err != nil {
		return err
	}
	entry.Album = a.Message.Album
	if err := entry.gatherContext(); err != nil {
		return err
	}
	wait := a.Queue.Debounce
	if entry.Album != "" {
		wait = max(wait, albumWait)
	}
	if wait > 0 {
		entry.NotBefore, entry.JoinUntil = a.Now.Add(wait), a.Now.Add(maxDebounces*a.Queue.Debounce)
	}
	return entry.queueUp()
}

// queueUp applies the queue mode.
func (e *Entry) queueUp() error {
	a := e.arrival
	running, isRunning := Running(e.earlier)
	if last, joinable := e.lastJoinable(); joinable {
		debouncing := last.NotBefore.After(a.Now) && last.JoinUntil.After(a.Now)
		if debouncing || e.queue == rules.QueueCollect {
			return a.join(last, e.Item)
		}
	}
	switch {
	case !isRunning:
	case e.queue == rules.QueueInterrupt:
		if err := a.Halt(running); err != nil {
			return err
		}
	// Files are fetched, and options settled, when a turn opens.
	case e.queue == rules.QueueSteer && len(e.Attachments) == 0 && reflect.DeepEqual(running.Input.Options, e.Input.Options):
		e.Input.Kind = session.Steer
	}
	return a.Enqueue(e.Item)
}

func (e *Entry) lastJoinable() (last state.Item, joinable bool) {
	if len(e.earlier) == 0 {
		return last, false
	}
	last = e.earlier[len(e.earlier)-1]
	return last, last.Input.Status == session.Waiting && last.Input.Kind == session.Followup && last.ReplyTo.Place == e.ReplyTo.Place &&
		len(last.Sources) > 0 && asked(last)+asked(e.Item) <= maxJoinedBytes && reflect.DeepEqual(last.Input.Options, e.Input.Options)
}

// asked returns the bytes of an item's sources, but for the context that [fit] bounds.
func asked(item state.Item) (size int) {
	for _, source := range item.Sources {
		if source.Use != state.Overheard {
			size += len(source.Lead) + source.Size()
		}
	}
	return size
}

// join replaces a waiting item. The new one has another id, so a turn that has read the old one cannot claim it.
func (a *Arrival) join(waiting, next state.Item) error {
	waiting.Sources = append(waiting.Sources, next.Sources...)
	compose(&waiting, a.For.Model())
	waiting.Album, waiting.NotBefore = cmp.Or(next.Album, waiting.Album), next.NotBefore
	if err := a.Inbox().Remove(waiting.Input.ID); err != nil {
		return err
	}
	return a.Enqueue(waiting)
}

// WaitingAlbum returns the item that holds the other parts of the message's album.
func (a *Arrival) WaitingAlbum() (item state.Item, found bool, err error) {
	if a.Message.Album == "" {
		return item, false, nil
	}
	items, err := a.Inbox().From(a.Who.ID, "")
	i := slices.IndexFunc(items, func(item state.Item) bool {
		return item.Album == a.Message.Album && item.Input.Status == session.Waiting && item.ReplyTo.Account == a.Message.Place.Account &&
			len(item.Sources) > 0
	})
	if i < 0 {
		return item, false, err
	}
	return items[i], true, nil
}

// JoinAlbum adds the message to the item that WaitingAlbum returned.
func (a *Arrival) JoinAlbum(waiting state.Item) error {
	part := a.request(a.Message.Text)
	next := state.Item{Sources: []state.Remark{part}, NotBefore: a.Now.Add(albumWait)}
	if cutBefore := waiting.Sources[len(waiting.Sources)-1].Missing > 0; cutBefore || asked(waiting)+part.Size() > maxAlbumBytes {
		if next.Sources[0], next.NotBefore = (state.Remark{Missing: 1}), waiting.NotBefore; !cutBefore {
			a.Tell(phrases.TextTooLong, maxAlbumBytes>>10)
		}
	}
	return a.join(waiting, next)
}
