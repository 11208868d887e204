package telegram

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"parley/channels"
)

const (
	mostMenuEntries    = 100
	longestDescription = 256
)

var menuName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9_]{1,32}$`) })

// menu is the list of commands that Telegram offers when someone types a slash.
type menu struct {
	api     *api
	logger  *slog.Logger
	entries []tgbotapi.BotCommand

	published atomic.Bool
	warning   sync.Once
}

// menuEntries leaves out what would make Telegram refuse the whole list. It can still be typed.
func menuEntries(commands []channels.CommandInfo) []tgbotapi.BotCommand {
	var entries []tgbotapi.BotCommand
	for _, command := range commands {
		if !command.Advanced && menuName().MatchString(command.Name) && len(entries) < mostMenuEntries {
			description := []rune(cmp.Or(command.Description, command.Name))
			description = description[:min(len(description), longestDescription)]
			entries = append(entries, tgbotapi.BotCommand{Command: command.Name, Description: string(description)})
		}
	}
	return entries
}

func (m *menu) set(ctx context.Context, entries []tgbotapi.BotCommand, scope tgbotapi.BotCommandScope) error {
	params := tgbotapi.Params{}
	err := errors.Join(params.AddInterface("commands", entries), params.AddInterface("scope", scope))
	if err == nil {
		_, err = m.api.call(ctx, "setMyCommands", params, requestTimeout)
	}
	return err
}

// SetMenu implements [channels.MenuSetter].
func (a *adapter) SetMenu(ctx context.Context, chat string, commands []channels.CommandInfo) error {
	id, err := strconv.ParseInt(chat, 10, 64)
	if err != nil {
		return err
	}
	return a.menu.set(ctx, menuEntries(commands), tgbotapi.BotCommandScope{Type: "chat", ChatID: id})
}

// publish sets the menu, unless an earlier connection has. Commands work without it.
func (m *menu) publish(ctx context.Context) {
	if len(m.entries) == 0 || m.published.Load() {
		return
	}
	if err := m.set(ctx, m.entries, tgbotapi.BotCommandScope{Type: "default"}); err == nil {
		m.published.Store(true)
	} else if ctx.Err() == nil {
		m.warning.Do(func() { m.logger.Warn("the command menu was not set; typed commands still work", "error", err) })
	}
}
