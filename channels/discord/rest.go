package discord

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
	"parley/channels/dial"
)

const (
	requestTimeout = 30 * time.Second
	largestAnswer  = 16 << 20
)

// rest makes requests to Discord, one attempt each.
type rest struct {
	base      string
	token     string
	transport dial.Transport
	pauses    *pauses
	// clockLead is at most how far Discord's clock is ahead of ours, as a time.Duration.
	clockLead atomic.Int64
}

func newREST(base, token string, route dial.Route) *rest {
	return &rest{base: base + "/api/v" + discordgo.APIVersion, token: token, transport: route.Transport(), pauses: newPauses()}
}

// request is one call of the API.
type request struct {
	method, path string
	// body is sent as JSON, and the response is decoded into answer. Either may be nil.
	body, answer any
	// file is uploaded along with body.
	file *channels.File
	// interactionToken is the secret in the path, if there is one.
	interactionToken string
}

// Calls that differ only in the message or the member share a rate limit.
var minorID = regexp.MustCompile(`/(messages|members)/\d+`)

func (r request) route() string {
	path, _, _ := strings.Cut(r.path, "?")
	return r.method + " " + minorID.ReplaceAllString(path, "/$1/*")
}

func (r request) encode() (contentType string, encoded []byte, err error) {
	switch {
	case r.file != nil:
		return uploadOf(r.body, r.file)
	case r.body != nil:
		encoded, err = json.Marshal(r.body)
	}
	return "application/json", encoded, err
}

func (r request) timeout() time.Duration {
	if r.file != nil {
		return transferTimeout
	}
	return requestTimeout
}

// newSession returns a session that neither retries nor logs.
func (r *rest) newSession(transport http.RoundTripper) *discordgo.Session {
	session, _ := discordgo.New("Bot " + r.token) // it never fails
	session.Client = &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	session.MaxRestRetries = 0
	session.ShouldRetryOnRateLimit = false
	session.LogLevel = discordgo.LogError - 1 // its lines quote URLs and payloads
	return session
}

func (r *rest) get(ctx context.Context, path string, answer any) error {
	return r.do(ctx, request{method: http.MethodGet, path: path, answer: answer})
}

// do returns a [*channels.SendError] if the call certainly had no effect. No error holds a token.
func (r *rest) do(ctx context.Context, call request) error {
	if err := r.pauses.wait(ctx, call); err != nil {
		return err
	}
	contentType, encoded, err := call.encode()
	if err != nil {
		return rejected(err)
	}
	ctx, cancel := context.WithTimeout(ctx, call.timeout())
	defer cancel()

	// Each call has its own session, because a session's rate limiter keeps every route for good,
	// and sleeps where no context can wake it.
	response := &exchange{transport: r.transport, byBotToken: call.interactionToken == ""}
	session := r.newSession(response)
	bucket := session.Ratelimiter.LockBucket(call.route())
	data, err := session.RequestWithLockedBucket(call.method, r.base+call.path, contentType, encoded, bucket, 0, discordgo.WithContext(ctx))
	r.pauses.note(call, response.header)
	if date, err := http.ParseTime(response.header.Get("Date")); err == nil {
		r.clockLead.Store(int64(time.Until(date)))
	}
	if err != nil {
		return classify(err, response, r.token, call.interactionToken)
	}
	if call.answer == nil {
		return nil
	}
	if err := json.Unmarshal(data, call.answer); err != nil {
		return fmt.Errorf("reading Discord's answer: %w", err)
	}
	return nil
}

// exchange carries one request. It bounds the response, and keeps what the library's errors omit.
type exchange struct {
	transport http.RoundTripper
	// byBotToken says that a 401 is about the bot's token, not a command's or a link's.
	byBotToken bool
	status     int
	header     http.Header
}

func (e *exchange) RoundTrip(outgoing *http.Request) (*http.Response, error) {
	response, err := e.transport.RoundTrip(outgoing)
	if err != nil {
		return nil, err
	}
	e.status, e.header = response.StatusCode, response.Header
	response.Body = http.MaxBytesReader(nil, response.Body, largestAnswer)
	return response, nil
}
