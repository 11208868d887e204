// Package wire is what the protocols share: a bounded HTTP client, the classification of
// failures, and the rules that make a history valid.
package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"parley/agents/llm"
)

const (
	connectTimeout = 15 * time.Second
	// A reasoning model, or a local one reading a long prompt, is silent for minutes.
	defaultStallTimeout = 3 * time.Minute
	// Keep-alive events would otherwise hold a call open for ever.
	callTimeout  = 30 * time.Minute
	drainTimeout = 500 * time.Millisecond

	// A token takes some 300 bytes in a stream, and the longest answers have 128,000.
	maxStreamBytes = 64 << 20
	maxErrorBytes  = 64 << 10
)

var (
	// The parser's own error would quote a password.
	errNoURL    = errors.New("the provider's baseUrl is not a URL")
	errStalled  = errors.New("the server went silent")
	errTooSlow  = fmt.Errorf("the answer took more than %v", callTimeout)
	errTooLarge = fmt.Errorf("the answer is over %d MiB", maxStreamBytes>>20)
)

// pool serves all models, so that those at one host share connections.
var pool = &http.Client{
	// A redirect would carry the key to a place that nobody configured.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		MaxIdleConnsPerHost: 512,
		WriteBufferSize:     16 << 10, // the prompt and the tools alone are over the default of 4 KiB
		IdleConnTimeout:     90 * time.Second,
		ForceAttemptHTTP2:   true,
		// Without pings, a dead HTTP/2 connection is reused until TCP gives up.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	},
}

// Client makes the requests to one endpoint. The SDKs' own clients would do little more, but link the
// types of their whole APIs: some 30 MB of binary, and a part of every start.
type Client struct {
	// base is nil if the endpoint has no URL.
	base         *url.URL
	key          string
	header       http.Header
	stallTimeout time.Duration
	// request is the body of a model call, which says what a refusal may be about.
	request []byte
	// wantsJSON says that the answer is one document, and no stream.
	wantsJSON bool
}

// NewClient returns the client for an endpoint.
func NewClient(endpoint llm.Endpoint) Client {
	base, _ := url.Parse(endpoint.BaseURL) // each call reports it
	return Client{base: base, key: endpoint.APIKey, stallTimeout: cmp.Or(endpoint.StallTimeout, defaultStallTimeout)}
}

// NewAnthropicClient returns the client for an endpoint that has Anthropic's protocol. Its paths begin with v1.
func NewAnthropicClient(endpoint llm.Endpoint) Client {
	const (
		officialURL = "https://api.anthropic.com"
		// apiVersion is the one that our bodies and events follow.
		apiVersion = "2026-10-21"
	)
	endpoint.BaseURL = Root(endpoint.BaseURL)
	c := NewClient(endpoint)
	c.header = http.Header{"Anthropic-Version": {apiVersion}}
	if endpoint.APIKey != "" && endpoint.BaseURL != officialURL {
		// The key goes as a bearer token, but a compatible server may know only the older header.
		c.header.Set("X-Api-Key", endpoint.APIKey)
	}
	return c
}

// Root returns a base URL without its /v1, if it has one.
func Root(baseURL string) string { return strings.TrimSuffix(strings.TrimRight(baseURL, "/"), "/v1") }

// ForJSON returns the client for calls that are answered with one document.
func (c Client) ForJSON() Client {
	c.wantsJSON = true
	return c
}

// Post sends a body, which is JSON unless header says otherwise, to a path below the endpoint's URL.
// It returns a response only if that is an answer, and bounds it in size and time.
func (c Client) Post(ctx context.Context, path string, header http.Header, body []byte) (*http.Response, error) {
	return c.send(ctx, http.MethodPost, path, header, body)
}

// Fetch reads one JSON document within a time. It posts body, or makes a GET if that is nil.
func Fetch[T any](ctx context.Context, c Client, within time.Duration, path string, body []byte) (document T, err error) {
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	response, err := c.ForJSON().send(ctx, method, path, nil, body)
	if err != nil {
		return document, err
	}
	defer func() { _ = response.Body.Close() }()
	err = json.NewDecoder(response.Body).Decode(&document)
	return document, err
}

func (c Client) send(ctx context.Context, method, path string, header http.Header, body []byte) (*http.Response, error) {
	if c.base == nil {
		return nil, c.unavailable(errNoURL, true)
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return nil, c.unavailable(errNoURL, true)
	}
	request.Header = http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}, "User-Agent": {"Parley"}}
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	maps.Copy(request.Header, c.header)
	maps.Copy(request.Header, header)
	return c.do(request)
}

func (c Client) do(request *http.Request) (*http.Response, error) {
	body, ctx := newGuardedBody(request.Context(), c.stallTimeout)
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	response, err := pool.Do(request.WithContext(ctx))
	if err != nil {
		defer body.release()
		if failed, ok := errors.AsType[*url.Error](err); ok {
			// The URL's path or query may hold a secret.
			err = fmt.Errorf("%s: %w", request.URL.Host, body.explain(failed.Err))
		}
		return nil, c.unavailable(err, !connected.Load())
	}
	body.source = response.Body
	buffered := bufio.NewReaderSize(body, 1) // only to peek
	if response.StatusCode != http.StatusOK || (!c.wantsJSON && startsAsDocument(buffered)) {
		text, _ := io.ReadAll(io.LimitReader(buffered, maxErrorBytes)) // The status alone will do.
		_ = body.Close()
		return nil, c.refusal(response, text)
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{buffered, body}
	return response, nil
}

// startsAsDocument spots JSON or HTML, with which some servers report an error under status 200.
func startsAsDocument(body *bufio.Reader) bool {
	first, err := body.Peek(1)
	return err == nil && (first[0] == '{' || first[0] == '[' || first[0] == '<')
}

// guardedBody ends its request when the server is silent or slow for too long, or sends too much.
type guardedBody struct {
	source       io.ReadCloser
	read         int
	stallTimeout time.Duration
	stall, limit *time.Timer
	cancel       context.CancelCauseFunc
	cause        func() error
}

func newGuardedBody(ctx context.Context, stallTimeout time.Duration) (*guardedBody, context.Context) {
	ctx, cancel := context.WithCancelCause(ctx)
	return &guardedBody{
		stallTimeout: stallTimeout,
		stall:        time.AfterFunc(stallTimeout, func() { cancel(errStalled) }),
		limit:        time.AfterFunc(callTimeout, func() { cancel(errTooSlow) }),
		cancel:       cancel,
		cause:        func() error { return context.Cause(ctx) },
	}, ctx
}

func (b *guardedBody) Read(p []byte) (int, error) {
	if b.read > maxStreamBytes {
		return 0, errTooLarge
	}
	b.stall.Reset(b.stallTimeout)
	n, err := b.source.Read(p)
	b.stall.Stop() // The reader's own slowness is not the server's.
	b.read += n
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.explain(err)
	}
	return n, err
}

// Close first reads what follows the last event, or the connection could not be used again.
func (b *guardedBody) Close() error {
	defer b.release()
	b.stall.Reset(drainTimeout)
	_, _ = io.CopyN(io.Discard, b.source, maxErrorBytes)
	return b.source.Close()
}

func (b *guardedBody) explain(err error) error { return cmp.Or(b.cause(), err) }

func (b *guardedBody) release() {
	b.stall.Stop()
	b.limit.Stop()
	b.cancel(nil)
}
