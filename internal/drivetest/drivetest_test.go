package drivetest_test

import (
	"testing"

	"parley/internal/drivetest"
)

func TestBucketKeepsObjects(t *testing.T) {
	t.Parallel()
	bucket := drivetest.NewServer(t).NewBucket(t)
	bucket.Put("a/b", "text")
	if got := bucket.Objects("a/"); len(got) != 1 || got["a/b"] != "text" {
		t.Errorf("got %v", got)
	}
}

func TestRedisComesBackWithWhatItHeld(t *testing.T) {
	t.Parallel()
	redis := drivetest.NewRedis(t)
	redis.Client.Set(t.Context(), "key", "value", 0)
	redis.Stop()
	redis.Start()
	if got, err := redis.Client.Get(t.Context(), "key").Result(); got != "value" {
		t.Errorf("got %q, %v", got, err)
	}
}
