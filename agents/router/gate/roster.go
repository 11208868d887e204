package gate

import (
	"slices"
	"time"

	"parley/agents/router/rules"
	"parley/agents/session"
	"parley/channels"
	"parley/scope"
)

// Roster is what the config says of people.
type Roster struct {
	Access rules.Access
	Links  []rules.IdentityLink
}

// Identity is a person as the gateway knows them now.
type Identity struct {
	// Speaker has the first of their linked ids.
	session.Speaker
	Blocked bool
	// accounts are all of their ids, and sender the one that they are using.
	accounts []rules.Principal
	platform channels.Platform
	sender   channels.Sender
}

// In reports whether a list names the person, by any of their ids or by a role.
func (i Identity) In(list []rules.Principal) bool {
	return slices.ContainsFunc(list, func(p rules.Principal) bool {
		return p.Includes(i.platform, i.sender) || slices.Contains(i.accounts, p)
	})
}

// Is reports whether an id is one of the person's.
func (i Identity) Is(id string) bool {
	return slices.ContainsFunc(i.accounts, func(account rules.Principal) bool { return account.String() == id })
}

// Linked returns all of a person's ids, beginning with the one that they are known by.
func (r Roster) Linked(person rules.Principal) []rules.Principal {
	for _, link := range r.Links {
		if slices.Contains(link.IDs, person) {
			return link.IDs
		}
	}
	return []rules.Principal{person}
}

// Identify returns a sender with the highest rank that the config or a pairing gives any of their ids.
// AllowFrom is that of the account that they write to.
func (r Roster) Identify(tx Tx, platform channels.Platform, sender channels.Sender, allowFrom []string) (Identity, error) {
	who := Identity{accounts: r.Linked(rules.Principal{Platform: platform, ID: sender.ID}), platform: platform, sender: sender}
	who.ID, who.Name = who.accounts[0].String(), sender.Name
	if who.In(r.Access.Admins) {
		who.Rank = scope.Admin
		return who, nil
	}
	if who.In(r.Access.Members) || who.In(r.Access.Moderators) || slices.Contains(allowFrom, sender.ID) {
		who.Rank = scope.Member
	}
	if sender.ID == "" { // as for what a job posts
		return who, nil
	}
	for _, account := range who.accounts {
		stored, err := tx.People().Get(account.String())
		if err != nil {
			return who, err
		}
		who.Rank, who.Blocked = max(who.Rank, stored.Rank), who.Blocked || stored.Blocked
	}
	return who, nil
}

// Admins returns those of the config, then those who were paired.
func (r Roster) Admins(tx Tx) ([]rules.Principal, error) {
	paired, err := tx.People().Admins()
	if err != nil {
		return nil, err
	}
	admins := slices.Clone(r.Access.Admins)
	for _, id := range paired {
		var admin rules.Principal
		if err := admin.UnmarshalText([]byte(id)); err != nil {
			return nil, err
		}
		admins = append(admins, admin)
	}
	return admins, nil
}

// Identify returns who a sender on an account is now.
func (g Gate) Identify(tx Tx, on channels.Account, sender channels.Sender) (Identity, error) {
	account, _ := g.Accounts.Get(on)
	return g.Roster.Identify(tx, on.Platform, sender, account.Rules.AllowFrom)
}

// IDs returns all the ids of the person who has this one.
func (r Roster) IDs(id string) (all []string) {
	var person rules.Principal
	if person.UnmarshalText([]byte(id)) != nil { // which no link can name
		return []string{id}
	}
	for _, linked := range r.Linked(person) {
		all = append(all, linked.String())
	}
	return all
}

// HasAdmin reports whether the config or a pairing has made anyone an admin.
func (r Roster) HasAdmin(tx Tx) (bool, error) {
	admins, err := r.Admins(tx)
	return len(admins) > 0, err
}

// An admin by role who has been quiet for longer may have lost the role unnoticed.
const roleAdminsKept = 7 * 24 * time.Hour

// AdminsToTell adds to the named admins those who were one by role when they last used the bot.
func (r Roster) AdminsToTell(tx Tx) ([]rules.Principal, error) {
	admins, err := r.Admins(tx)
	if err != nil || !slices.ContainsFunc(admins, func(p rules.Principal) bool { return p.IsRole() }) {
		return admins, err
	}
	seen, err := tx.Receipts().Admins(time.Now().Add(-roleAdminsKept))
	for _, id := range seen {
		if person := (rules.Principal{}); person.UnmarshalText([]byte(id)) == nil {
			admins = append(admins, person)
		}
	}
	return admins, err
}

// DirectAddresses returns one DM for each of the people who can be written to, which leaves out roles.
// The preferred account is used for those on its platform.
func (g Gate) DirectAddresses(people []rules.Principal, preferred channels.Account) []channels.Address {
	var (
		addresses []channels.Address
		reached   []rules.Principal
	)
	for _, person := range people {
		ids := g.Roster.Linked(person)
		for _, id := range append([]rules.Principal{person}, ids...) {
			account, found := g.Accounts.Get(preferred)
			if !found || id.Platform != preferred.Platform {
				account, found = g.Accounts.On(id.Platform, "")
			}
			if found && !id.IsRole() && !slices.Contains(reached, ids[0]) {
				reached = append(reached, ids[0])
				addresses = append(addresses, channels.Address{Place: channels.Place{Account: account.Channel.Account(), Direct: true}, User: id.ID})
			}
		}
	}
	return addresses
}

// RolesOn returns the ids of a platform's roles or user groups that any setting names.
func (g Gate) RolesOn(platform channels.Platform) []string {
	var roles []string
	principals := slices.Concat(g.Roster.Access.Admins, g.Roster.Access.Members, g.Roster.Access.Moderators)
	for _, agent := range g.Agents.Configured {
		principals = append(principals, agent.Approvers...)
	}
	for _, principal := range principals {
		if principal.IsRole() && principal.Platform == platform {
			roles = append(roles, principal.ID)
		}
	}
	for _, route := range g.Bindings {
		if route.Match.Channel == platform {
			roles = append(roles, route.Match.Roles...)
		}
	}
	slices.Sort(roles)
	return slices.Compact(roles)
}
