package rooms

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"parley/agents/llm"
	"parley/agents/router/delivery"
	"parley/agents/router/gate"
	"parley/agents/router/history"
	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/agents/tools"
	"parley/channels"
)

const (
	postTool        = "post_message"
	maxPostsPerTurn = 5
	maxPostBytes    = 8 << 10
)

type postArguments struct {
	Chat string `json:"chat"`
	Text string `json:"text"`
}

type reactArguments struct {
	Emoji string `json:"emoji"`
}

var (
	postMessage = sync.OnceValue(func() tools.Declaration[postArguments] {
		return tools.Declare[postArguments](tools.Definition{Name: postTool, Group: tools.GroupChat, Description: "Post in another room."})
	})
	react = sync.OnceValue(func() tools.Declaration[reactArguments] {
		return tools.Declare[reactArguments](tools.Definition{Name: "react", Group: tools.GroupChat, Description: "React to their message."})
	})
)

// Discloses reports whether a call would post in a room whose audience may not see all that the conversation holds.
func (r *Reach) Discloses(ctx context.Context, call llm.ToolCall, holds session.Exposure) bool {
	var args postArguments
	if r == nil || call.Name != postTool || json.Unmarshal([]byte(call.Arguments), &args) != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, platformTimeout)
	defer cancel()
	target, _, err := r.postable(ctx, args.Chat)
	if err != nil {
		return !errors.Is(err, errClosed) // then the call is refused, and nobody need be asked
	}
	here, err := r.answerRoom(ctx)
	if here.Place == target.Place {
		return false
	}
	// What it has read of other rooms, all who are here may see.
	return err != nil || holds.Files || !Reading{Source: here, Answer: target, AskerReads: true}.Allowed()
}

// postable returns a room in which the asker could post themselves.
func (r *Reach) postable(ctx context.Context, chat string) (room channels.Room, known gate.Arrival, err error) {
	var rights channels.Rights
	if room, err = r.find(ctx, strings.TrimSpace(chat)); err == nil && room.Visibility != channels.Personal {
		rights, err = r.rights(ctx, room, room)
	}
	if err != nil {
		return room, known, unsure(err)
	} else if !rights.Post {
		return room, known, errClosed
	}
	if known, err = r.admitted(ctx, room); err == nil && known.Where.Paused() {
		err = errClosed
	}
	return room, known, err
}

func (r *Reach) post(ctx context.Context, _ tools.Env, args postArguments) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, platformTimeout)
	defer cancel()
	if text := strings.TrimSpace(args.Text); text == "" || len(text) > maxPostBytes {
		return "", fmt.Errorf("the text must have 1 to %d bytes", maxPostBytes)
	} else if r.posts >= maxPostsPerTurn {
		return "", fmt.Errorf("one turn may post %d messages", maxPostsPerTurn)
	}
	room, known, err := r.postable(ctx, args.Chat)
	if err != nil {
		return "", err
	}
	r.posts++
	asker := r.item.Input.Speaker
	draft := delivery.Draft{
		To: channels.Address{Place: room.Place}, From: r.agent.Identity(), ByAgent: true, Addressees: Addressees(r.item),
		Text: r.Composer.Text(phrases.PostedFor, phrases.Inline(asker.Name), asker.ID) + "\n\n" + args.Text,
	}
	messages := r.Composer.Compose(draft)
	return "It is on its way.", txn.Update(ctx, r.DB, func(c Change) error {
		err := history.KeepPost(c, known.For.GroupChat, known.Where.Home, state.Remark{Sender: asker, Text: draft.Text}, messages)
		c.Post(messages...)
		return err
	})
}

func (r *Reach) react(ctx context.Context, _ tools.Env, args reactArguments) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, platformTimeout)
	defer cancel()
	reactor, _ := r.via.Channel.(channels.Reactor)
	place := r.item.ReplyTo.Place
	if r.item.Room.Conversation != "" {
		place.Thread = r.item.Room.Place.Thread // the answer may open another
	}
	for _, source := range slices.Backward(r.item.Sources) {
		if source.Use == state.Asks {
			return "Done. If that says it all, write only NO_REPLY.", reactor.React(ctx, place, source.MessageID, strings.TrimSpace(args.Emoji))
		}
	}
	return "", errors.New("this turn answers no message")
}
