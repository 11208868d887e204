package web

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// Settings are those of web_fetch.
type Settings struct {
	// AllowHosts may have private addresses, in the turns of members and admins.
	AllowHosts []Host
}

// Host is a name, an address, or "*." and a domain. With a port it stands for that port alone.
type Host string

// A name ends in a label with a letter first, since resolvers take "10.1" or "0x7f" for an address.
var hostName = regexp.MustCompile(`^(?:\*\.)?(?:[\w-]+\.)*[a-z][\w-]*$`)

// UnmarshalText does not quote the text, which may be a URL with a password.
func (h *Host) UnmarshalText(text []byte) error {
	if strings.ContainsAny(string(text), "/@?#") {
		return errors.New("is a URL or a range of addresses, not a host; write only the name, such as wiki.corp.example or wiki.corp.example:8443")
	}
	name, port := Host(text).split()
	if port != "" {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return errors.New("has no valid port after its colon; write one such as wiki.corp.example:8443, or none to allow every port")
		}
		port = strconv.FormatUint(number, 10)
	}
	domain, wild := strings.CutPrefix(name, "*.")
	if name = canonical(domain); wild {
		name = "*." + name
	}
	switch addr, err := netip.ParseAddr(name); {
	case err == nil && !thisMachine.admits(addr):
		return errors.New("is a link-local, cloud metadata or reserved address, which web_fetch never reaches; remove it")
	case err != nil && !hostName.MatchString(name):
		return errors.New(`is not a host; write one name or address in each entry, such as wiki.corp.example, "*.corp.example" or 10.0.0.5`)
	case wild && isOpenToAll(name[2:]):
		return errors.New(`covers names that anyone can register and point into your network; write a domain of your own, such as "*.corp.example"`)
	}
	if *h = Host(name); port != "" {
		*h = Host(net.JoinHostPort(name, port))
	}
	return nil
}

func (h Host) split() (name, port string) {
	if name, port, err := net.SplitHostPort(string(h)); err == nil {
		return name, cmp.Or(port, "0") // a colon with nothing after it is a mistake
	}
	return strings.Trim(string(h), "[]"), ""
}

// isOpenToAll tells "com" and "github.io" from "corp.example", "internal" and "home.arpa".
func isOpenToAll(domain string) bool {
	suffix, official := publicsuffix.PublicSuffix(domain)
	return suffix == domain && (official || strings.Contains(domain, ".")) && domain != "home.arpa"
}

// canonical gives all spellings of a host one form. It maps a name as net/http does before it dials.
func canonical(host string) string {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.Unmap().String()
	}
	if utf8.RuneCountInString(host) < len(host) {
		var err error
		if host, err = idna.Lookup.ToASCII(host); err != nil {
			return ""
		}
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// reachOf goes by the URL's own host, so listing an address opens it to no name that leads there.
func reachOf(hosts []Host, u *url.URL) reach {
	name, port := canonical(u.Hostname()), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	widest := internet
	for _, host := range hosts {
		switch listed, only := host.split(); {
		case only != "" && only != port:
		case listed == name:
			return thisMachine
		case strings.HasPrefix(listed, "*.") && strings.HasSuffix(name, listed[1:]):
			widest = intranet // many a domain has a "localhost" below it
		}
	}
	return widest
}
