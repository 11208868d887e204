package drive

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
	"golang.org/x/time/rate"

	"parley/scope"
)

const (
	workspaceLifetime = 5 * time.Minute
	memoryLifetime    = 10 * time.Minute
	maxCachedBytes    = 1 << 20
	// cacheTimeout is all that a Redis which hangs costs, once in every cachePause.
	cacheTimeout = 500 * time.Millisecond
	cachePause   = 5 * time.Second
)

// cache holds contents in Redis, each with its version. Whoever reads one has that version from the
// bucket, so neither a late fill nor a missed invalidation can make anything stale. A nil cache holds nothing.
type cache struct {
	// client connects on first use.
	client func() *redis.Client
	used   atomic.Bool
	prefix string
	// pausedUntil is in Unix nanoseconds.
	pausedUntil atomic.Int64
	logger      *slog.Logger
	warnings    rate.Sometimes
}

// silenceRedis keeps the library from writing each failed dial to standard error.
var silenceRedis = sync.OnceFunc(logging.Disable)

func newCache(address, bucket string, logger *slog.Logger) (*cache, error) {
	options, err := redisOptions(address)
	if err != nil {
		return nil, err
	}
	options.ContextTimeoutEnabled, options.DialTimeout, options.MaxRetries, options.DialerRetries = true, cacheTimeout, -1, 1
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	c := &cache{prefix: "parley:" + bucket + ":", logger: logger, warnings: rate.Sometimes{Interval: 10 * time.Minute}}
	c.client = sync.OnceValue(func() *redis.Client {
		silenceRedis()
		c.used.Store(true)
		return redis.NewClient(options)
	})
	return c, nil
}

func lifetime(key string) time.Duration {
	if parts := strings.SplitN(key, "/", 4); len(parts) == 4 && parts[2] == "memory" {
		return memoryLifetime
	}
	return workspaceLifetime
}

// try leaves Redis alone for a while after it has failed.
func (c *cache) try(caller context.Context, command func(context.Context, *redis.Client) error) {
	if c == nil || time.Now().UnixNano() < c.pausedUntil.Load() {
		return
	}
	ctx, cancel := context.WithTimeout(caller, cacheTimeout)
	defer cancel()
	if err := command(ctx, c.client()); err != nil && !errors.Is(err, redis.Nil) && caller.Err() == nil {
		c.pausedUntil.Store(time.Now().Add(cachePause).UnixNano())
		c.warnings.Do(func() {
			c.logger.Warn("the drive's cache is unavailable, so files are read from the bucket", "error", err)
		})
	}
}

// get returns an empty version if it has nothing.
func (c *cache) get(ctx context.Context, key string) (version scope.Version, content []byte) {
	c.try(ctx, func(ctx context.Context, client *redis.Client) error {
		value, err := client.Get(ctx, c.prefix+key).Bytes()
		if before, after, found := bytes.Cut(value, []byte("\n")); found && err == nil {
			version, content = scope.Version(before), after
		}
		return err
	})
	return version, content
}

func (c *cache) fill(ctx context.Context, key string, version scope.Version, content []byte) {
	c.try(ctx, func(ctx context.Context, client *redis.Client) error {
		return client.Set(ctx, c.prefix+key, append([]byte(version+"\n"), content...), lifetime(key)).Err()
	})
}

func (c *cache) invalidate(ctx context.Context, key string) {
	c.try(ctx, func(ctx context.Context, client *redis.Client) error { return client.Del(ctx, c.prefix+key).Err() })
}

func (c *cache) close() {
	if c != nil && c.used.Load() {
		_ = c.client().Close() // nothing in it is of value
	}
}
