package web

import (
	"net/netip"
	"strings"
	"testing"
)

// spellings returns an address, and each way in which IPv6 can carry it.
func spellings(text string) []netip.Addr {
	addr := netip.MustParseAddr(text)
	if !addr.Is4() {
		return []netip.Addr{addr}
	}
	b := addr.As4()
	return []netip.Addr{
		addr,
		netip.MustParseAddr("::ffff:" + text),
		netip.MustParseAddr("64:ff9b::" + text),
		netip.AddrFrom16([16]byte{0x20, 0x02, b[0], b[1], b[2], b[3], 15: 1}),
	}
}

func TestWhichAddressesArePublic(t *testing.T) {
	t.Parallel()
	for want, list := range map[bool]string{
		true: `1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255
			172.15.255.255 172.32.0.0 192.167.255.255 192.169.0.0 198.20.0.0 223.255.255.255 2001:200::1 2606:4700::1`,
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.255.254 168.63.129.16 169.254.169.254
			172.16.0.0 172.31.255.255 192.0.0.192 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 198.19.255.255 198.51.100.1
			203.0.113.1 224.0.0.1 239.255.255.250 240.0.0.1 255.255.255.255
			:: ::1 ::127.0.0.1 ::ffff:0:127.0.0.1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 3fff::1 5f00::1 fc00::1
			fd00:ec2::254 fe80::1 fe80::1%eth0 2606:4700::1%eth0 fec0::1 ff02::1 ff0e::1`,
	} {
		for text := range strings.FieldsSeq(list) {
			for _, addr := range spellings(text) {
				if internet.admits(addr) != want {
					t.Errorf("%s as %s: public is %v", text, addr, !want)
				}
			}
		}
	}
	if thisMachine.admits(netip.Addr{}) {
		t.Error("the zero address is admitted")
	}
}

func TestWhatAListedHostMayLeadTo(t *testing.T) {
	t.Parallel()
	const never = thisMachine + 1
	for least, list := range map[reach]string{
		intranet:    "10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 fd12::1",
		thisMachine: "127.0.0.1 127.0.0.53 ::1",
		never: `169.254.169.254 169.254.170.2 168.63.129.16 100.100.100.200 192.0.0.192 0.0.0.0 224.0.0.1 255.255.255.255 ::
			fe80::1 fe80::a9fe:a9fe fd12::1%eth0 fd00:ec2::254 fd00:ec2::23 fd20:ce::254 fd00:c1::a9fe:a9fe ff02::1`,
	} {
		for text := range strings.FieldsSeq(list) {
			for _, addr := range spellings(text) {
				for r := range never {
					if r.admits(addr) != (r >= least) {
						t.Errorf("%s as %s: reach %d admits it: %v", text, addr, r, r < least)
					}
				}
			}
		}
	}
}
