package config

import (
	"slices"

	"parley/channels"
)

// DeclaredAccounts returns the accounts with or without a token, and so at least one for each platform.
func (c *Config) DeclaredAccounts() []Account {
	all := slices.Clone(c.Accounts)
	for _, p := range c.Platforms {
		section := c.resolved.Channels[string(p.Name)]
		for _, entry := range section.Accounts {
			listed := entry.account(p, entry.ID)
			if !slices.ContainsFunc(all, func(a Account) bool { return a.ID == listed.ID }) {
				all = append(all, listed)
			}
		}
		if !slices.ContainsFunc(all, func(a Account) bool { return a.ID.Platform == p.Name }) {
			all = append(all, section.account(p, channels.DefaultAccount))
		}
	}
	return all
}
