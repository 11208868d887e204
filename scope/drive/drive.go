// Package drive keeps the files of people, rooms and sessions in an S3-compatible store, with an
// optional cache in Redis. File tools work on the objects themselves. A command works on a local copy,
// which is synced before and after it.
package drive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"log/slog"
	"time"

	"golang.org/x/sync/semaphore"

	"parley/scope"
)

// Drive is the [scope.Drive] of a bucket. Its errors hold no key, and a missing object is [fs.ErrNotExist].
type Drive struct {
	// stateDir holds this node's local copies.
	stateDir string
	bucket   *bucket
	cache    *cache
	// conditions are nil until the first write has found them out.
	conditions *Conditions
	probing    *semaphore.Weighted // guards conditions
}

// Object describes one thing on a [Drive].
type Object struct {
	Key string
	// Folder says that Key is only the common beginning of other keys.
	Folder   bool
	Size     int64
	Version  scope.Version
	Modified time.Time
}

// Depth is how far [Drive.List] looks.
type Depth int

// The depths.
const (
	// Shallow is a folder's own objects and folders.
	Shallow Depth = iota
	// Deep is the objects at any depth, and no folders.
	Deep
)

// transfersAtOnce is how many objects one task moves or deletes side by side.
const transfersAtOnce = 16

// New returns the drive of a bucket. It connects to nothing before it is used.
func New(settings Settings, stateDir string, logger *slog.Logger) (d *Drive, err error) {
	d = &Drive{stateDir: stateDir, probing: semaphore.NewWeighted(1)}
	if d.bucket, err = newBucket(settings.S3, logger); err != nil {
		return nil, fmt.Errorf("drive.s3: %w", err)
	}
	if settings.RedisURL != "" {
		if d.cache, err = newCache(settings.RedisURL, settings.S3.Bucket, logger); err != nil {
			return nil, fmt.Errorf("drive.redisUrl: %w", err)
		}
	}
	return d, nil
}

// Close ends the drive's connections.
func (d *Drive) Close() {
	d.bucket.transport.CloseIdleConnections()
	d.cache.close()
}

// Stat describes an object.
func (d *Drive) Stat(ctx context.Context, key string) (Object, error) {
	return d.bucket.stat(ctx, key)
}

// List yields what a folder holds, in no particular order. An error is the last thing that it yields.
func (d *Drive) List(ctx context.Context, folder string, depth Depth) iter.Seq2[Object, error] {
	return d.bucket.list(ctx, folder, depth)
}

// Open reads an object. If the caller has just learnt its version, that one may come from the cache.
func (d *Drive) Open(ctx context.Context, key string, known scope.Version) (io.ReadCloser, Object, error) {
	cached, content := d.cache.get(ctx, key)
	if cached != "" && known == "" {
		now, err := d.bucket.stat(ctx, key)
		if err != nil {
			return nil, now, err
		}
		known = now.Version
	}
	if cached != "" && cached == known {
		return io.NopCloser(bytes.NewReader(content)), Object{Key: key, Size: int64(len(content)), Version: cached}, nil
	}
	body, object, err := d.bucket.open(ctx, key)
	if err != nil || d.cache == nil || object.Size < 0 || object.Size > maxCachedBytes {
		return body, object, err
	}
	defer func() { _ = body.Close() }() // it was only read
	if content, err = io.ReadAll(body); err != nil {
		return nil, object, err
	}
	d.cache.fill(ctx, key, object.Version, content)
	return io.NopCloser(bytes.NewReader(content)), object, nil
}

// Put stores an object in place of a version, or as a new one if that is empty. If the drive has
// anything else, it fails with [scope.ErrConflict].
func (d *Drive) Put(ctx context.Context, key string, content *io.SectionReader, over scope.Version) (scope.Version, error) {
	defer d.cache.invalidate(ctx, key)
	written, err := d.put(ctx, key, content, over)
	if over == "" {
		err = d.bucket.explain(ctx, key, err)
	}
	return written, err
}

func (d *Drive) put(ctx context.Context, key string, content *io.SectionReader, over scope.Version) (written scope.Version, err error) {
	conditions, err := d.conditionsOfStore(ctx)
	if err != nil {
		return "", err
	}
	if conditions.Writes {
		return d.bucket.put(ctx, key, content, &over)
	}
	err = d.bucket.claimed(ctx, key, func(ctx context.Context) error {
		if now, err := d.versionOf(ctx, key); err != nil || now != over {
			return cmp.Or(err, scope.ErrConflict)
		}
		written, err = d.bucket.put(ctx, key, content, nil)
		return err
	})
	return written, err
}

// Remove deletes a version of an object, or any if that is empty. Another version is
// [scope.ErrConflict], and a missing object is no error.
func (d *Drive) Remove(ctx context.Context, key string, version scope.Version) error {
	defer d.cache.invalidate(ctx, key)
	if version == "" {
		return d.bucket.remove(ctx, key, "")
	}
	lookAndRemove := func(ctx context.Context) error {
		if now, err := d.versionOf(ctx, key); err != nil || now == "" {
			return err
		} else if now != version {
			return scope.ErrConflict
		}
		return d.bucket.remove(ctx, key, "")
	}
	switch conditions, err := d.conditionsOfStore(ctx); {
	case err != nil:
		return err
	case conditions.Deletes:
		if err := d.bucket.remove(ctx, key, version); !errors.Is(err, scope.ErrConflict) {
			return err
		}
		// Some stores say the same of an object that is gone.
		if now, err := d.versionOf(ctx, key); err != nil || now == "" {
			return err
		}
		return scope.ErrConflict
	case conditions.Writes:
		return lookAndRemove(ctx)
	default:
		return d.bucket.claimed(ctx, key, lookAndRemove)
	}
}

// versionOf returns an empty one for a missing object.
func (d *Drive) versionOf(ctx context.Context, key string) (scope.Version, error) {
	object, err := d.bucket.stat(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return object.Version, err
}

func (d *Drive) conditionsOfStore(ctx context.Context) (Conditions, error) {
	if err := d.probing.Acquire(ctx, 1); err != nil {
		return Conditions{}, err
	}
	defer d.probing.Release(1)
	if d.conditions != nil {
		return *d.conditions, nil
	}
	found, err := d.bucket.probe(ctx)
	if err != nil {
		return found, err
	}
	if d.conditions = &found; !found.Writes {
		d.bucket.logger.Info("the drive's store ignores conditional writes, so writers take turns by claims, which is slower")
	}
	return found, nil
}

// CheckBucket lists, writes and deletes, and says what conditions the store heeds. Its error is for the operator.
func (d *Drive) CheckBucket(ctx context.Context) (found Conditions, err error) {
	for _, err = range d.bucket.list(ctx, ownFolder, Shallow) {
		break
	}
	if err == nil {
		found, err = d.bucket.probe(ctx)
	}
	if down, ok := errors.AsType[*outage](err); ok {
		err = fmt.Errorf("%s: %w", down.reason, down.cause)
	}
	return found, err
}

// CheckCache reports whether Redis, if there is one, takes a value.
func (d *Drive) CheckCache(ctx context.Context) error {
	if d.cache == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, cachePause)
	defer cancel()
	_, err := d.cache.do(ctx, "SET", ownFolder, "", "PX", cachePause.Milliseconds())
	return err
}
