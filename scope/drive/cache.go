package drive

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gomodule/redigo/redis"
	"golang.org/x/sync/semaphore"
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
	pool *redis.Pool
	// inUse bounds the connections. The pool's own waiting panics at a context that has ended, once the pool is closed.
	inUse  *semaphore.Weighted
	prefix string
	// pausedUntil is in Unix nanoseconds.
	pausedUntil atomic.Int64
	logger      *slog.Logger
	warnings    rate.Sometimes
}

func newCache(address, bucket string, logger *slog.Logger) (*cache, error) {
	pool, err := newRedisPool(address)
	if err != nil {
		return nil, err
	}
	return &cache{
		pool: pool, inUse: semaphore.NewWeighted(redisConnections), prefix: "parley:" + bucket + ":",
		logger: logger, warnings: rate.Sometimes{Interval: 10 * time.Minute},
	}, nil
}

func lifetime(key string) time.Duration {
	if parts := strings.SplitN(key, "/", 4); len(parts) == 4 && parts[2] == "memory" {
		return memoryLifetime
	}
	return workspaceLifetime
}

// do runs a command on a key, and returns its reply if that is a value.
func (c *cache) do(ctx context.Context, command, key string, args ...any) ([]byte, error) {
	if err := c.inUse.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.inUse.Release(1)
	conn, err := c.pool.GetContext(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }() // it fails only as the command has
	reply, err := redis.DoContext(conn, ctx, command, append([]any{c.prefix + key}, args...)...)
	value, _ := reply.([]byte)
	return value, err
}

// try leaves Redis alone for a while after it has failed.
func (c *cache) try(caller context.Context, command, key string, args ...any) []byte {
	if c == nil || time.Now().UnixNano() < c.pausedUntil.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(caller, cacheTimeout)
	defer cancel()
	value, err := c.do(ctx, command, key, args...)
	if err != nil && caller.Err() == nil {
		c.pausedUntil.Store(time.Now().Add(cachePause).UnixNano())
		c.warnings.Do(func() {
			c.logger.Warn("the drive's cache is unavailable, so files are read from the bucket", "error", err)
		})
	}
	return value
}

// get returns an empty version if it has nothing.
func (c *cache) get(ctx context.Context, key string) (version scope.Version, content []byte) {
	if before, after, found := bytes.Cut(c.try(ctx, "GET", key), []byte("\n")); found {
		return scope.Version(before), after
	}
	return "", nil
}

func (c *cache) fill(ctx context.Context, key string, version scope.Version, content []byte) {
	if c != nil {
		c.try(ctx, "SET", key, append([]byte(version+"\n"), content...), "PX", lifetime(key).Milliseconds())
	}
}

func (c *cache) invalidate(ctx context.Context, key string) { c.try(ctx, "DEL", key) }

func (c *cache) close() {
	if c != nil {
		_ = c.pool.Close() // nothing in it is of value
	}
}
