package config

import (
	"cmp"
	"slices"
	"strings"

	"parley/channels"
)

// A declared account is one that the file has, with or without a token.
type declared struct {
	Account
	// path is its section.
	path string
}

func pathOf(p channels.Descriptor) string { return "channels." + string(p.Name) }

func (r *resolver) accounts() []Account {
	var running []Account
	for _, p := range r.platforms {
		var earlier []declared
		for _, account := range r.declaredOn(p) {
			if r.hasTokens(p, account) {
				r.checkDistinct(p, account, earlier)
				earlier, running = append(earlier, account), append(running, account.Account)
			}
		}
	}
	return running
}

func (r *resolver) declaredOn(p channels.Descriptor) []declared {
	section, list := r.doc.Channels[string(p.Name)], join(pathOf(p), "accounts")
	r.checkNames(list, idsOf(section.Accounts, func(e accountEntry) string { return e.ID }))
	var all []declared
	for i, entry := range section.Accounts {
		entry.APIURL = cmp.Or(entry.APIURL, section.APIURL)
		all = append(all, declared{entry.account(p, entry.ID), item(list, i)})
	}
	own := declared{section.account(p, channels.DefaultAccount), pathOf(p)}
	// The usual variable adds no second bot if a listed account already takes its token or its id.
	taken := slices.ContainsFunc(all, func(listed declared) bool { return listed.Tokens[0] == own.Tokens[0] || listed.ID == own.ID })
	if taken && r.placeOf(join(own.path, p.Tokens[0].Key)).variable {
		clear(section.Tokens)
		clear(own.Tokens)
	}
	all = slices.Insert(all, 0, own)
	for _, account := range all {
		r.checkRooms(p, account)
	}
	return all
}

func (k accountKeys) account(p channels.Descriptor, id string) Account {
	account := Account{ID: channels.Account{Platform: p.Name, ID: id}, APIURL: strings.TrimRight(k.APIURL, "/"), Proxy: k.Proxy, Rules: k.Account}
	for _, token := range p.Tokens {
		account.Tokens = append(account.Tokens, k.Tokens[strings.ToLower(token.Key)])
	}
	return account
}

func (r *resolver) checkRooms(p channels.Descriptor, account declared) {
	list := r.inherited(account.path, pathOf(p), "rooms")
	ids := make([]string, len(account.Rules.Rooms))
	for i, room := range account.Rules.Rooms {
		if ids[i] = room.ID; room.ID == "*" {
			r.fail(join(item(list, i), "id"), `"*" is not a room's id; to admit every room, set groupPolicy: open`)
		}
	}
	r.checkIDs(list, ids)
}

// hasTokens reports whether the account can run.
func (r *resolver) hasTokens(p channels.Descriptor, account declared) bool {
	listed, key := account.path != pathOf(p), func(token channels.Token) string { return join(account.path, token.Key) }
	given := slices.IndexFunc(account.Tokens, func(token string) bool { return token != "" })
	if given < 0 && listed {
		r.warn(account.path, "has no token, so it does not run; set its %s", p.Tokens[0].Key)
	}
	if given < 0 || slices.ContainsFunc(p.Tokens, func(token channels.Token) bool { return r.isRefused(key(token)) }) {
		return false
	}
	for i, token := range p.Tokens {
		for _, other := range p.Tokens {
			if other != token && other.Prefix != "" && strings.HasPrefix(account.Tokens[i], other.Prefix) {
				r.fail(key(token), "is the %s; the %s belongs here", other.Name, token.Label())
				return false
			}
		}
	}
	missing := slices.Index(account.Tokens, "")
	if missing >= 0 {
		token := p.Tokens[missing]
		ways := token.Variable + " or " + key(token)
		if listed {
			ways = "this account's " + token.Key
		}
		r.fail(key(p.Tokens[given]), "%s needs the %s too; set %s", p.Title, token.Label(), ways)
	}
	return missing < 0
}

func (r *resolver) checkDistinct(p channels.Descriptor, account declared, earlier []declared) {
	for _, other := range earlier {
		shared := 0
		for shared < len(p.Tokens) && other.Tokens[shared] != account.Tokens[shared] {
			shared++
		}
		switch {
		case shared == 0:
			r.fail(join(account.path, p.Tokens[0].Key), "is also the token of %s, so each message would be answered twice; give each account its own bot", other.ID)
		case shared < len(p.Tokens):
			token := p.Tokens[shared]
			r.fail(join(account.path, token.Key), "is also the %s of %s, so each would get only some of the messages; give each account its own app", token.Name, other.ID)
		case other.ID == account.ID:
			r.fail(join(account.path, "id"), "%q is already the id of the channel's own token; choose another", account.ID.ID)
		}
	}
}

// checkAccountID checks a reference to an account, on one platform or, if that is empty, on any.
func (r *resolver) checkAccountID(path string, platform channels.Platform, id string) {
	ids := []string{channels.DefaultAccount}
	for _, p := range r.platforms {
		if platform != "" && platform != p.Name {
			continue
		}
		for _, entry := range r.doc.Channels[string(p.Name)].Accounts {
			ids = append(ids, entry.ID)
		}
	}
	// An account that lacks its id has been reported, and may be the one that is meant.
	if id != "" && !slices.Contains(ids, id) && !slices.Contains(ids, "") {
		r.fail(path, "there is no account %s; %s", quote(id), suggestName(id, ids))
	}
}
