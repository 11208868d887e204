// Package fresh keeps a platform's answers for as long as a right may rest on them.
package fresh

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const lasts = time.Minute

// Cache is bounded, safe for concurrent use, and starts no goroutine.
type Cache[V any] struct{ answers *lru.Cache[string, answer[V]] }

type answer[V any] struct {
	value V
	asked time.Time
}

// New returns a cache for so many answers.
func New[V any](size int) Cache[V] {
	answers, _ := lru.New[string, answer[V]](size) // it fails only for a size below 1
	return Cache[V]{answers}
}

// Get returns an answer that was asked for within the last minute. An older one never stands in for a failure.
func (c Cache[V]) Get(key string, ask func() (V, error)) (V, error) {
	if known, ok := c.answers.Get(key); ok && time.Since(known.asked) < lasts {
		return known.value, nil
	}
	asked := time.Now()
	value, err := ask()
	if err == nil {
		c.answers.Add(key, answer[V]{value, asked})
	}
	return value, err
}

// Forget is for an answer that the platform says has changed.
func (c Cache[V]) Forget(key string) { c.answers.Remove(key) }
