package llm

import (
	"errors"
	"time"
)

// Failure is the kind of a failed model call.
type Failure string

// The kinds of failure. A provider classifies each error once, and nothing else reads its text.
const (
	RateLimited    Failure = "rate-limited"
	Unavailable    Failure = "unavailable" // 5xx, no connection, or a stream that broke or stalled
	Unauthorized   Failure = "unauthorized"
	OutOfCredit    Failure = "out-of-credit"
	UnknownModel   Failure = "unknown-model"
	NoQuota        Failure = "no-quota" // the key's plan has no quota at all for this model
	NoTools        Failure = "no-tools" // the request may pass without its tools
	NoAnswer       Failure = "no-answer"
	CallAsText     Failure = "call-as-text"    // the answer is the markup of a tool call
	Overflow       Failure = "overflow"        // the request exceeds the context window
	StaleReasoning Failure = "stale-reasoning" // the request may pass without its earlier reasoning
	NoImages       Failure = "no-images"       // the request may pass without its images
	BadRequest     Failure = "bad-request"
)

// Error is a failed model call. Its text is for the operator, and never holds the API key.
type Error struct {
	Failure Failure
	// RetryAfter is the wait that the provider asked for, if it did.
	RetryAfter time.Duration
	// MaxOutputTokens, unless it is 0, is an output limit with which the same request may pass. The
	// provider has named it as what the balance, the rate limit or the model allows.
	MaxOutputTokens int
	// Unbilled says that the provider refused the call outright, or was never reached.
	Unbilled bool
	// Early says that it took the call, and gave up before it had begun to answer.
	Early bool
	Err   error
}

func (e *Error) Error() string { return string(e.Failure) + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// IsUnbilled reports whether a failed call certainly cost nothing. One that broke off, timed out or
// was cancelled may have been charged for.
func IsUnbilled(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Unbilled
}

// MissingKeyError says that a provider needs an API key and has none.
type MissingKeyError struct {
	Provider string
	Variable string // of the environment
}

func (e *MissingKeyError) Error() string {
	return "the provider " + e.Provider + " has no API key: set " + e.Variable
}
