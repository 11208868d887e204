package machine

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"strings"

	"parley/internal/connector/link"
)

// Options are what a person asks for. What is empty comes from the saved pairing.
type Options struct {
	Gateway, Code, Name string
	Offer
	// Insecure allows http beyond this machine.
	Insecure bool
	// Keyring is the folder in which pairings are saved.
	Keyring string
}

// UsageError is a mistake in the [Options].
type UsageError string

func (e UsageError) Error() string { return string(e) }

func misuse(format string, args ...any) error { return UsageError(fmt.Sprintf(format, args...)) }

// settle returns the pairing that the options mean. It has no credential if the code is yet to be used.
func (o Options) settle() (p pairing, err error) {
	if o.Gateway != "" {
		if o.Gateway, err = gatewayURL(o.Gateway); err != nil {
			return p, err
		}
	}
	if o.Name = strings.ToLower(o.Name); o.Name != "" {
		if err := link.CheckName(o.Name); err != nil {
			return p, misuse("%v", err)
		}
	}
	if p, err = o.choose(); err != nil {
		return p, err
	}
	if p.Insecure = p.Insecure || o.Insecure; !p.Insecure && isExposed(p.Gateway) {
		return p, misuse("%s is not encrypted, so anyone on the way could read your files and take over the connector; "+
			"use https, or --insecure on a network that you trust", p.Gateway)
	}
	if o.Offer != (Offer{}) {
		p.Offer = o.Offer
	}
	p.Offer, err = p.Offer.checked(o.Keyring)
	return p, err
}

func (o Options) choose() (pairing, error) {
	saved, err := keyring(o.Keyring).find(o.Gateway, o.Name)
	if err != nil {
		return pairing{}, err
	}
	if o.Code != "" {
		for _, p := range saved {
			if p.CodeHash == hashOf(o.Code) {
				return p, nil
			}
		}
		if o.Gateway == "" {
			return pairing{}, misuse("a code needs the gateway's URL before it")
		}
		host, _ := os.Hostname() // nameFrom has a name for none
		return pairing{Gateway: o.Gateway, Name: cmp.Or(o.Name, nameFrom(host)), CodeHash: hashOf(o.Code)}, nil
	}
	switch len(saved) {
	case 0:
		return pairing{}, misuse("no such connector is paired here; send /connector add in a DM with the bot, and run the command that it gives you")
	case 1:
		return saved[0], nil
	}
	choices := "several connectors are paired here, so choose one:"
	for _, p := range saved {
		choices += "\n  parley connect " + p.Gateway + " --name " + p.Name
	}
	return pairing{}, UsageError(choices)
}

var unfitInName = regexp.MustCompile(`[^a-z0-9]+`)

func nameFrom(host string) string {
	host, _, _ = strings.Cut(strings.ToLower(host), ".")
	name := strings.TrimLeft(unfitInName.ReplaceAllString(host, "-"), "-0123456789")
	return cmp.Or(strings.TrimRight(name[:min(len(name), link.MaxNameLength)], "-"), "machine")
}

// gatewayURL does not quote what it refuses, which may hold a password.
func gatewayURL(given string) (string, error) {
	address, err := url.Parse(given)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" ||
		address.User != nil || address.RawQuery != "" || address.Fragment != "" {
		return "", misuse("the gateway's URL is one such as https://parley.example.com, with no password, query or fragment")
	}
	return address.Scheme + "://" + strings.ToLower(address.Host) + strings.TrimRight(address.EscapedPath(), "/"), nil
}

// isExposed reports whether what is sent to a gateway leaves this machine in the clear.
func isExposed(gateway string) bool {
	address, err := url.Parse(gateway)
	if err != nil {
		return true
	}
	ip, _ := netip.ParseAddr(address.Hostname()) // a name gives one that is not loopback
	return address.Scheme != "https" && address.Hostname() != "localhost" && !ip.IsLoopback()
}
