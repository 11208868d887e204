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
	if _, err := redis.Do("SET", "key", "value"); err != nil {
		t.Fatal(err)
	}
	redis.Stop()
	redis.Start()
	if got, err := redis.Do("STRLEN", "key"); got != int64(len("value")) {
		t.Errorf("got %v, %v", got, err)
	}
}
