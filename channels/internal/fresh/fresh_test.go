package fresh

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnAnswerLastsAMinuteFromWhenItWasAskedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, outage := New[string](1), errors.New("down")
		failing := func() (string, error) { return "", outage }
		_, _ = cache.Get("room", func() (string, error) { time.Sleep(20 * time.Second); return "public", nil })
		time.Sleep(39 * time.Second)
		if got, err := cache.Get("room", failing); got != "public" || err != nil {
			t.Errorf("within the minute: %q, %v", got, err)
		}
		time.Sleep(time.Second)
		if got, err := cache.Get("room", failing); got != "" || !errors.Is(err, outage) {
			t.Errorf("after it: %q, %v", got, err)
		}
	})
}
