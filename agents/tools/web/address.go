package web

import (
	"net/netip"
	"slices"
)

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour  = netip.MustParsePrefix("2002::/16")
)

// special lists what is no web site's address, among those of IPv4 and of globalIPv6.
var special = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),        // this network
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
	netip.MustParsePrefix("169.254.0.0/16"),   // link-local, with the clouds' metadata services
	netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
	netip.MustParsePrefix("192.0.2.0/24"),     // documentation
	netip.MustParsePrefix("192.88.99.0/24"),   // 6to4 relays
	netip.MustParsePrefix("198.18.0.0/15"),    // benchmarks
	netip.MustParsePrefix("198.51.100.0/24"),  // documentation
	netip.MustParsePrefix("203.0.113.0/24"),   // documentation
	netip.MustParsePrefix("224.0.0.0/4"),      // multicast
	netip.MustParsePrefix("240.0.0.0/4"),      // reserved, and broadcast
	netip.MustParsePrefix("2001::/23"),        // protocol assignments, with Teredo
	netip.MustParsePrefix("2001:db8::/32"),    // documentation
	netip.MustParsePrefix("3fff::/20"),        // documentation
}

var carrierNAT = netip.MustParsePrefix("100.64.0.0/10") // where Tailscale and other VPNs put their hosts

// metadata lists the clouds' services that hand out credentials at addresses which look like an intranet's.
var metadata = []netip.Prefix{
	netip.MustParsePrefix("100.100.100.200/32"),     // Alibaba
	netip.MustParsePrefix("fd00:ec2::/32"),          // AWS
	netip.MustParsePrefix("fd20:ce::254/128"),       // Google
	netip.MustParsePrefix("fd00:a9fe:a9fe::1/128"),  // Linode
	netip.MustParsePrefix("fd00:c1::a9fe:a9fe/128"), // Oracle
	netip.MustParsePrefix("fd00:42::42/128"),        // Scaleway
}

// reach is how far inside a request may go. Each takes in those before it.
type reach int

const (
	internet reach = iota
	intranet
	thisMachine
)

// admits judges an IPv4 address inside an IPv6 one as itself, since that is where the packets end up.
func (r reach) admits(addr netip.Addr) bool {
	if addr.Zone() != "" {
		return false
	}
	addr = addr.Unmap()
	switch octets := addr.As16(); {
	case nat64.Contains(addr):
		addr = netip.AddrFrom4([4]byte(octets[12:]))
	case sixToFour.Contains(addr):
		addr = netip.AddrFrom4([4]byte(octets[2:6]))
	}
	holds := func(block netip.Prefix) bool { return block.Contains(addr) }
	switch {
	case slices.ContainsFunc(metadata, holds):
		return false
	case addr.IsLoopback():
		return r >= thisMachine
	case addr.IsPrivate(), holds(carrierNAT):
		return r >= intranet
	}
	return (addr.Is4() || holds(globalIPv6)) && !slices.ContainsFunc(special, holds)
}
