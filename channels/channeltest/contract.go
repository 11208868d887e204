package channeltest

import (
	"maps"
	"testing"

	"parley/channels"
)

// Contract runs the tests that every adapter must pass, side by side. Each gets a fresh double from
// setUp. connect makes an adapter for that double, and may be called more than once in a test.
func Contract(
	t *testing.T,
	setUp func(t *testing.T) Service,
	connect func(t *testing.T, service Service, options channels.Options) channels.Channel,
) {
	all := clauses{}
	for _, part := range []clauses{
		receiving(), acknowledging(), sending(), failing(), connecting(),
		pressing(), editing(), transferring(), quoting(), remembering(), ranking(), reading(), locating(), archiving(),
	} {
		maps.Copy(all, part)
	}
	for name, clause := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			clause(t, newTrial(t, setUp(t), connect))
		})
	}
}

// clauses are the contract's tests by name.
type clauses map[string]func(*testing.T, *trial)

// traits are the ways in which the platforms themselves differ.
type traits struct {
	acknowledges   bool // it delivers a message again until the bot confirms it
	quotes         bool // a message can reply to another outside a thread
	opensThreads   bool // the bot can open a thread on a message
	nativeCommands bool // commands have an interface of their own
	spaces         bool // rooms belong to a guild or team
	personas       bool // each message can have its own author name and avatar
	typesAnywhere  bool // the typing sign also shows outside threads
	deletions      bool // the bot is told of a deleted message
	languages      bool // a typed message tells its sender's language, as a command does everywhere
	// roles are the ids of two roles, in the platform's form.
	roles []string
}

var platformTraits = map[channels.Platform]traits{
	channels.Telegram: {acknowledges: true, quotes: true, typesAnywhere: true, languages: true},
	channels.Discord: {
		quotes: true, opensThreads: true, nativeCommands: true, spaces: true, typesAnywhere: true, deletions: true,
		roles: []string{"880000000000000001", "880000000000000002"},
	},
	channels.Slack: {
		acknowledges: true, opensThreads: true, nativeCommands: true, spaces: true, personas: true, deletions: true, languages: true,
		roles: []string{"S0STAFF", "S0ADMINS"},
	},
}

var (
	contractPerson = Person{Number: 1001, Name: "Ada"}
	contractOther  = Person{Number: 1002, Name: "Max"}
	contractBot    = Person{Number: 7, Name: "other_bot", Bot: true}
)
