package router

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"parley/agents/router/gate"
	"parley/agents/router/history"
	"parley/agents/router/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/sessions"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/channels"
	"parley/scope"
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

// errTooManyWaiting refuses an input whose speaker has too many in the inbox.
var errTooManyWaiting = errors.New("too many messages are waiting")

// entry is an input that is about to go into an inbox.
type entry struct {
	state.Item
	conversation state.Conversation
	// earlier are the speaker's other items in the session.
	earlier []state.Item
	// approvals are those that are open in the session.
	approvals []state.Approval
}

// conversation returns the one in which the message stands.
func (in *incoming) conversation() (state.Conversation, error) {
	if in.thread != nil {
		return in.thread.conversation(), nil
	}
	return in.router.conversations.Of(in.tx, in.Arrival)
}

// destination is what is stored for the thread in which a message is to be answered.
type destination struct {
	conversation state.Conversation
	alerts       []state.Alert
}

func (in *incoming) findDestination(thread string) error {
	d := &destination{}
	in.destination = d
	return in.tx.Together(
		txn.Into(&d.conversation, func() (state.Conversation, error) { return in.router.conversations.In(in.tx, in.Arrival, thread) }),
		txn.Into(&d.alerts, func() ([]state.Alert, error) { return history.Alerts(in.tx, in.Arrival, thread) }),
	)
}

// answerAddress also decides the session: an answer that opens a thread belongs to that thread's.
func (in *incoming) answerAddress() channels.Address {
	m := in.Message
	if !in.answersUnderQuestion() || !m.CanStartThread {
		return in.inPlace()
	}
	to := channels.Address{Place: m.Place, NewThread: history.ThreadTitle(in.Arrival, m.Text)}
	to.Thread = m.ID
	return to
}

// inPlace is the address of an answer that opens no thread.
func (in *incoming) inPlace() channels.Address {
	to := channels.Address{Place: in.Message.Place}
	if in.answersUnderQuestion() && !in.isNative() {
		to.ReplyTo = in.Message.ID
	}
	return to
}

func (in *incoming) answersUnderQuestion() bool {
	return !in.Message.Place.Direct && in.For.GroupChat.ThreadMode != rules.ThreadOff
}

// newEntry makes an input from the sender for the conversation that answers at an address.
func (in *incoming) newEntry(kind session.Kind, text string, to channels.Address) (*entry, error) {
	if in.destination == nil {
		if err := in.findDestination(to.Thread); err != nil {
			return nil, err
		}
	}
	conversations, found := in.router.conversations, in.destination
	in.destination = nil
	opened, first, err := conversations.Open(in.tx, in.Arrival, found.conversation, to)
	if err != nil {
		return nil, err
	}
	var (
		conversation state.Conversation
		earlier      []state.Item
		approvals    []state.Approval
	)
	steps := []func() error{
		func() error { return history.InjectAlerts(in.tx, in.Arrival, opened, to.Thread, first, found.alerts) },
		txn.Into(&conversation, func() (state.Conversation, error) { return conversations.Choices(in.tx, in.Arrival, opened) }),
	}
	if id := opened.Session; id == found.conversation.Session { // a new one has neither
		steps = append(steps,
			txn.Into(&earlier, func() ([]state.Item, error) { return in.tx.Inbox().From(in.Who.ID, id) }),
			txn.Into(&approvals, func() ([]state.Approval, error) { return in.tx.Approvals().Of(id) }))
	}
	err = in.tx.Together(steps...)
	// Notes are counted apart, or they would keep out the very message that could take them.
	earlier = slices.DeleteFunc(earlier, func(item state.Item) bool { return (item.Input.Kind == session.Inject) != (kind == session.Inject) })
	if err == nil && len(earlier) >= maxWaiting {
		err = errTooManyWaiting
	}
	return &entry{conversation: conversation, earlier: earlier, approvals: approvals, Item: state.Item{
		Session: conversation.Session, Sender: &in.Message.Sender, Receipt: in.receipt, ReplyTo: to, Space: in.Message.Space,
		Sources: []state.Remark{in.source(text)},
		Input:   session.Input{Kind: kind, Speaker: in.Who.Speaker, Text: text, Time: cmp.Or(in.Message.Time, in.Now), Options: conversation.Options},
	}}, err
}

// placeInRoom adds a question to its room's history, and notes where its turn will find its context.
func (in *incoming) placeInRoom(e *entry) (err error) {
	m, c := in.Message, e.conversation
	if m.Place.Thread != "" && c.Session == c.ID && !c.OfGuest && in.For.GroupChat.HistoryLimit > 0 {
		e.ThreadBefore = m.ID
	}
	if m.Place.Direct {
		return nil
	}
	e.Room = state.RoomContext{
		Place: in.Where.Home, Conversation: c.ID, Borrowed: in.Who.Rank == scope.Guest && c.Starter != in.Who.ID,
		AtHelpDesk: in.Where.IsHelpDesk(), ForHelpDesk: in.forHelpDesk,
		Unaddressed: m.Command == nil && !m.RepliesToUs && !gate.Mentions(m, in.For.GroupChat) && (m.Place.Thread == "" || in.Via.Channel.Limits().ThreadsAreTopics),
	}
	e.Room.Line, err = history.Keep(in.tx, in.Arrival, e.ReplyTo.Thread, c.ID)
	return err
}

