package web

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"parley/internal/config"
	"parley/internal/web/route"
)

// checkOrigin refuses what another site could make a browser send.
func (s *Server) checkOrigin(r *http.Request) error {
	if r.URL.Path == "/healthz" || r.URL.Path == "/readyz" {
		return nil // a probe may know the gateway by any name
	}
	if r.Method == http.MethodPost && strings.HasPrefix(r.URL.Path, "/hooks/") {
		return nil // it proves itself by a secret that no browser has, and may come through any tunnel
	}
	settings := s.running.Config().Server
	if !knownHost(settings, r.Host) {
		return route.Error(http.StatusForbidden, "the gateway does not answer to this Host; to reach it by that name, set server.publicUrl")
	}
	protection := http.NewCrossOriginProtection()
	if public := publicURL(settings); public.Host != "" {
		// A proxy may have changed the Host that Origin is compared with.
		if err := protection.AddTrustedOrigin(strings.ToLower(public.Scheme + "://" + public.Host)); err != nil {
			return err
		}
	}
	if protection.Check(r) != nil {
		return route.Error(http.StatusForbidden, "the request comes from another site")
	}
	return nil
}

// knownHost lets any address pass: only a name can be pointed at this machine by someone else.
func knownHost(settings config.Server, header string) bool {
	host := (&url.URL{Host: header}).Hostname()
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	listening, _, _ := net.SplitHostPort(settings.Listen) // the config has checked it
	is := func(name string) bool { return name != "" && strings.EqualFold(host, name) }
	return is("localhost") || is(listening) || is(publicURL(settings).Hostname())
}

// publicURL is empty if there is none.
func publicURL(settings config.Server) *url.URL {
	if parsed, err := url.Parse(settings.PublicURL); err == nil {
		return parsed
	}
	return &url.URL{}
}
