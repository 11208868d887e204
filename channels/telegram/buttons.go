package telegram

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
	"golang.org/x/sync/errgroup"

	"parley/channels"
)

const longestButtonData = 64

// keyboard is the buttons under a message. The library's own type has no styles.
type keyboard struct {
	Rows [][]button `json:"inline_keyboard"`
}

// button holds its whole command, so that a press needs nothing that a restart would lose.
type button struct {
	Text  string `json:"text"`
	Data  string `json:"callback_data"`
	Style string `json:"style,omitempty"`
	URL   string `json:"url,omitempty"` // only on others' buttons
}

func (b button) String() string {
	if b.URL == "" {
		return b.Text
	}
	return b.Text + " (" + b.URL + ")"
}

func addButtons(params tgbotapi.Params, buttons []channels.Button) {
	if len(buttons) == 0 {
		return
	}
	row := make([]button, len(buttons))
	for i, b := range buttons {
		row[i] = button{Text: b.Label, Data: b.Command}
		switch {
		case b.Danger:
			row[i].Style = "danger"
		case b.Primary:
			row[i].Style = "primary"
		}
	}
	markup, _ := json.Marshal(keyboard{Rows: [][]button{row}}) // strings always encode
	params["reply_markup"] = string(markup)
}

// readPress returns nil unless the press can have come from one of the bot's buttons.
func (r reader) readPress(p *press) *channels.Message {
	command := channels.ParseCommand(p.Data)
	if command == nil || command.Addressee != "" || len(p.Data) > longestButtonData {
		return nil
	}
	if p.ID == "" || p.From.ID == 0 || !r.mayCarry(p.Message, p.Data) {
		return nil
	}
	r.people.note(p.From)
	command.Native, command.Pressed = true, true
	return &channels.Message{
		ID:       "press:" + p.ID, // a bare number could pass for a message's
		BotID:    formatID(r.bot.ID),
		Place:    r.place(p.Message),
		RoomName: p.Message.Chat.Title,
		Sender:   person(p.From),
		Text:     p.Data,
		Time:     time.Now(),
		Command:  command,
	}
}

// mayCarry checks a press against its message, since a client can send any data. A press that comes
// just after the buttons were taken away passes, so that its sender is told why it is too late.
func (r reader) mayCarry(m *message, data string) bool {
	if m == nil || m.Chat.ID == 0 {
		return false
	}
	if deleted := m.Date == 0; deleted {
		return !m.Chat.IsForum // in a forum, its topic is unknown
	}
	buttons := slices.Concat(m.Keyboard.Rows...)
	offered := len(buttons) == 0 || slices.ContainsFunc(buttons, func(b button) bool { return b.Data == data })
	return offered && (m.From.ID == r.bot.ID || m.From.ID == 0)
}

// pressAnswerer stops the spinner on pressed buttons. That confirms no update, so it need not wait
// until a press is stored, and nothing waits for it.
type pressAnswerer struct {
	api     *api
	logger  *slog.Logger
	running errgroup.Group
}

func newPressAnswerer(api *api, logger *slog.Logger) *pressAnswerer {
	answerer := &pressAnswerer{api: api, logger: logger}
	answerer.running.SetLimit(updatesPerPoll)
	return answerer
}

// answer gives up if too many answers are under way. The spinner then stops by itself.
func (p *pressAnswerer) answer(ctx context.Context, pressID string) {
	p.running.TryGo(func() error {
		_, err := p.api.call(ctx, "answerCallbackQuery", tgbotapi.Params{"callback_query_id": pressID}, requestTimeout)
		if err != nil && ctx.Err() == nil {
			p.logger.Debug("a press was not acknowledged", "error", err) // usual for one that waited out a restart
		}
		return nil
	})
}

func (p *pressAnswerer) wait() { _ = p.running.Wait() }
