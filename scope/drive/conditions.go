package drive

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"parley/scope"
)

// ownFolder holds the objects that are no one's files. Each lasts for a moment.
const ownFolder = ".parley"

// Conditions says which of its requests a store refuses when their If-Match or If-None-Match does not hold.
// Some stores take those headers and ignore them.
type Conditions struct {
	Writes, Deletes bool
}

func text(s string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(s), 0, int64(len(s)))
}

// probe finds out by making requests that ought to be refused.
func (b *bucket) probe(ctx context.Context) (Conditions, error) {
	name := ownFolder + "/probe-" + rand.Text()
	old, err := b.put(ctx, name, text("old"), nil)
	if err != nil {
		return Conditions{}, err
	}
	defer b.tidy(ctx, name)
	var failure error
	ends := func(wanted, err error) bool {
		if err != nil && !errors.Is(err, scope.ErrConflict) && !errors.Is(err, errNotImplemented) {
			failure = err
		}
		return errors.Is(err, wanted)
	}
	put := func(content string, over *scope.Version) error {
		_, err := b.put(ctx, name, text(content), over)
		return err
	}
	var found Conditions
	found.Writes = ends(nil, put("new", &old)) && ends(scope.ErrConflict, put("late", &old)) && ends(scope.ErrConflict, put("again", new(scope.Version)))
	found.Deletes = found.Writes && ends(scope.ErrConflict, b.remove(ctx, name, old))
	return found, failure
}

// tidy deletes one of the drive's own objects, even for a caller that has given up. One that stays does no lasting harm.
func (b *bucket) tidy(ctx context.Context, name string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stallTime)
	defer cancel()
	_ = b.remove(ctx, name, "")
}

const (
	// claimTime is how long a claim may be worked under. After claimExpiry its holder is taken to have died.
	claimTime   = time.Minute
	claimExpiry = 90 * time.Second
)

var (
	errClaimed = errors.New("another node is writing the file; try again in a moment")
	errTooSlow = &outage{reason: "a write took too long", cause: context.DeadlineExceeded}
)

// claimed runs work while no other writer does for the same object, in a store that ignores conditions.
//
// A writer stores a claim and then lists the object's claims. Of two that overlap, the later one to
// store is sure to see the other's, so at most one finds itself alone.
func (b *bucket) claimed(ctx context.Context, name string, work func(context.Context) error) error {
	folder := fmt.Sprintf("%s/claims/%x", ownFolder, sha256.Sum256([]byte(name)))
	pause := &backoff.ExponentialBackOff{InitialInterval: 20 * time.Millisecond, RandomizationFactor: 1, Multiplier: 2, MaxInterval: time.Second}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := b.tryClaim(ctx, folder, work)
		if !errors.Is(err, errClaimed) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(2*claimExpiry))
	return err
}

func (b *bucket) tryClaim(caller context.Context, folder string, work func(context.Context) error) (err error) {
	ctx, cancel := context.WithTimeout(caller, claimTime)
	defer cancel()
	defer func() {
		if errors.Is(err, context.DeadlineExceeded) && caller.Err() == nil {
			err = errTooSlow
		}
	}()
	own := folder + "/" + rand.Text()
	defer b.tidy(ctx, own)
	if _, err := b.put(ctx, own, text("claim"), nil); err != nil {
		return err
	}
	var claims []Object
	for claim, err := range b.list(ctx, folder, Deep) {
		if err != nil {
			return err
		}
		claims = append(claims, claim)
	}
	i := slices.IndexFunc(claims, func(claim Object) bool { return claim.Key == own })
	if i < 0 {
		return errClaimed
	}
	for _, other := range claims {
		// Both times are the store's, so the nodes' clocks play no part.
		if claims[i].Modified.Sub(other.Modified) > claimExpiry {
			b.tidy(ctx, other.Key)
		} else if other.Key != own {
			return errClaimed
		}
	}
	return work(ctx)
}
