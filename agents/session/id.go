package session

import (
	"crypto/rand"
	"encoding/hex"
	"sync"
)

// ID names a session. It is no secret, and grants nothing.
type ID string

// seriesLength is how many ids in a row begin alike. Their sessions then share pages in the database's
// indexes, so that a commit writes no more of them as sessions grow in number.
const seriesLength = 128

var series struct {
	sync.Mutex
	start [2]byte
	left  int
}

// NewID returns "session_" and 12 random hex digits, of which the first 4 are those of a series.
func NewID() ID {
	var random [6]byte
	_, _ = rand.Read(random[:]) // documented never to fail
	series.Lock()
	defer series.Unlock()
	if series.left == 0 {
		series.start, series.left = [2]byte(random[:]), seriesLength
	}
	series.left--
	copy(random[:], series.start[:])
	return ID("session_" + hex.EncodeToString(random[:]))
}
