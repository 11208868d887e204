package discord

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"parley/channels"
	"parley/channels/dial"
	"parley/channels/internal/scrub"
)

const (
	tokenRemedy = "open https://discord.com/developers/applications, choose the application, press Reset Token " +
		"under Bot, and put the new token in channels.discord.token or DISCORD_BOT_TOKEN"
	intentProblem = "the Message Content intent is off, so the bot reads only DMs and messages that mention it, and has no room context"
	intentRemedy  = "open https://discord.com/developers/applications, choose the application, switch on the Message Content intent " +
		"under Bot > Privileged Gateway Intents or apply for it there, and restart Parley to use it at once"
	shardRemedy  = "Discord refuses the number of shards that it recommends, so restart Parley later"
	updateRemedy = "Discord no longer accepts how this version connects, so update Parley"
)

const closeInvalidShard, closeShardingRequired, closeIntentRefused = 4010, 4011, 4014

// closeRemedies has the gateway's close codes after which reconnecting is in vain.
var closeRemedies = map[int]string{
	4004:                  tokenRemedy,
	closeInvalidShard:     shardRemedy,
	closeShardingRequired: shardRemedy,
	4012:                  updateRemedy,
	4013:                  updateRemedy,
	closeIntentRefused:    intentRemedy,
}

// closeCode is 0 for an error that is no close frame.
func closeCode(err error) int {
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		return closed.Code
	}
	return 0
}

func endsSession(closeCode int) bool {
	const badSequence, timedOut = 4007, 4009
	return closeCode == badSequence || closeCode == timedOut || closeRemedies[closeCode] != ""
}

// apiError is Discord's answer to a request that failed.
type apiError struct {
	status, code int
	message      string
}

func (e *apiError) Error() string {
	if e.message == "" {
		return fmt.Sprintf("Discord answered HTTP %d", e.status)
	}
	return fmt.Sprintf("Discord answered HTTP %d: %s (code %d)", e.status, e.message, e.code)
}

// classify turns the library's error into ours. It goes by the response, because the library has no
// typed error for a 502, or for a 429 that is not JSON.
func classify(err error, response *exchange, secrets ...string) error {
	if response.status < http.StatusMultipleChoices {
		if dial.NeverSent(err) {
			return unavailable(scrub.Error(err, secrets...), 0)
		}
		return scrub.Error(err, secrets...)
	}
	failure := &apiError{status: response.status}
	if detailed, ok := errors.AsType[*discordgo.RESTError](err); ok && detailed.Message != nil {
		failure.code, failure.message = detailed.Message.Code, scrub.Text(detailed.Message.Message, secrets...)
	}
	switch {
	case response.status >= http.StatusInternalServerError:
		return failure
	case response.status == http.StatusUnauthorized && response.byBotToken:
		return &channels.SendError{Refusal: channels.Unauthorized, Err: failure}
	case response.status == http.StatusTooManyRequests, response.status == http.StatusRequestTimeout:
		if limited, ok := errors.AsType[*discordgo.RateLimitError](err); ok && limited.RetryAfter > 0 {
			return unavailable(failure, limited.RetryAfter)
		}
		return unavailable(failure, seconds(response.header.Get("Retry-After")))
	default:
		return rejected(failure)
	}
}

func unavailable(err error, wait time.Duration) error {
	return &channels.SendError{Refusal: channels.Unavailable, RetryAfter: wait, Err: err}
}

func rejected(err error) error { return &channels.SendError{Refusal: channels.Rejected, Err: err} }

// retryAfter returns the wait that a rate limit asks for, or 0 for any other error.
func retryAfter(err error) time.Duration {
	if refused, ok := errors.AsType[*channels.SendError](err); ok {
		return refused.RetryAfter
	}
	return 0
}

// notPosted classifies the failure of a step that precedes the post. Whatever became of that step,
// no message went out.
func notPosted(err error) error {
	if _, known := errors.AsType[*channels.SendError](err); known || err == nil {
		return err
	}
	return unavailable(err, 0)
}

func isRejected(err error) bool {
	refused, ok := errors.AsType[*channels.SendError](err)
	return ok && refused.Refusal == channels.Rejected
}

func hasCode(err error, codes ...int) bool {
	failure, ok := errors.AsType[*apiError](err)
	return ok && slices.Contains(codes, failure.code)
}

func hasStatus(err error, statuses ...int) bool {
	failure, ok := errors.AsType[*apiError](err)
	return ok && slices.Contains(statuses, failure.status)
}

func lacksPermission(err error) bool {
	return hasCode(err, discordgo.ErrCodeMissingAccess, discordgo.ErrCodeMissingPermissions)
}

func isGone(err error) bool {
	return hasCode(err, discordgo.ErrCodeUnknownMessage, discordgo.ErrCodeUnknownChannel)
}

// isHidden says that a thing does not exist, or is not for the bot to see.
func isHidden(err error) bool { return hasStatus(err, http.StatusForbidden, http.StatusNotFound) }

// connectError classifies the reason why a connection could not be made, or has ended.
func connectError(err error, token string) error {
	failure := fmt.Errorf("connecting to Discord: %w", scrub.Error(err, token))
	if hasStatus(err, http.StatusUnauthorized) {
		return &channels.FatalError{Err: failure, Remedy: tokenRemedy}
	}
	if remedy := closeRemedies[closeCode(err)]; remedy != "" {
		return &channels.FatalError{Err: failure, Remedy: remedy}
	}
	return failure
}
