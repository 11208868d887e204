package history

import (
	"slices"
	"time"

	"parley/agents/router/gate"
	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
)

// Which conversation will ask about an alert is not known when it is posted: it may be a thread that
// does not exist yet, a DM whose id is unknown, or another agent's. So the alert waits for it.

const (
	alertsKept    = 3
	maxAlertBytes = 4000
	// alertTopical is for how long a room's alert is given to each thread that begins there.
	alertTopical = 24 * time.Hour
)

func placeAudience(via setup.Account, chat, thread string) string {
	if via.Channel.Limits().ThreadsAreChats && thread != "" {
		chat, thread = thread, "" // a config may name it as one
	}
	return via.Channel.Account().String() + " " + chat + ":" + thread
}

// KeepAlert holds what a job has posted at an address for the conversations that go on from it.
func KeepAlert(tx Tx, g gate.Gate, to channels.Address, text string, now time.Time) error {
	via, known := g.Accounts.Get(to.Account)
	if !known {
		return nil
	}
	home, err := tx.Places().Home(to.Place)
	if err != nil {
		return err
	}
	alert := state.Alert{Audience: placeAudience(via, home.Chat, to.Thread), Text: session.Clip(text, maxAlertBytes), Time: now}
	if to.Chat == "" {
		alert.Audience = g.Roster.Linked(rules.Principal{Platform: to.Account.Platform, ID: to.User})[0].String()
	}
	return tx.Alerts().Add(alert, alertsKept)
}

// chatAudiences are the names of the message's chat. A platform may take a person's id for that of their DM.
func chatAudiences(a gate.Arrival) []string {
	home := a.Where.Home
	audiences := []string{placeAudience(a.Via, home.Chat, "")}
	if home.Direct {
		audiences = append(audiences, a.Who.ID, placeAudience(a.Via, a.Message.Sender.ID, ""))
	}
	return audiences
}

// ForgetAlerts removes those that were posted in the message's chat.
func ForgetAlerts(tx Tx, a gate.Arrival) error {
	for _, audience := range chatAudiences(a) {
		if err := tx.Alerts().Remove(audience); err != nil {
			return err
		}
	}
	return nil
}

// Alerts returns those that were posted in a thread of the message's chat, or in the chat itself.
func Alerts(tx Tx, a gate.Arrival, thread string) ([]state.Alert, error) {
	audiences := [4]string{placeAudience(a.Via, a.Where.Home.Chat, thread)}
	copy(audiences[1:], chatAudiences(a))
	return tx.Alerts().Of(audiences)
}

// InjectAlerts gives a conversation those of its thread's [Alerts] that it has not had. The chat's are only for a thread that begins.
func InjectAlerts(tx Tx, a gate.Arrival, c state.Conversation, thread string, first bool, alerts []state.Alert) error {
	own := placeAudience(a.Via, a.Where.Home.Chat, thread)
	alerts = slices.DeleteFunc(alerts, func(alert state.Alert) bool {
		return alert.ID <= c.LastAlert || thread != "" && alert.Audience != own && (!first || a.Now.Sub(alert.Time) > alertTopical)
	})
	if len(alerts) == 0 {
		return nil
	}
	for _, alert := range alerts[max(len(alerts)-alertsKept, 0):] {
		c.LastAlert = alert.ID
		// It is quoted because its words may come from a hook or a command's output.
		if err := tx.Inbox().Add(state.Item{Session: c.Session, Input: session.Input{
			Kind: session.Inject, Speaker: session.Speaker{ID: "scheduler", Name: "scheduler"}, Time: alert.Time,
			Text: "A scheduled run posted the quoted message here in your name.", Context: []session.Quote{{Name: a.For.Identity().Name, Text: alert.Text}},
		}}); err != nil {
			return err
		}
	}
	return tx.Conversations().Put(c)
}
