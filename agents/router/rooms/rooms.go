// Package rooms lets a turn read and act in the rooms of its platform. Words never reach a wider
// audience than they had: see [Reading].
package rooms

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"parley/agents/router/delivery"
	"parley/agents/router/gate"
	"parley/agents/router/history"
	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/tools"
	"parley/channels"
	"parley/scope"
)

// platformTimeout bounds what one call of a tool asks of the platform.
const platformTimeout = 45 * time.Second

// Tx is what is stored of rooms.
type Tx interface {
	history.Tx
	Listening() state.Listening
}

// Change is a [Tx] that may post.
type Change interface {
	Tx
	txn.Change
}

// Rooms are those of one config.
type Rooms struct {
	DB       txn.Store
	Gate     gate.Gate
	Composer delivery.Composer
	Timezone *time.Location
}

// Reach is the rooms as one turn sees them.
type Reach struct {
	Rooms
	agent  setup.Agent
	record state.Session
	item   state.Item
	via    setup.Account
	posts  int
}

// Reach returns nil for a turn that answers in no chat.
func (r Rooms) Reach(agent setup.Agent, record state.Session, opener state.Item) *Reach {
	via, inChat := r.Gate.Accounts.Get(opener.ReplyTo.Account)
	if !inChat || via.Channel.Limits().Transient {
		return nil
	}
	return &Reach{Rooms: r, agent: agent, record: record, item: opener, via: via}
}

// Tools returns read_chat, and for a turn that a person waits for also post_message and react.
func (r *Reach) Tools(attended bool) (all []tools.Tool) {
	if r == nil {
		return nil
	}
	if !r.isGuest() || !r.item.ReplyTo.Direct {
		all = append(all, readChat().Bind(r.read))
	}
	if _, reacts := r.via.Channel.(channels.Reactor); attended && reacts {
		all = append(all, react().Bind(r.react))
	}
	if attended && !r.isGuest() {
		all = append(all, postMessage().Bind(r.post))
	}
	return all
}

func (r *Reach) isGuest() bool { return r.item.Input.Speaker.Rank == scope.Guest }

// errClosed does not tell a room that is hidden from one that does not exist.
var errClosed = errors.New("there is no such room, or it cannot be used from here. A room must have admitted the bot, and the person who asks must be " +
	"able to use it. A private room can be read only in itself or in a DM with one of its members, and a guest reads only the room that they are in")

// unsure is a refusal for want of an answer from the platform.
func unsure(err error) error {
	if errors.Is(err, channels.ErrNoRoom) {
		return errClosed
	}
	return fmt.Errorf("the platform does not tell who may see that room, so it is not used: %w", err)
}

// ownRoom returns where the answer goes, as far as that is known without the platform.
func (r *Reach) ownRoom() channels.Room {
	room := channels.Room{Place: r.item.ReplyTo.Place, Space: r.item.Space, PrivateThread: r.record.InPrivateThread(), With: r.item.ReplyTo.User}
	if room.Place.Direct && r.item.Sender != nil {
		room.With = r.item.Sender.ID
	}
	return room
}

// answerRoom asks the platform where the answer goes.
func (r *Reach) answerRoom(ctx context.Context) (channels.Room, error) {
	own := r.ownRoom()
	if own.Place.Direct {
		return own, nil
	}
	room, err := r.find(ctx, own.Place.Chat)
	if err != nil {
		return own, err
	}
	// The thread may not exist yet. A config can name one as if it were a chat.
	room.Place.Thread, room.PrivateThread = cmp.Or(room.Place.Thread, own.Place.Thread), room.PrivateThread || own.PrivateThread
	return room, nil
}

func (r *Reach) find(ctx context.Context, text string) (room channels.Room, err error) {
	const knownChats = 200
	directory, has := r.via.Channel.(channels.Directory)
	if !has {
		return room, channels.ErrNoRoom
	}
	query := channels.RoomQuery{Text: text, Space: r.item.Space}
	places, err := txn.Read(ctx, r.DB, func(tx Tx) ([]state.KnownPlace, error) {
		return tx.Listening().Known(r.item.ReplyTo.Account, time.Now(), knownChats)
	})
	for _, place := range places {
		if !place.Direct && place.Thread == "" {
			query.Known = append(query.Known, place.Chat)
		}
	}
	if err != nil {
		return room, err
	}
	return directory.Room(ctx, query)
}

// rights returns those of the asker or, for a job that nobody has made, of the person whom it writes to.
// One that writes to a room has no more than its audience, which [Reading] sees to.
func (r *Reach) rights(ctx context.Context, room, answer channels.Room) (channels.Rights, error) {
	person := answer.With
	if r.item.Sender != nil {
		person = r.item.Sender.ID
	}
	directory, has := r.via.Channel.(channels.Directory)
	if !has || person == "" || room.Place.Direct {
		return channels.Rights{Read: person == "" && !answer.Place.Direct}, nil
	}
	return directory.Rights(ctx, room, person)
}

// admitted returns what the gateway knows of a room, or errClosed if the bot does not listen there.
func (r *Reach) admitted(ctx context.Context, room channels.Room) (gate.Arrival, error) {
	a, err := r.Gate.Arrive(ctx, r.DB, channels.Message{Place: room.Place, Space: room.Space})
	if policy := r.via.Rules.GroupPolicy; err == nil && (room.Place.Direct || policy == rules.GroupDisabled || policy != rules.GroupOpen && !a.Where.Admitted()) {
		err = errClosed
	}
	return a, err
}

// Addressees returns those whom a turn's words may notify: anyone for a member, only themselves for a guest,
// and nobody for a hook.
func Addressees(item state.Item) *channels.Addressees {
	if item.Input.Options.Hook || item.Input.Speaker.Rank == scope.Guest && item.Sender == nil {
		return nil
	}
	all := new(channels.Addressees)
	if item.Sender != nil {
		if all.Known = []channels.Mention{{Kind: channels.OfPerson, ID: item.Sender.ID, Name: item.Sender.Name}}; item.Input.Speaker.Rank == scope.Guest {
			all.Only = item.Sender.ID
			return all
		}
	}
	for _, source := range item.Sources {
		if id, isHere := strings.CutPrefix(source.Sender.ID, string(item.ReplyTo.Account.Platform)+":"); isHere {
			all.Known = append(all.Known, channels.Mention{Kind: channels.OfPerson, ID: id, Name: source.Sender.Name})
		}
		all.Known = append(all.Known, source.Names...)
	}
	return all
}

// Where tells a model where its answer goes. Name is the room's, if that is known.
func Where(to channels.Address, name string) string {
	platform := string(to.Account.Platform)
	if platform == "" {
		return ""
	}
	platform = strings.ToUpper(platform[:1]) + platform[1:]
	switch {
	case to.Direct:
		return "You are on " + platform + ", in a direct message."
	case name == "":
		return fmt.Sprintf("You are on %s, in the room %s. <@ID> notifies a person.", platform, to.Chat)
	default:
		return fmt.Sprintf("You are on %s, in the room %.80q (%s). <@ID> notifies a person.", platform, name, to.Chat)
	}
}
