package slack

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	slackapi "github.com/slack-go/slack"

	"parley/channels"
	"parley/channels/internal/scrub"
)

// Slack takes five answers at a response URL, within half an hour.
const (
	answersPerInvocation = 5
	invocationLasts      = 29 * time.Minute
)

// invocations holds the response URLs of recent slash commands and presses. Whoever has one can post
// with it, so they stay in memory.
type invocations struct {
	recent *lru.Cache[string, *invocation]
}

type invocation struct {
	responseURL, user string
	pressed           bool
	until             time.Time
	answers           atomic.Int32
}

func newInvocations() *invocations { return &invocations{recent: newCache[string, *invocation]()} }

func (all *invocations) add(id string, call nativeCall, now time.Time) {
	if call.responseURL != "" {
		all.recent.ContainsOrAdd(id, &invocation{responseURL: call.responseURL, user: call.user, pressed: call.pressed, until: now.Add(invocationLasts)})
	}
}

// open returns the invocation if it can take another answer, and otherwise nil.
func (all *invocations) open(id string, now time.Time) *invocation {
	found, known := all.recent.Get(id)
	if known && now.Before(found.until) && found.answers.Load() < answersPerInvocation {
		return found
	}
	all.recent.Remove(id)
	return nil
}

// commandAnswer is a response URL's body. The library's own cannot turn mrkdwn off.
type commandAnswer struct {
	Text     string           `json:"text"`
	Mrkdwn   bool             `json:"mrkdwn"`
	Blocks   []slackapi.Block `json:"blocks,omitempty"`
	ThreadTS string           `json:"thread_ts,omitempty"`
	// Unless it is told not to, Slack puts the answer to a press in the place of the buttons' message.
	ReplaceOriginal bool                   `json:"replace_original"`
	ResponseType    string                 `json:"response_type"`
	UnfurlLinks     bool                   `json:"unfurl_links"`
	UnfurlMedia     bool                   `json:"unfurl_media"`
	Metadata        slackapi.SlackMetadata `json:"metadata"`
}

// respond answers through a response URL, which works even where the bot is no member. If it is not
// done, nothing was posted.
func (a *adapter) respond(ctx context.Context, asked *invocation, reply channels.Reply) (done bool, err error) {
	answer := commandAnswer{Text: textOf(reply), Mrkdwn: !reply.AsPlain, ThreadTS: reply.To.Thread, Metadata: metadataOf(reply)}
	if len(reply.Buttons) > 0 {
		answer.Blocks = blocksOf(reply)
	}
	if answer.ResponseType, err = a.responseType(ctx, asked, reply.To); err != nil {
		return true, err
	}
	err = scrub.WithoutURL(a.postAnswer(ctx, asked.responseURL, answer))
	switch refused := refusal(err); {
	case refused == nil:
		asked.answers.Add(1)
	case refused.Refusal == channels.Rejected:
		asked.answers.Store(answersPerInvocation)
		return false, nil
	}
	if err != nil {
		return true, a.classify("answering a command", err, asked.responseURL)
	}
	return true, nil
}

// responseType is ephemeral only where it must be, since Find cannot see such an answer: a command may
// have been typed in a DM with a colleague, who must not read a private one.
func (a *adapter) responseType(ctx context.Context, asked *invocation, to channels.Address) (string, error) {
	if !to.Direct {
		return slackapi.ResponseTypeInChannel, nil
	}
	withBot, err := a.chatOf(ctx, channels.Address{User: asked.user})
	if refused, ok := errors.AsType[*channels.SendError](err); ok && refused.Refusal == channels.Unavailable {
		return "", err
	}
	if err == nil && withBot == to.Chat {
		return slackapi.ResponseTypeInChannel, nil
	}
	return slackapi.ResponseTypeEphemeral, nil
}

func (a *adapter) postAnswer(ctx context.Context, responseURL string, answer commandAnswer) error {
	body, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, responseURL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := a.http.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return statusError(response)
	}
	var outcome slackapi.SlackResponse
	_ = json.NewDecoder(response.Body).Decode(&outcome) // success may be the bare word "ok"
	return outcome.Err()
}