// keepAsContext holds a message that gets no answer for the next that does.
func (in *incoming) keepAsContext() error {
	if in.Message.Command != nil && !in.Message.Sender.Bot {
		return nil
	} else if !in.Message.Place.Direct {
		_, err := history.Keep(in.tx, in.Arrival, in.Message.Place.Thread, "")
		return err
	}
	e, err := in.newEntry(session.Inject, in.Message.Text, in.inPlace())
	if err != nil {
		return err
	}
	history.Compose(&e.Item, in.For.Model())
	return txn.Enqueue(in.tx, e.Item)
}

// source returns the message as the source of an input with this text, which may differ from its own
// by what a command puts before its arguments.
func (in *incoming) source(text string) state.Remark {
	remark := history.RemarkOf(in.Arrival)
	if remark.Use = state.Asks; in.Message.Command != nil {
		remark.Lead = strings.TrimSuffix(text, in.Message.Command.Args)
		remark.Text = text[len(remark.Lead):]
	}
	return remark
}

// queueUp applies the queue mode.
func (in *incoming) queueUp(e *entry) error {
	running, isRunning := sessions.Running(e.earlier)
	if last, joinable := e.lastJoinable(); joinable {
		debouncing := last.NotBefore.After(in.Now) && last.JoinUntil.After(in.Now)
		if debouncing || e.conversation.Queue == rules.QueueCollect {
			return in.join(last, e.Item)
		}
	}
	switch {
	case !isRunning, e.Room.ForHelpDesk:
	case e.conversation.Queue == rules.QueueInterrupt:
		if err := sessions.Halt(in.tx, running); err != nil {
			return err
		}
	// Files are fetched, and options settled, when a turn opens.
	case e.conversation.Queue == rules.QueueSteer && len(e.Attachments) == 0 && reflect.DeepEqual(running.Input.Options, e.Input.Options):
		e.Input.Kind = session.Steer
	}
	if len(e.earlier)+len(e.Attachments) == 0 && e.NotBefore.IsZero() {
		in.opens = e.Session
	}
	return txn.Enqueue(in.tx, e.Item)
}

func (e *entry) lastJoinable() (last state.Item, joinable bool) {
	if len(e.earlier) == 0 {
		return last, false
	}
	last = e.earlier[len(e.earlier)-1]
	return last, last.Input.Status == session.Waiting && last.Input.Kind == session.Followup && last.ReplyTo.Place == e.ReplyTo.Place &&
		len(last.Sources) > 0 && asked(last)+asked(e.Item) <= maxJoinedBytes && reflect.DeepEqual(last.Input.Options, e.Input.Options)
}

// asked returns the bytes of an item's sources.
func asked(item state.Item) (size int) {
	for _, source := range item.Sources {
		size += len(source.Lead) + source.Size()
	}
	return size
}

// join replaces a waiting item. The new one has another id, so a turn that has read the old one cannot claim it.
func (in *incoming) join(waiting, next state.Item) error {
	waiting.Sources = append(waiting.Sources, next.Sources...)
	history.Compose(&waiting, in.For.Model())
	if next.Room.Conversation != "" {
		waiting.Room.ForHelpDesk = waiting.Room.ForHelpDesk && next.Room.ForHelpDesk
	}
	waiting.Room.Line = max(waiting.Room.Line, next.Room.Line)
	waiting.Album, waiting.NotBefore = cmp.Or(next.Album, waiting.Album), next.NotBefore
	if err := in.tx.Inbox().Remove(waiting.Input.ID); err != nil {
		return err
	}
	return txn.Enqueue(in.tx, waiting)
}

// waitingAlbum returns the item that holds the other parts of the message's album, or the other lines of its question.
func (in *incoming) waitingAlbum() (item state.Item, found bool, err error) {
	if in.Message.Album == "" && !in.Where.IsHelpDesk() {
		return item, false, nil
	}
	items, err := in.tx.Inbox().From(in.Who.ID, "")
	i := slices.IndexFunc(items, func(item state.Item) bool {
		return in.continuesLines(item) || item.Album != "" && item.Album == in.Message.Album && item.Input.Status == session.Waiting && item.ReplyTo.Account == in.Message.Place.Account &&
			len(item.Sources) > 0
	})
	if i < 0 {
		return item, false, err
	}
	return items[i], true, nil
}

// joinAlbum adds the message to the item that has its album.
func (in *incoming) joinAlbum() error {
	waiting, part := in.album, in.source(in.Message.Text)
	next := state.Item{Sources: []state.Remark{part}, NotBefore: in.Now.Add(albumWait)}
	if waiting.Room.ForHelpDesk {
		next.NotBefore, waiting.Room.ForHelpDesk = in.Now.Add(linesWait), !gate.Mentions(in.Message, in.For.GroupChat)
	}
	if cutBefore := waiting.Sources[len(waiting.Sources)-1].Missing > 0; cutBefore || asked(waiting)+part.Size() > maxAlbumBytes {
		if next.Sources[0], next.NotBefore = (state.Remark{Missing: 1}), waiting.NotBefore; !cutBefore {
			in.tell(phrases.TextTooLong, maxAlbumBytes>>10)
		}
	} else if waiting.Room.Conversation != "" {
		if _, err := history.Keep(in.tx, in.Arrival, waiting.ReplyTo.Thread, waiting.Room.Conversation); err != nil {
			return err
		}
	}
	return in.join(waiting, next)
}
