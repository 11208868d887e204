package llm

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxRounds = 3
	// A person is waiting, so a longer Retry-After ends the retries, and so do slow failures.
	maxRetryAfter = 10 * time.Second
	retryWindow   = time.Minute

	minCoolDown = 30 * time.Second
	maxCoolDown = 5 * time.Minute
	// successorStays is how soon a model gets another try, whose key may have been given a quota since.
	successorStays = time.Hour
)

// Failover tries models in order of preference. It is safe for concurrent use.
type Failover struct {
	mu      sync.Mutex
	choices []choice
}

// choice is a model, and those that take over if it does not exist or has no quota.
type choice struct {
	models []Model
	// answering is the one to begin with, until its time is up.
	answering            int
	answeringUntil, cool time.Time
}

// NewFailover returns a Failover over choices, the preferred one first. Each is a model and its successors.
func NewFailover(choices ...[]Model) *Failover {
	f := &Failover{}
	for _, models := range choices {
		f.choices = append(f.choices, choice{models: models})
	}
	return f
}

// Preferred returns the model of the first choice.
func (f *Failover) Preferred() Model { return f.choices[0].models[f.start(0)] }

func (f *Failover) start(i int) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	if c := f.choices[i]; c.answering > 0 && time.Now().Before(c.answeringUntil) {
		return c.answering
	}
	return 0
}

// Current returns a model with the limits that its provider tells, where it does.
func Current(ctx context.Context, model Model) Model {
	if inquirer, ok := model.(Inquirer); ok {
		return inquirer.Inquire(ctx)
	}
	return model
}

// Outage is the failure of all models, of which some may yet pass. It wraps an [*Error].
type Outage struct {
	// RetryAfter is the shortest wait that any of those asked for.
	RetryAfter time.Duration
	// Unbilled says that none of the failed calls cost anything.
	Unbilled bool
	Err      error
}

func (o *Outage) Error() string { return o.Err.Error() }
func (o *Outage) Unwrap() error { return o.Err }

// Do calls attempt with one model after another until it succeeds. Once all have failed, it waits
// and goes round again, at most twice, with those whose failure may pass soon. Its error is then an
// [*Outage] or an [*Error]. An error of attempt that is not an [*Error] returns at once.
func (f *Failover) Do(ctx context.Context, attempt func(Model) (Response, error)) (Response, error) {
	failures := make([]*Error, len(f.choices))
	pauses := backoff.ExponentialBackOff{
		InitialInterval: 500 * time.Millisecond, Multiplier: 3, RandomizationFactor: 0.3, MaxInterval: maxRetryAfter,
	}
	unbilled := true
	giveUpAt := time.Now().Add(retryWindow)
	for round, candidates := 1, f.order(); ; round++ {
		var again []int
		pause := pauses.NextBackOff()
		for _, i := range candidates {
			response, err := f.try(ctx, i, attempt)
			failure, ok := errors.AsType[*Error](err)
			if !ok {
				return response, err
			}
			failures[i], unbilled = failure, unbilled && failure.Unbilled
			if failure.mayPass() && failure.RetryAfter <= maxRetryAfter {
				again, pause = append(again, i), max(pause, failure.RetryAfter)
			}
		}
		if len(again) == 0 || round == maxRounds || time.Now().After(giveUpAt) {
			return Response{}, summarize(failures, unbilled)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
		candidates = again
	}
}

// try makes one attempt with a choice, and remembers how it fared. An [*Error] names its model.
func (f *Failover) try(ctx context.Context, i int, attempt func(Model) (Response, error)) (response Response, err error) {
	models, first := f.choices[i].models, f.start(i)
	for at := first; ; at++ {
		if err := ctx.Err(); err != nil {
			return Response{}, err
		}
		response, err = attempt(Current(ctx, models[at]))
		failure, failed := errors.AsType[*Error](err)
		if failed && failure.Failure.Retires() && at+1 < len(models) {
			continue
		}
		f.mu.Lock()
		switch c := &f.choices[i]; {
		case err == nil && at != first:
			c.cool, c.answering, c.answeringUntil = time.Time{}, at, time.Now().Add(successorStays)
		case err == nil:
			c.cool = time.Time{}
		case failed && failure.blamesModel():
			c.cool = time.Now().Add(min(max(failure.RetryAfter, minCoolDown), maxCoolDown))
		}
		f.mu.Unlock()
		if failed {
			named := *failure
			named.Err = fmt.Errorf("%s: %w", models[at].Spec().Name(), failure.Err)
			return response, &named
		}
		return response, err
	}
}

// order puts the choices that failed lately last, so that they are tried only if nothing else works.
func (f *Failover) order() []int {
	f.mu.Lock()
	defer f.mu.Unlock()
	var ready, cooling []int
	for i, c := range f.choices {
		if time.Now().Before(c.cool) {
			cooling = append(cooling, i)
		} else {
			ready = append(ready, i)
		}
	}
	return append(ready, cooling...)
}

// summarize takes its kind from a failure that may pass, or else from the preferred model's. Its text
// tells the operator about every model.
func summarize(failures []*Error, unbilled bool) error {
	chief := failures[0]
	for _, failure := range failures {
		if failure.mayPass() && (!chief.mayPass() || failure.RetryAfter < chief.RetryAfter) {
			chief = failure
		}
	}
	summary := *chief
	summary.Unbilled = unbilled
	for _, failure := range failures {
		if failure != chief {
			summary.Err = fmt.Errorf("%w; %w", summary.Err, failure)
		}
	}
	if chief.mayPass() {
		return &Outage{RetryAfter: chief.RetryAfter, Unbilled: unbilled, Err: &summary}
	}
	return &summary
}

// Retires reports whether a failure says that the key cannot use the model at all.
func (f Failure) Retires() bool { return f == UnknownModel || f == NoQuota }

// blamesModel is false where the fault lies with one request, and says nothing about the next.
func (e *Error) blamesModel() bool {
	return e.mayPass() || e.Failure.Retires() || e.Failure == Unauthorized || e.Failure == OutOfCredit
}

func (e *Error) mayPass() bool { return e.Failure == RateLimited || e.Failure == Unavailable }
