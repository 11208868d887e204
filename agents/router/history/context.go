// Package history keeps what was said in rooms for the turns that follow, up to date with edits and
// deletions, and fetches what was said while the bot was away.
package history

import (
	"cmp"
	"math"
	"slices"
	"time"

	"parley/agents/router/gate"
	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/internal/words"
)

const (
	maxRemarkBytes  = 2000
	maxRepliedBytes = 16 << 10
	maxContextBytes = 32 << 10
	// maxGuestBytes keeps a newcomer from paying for the room.
	maxGuestBytes = 8 << 10
	// The parts of an album are kept even where nothing else is, since its last part may make a question of it.
	albumKept     = time.Minute
	maxAlbumParts = 64
)

// Tx is what history stores.
type Tx interface {
	gate.Tx
	History() state.History
	Alerts() state.Alerts
	Conversations() state.Conversations
	Inbox() state.Inbox
}

// RemarkOf returns a message as it is kept, whole.
func RemarkOf(a gate.Arrival) state.Remark {
	m := a.Message
	return state.Remark{
		Sender: a.Who.Speaker, Bot: m.Sender.Bot, MessageID: m.ID, Edited: m.Edited,
		Text: m.Text, Names: m.Names, Forwards: m.Forwards, Album: m.Album, Attachments: m.Attachments,
	}
}

// Keep adds a message to its room's history. A question has a conversation, and stands where that does.
// It returns 0 if the agent keeps no history.
func Keep(tx Tx, a gate.Arrival, thread string, conversation session.ID) (state.LineID, error) {
	line := state.Line{Place: a.Where.Home, Time: cmp.Or(a.Message.Time, a.Now), Conversation: conversation, PrivateThread: a.Message.PrivateThread, Remark: RemarkOf(a)}
	line.Place.Thread = thread
	return add(tx, a.For.GroupChat, line)
}

// KeepAnswer adds what the bot has answered to an item, and has the first of its messages tell the line its id.
func KeepAnswer(tx Tx, groupChat rules.GroupChat, record state.Session, item state.Item, text string, messages []state.Outgoing) (err error) {
	if item.Room.Conversation == "" || len(messages) == 0 {
		return nil
	}
	line := state.Line{
		Place: item.Room.Place, Time: time.Now(), Conversation: item.Room.Conversation, PrivateThread: record.InPrivateThread(),
		Remark: state.Remark{Sender: item.Input.Speaker, ByUs: true, Text: text},
	}
	line.Place.Thread = item.ReplyTo.Thread
	messages[0].Line, err = add(tx, groupChat, line)
	return err
}

// KeepPost adds what the bot has posted in a room unasked there. Nothing tells whether a thread is private.
func KeepPost(tx Tx, groupChat rules.GroupChat, home channels.Place, post state.Remark, messages []state.Outgoing) (err error) {
	if post.ByUs = true; len(messages) > 0 {
		messages[0].Line, err = add(tx, groupChat, state.Line{Place: home, Time: time.Now(), PrivateThread: home.Thread != "", Remark: post})
	}
	return err
}

func add(tx Tx, groupChat rules.GroupChat, line state.Line) (state.LineID, error) {
	keep := Keeps(groupChat)
	if line.Album != "" {
		keep = max(keep, albumKept)
	}
	if keep == 0 {
		return 0, nil
	}
	line.Expires, line.Remark = time.Now().Add(keep), shortened(line.Remark, maxRepliedBytes)
	return tx.History().Add(line)
}

// Keeps returns for how long a room's messages are kept.
func Keeps(groupChat rules.GroupChat) time.Duration {
	if groupChat.HistoryLimit == 0 {
		return 0
	}
	return groupChat.Keep
}

// AddRepliedTo gives an item the message that its own replies to, if any.
func AddRepliedTo(tx Tx, g gate.Gate, a gate.Arrival, item *state.Item) error {
	if m := a.Message; m.Quoted != nil {
		replied, _, err := Quoted(tx, g, m.Place.Account, *m.Quoted)
		if err != nil {
			return err
		}
		replied.Use = state.RepliedTo
		item.Sources = slices.Insert(item.Sources, 0, shortened(replied, maxRepliedBytes))
	}
	Compose(item, a.For.Model())
	return nil
}

