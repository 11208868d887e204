package channels

import (
	"context"
	"fmt"
	"time"
)

// Sharder is a [Historian] whose platform may want a large bot's events split over several connections.
type Sharder interface {
	// Split returns the shards, which listen in the channel's place. Each process calls it with the same
	// count, whichever of them it listens on: 1 at first, and then that of the last [*ReshardError].
	Split(count int, notes Notes) []Shard
}

// Shard is a [Channel] that listens and catches up in a part of the account's spaces.
type Shard interface {
	Channel
	// Hears reports whether a space's messages arrive here, or for "" those of DMs.
	Hears(space string) bool
}

// Notes are what an account's shards tell each other and its sender, in whichever process. They are stored.
type Notes interface {
	// Get returns "" for a note that is missing or has expired.
	Get(ctx context.Context, name string) (string, error)
	Set(ctx context.Context, name, value string, lasts time.Duration) error
	// Claim takes a name for a while. If it is taken already, wait is for how much longer.
	Claim(ctx context.Context, name string, lasts time.Duration) (wait time.Duration, err error)
}

// ReshardError ends a Listen if the platform wants another number of shards.
type ReshardError struct{ Count int }

func (e *ReshardError) Error() string { return fmt.Sprintf("the platform asks for %d shards", e.Count) }
