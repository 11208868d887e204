// Package hub is what the router's parts share: the gateway's set-up, and the way to make a change
// that sends or wakes, in which nothing is sent or woken before the commit.
package hub

import (
	"slices"
	"time"

	"parley/agents"
	"parley/agents/router/internal/access"
	"parley/agents/router/internal/delivery"
	"parley/agents/router/internal/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/scope"
)

// Hub joins the store to the courier and the registry. It never changes: a reload makes another, and
// what is under way goes on with the one that it began with.
type Hub struct {
	setup.Gateway
	Roster   access.Roster
	Courier  *delivery.Courier
	Registry *agents.Registry
	// Followers has the live events of all nodes, where Registry has this one's.
	Followers Followers
	Bells     *Bells
	turn      state.TurnRef
}

// Followers subscribes to a session's live events: see [agents.Watchers.Subscribe].
type Followers interface {
	Subscribe(id session.ID, watch func(agents.LiveEvent)) (stop func())
}

// Text returns a phrase in the gateway's language.
func (h *Hub) Text(phrase phrases.Phrase, blanks ...any) string {
	return phrase.In(h.Locale, blanks...)
}

// Prefix returns what a person types before a command's name at an address.
func (h *Hub) Prefix(to channels.Address) string {
	if account, known := h.Account(to.Account); known {
		return account.CommandPrefix()
	}
	return "/"
}

// Identify returns who a sender on an account is now.
func (h *Hub) Identify(tx state.Tx, on channels.Account, sender channels.Sender) (access.Identity, error) {
	account, _ := h.Account(on)
	return h.Roster.Identify(tx, on.Platform, sender, account.Rules.AllowFrom)
}

// An admin by role who has been quiet for longer may have lost the role unnoticed.
const roleAdminsKept = 7 * 24 * time.Hour

// AdminsToTell adds to the named admins those who were one by role when they last used the bot.
func (h *Hub) AdminsToTell(tx state.Tx) ([]rules.Principal, error) {
	admins, err := h.Roster.Admins(tx)
	if err != nil || !slices.ContainsFunc(admins, func(p rules.Principal) bool { return p.Role }) {
		return admins, err
	}
	seen, err := tx.Decisions().LastSeenAs(scope.Admin, time.Now().Add(-roleAdminsKept))
	for _, id := range seen {
		if person := (rules.Principal{}); person.UnmarshalText([]byte(id)) == nil {
			admins = append(admins, person)
		}
	}
	return admins, err
}

// DirectAddresses returns one DM for each of the people who can be written to, which leaves out roles.
// The preferred account is used for those on its platform.
func (h *Hub) DirectAddresses(people []rules.Principal, preferred channels.Account) []channels.Address {
	var (
		addresses []channels.Address
		reached   []rules.Principal
	)
	for _, person := range people {
		ids := h.Roster.Linked(person)
		for _, id := range append([]rules.Principal{person}, ids...) {
			account, found := h.Account(preferred)
			if !found || id.Platform != preferred.Platform {
				account, found = h.AccountOn(id.Platform, "")
			}
			if found && !id.Role && !slices.Contains(reached, ids[0]) {
				reached = append(reached, ids[0])
				addresses = append(addresses, channels.Address{Place: channels.Place{Account: account.Channel.Account(), Direct: true}, User: id.ID})
			}
		}
	}
	return addresses
}
