package threads

import (
	"slices"

	"parley/internal/store"
)

// maxDone is how many keys a thread remembers.
const maxDone = 50

// done returns what came of the request that had a key, for a client that never got its answer.
func done(thread store.Thread, key string) (request store.Request, found bool) {
	if at := slices.IndexFunc(thread.Done, func(r store.Request) bool { return r.Key == key }); at >= 0 {
		return thread.Done[at], true
	}
	return request, false
}

func noteDone(thread *store.Thread, request store.Request) {
	if request.Key != "" {
		thread.Done = append(thread.Done[max(len(thread.Done)+1-maxDone, 0):], request)
	}
}
