package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"
)

const (
	// connectTimeLimit is for one address, so that a dead one leaves time for the next.
	connectTimeLimit = 8 * time.Second
	maxHeaderBytes   = 256 << 10
)

var errNotPublic = errors.New("the address is private or otherwise not on the public internet, so it is refused")

// guard is a transport that connects only to public addresses and listed hosts. It looks a name up once
// and dials the very address that it checked, so a name that changes its answer gains nothing.
type guard struct {
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   dialer
	proxy  func(*http.Request) (*url.URL, error)
	tls    *tls.Config
	hosts  []Host
}

func systemGuard(hosts []Host) guard {
	return guard{lookup: net.DefaultResolver.LookupNetIP, dial: new(net.Dialer).DialContext, proxy: http.ProxyFromEnvironment, hosts: hosts}
}

// RoundTrip gives each request, and so each redirect, a connection of its own.
func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	dial := g.dial
	if proxy, err := g.proxy(request); err != nil {
		return nil, errProxy
	} else if proxy != nil {
		dial = tunnel{proxy: proxy, dial: g.dial, tls: g.tls}.open
	}
	transport := &http.Transport{
		// The context that a transport dials with outlives the request.
		DialContext: func(_ context.Context, _, address string) (net.Conn, error) {
			return g.connect(request.Context(), dial, address, g.reach(request))
		},
		TLSClientConfig:        g.tls,
		TLSHandshakeTimeout:    fetchTimeLimit,
		DisableKeepAlives:      true,
		DisableCompression:     true, // readPage bounds both sides of it
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
	return transport.RoundTrip(request)
}

// reach is the internet alone once a redirect has come from a host that is not listed.
func (g guard) reach(request *http.Request) reach {
	if redirect := request.Response; redirect != nil && g.reach(redirect.Request) == internet {
		return internet
	}
	return reachOf(g.hosts, request.URL)
}

func (g guard) connect(ctx context.Context, outward dialer, address string, allowed reach) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addrs, err := g.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	if len(addrs) == 0 || slices.ContainsFunc(addrs, func(addr netip.Addr) bool { return !allowed.admits(addr) }) {
		return nil, errNotPublic
	}
	// IPv4 goes first: where it is missing it fails at once, while broken IPv6 tends to hang.
	slices.SortStableFunc(addrs, func(a, b netip.Addr) int { return cmp.Compare(a.Unmap().BitLen(), b.Unmap().BitLen()) })
	var first error
	for _, addr := range addrs {
		dial := outward
		if !internet.admits(addr) {
			dial = g.dial // to a proxy, a private address may mean another machine
		}
		attempt, cancel := context.WithTimeout(ctx, connectTimeLimit)
		conn, err := dial(attempt, "tcp", net.JoinHostPort(addr.Unmap().String(), port))
		cancel()
		if err == nil {
			return conn, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

func (g guard) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	return g.lookup(ctx, "ip", host)
}
