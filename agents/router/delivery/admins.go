package delivery

import (
	"log/slog"

	"parley/agents/router/gate"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/channels"
)

// Ever is the day of a notice that is never given again.
const Ever = "9999-12-31"

// Admins tells the admins what they need to know of the gateway.
type Admins struct {
	Gate     gate.Gate
	Composer Composer
	Logger   *slog.Logger
}

// NoticeChange is what telling them needs.
type NoticeChange interface {
	txn.Change
	gate.Tx
	Notices() state.Notices
}

// Tell sends each admin a DM, unless one on this subject was sent for that day.
func (a Admins) Tell(c NoticeChange, day, subject, text string) error {
	first, err := c.Notices().First(day, subject)
	if err != nil || !first {
		return err
	}
	c.After(func() { a.Logger.Warn("telling the admins", "notice", text) })
	admins, err := a.Gate.Roster.AdminsToTell(c)
	for _, to := range a.Gate.DirectAddresses(admins, channels.Account{}) {
		a.Composer.Say(c, Draft{To: to, Text: text})
	}
	return err
}
