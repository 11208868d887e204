package slack

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	slackapi "github.com/slack-go/slack"

	"parley/channels"
	"parley/channels/dial"
	"parley/channels/internal/scrub"
)

const (
	botTokenRemedy   = "set botToken (SLACK_BOT_TOKEN) to the Bot User OAuth Token (xoxb-) under OAuth & Permissions at api.slack.com/apps, installing the app again if it was removed"
	appTokenRemedy   = "set appToken (SLACK_APP_TOKEN) to an app-level token (xapp-) with the scope connections:write, made under Basic Information > App-Level Tokens at api.slack.com/apps"
	swappedRemedy    = "swap them: botToken (SLACK_BOT_TOKEN) starts with xoxb-, appToken (SLACK_APP_TOKEN) with xapp-"
	socketModeRemedy = "turn on Enable Socket Mode under Settings > Socket Mode at api.slack.com/apps"
)

// Slack's error codes, by what they mean to us. Any other is a final refusal of one request.
var (
	badTokenCodes = []string{"invalid_auth", "not_authed", "account_inactive", "token_revoked", "token_expired", "not_allowed_token_type"}
	tryLaterCodes = []string{"ratelimited", "rate_limited", "service_unavailable", "request_timeout", "team_added_to_org", "org_login_required", "update_failed"}
	// Slack says of these that part of the operation may have succeeded.
	partlyDoneCodes = []string{"fatal_error", "internal_error"}
	noThreadCodes   = []string{"cannot_reply_to_message", "restricted_action_non_threadable_channel"}
	outsiderCodes   = []string{"not_in_channel", "channel_not_found"}
)

// finalError is a refusal that the adapter makes itself.
type finalError string

func (e finalError) Error() string { return string(e) }

// hasCode reports whether Slack answered with one of these error codes.
func hasCode(err error, codes ...string) bool {
	answer, ok := errors.AsType[slackapi.SlackErrorResponse](err)
	return ok && slices.Contains(codes, answer.Err)
}

func rateLimited(err error) bool {
	_, limited := errors.AsType[*slackapi.RateLimitedError](err)
	return limited || hasCode(err, "ratelimited", "rate_limited")
}

func rejected(err error) bool {
	refused := refusal(err)
	return refused != nil && refused.Refusal == channels.Rejected
}

// concernsThePlace reports whether the same method may work in another chat or thread.
func concernsThePlace(err error) bool {
	return hasCode(err, slices.Concat(noThreadCodes, outsiderCodes,
		[]string{"invalid_thread_ts", "thread_not_found", "is_archived", "channel_type_not_supported", "user_not_found"})...)
}

// refusal returns nil if the failed request may have taken effect.
func refusal(err error) *channels.SendError {
	if limited, ok := errors.AsType[*slackapi.RateLimitedError](err); ok {
		return &channels.SendError{Refusal: channels.Unavailable, RetryAfter: limited.RetryAfter}
	}
	_, answered := errors.AsType[slackapi.SlackErrorResponse](err)
	status, hasStatus := errors.AsType[slackapi.StatusCodeError](err)
	_, final := errors.AsType[finalError](err)
	switch {
	case dial.NeverSent(err), hasCode(err, tryLaterCodes...), status.Code == http.StatusRequestTimeout:
		return &channels.SendError{Refusal: channels.Unavailable}
	case hasCode(err, badTokenCodes...):
		return &channels.SendError{Refusal: channels.Unauthorized}
	case hasCode(err, "invalid_blocks"):
		return &channels.SendError{Refusal: channels.BadMarkup}
	case final, answered && !hasCode(err, partlyDoneCodes...),
		hasStatus && status.Code >= http.StatusMultipleChoices && status.Code < http.StatusInternalServerError:
		return &channels.SendError{Refusal: channels.Rejected}
	}
	return nil
}

// classify turns the library's error into one for the adapter's caller.
func (a *adapter) classify(doing string, err error, secrets ...string) error {
	explained := fmt.Errorf("%s: %w", doing, a.explain(err, secrets...))
	if refused := refusal(err); refused != nil {
		refused.Err = explained
		return refused
	}
	return explained
}

// unposted classifies the failure of a step that shows nothing in a chat, and so is always a refusal.
func (a *adapter) unposted(doing string, err error, secrets ...string) error {
	refused := cmp.Or(refusal(err), &channels.SendError{Refusal: channels.Unavailable})
	refused.Err = fmt.Errorf("%s: %w", doing, a.explain(err, secrets...))
	return refused
}

// explain returns an error that is safe to log, with the remedy if there is one.
func (a *adapter) explain(err error, secrets ...string) error {
	if fix := remedy(err); fix != "" {
		err = fmt.Errorf("%w: %s", err, fix)
	}
	return a.scrub(err, secrets...)
}

func (a *adapter) scrub(err error, secrets ...string) error {
	return scrub.Error(err, slices.Concat(secrets, []string{a.settings.BotToken, a.settings.AppToken})...)
}

func remedy(err error) string {
	answer, _ := errors.AsType[slackapi.SlackErrorResponse](err)
	switch {
	case hasCode(err, "not_in_channel"):
		return "invite the bot: type /invite and its @name in that channel"
	case hasCode(err, "channel_not_found"):
		return "check the channel's id; if it is private, invite the bot with /invite"
	case hasCode(err, "missing_scope"):
		return fmt.Sprintf("add the bot scope %s under OAuth & Permissions at api.slack.com/apps, and reinstall the app",
			cmp.Or(answer.Needed, "that manifest.yaml lists and the app lacks"))
	case hasCode(err, "no_such_subteam"):
		return "check the user group's id, which starts with S"
	case hasCode(err, "messages_tab_disabled"):
		return "turn on the Messages Tab under App Home at api.slack.com/apps"
	case hasCode(err, badTokenCodes...):
		return botTokenRemedy
	}
	return ""
}
