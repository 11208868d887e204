package discord

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"
	lru "github.com/hashicorp/golang-lru/v2"

	"parley/channels"
)

const (
	// Discord waits 3 s for the acknowledgement. The rest is for its answer to come back.
	acknowledgeWithin = 5 * time.Second
	// A token lasts 15 minutes, and a send may be on its way for some of the last.
	tokenLasts            = 14 * time.Minute
	rememberedInvocations = 4096
)

var errNotAnswerable = errors.New("no command waits for this reply")

// invocations answers slash commands and presses through their tokens, which leave memory only
// sealed, and only for a bot with shards.
type invocations struct {
	api      *rest
	sharding *sharding
	now      func() time.Time
	open     *lru.Cache[string, *invocation]
}

type invocation struct {
	applicationID, token string
	received             time.Time
	// pressed says that the original message is the one with the buttons, which no answer may replace.
	pressed bool
	// acknowledged is closed when that has been tried. An answer that overtook it would be refused.
	acknowledged chan struct{}
	// firstKey is the key of the reply that replaces "thinking…". Later replies follow it.
	firstKey atomic.Value // string
}

func newInvocations(api *rest, sharding *sharding) *invocations {
	return &invocations{api: api, sharding: sharding, now: time.Now, open: newCache[*invocation](rememberedInvocations)}
}

// expect keeps a command's token, and returns what to call once the command is stored or given up. Only a
// stored one is acknowledged, so Discord shows its sender an error for any that a crash has lost.
func (i *invocations) expect(event interaction) (settle func(ctx context.Context, stored bool) error) {
	waiting := &invocation{applicationID: event.ApplicationID, token: event.Token, received: i.now(), pressed: event.isPress(), acknowledged: make(chan struct{})}
	repeated, _ := i.open.ContainsOrAdd(event.ID, waiting)
	return func(ctx context.Context, stored bool) error {
		defer close(waiting.acknowledged)
		if repeated {
			return nil
		} else if !stored {
			i.open.Remove(event.ID) // a resumed session may bring it again
			return nil
		}
		return i.acknowledge(ctx, event)
	}
}

// acknowledge tells Discord that the answer will follow. The token is kept even if that fails,
// since only the answer can show whether the acknowledgement arrived.
func (i *invocations) acknowledge(ctx context.Context, event interaction) error {
	kind := discordgo.InteractionResponseDeferredChannelMessageWithSource
	if event.isPress() { // this kind shows no "thinking…"
		kind = discordgo.InteractionResponseDeferredMessageUpdate
	}
	ctx, cancel := context.WithTimeout(ctx, acknowledgeWithin)
	defer cancel()
	err := i.api.do(ctx, request{
		method:           http.MethodPost,
		path:             "/interactions/" + url.PathEscape(event.ID) + "/" + url.PathEscape(event.Token) + "/callback",
		body:             discordgo.InteractionResponse{Type: kind},
		interactionToken: event.Token,
	})
	if hasCode(err, discordgo.ErrCodeInteractionHasAlreadyBeenAcknowledged) {
		return nil
	}
	return err
}

// answer sends a reply as the answer to its command, or returns errNotAnswerable.
func (i *invocations) answer(ctx context.Context, reply channels.Reply) (string, error) {
	waiting, ok := i.waiting(ctx, reply.To.Invocation)
	if !ok {
		return "", errNotAnswerable
	}
	var made identified
	call := request{
		method: http.MethodPost, path: waiting.webhook() + "?wait=true",
		body: draftOf(reply), file: reply.File, answer: &made, interactionToken: waiting.token,
	}
	if first, err := i.replacesOriginal(ctx, waiting, reply); err != nil {
		return "", notPosted(err)
	} else if first {
		call.method, call.path = http.MethodPatch, waiting.webhook()+"/messages/@original"
	}
	err := i.api.do(ctx, call)
	if hasStatus(err, http.StatusNotFound, http.StatusUnauthorized) {
		i.open.Remove(reply.To.Invocation)
		return "", errNotAnswerable
	}
	return made.ID, err
}

// change makes a call on an answer through its command's token, or returns errNotAnswerable.
func (i *invocations) change(ctx context.Context, invocationID, messageID string, call request) error {
	waiting, ok := i.waiting(ctx, invocationID)
	if !ok {
		return errNotAnswerable
	}
	call.path, call.interactionToken = waiting.webhook()+"/messages/"+url.PathEscape(messageID), waiting.token
	return i.api.do(ctx, call)
}

func (i *invocations) waiting(ctx context.Context, id string) (*invocation, bool) {
	i.adopt(ctx, id)
	waiting, known := i.open.Get(id)
	if known && i.now().Sub(waiting.received) < tokenLasts {
		<-waiting.acknowledged
		return waiting, true
	}
	i.open.Remove(id)
	return nil, false
}

func (i *invocation) webhook() string {
	return "/webhooks/" + url.PathEscape(i.applicationID) + "/" + url.PathEscape(i.token)
}

func (i *invocations) replacesOriginal(ctx context.Context, waiting *invocation, reply channels.Reply) (bool, error) {
	if all := i.sharding.Load(); all != nil && !waiting.pressed {
		return all.isFirstAnswer(ctx, reply)
	}
	return !waiting.pressed && (waiting.firstKey.CompareAndSwap(nil, reply.Key) || waiting.firstKey.Load() == reply.Key), nil
}
