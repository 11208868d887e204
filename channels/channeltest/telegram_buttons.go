package channeltest

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"

	"parley/channels"
)

const telegramLongestButtonData = 64

// Press presses a button as post shows it, even if an edit has taken it away since.
func (g *Telegram) Press(from Person, post Post, label string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	message, exists := g.messages[Said{Chat: post.Chat, ID: post.ID}]
	index := slices.IndexFunc(post.Buttons, func(b channels.Button) bool { return b.Label == label })
	if !exists || index < 0 {
		g.t.Errorf("telegram: there is no button %q on %+v", label, post)
		return
	}
	press := telegramPress{
		ID: fmt.Sprint(len(g.presses) + 1), From: g.user(from), Message: message,
		Instance: post.Chat, Data: post.Buttons[index].Command,
	}
	g.presses[press.ID] = false
	g.deliver("callback_query", press)
}

// UnansweredPresses counts the buttons that still show a spinner.
func (g *Telegram) UnansweredPresses() (count int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, answered := range g.presses {
		if !answered {
			count++
		}
	}
	return count
}

// answerCallbackQuery needs g.mu to be held.
func (g *Telegram) answerCallbackQuery(form url.Values) telegramAnswer {
	id := form.Get("callback_query_id")
	if answered, exists := g.presses[id]; answered || !exists {
		return telegramRefused("query is too old and response timeout expired or query ID is invalid")
	}
	g.presses[id] = true
	return telegramAnswer{OK: true, Result: true}
}

// telegramParseKeyboard returns nil for no markup.
func telegramParseKeyboard(markup string) (*telegramKeyboard, error) {
	if markup == "" {
		return nil, nil
	}
	var keyboard telegramKeyboard
	if err := json.Unmarshal([]byte(markup), &keyboard); err != nil {
		return nil, fmt.Errorf("can't parse reply keyboard markup: %w", err)
	}
	for _, button := range slices.Concat(keyboard.Rows...) {
		knownStyle := slices.Contains([]string{"", "danger", "primary", "success"}, button.Style)
		if button.Text == "" || button.Data == "" || len(button.Data) > telegramLongestButtonData || !knownStyle {
			return nil, fmt.Errorf("BUTTON_DATA_INVALID: %+v", button)
		}
	}
	return &keyboard, nil
}

func (k *telegramKeyboard) buttons() (buttons []channels.Button) {
	if k == nil {
		return nil
	}
	for _, b := range slices.Concat(k.Rows...) {
		buttons = append(buttons, channels.Button{
			Label: b.Text, Command: b.Data, Primary: b.Style == "primary", Danger: b.Style == "danger",
		})
	}
	return buttons
}
