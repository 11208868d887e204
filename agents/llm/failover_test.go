package llm

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

type named struct {
	Model
	id string
}

func (n named) Spec() Spec { return Spec{Provider: "p", ID: n.id} }

func failing(kind Failure, retryAfter time.Duration) error {
	return &Error{Failure: kind, RetryAfter: retryAfter, Err: errors.New("detail")}
}

// try returns the models that were tried, in order, and the time that it took.
func try(ctx context.Context, failover *Failover, errs map[string]error) (tried string, took time.Duration, err error) {
	start := time.Now()
	_, err = failover.Do(ctx, func(model Model) (Response, error) {
		tried += model.Spec().ID
		return Response{}, errs[model.Spec().ID]
	})
	return tried, time.Since(start), err
}

func newPair() *Failover { return NewFailover([]Model{named{id: "a"}}, []Model{named{id: "b"}}) }

func TestFailoverRules(t *testing.T) {
	t.Parallel()
	down, denied := failing(Unavailable, 0), failing(Unauthorized, 0)
	for name, test := range map[string]struct {
		a, b        error
		tried       string
		want        Failure
		least, most time.Duration
	}{
		"success":            {tried: "a"},
		"next model at once": {a: failing(RateLimited, 5*time.Second), tried: "ab"},
		"bounded retries":    {down, down, "ababab", Unavailable, time.Second, 3 * time.Second},
		"permanent ones":     {denied, down, "abbb", Unavailable, time.Second, 3 * time.Second},
		"Retry-After":        {failing(RateLimited, 4*time.Second), denied, "abaa", RateLimited, 8 * time.Second, 8 * time.Second},
		"long Retry-After":   {failing(RateLimited, time.Hour), denied, "ab", RateLimited, 0, 0},
		"none may pass":      {denied, failing(Overflow, 0), "ab", Unauthorized, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			tried, took, err := try(t.Context(), newPair(), map[string]error{"a": test.a, "b": test.b})
			var got Failure
			if failure, ok := errors.AsType[*Error](err); ok {
				got = failure.Failure
				if !strings.Contains(err.Error(), "p/a") || !strings.Contains(err.Error(), "p/b") {
					t.Errorf("%s: %q does not name both models", name, err)
				}
			}
			if _, isOutage := errors.AsType[*Outage](err); isOutage != (got == Unavailable || got == RateLimited) {
				t.Errorf("%s: %v is an outage: %v", name, err, isOutage)
			}
			if tried != test.tried || got != test.want || took < test.least || took > test.most {
				t.Errorf("%s: tried %s in %v and got %v", name, tried, took, err)
			}
		})
	}
}

func TestFailoverRestsAFailingModel(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		failover := newPair()
		expect := func(why, want string, errs map[string]error) {
			if tried, _, err := try(t.Context(), failover, errs); tried != want || err != nil {
				t.Errorf("%s: tried %s, want %s: %v", why, tried, want, err)
			}
		}
		expect("a bad request", "ab", map[string]error{"a": failing(BadRequest, 0)})
		expect("says nothing of the next", "ab", map[string]error{"a": failing(Unavailable, 0)})
		expect("while it rests", "b", nil)
		time.Sleep(minCoolDown)
		expect("after its rest", "ab", map[string]error{"a": failing(Unavailable, 0)})
		expect("as a last resort", "ba", map[string]error{"b": failing(Unavailable, 0)})
		expect("once it has answered", "a", nil)
	})
}

func TestFailoverStopsEarly(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		diskFull, down := errors.New("disk full"), failing(Unavailable, 0)
		if tried, _, err := try(t.Context(), newPair(), map[string]error{"a": diskFull}); tried != "a" || !errors.Is(err, diskFull) {
			t.Errorf("the caller's error: tried %s, got %v", tried, err)
		}

		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		tried, took, err := try(ctx, newPair(), map[string]error{"a": down, "b": down})
		if tried != "ab" || took != time.Millisecond || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("an ended context: tried %s in %v, got %v", tried, took, err)
		}

		attempts := 0
		_, err = NewFailover([]Model{named{id: "a"}}).Do(t.Context(), func(Model) (Response, error) {
			attempts++
			time.Sleep(3 * time.Minute)
			return Response{}, down
		})
		if attempts != 1 || err == nil {
			t.Errorf("a slow failure: %d attempts, got %v", attempts, err)
		}
	})
}

func TestASuccessorTakesOverOnlyFromAModelThatTheKeyCannotUse(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		failover := NewFailover([]Model{named{id: "a"}, named{id: "b"}, named{id: "c"}}, []Model{named{id: "z"}})
		expect := func(why, want, preferred string, errs map[string]error) {
			if tried, _, err := try(t.Context(), failover, errs); tried != want || err != nil || failover.Preferred().Spec().ID != preferred {
				t.Errorf("%s: tried %s, want %s, and prefers %s: %v", why, tried, want, failover.Preferred().Spec().ID, err)
			}
		}
		expect("another failure", "az", "a", map[string]error{"a": failing(BadRequest, 0)})
		expect("no quota, then no model", "abc", "c", map[string]error{"a": failing(NoQuota, 0), "b": failing(UnknownModel, 0)})
		expect("from then on", "c", "c", nil)
		time.Sleep(successorStays)
		expect("after a while", "a", "a", nil)
	})
}
