package state

import (
	"time"

	"parley/channels"
)

// Shard is one of the connections on which an account listens. Most accounts have only shard 0 of 1.
type Shard struct {
	Account   channels.Account
	ID, Count int
}

// Coverage is the span during which a shard has missed nothing.
type Coverage struct {
	From, Until time.Time
}

// KnownPlace is one that an account has heard from or spoken in.
type KnownPlace struct {
	channels.Place
	// Space is empty if no message has told it.
	Space string
}

// Listening is what connecting and catching up need to know of each account.
type Listening interface {
	// Coverage is zero for an account that has never been connected.
	Coverage(Shard) (Coverage, error)
	// SetCoverage does nothing for a shard that has been replaced.
	SetCoverage(Shard, Coverage) error
	// Known returns the most recent places first, to within ten minutes.
	Known(account channels.Account, threadsSince time.Time, limit int) ([]KnownPlace, error)

	// Shards returns how many the account has.
	Shards(channels.Account) (int, error)
	// Reshard replaces the account's shards if it has just so many, and some have a coverage. Each new one
	// is covered until the earliest gap of the old ones.
	Reshard(account channels.Account, from, to int) error

	// Note, SetNote and Claim keep an account's [channels.Notes].
	Note(account channels.Account, name string) (string, error)
	SetNote(account channels.Account, name, value string, expires time.Time) error
	Claim(account channels.Account, name string, expires time.Time) (takenUntil time.Time, err error)
}
