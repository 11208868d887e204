package web

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"sync"
	"testing"
)

// redirector sends a request on to its parameter "to", if it has one.
func redirector(w http.ResponseWriter, r *http.Request) {
	if to := r.FormValue("to"); to != "" {
		http.Redirect(w, r, to, http.StatusFound)
		return
	}
	answer("text/plain", "at "+r.Host)(w, r)
}

func TestTheRealToolRefusesLoopback(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") }))
	defer server.Close()
	wantFailure(t, call(t, Fetch(Settings{}), fetchArgs{server.URL}), "not on the public internet")
}

func TestPrivateAddressesAreNeverDialed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, redirector)
	w.names["inside.test"] = []string{"127.0.0.1"}
	w.names["both.test"] = []string{publicIP, "::1"}
	w.names["2130706433"] = []string{"127.0.0.1"} // as C's resolver reads it
	for _, host := range []string{"127.0.0.1", "[::1]:8080", "[::ffff:127.0.0.1]", "[::1%25lo]", "inside.test", "both.test", "2130706433", "example.com@127.0.0.1"} {
		wantFailure(t, w.fetch("http://"+host), "not on the public internet")
		w.wantDialed()
		wantFailure(t, w.fetch("http://example.com/?to="+url.QueryEscape("https://"+host)), "not on the public internet")
		w.wantDialed(publicIP + ":80")
	}
}

func TestANameThatChangesItsAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, redirector)
	answers := make(chan string, 2)
	answers <- publicIP
	answers <- "127.0.0.1"
	w.fetcher.guard.lookup = func(context.Context, string, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr(<-answers)}, nil
	}
	wantFailure(t, w.fetch("http://example.com/?to=/again"), "not on the public internet")
	w.wantDialed(publicIP + ":80")
}

func TestTheNextAddressIsTried(t *testing.T) {
	t.Parallel()
	w := newWorld(t, redirector)
	w.names["example.com"] = []string{"2606:2800::1", "93.184.216.35", "::ffff:" + publicIP}
	wantText(t, w.fetch("https://example.com"), "at example.com")
	w.wantDialed("93.184.216.35:443", publicIP+":443")
}

// relay joins a proxy's client to the world's server for target.
func (w *world) relay(client net.Conn, target string) {
	defer func() { _ = client.Close() }()
	site, err := w.dial(w.t.Context(), "tcp", target)
	if err != nil {
		return
	}
	var copying sync.WaitGroup
	copying.Go(func() {
		_, _ = io.Copy(site, client)
		_ = site.Close()
	})
	_, _ = io.Copy(client, site)
	_ = client.Close()
	copying.Wait()
}

func (w *world) serveConnect(rw http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") != "Basic bWU6c2VjcmV0" {
		rw.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	if client, _, err := http.NewResponseController(rw).Hijack(); err == nil {
		_, _ = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
		w.relay(client, r.Host)
	}
}

// serveSOCKS takes only IPv4 addresses, and no names.
func (w *world) serveSOCKS(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		var request [10]byte
		_, _ = io.ReadFull(client, request[:3])
		_, _ = client.Write([]byte{5, 0})
		_, _ = io.ReadFull(client, request[:])
		_, _ = client.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		w.relay(client, fmt.Sprintf("%s:%d", net.IP(request[4:8]), int(request[8])<<8|int(request[9])))
	}
}

func TestAProxyIsGivenOnlyCheckedAddresses(t *testing.T) {
	t.Parallel()
	w := newWorld(t, redirector)
	w.names["inside.test"] = []string{"127.0.0.1"}
	plain, secure := httptest.NewServer(http.HandlerFunc(w.serveConnect)), httptest.NewTLSServer(http.HandlerFunc(w.serveConnect))
	defer plain.Close()
	defer secure.Close()
	socks, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() { w.serveSOCKS(socks) })
	defer serving.Wait()
	defer func() { _ = socks.Close() }()

	const proxy = "127.0.0.1:3128"
	for start, server := range map[string]net.Listener{"http://me:secret@": plain.Listener, "https://me:secret@": secure.Listener, "socks5h://": socks} {
		w.useProxy(start+proxy, server.Addr())
		wantText(t, w.fetch("http://example.com/?to=https://example.com"), "at example.com")
		w.wantDialed(proxy, publicIP+":80", proxy, publicIP+":443")
		wantFailure(t, w.fetch("https://example.com/?to=http://inside.test"), "not on the public internet")
		w.wantDialed(proxy, publicIP+":443")
	}
	w.useProxy("http://other:secret@proxy.internal:3128", plain.Listener.Addr())
	wantFailure(t, w.fetch("https://example.com"), "proxy did not connect")
}