// AddContext gives an item what its room has said since a line, up to the item's own.
func AddContext(tx Tx, agent setup.Agent, item *state.Item, after state.LineID) error {
	if item.Room.Line <= after {
		return nil
	}
	limit, parts := agent.GroupChat.HistoryLimit, 0
	if item.Album != "" {
		parts = maxAlbumParts
	}
	lines, missing, err := tx.History().Latest(state.Span{
		Place: item.Room.Place, After: after, Before: item.Room.Line, Except: item.Room.Conversation,
		Since: item.Input.Time.Add(-max(Keeps(agent.GroupChat), albumKept)),
	}, limit+parts)
	var overheard, album []state.Remark
	for _, line := range lines {
		switch {
		case line.Job != "": // see InjectAlerts
		case line.MessageID != "" && slices.ContainsFunc(item.Sources, func(own state.Remark) bool { return own.MessageID == line.MessageID }):
		case item.Album != "" && line.Album == item.Album: // its earlier parts, which had no mention
			line.Use = state.Asks
			album = append(album, line.Remark)
		default:
			overheard = append(overheard, shortened(line.Remark, maxRemarkBytes))
		}
	}
	if surplus := len(overheard) - limit; surplus > 0 {
		overheard, missing = overheard[surplus:], missing+surplus
	}
	if missing > 0 && limit > 0 {
		overheard = slices.Insert(overheard, 0, state.Remark{Missing: missing})
	}
	item.Sources = slices.Concat(overheard, album, item.Sources)
	Compose(item, agent.Model())
	return err
}

// AddThread gives an item a thread's earlier messages, in place of what the room's history has of them.
func AddThread(tx Tx, g gate.Gate, agent setup.Agent, item *state.Item, earlier []channels.Quote) error {
	own := slices.DeleteFunc(slices.Clone(item.Sources), func(source state.Remark) bool { return source.Use == state.Overheard })
	if len(own) == 0 {
		return nil
	}
	var sources []state.Remark
	for i, message := range earlier {
		remark, blocked, err := Quoted(tx, g, item.ReplyTo.Account, message)
		if err != nil {
			return err
		}
		maxBytes := maxRemarkBytes
		if i == 0 {
			remark.Use, maxBytes = state.BeginsThread, maxRepliedBytes
		}
		if !blocked && !slices.ContainsFunc(own, func(source state.Remark) bool { return source.MessageID == message.ID }) {
			sources = append(sources, shortened(remark, maxBytes))
		}
		if message.Skipped > 0 {
			sources = append(sources, state.Remark{Missing: message.Skipped})
		}
	}
	item.Sources = slices.Concat(sources, own)
	Compose(item, agent.Model())
	return nil
}

// Quoted returns a message that a platform has handed over as it would be kept.
func Quoted(tx Tx, g gate.Gate, on channels.Account, message channels.Quote) (remark state.Remark, blocked bool, err error) {
	remark = state.Remark{
		MessageID: message.ID, Bot: message.Sender.Bot, ByUs: message.ByUs,
		Text: message.Text, Forwards: message.Forwards, Attachments: message.Attachments,
	}
	if message.ByUs {
		return remark, false, nil
	}
	who, err := g.Identify(tx, on, message.Sender)
	remark.Sender = who.Speaker
	return remark, who.Blocked, err
}

// Detach makes ordinary talk of the messages of an item that gets no turn after all.
func Detach(tx Tx, item state.Item) error {
	for _, source := range item.Sources {
		if source.Use != state.Asks {
			continue
		}
		line, err := tx.History().Of(item.Room.Place, source.MessageID)
		if line.ID != 0 {
			err = tx.History().Detach(line.ID, item.Room.Place.Thread)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// LastAnswer returns the last thing that a person other than the asker has written in a thread, or "".
func LastAnswer(tx Tx, thread channels.Place, asker string) (string, error) {
	const lookedAt = 20
	lines, _, err := tx.History().Latest(state.Span{Place: thread, Before: math.MaxInt64}, lookedAt)
	for _, line := range slices.Backward(lines) {
		if !line.ByUs && !line.Bot && line.Sender.ID != asker && !words.IsThanks(line.Text) {
			return line.Text, err
		}
	}
	return "", err
}
