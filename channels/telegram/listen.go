package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"parley/channels"
)

const (
	longPoll = 30 * time.Second
	// A proxy or an emulator may answer a long poll at once. One that brings nothing new takes this long at least.
	shortestIdlePoll = 250 * time.Millisecond
	// The longest retry time that a refused poll is granted before the supervisor takes over.
	longestPollPause = 10 * time.Minute

	tokenRemedy   = "set botToken (or TELEGRAM_BOT_TOKEN) to the token that @BotFather shows under /mybots, check apiUrl if it is set, and save the file"
	pollerRemedy  = "another program polls with this token: stop it, or give each its own bot"
	webhookRemedy = "the bot has a webhook: remove it with the Bot API's deleteWebhook, which keeps the waiting messages"
	privacyRemedy = "send /setprivacy to @BotFather, choose Disable, then remove the bot from each group and add it again; or make it an admin of the group"
)

func (a *adapter) Listen(ctx context.Context, receiver channels.Receiver) error {
	defer a.api.client.CloseIdleConnections()
	err := a.listen(ctx, receiver)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	failure, ok := errors.AsType[*callError](err)
	if !ok || !failure.fromTelegram {
		return err
	}
	if failure.refusesToken() {
		return &channels.FatalError{Err: err, Remedy: tokenRemedy}
	}
	switch failure.status {
	case http.StatusConflict:
		a.contested.Store(true)
		return fmt.Errorf("%w: %s", err, conflictRemedy(failure))
	case http.StatusTooManyRequests:
		pause(ctx, min(failure.retryAfter, longestPollPause))
	}
	return err
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

// conflictRemedy leaves a webhook for the operator to remove: it may be another service's lifeline.
func conflictRemedy(failure *callError) string {
	if strings.Contains(strings.ToLower(failure.reason), "webhook") {
		return webhookRemedy
	}
	return pollerRemedy
}

func (a *adapter) listen(ctx context.Context, receiver channels.Receiver) error {
	bot, err := a.identify(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var publishing sync.WaitGroup
	defer publishing.Wait()
	presses := newPressAnswerer(a.api, a.logger)
	defer presses.wait()
	defer cancel()
	publishing.Go(func() { a.menu.publish(ctx) })

	// A poll that does not wait proves the connection at once. But it also succeeds while a rival
	// polls, so after a conflict only a whole long poll counts.
	var firstWait time.Duration
	if a.contested.Load() {
		firstWait = longPoll
	}
	updates, err := a.poll(ctx, 0, firstWait)
	if err != nil {
		return err
	}
	a.contested.Store(false)
	receiver.Connected("@" + bot.UserName)
	return a.relay(ctx, updates, dispatcher{
		reader:  reader{account: a.account, bot: bot, people: a.people, groups: a.groups, pastes: a.pastes},
		presses: presses, handler: receiver, logger: a.logger,
	})
}

// relay hands over updates, and those of each further poll, until something fails. No offset outlives
// the poll that confirms it, because Telegram may start its numbers afresh after an idle week.
func (a *adapter) relay(ctx context.Context, updates []json.RawMessage, dispatcher dispatcher) error {
	var (
		lastOffset int64
		lastPoll   time.Time
	)
	for {
		offset, err := dispatcher.dispatch(ctx, updates)
		if err != nil {
			if offset != 0 {
				_, _ = a.poll(ctx, offset, 0) // unconfirmed, they merely come again
			}
			return err
		}
		if offset == 0 || offset == lastOffset {
			pause(ctx, shortestIdlePoll-time.Since(lastPoll))
		}
		lastOffset, lastPoll = offset, time.Now()
		if updates, err = a.poll(ctx, offset, longPoll); err != nil {
			return err
		}
	}
}

func (a *adapter) identify(ctx context.Context) (tgbotapi.User, error) {
	var bot tgbotapi.User
	result, err := a.api.call(ctx, "getMe", nil, requestTimeout)
	if err != nil {
		return bot, err
	}
	if json.Unmarshal(result, &bot) != nil || bot.ID == 0 {
		return bot, errors.New("telegram getMe: the answer describes no bot")
	}
	if !bot.CanReadAllGroupMessages {
		a.privacyWarning.Do(func() {
			a.logger.Warn("privacy mode is on, so the bot may miss mentions in groups", "remedy", privacyRemedy)
		})
	}
	return bot, nil
}

// poll confirms the updates below offset and returns the next ones, undecoded.
func (a *adapter) poll(ctx context.Context, offset int64, wait time.Duration) ([]json.RawMessage, error) {
	// Telegram keeps the list of whichever program last gave one.
	params := tgbotapi.Params{"allowed_updates": `["message","edited_message","callback_query"]`}
	params.AddNonZero64("offset", offset)
	params.AddNonZero("timeout", int(wait/time.Second))
	result, err := a.api.call(ctx, "getUpdates", params, wait+requestTimeout)
	if err != nil {
		return nil, err
	}
	var updates []json.RawMessage
	if err := json.Unmarshal(result, &updates); err != nil {
		return nil, fmt.Errorf("telegram getUpdates: %w", err)
	}
	return updates, nil
}
