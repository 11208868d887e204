package mcp

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"parley/agents/tools/mcp/oauth"
)

const streamWait = 3 * time.Second

// remoteTransport returns the way to a server at a URL. Its requests go through base, with the settings' headers.
func remoteTransport(settings Settings, base http.RoundTripper) sdk.Transport {
	client := &http.Client{Transport: roundTripper{settings, base}}
	if settings.Transport == SSE {
		return &sdk.SSEClientTransport{Endpoint: settings.URL, HTTPClient: client, MaxEventSize: maxMessageBytes}
	}
	return &sdk.StreamableClientTransport{Endpoint: settings.URL, HTTPClient: client, MaxEventSize: maxMessageBytes}
}

type roundTripper struct {
	settings Settings
	base     http.RoundTripper
}

func (c roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	// A redirect must not take the headers to anyone else.
	if home, err := url.Parse(c.settings.URL); err == nil && home.Scheme == request.URL.Scheme && home.Host == request.URL.Host {
		request = request.Clone(request.Context())
		for name, value := range c.settings.Headers {
			if request.Header.Get(name) == "" {
				request.Header.Set(name, value)
			}
		}
	}
	response, err := c.send(request)
	if receipt, ok := request.Context().Value(receiptKey{}).(*receipt); ok && request.Method == http.MethodPost {
		receipt.note(request, response, err)
	}
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessageBytes)
	}
	return response, nil
}

// send does without the stream of notifications if the server is slow to open it. The SDK would wait
// for that stream before anything else, and whatever became of the context.
func (c roundTripper) send(request *http.Request) (*http.Response, error) {
	if c.settings.Transport == SSE || request.Method != http.MethodGet {
		return c.base.RoundTrip(request)
	}
	ctx, cancel := context.WithCancel(request.Context())
	timeout := time.AfterFunc(streamWait, cancel)
	response, err := c.base.RoundTrip(request.WithContext(ctx))
	if !timeout.Stop() && err != nil {
		return &http.Response{StatusCode: http.StatusMethodNotAllowed, Header: http.Header{}, Body: http.NoBody, Request: request}, nil
	} else if err != nil {
		cancel()
		return nil, err
	}
	response.Body = cancelling{response.Body, cancel}
	return response, nil
}

type cancelling struct {
	io.ReadCloser
	cancel func()
}

func (c cancelling) Close() error {
	defer c.cancel()
	return c.ReadCloser.Close()
}

// receipt tells whether a call was never sent, or was turned away for its session, and so has not begun.
// The SDK's error does not: it is the same for a session that is lost in the middle of a call.
type receipt struct {
	sent, refused, taken atomic.Bool
	// unsigned says that there was no token which the server accepts.
	unsigned atomic.Bool
}

type receiptKey struct{}

func withReceipt(ctx context.Context) (context.Context, *receipt) {
	r := &receipt{}
	return context.WithValue(ctx, receiptKey{}, r), r
}

func (r *receipt) note(request *http.Request, response *http.Response, err error) {
	r.sent.Store(true)
	if err != nil {
		r.unsigned.Store(errors.Is(err, oauth.ErrNoToken))
		return
	}
	// The protocol says 404, but its own reference server answers 400.
	unknown := response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusBadRequest
	if unknown && request.Header.Get("Mcp-Session-Id") != "" {
		r.refused.Store(true)
	} else if response.StatusCode/100 != 3 {
		r.taken.Store(true)
	}
}

func (r *receipt) sessionExpired() bool { return r.refused.Load() && !r.taken.Load() }
