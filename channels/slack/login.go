package slack

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"

	"parley/channels"
)

// bot is who the app is in its workspace.
type bot struct {
	userID, botID, teamID, name string
	// url is the workspace's, with a slash at its end.
	url string
	// scopes has commas between them.
	scopes string
}

// wrote checks both ids, because a post under a persona's name has no user.
func (b bot) wrote(p post) bool { return b.is(p.User) || b.is(p.BotID) }

func (b bot) is(id string) bool { return id != "" && (id == b.userID || id == b.botID) }

// checkTokens catches the mistakes that Slack would report only as a bad token.
func (s Settings) checkTokens() error {
	switch {
	case strings.HasPrefix(s.BotToken, "xapp-") && strings.HasPrefix(s.AppToken, "xox"):
		return &channels.FatalError{Err: errors.New("each token stands in the other's place"), Remedy: swappedRemedy}
	case s.BotToken == "":
		return &channels.FatalError{Err: errors.New("there is no bot token"), Remedy: botTokenRemedy}
	case s.AppToken == "":
		return &channels.FatalError{Err: errors.New("there is no app token"), Remedy: appTokenRemedy}
	}
	return nil
}

// identify checks the bot token on Listen's behalf.
func (a *adapter) identify(ctx context.Context) (bot, error) {
	self, err := a.authenticate(ctx)
	switch {
	case hasCode(err, badTokenCodes...):
		return bot{}, &channels.FatalError{Err: fmt.Errorf("the bot token was refused (%w)", a.scrub(err)), Remedy: botTokenRemedy}
	case err != nil:
		return bot{}, fmt.Errorf("checking the bot token: %w", a.scrub(err))
	case self.userID == "" || self.botID == "":
		return bot{}, &channels.FatalError{Err: errors.New("the bot token belongs to no bot"), Remedy: botTokenRemedy}
	}
	return self, nil
}

// knownSelf asks Slack who the bot is, unless it has told already.
func (a *adapter) knownSelf(ctx context.Context) (bot, error) {
	if self := a.identity.Load(); self != nil {
		return *self, nil
	}
	return a.authenticate(ctx)
}

func (a *adapter) authenticate(ctx context.Context) (bot, error) {
	auth, err := a.api.AuthTestContext(ctx)
	if err != nil {
		return bot{}, err
	}
	self := bot{userID: auth.UserID, botID: auth.BotID, teamID: auth.TeamID, name: auth.User, url: auth.URL, scopes: auth.Header.Get("X-OAuth-Scopes")}
	a.identity.Store(&self)
	return self, nil
}

// socketURL asks for the address of a new socket, which holds a secret ticket.
func (a *adapter) socketURL(ctx context.Context) (string, error) {
	tap := &answerTap{client: a.http}
	app := slackapi.New("", slackapi.OptionAppLevelToken(a.settings.AppToken),
		slackapi.OptionAPIURL(a.endpoint), slackapi.OptionHTTPClient(tap))
	_, address, err := app.StartSocketModeContext(ctx)
	switch {
	case hasCode(err, badTokenCodes...), hasCode(err, "missing_scope", "forbidden_team"):
		return "", &channels.FatalError{Err: fmt.Errorf("the app token was refused (%w)", a.scrub(err)), Remedy: appTokenRemedy}
	case err != nil:
		return "", fmt.Errorf("asking for a socket: %w", a.scrub(err))
	case tap.warnsOf("Socket Mode is not turned on"):
		// Slack gives a socket all the same, on which no event would ever come.
		return "", socketModeOff()
	}
	return address, nil
}

func socketModeOff() error {
	return &channels.FatalError{Err: errors.New("the app has Socket Mode turned off"), Remedy: socketModeRemedy}
}

// answerTap keeps one call's answer, since the library drops the warnings of a call that succeeded.
type answerTap struct {
	client *httpClient
	body   bytes.Buffer
}

func (t *answerTap) Do(request *http.Request) (*http.Response, error) {
	response, err := t.client.Do(request)
	if err != nil {
		return nil, err
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.TeeReader(response.Body, &t.body), response.Body}
	return response, nil
}

func (t *answerTap) warnsOf(phrase string) bool {
	var answer slackapi.SlackResponse
	return json.Unmarshal(t.body.Bytes(), &answer) == nil &&
		slices.ContainsFunc(answer.ResponseMetadata.Messages, func(warning string) bool { return strings.Contains(warning, phrase) })
}
