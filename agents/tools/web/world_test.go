package web

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"parley/agents/llm"
	"parley/agents/tools"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// publicIP is only ever a key in a world's routes.
const publicIP = "93.184.216.34"

// world stands in for DNS and the network. Whatever address it is asked for, it connects to nothing
// but a server that the test started.
type world struct {
	t       *testing.T
	fetcher fetcher
	names   map[string][]string
	routes  map[string]net.Addr

	mu     sync.Mutex
	dialed []string
}

// newWorld serves site as example.com, over HTTP and HTTPS.
func newWorld(t *testing.T, site http.HandlerFunc) *world {
	plain, secure := httptest.NewServer(site), httptest.NewTLSServer(site)
	t.Cleanup(plain.Close)
	t.Cleanup(secure.Close)
	roots := x509.NewCertPool()
	roots.AddCert(secure.Certificate())
	w := &world{
		t:      t,
		names:  map[string][]string{"example.com": {publicIP}},
		routes: map[string]net.Addr{publicIP + ":80": plain.Listener.Addr(), publicIP + ":443": secure.Listener.Addr()},
	}
	w.fetcher = fetcher{guard{lookup: w.lookup, dial: w.dial, proxy: http.ProxyURL(nil), tls: &tls.Config{RootCAs: roots}}, 5 * time.Minute}
	return w
}

func (w *world) lookup(_ context.Context, _, host string) (addrs []netip.Addr, err error) {
	for _, addr := range w.names[host] {
		addrs = append(addrs, netip.MustParseAddr(addr))
	}
	if addrs == nil {
		return nil, &net.DNSError{Name: host, Server: "resolver.internal", IsNotFound: true}
	}
	return addrs, nil
}

func (w *world) dial(ctx context.Context, network, address string) (net.Conn, error) {
	w.mu.Lock()
	w.dialed = append(w.dialed, address)
	w.mu.Unlock()
	server, ok := w.routes[address]
	if !ok {
		return nil, errors.New("no route")
	}
	return new(net.Dialer).DialContext(ctx, network, server.String())
}

// wantDialed checks the addresses dialed since it was last called.
func (w *world) wantDialed(want ...string) {
	w.t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(w.dialed, want) {
		w.t.Errorf("dialed %v, want %v", w.dialed, want)
	}
	w.dialed = nil
}

func (w *world) useProxy(address string, server net.Addr) {
	proxy, err := url.Parse(address)
	if err != nil {
		w.t.Fatal(err)
	}
	w.routes[proxy.Host] = server
	w.fetcher.guard.proxy = http.ProxyURL(proxy)
}

func (w *world) fetch(address string) tools.Result {
	return call(w.t, w.fetcher.tool(), fetchArgs{address})
}

func call[A any](t *testing.T, tool tools.Tool, args A) tools.Result {
	return callIn(t, tools.Env{}, tool, args)
}

func callIn[A any](t *testing.T, env tools.Env, tool tools.Tool, args A) tools.Result {
	arguments, err := json.Marshal(args)
	if err != nil {
		t.Fatal(err)
	}
	return tools.NewSet(tool).Run(t.Context(), env, llm.ToolCall{Name: tool.Name, Arguments: string(arguments)})
}

func wantText(t *testing.T, got tools.Result, end string) {
	t.Helper()
	if got.Failed || !strings.HasPrefix(got.Text, untrusted) || !strings.HasSuffix(got.Text, end) {
		t.Errorf("got %.600q, want untrusted text that ends in %q", got.Text, end)
	}
}

func wantFailure(t *testing.T, got tools.Result, part string) {
	t.Helper()
	if !got.Failed || !strings.Contains(got.Text, part) || strings.Contains(got.Text, "secret") || strings.Contains(got.Text, ".internal") {
		t.Errorf("got %.300q, want a failure with %q and nothing private", got.Text, part)
	}
}

func answer(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write([]byte(body))
	}
}
