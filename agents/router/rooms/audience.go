package rooms

import "parley/channels"

// Reading is all that decides whether a turn may read a room.
type Reading struct {
	// Source is what it would read, and Answer where its answer is posted.
	Source, Answer channels.Room
	// Guest says that the asker is one, and AskerReads that the platform lets them read Source.
	Guest, AskerReads bool
	// Alone says that nobody but the asker sees the answer.
	Alone bool
}

// Allowed reports whether the words would reach nobody who could not read them already.
func (r Reading) Allowed() bool {
	source, answer := r.Source, r.Answer
	switch {
	case source.Place.Direct || source.Place.Account != answer.Place.Account:
		return false
	case source.Place.Chat == answer.Place.Chat:
		return !source.PrivateThread || source.Place.Thread == answer.Place.Thread
	case r.Guest || !r.AskerReads || source.Visibility == channels.Personal:
		return false
	case r.Alone:
		return true
	case source.Visibility != channels.Public || source.PrivateThread:
		return false
	default: // with no space to bound it, a public room is open to all of its platform
		return source.Space == "" || source.Space == answer.Space && !answer.Shared && !answer.Place.Direct
	}
}
