package web

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"parley/agents/llm"
	"parley/agents/tools"
	"parley/scope"
)

func listed(t *testing.T, entries ...string) []Host {
	t.Helper()
	hosts := make([]Host, len(entries))
	for i, entry := range entries {
		if err := hosts[i].UnmarshalText([]byte(entry)); err != nil {
			t.Fatalf("%s %v", entry, err)
		}
	}
	return hosts
}

func TestEntriesThatAreNoHosts(t *testing.T) {
	t.Parallel()
	for want, entries := range map[string][]string{
		"is a URL":        {"https://wiki.corp.example", "wiki.corp.example/", "me:secret@wiki", "10.0.0.0/8"},
		"no valid port":   {"wiki:", "wiki:0", "wiki:http", "wiki:65536", "wiki:*"},
		"never reaches":   {"169.254.169.254", "[::ffff:169.254.169.254]:80", "fe80::1", "fd00:ec2::254", "0.0.0.0"},
		"is not a host":   {"*", "*.", "wiki*", "a.*.example", ".corp.example", "a, b", "10.0.0.*", "*.0.0.5", "10.1", "0x7f000001", "wiki.."},
		"anyone can regi": {"*.com", "*.CO.UK.", "*.github.io"},
	} {
		for _, entry := range entries {
			if err := new(Host).UnmarshalText([]byte(entry)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
				t.Errorf("%s: got %v, want %q", entry, err, want)
			}
		}
	}
}

func TestWhichURLsNameAListedHost(t *testing.T) {
	t.Parallel()
	hosts := listed(t, "Wiki.Example.", "git.example:08443", "tls.example:443", "*.Corp.example", "*.lan", "*.home.arpa", "10.0.0.5", "[FD12:0::1]:80", "fd12::2", "bücher.example")
	for want, addresses := range map[reach]string{
		thisMachine: `http://wiki.example https://WIKI.example.:9/a https://git.example:8443 https://tls.example http://10.0.0.5:81
			http://[::ffff:10.0.0.5] http://[fd12::1] http://[fd12::2]:9 http://BÜCHER.example http://xn--bcher-kva.example`,
		intranet: "http://a.corp.example http://a.b.CORP.example.:8080 http://nas.lan",
		internet: `https://git.example http://tls.example http://corp.example http://evilcorp.example http://a.corp.example.test
			http://a.wiki.example http://wiki.example@other.test http://other.test/#.corp.example http://wİki.example https://[fd12::1] http://10.0.0.50`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if parsed, err := url.Parse(address); err != nil || reachOf(hosts, parsed) != want {
				t.Errorf("%s is not of reach %d: %v", address, want, err)
			}
		}
	}
}

// insideIP is only ever a key in a world's routes, like publicIP.
const insideIP = "10.0.0.5"

func newIntranet(t *testing.T, site http.HandlerFunc) *world {
	w := newWorld(t, site)
	w.routes[insideIP+":80"] = w.routes[publicIP+":80"]
	for _, name := range []string{"wiki.test", "git.corp.test", "unlisted.test"} {
		w.names[name] = []string{insideIP}
	}
	w.names["localhost.corp.test"] = []string{"127.0.0.1"}
	w.fetcher.guard.hosts = listed(t, "wiki.test:80", "*.corp.test")
	return w
}

func (w *world) fetchAsMember(address string) tools.Result {
	return callIn(w.t, tools.Env{Rank: scope.Member}, w.fetcher.tool(), fetchArgs{address})
}

func TestOnlyMembersAndAdminsReachAListedHost(t *testing.T) {
	t.Parallel()
	w := newIntranet(t, redirector)
	for _, env := range []tools.Env{{Rank: scope.Member}, {Rank: scope.Admin}} {
		wantText(t, callIn(t, env, w.fetcher.tool(), fetchArgs{"http://wiki.test"}), "at wiki.test")
		w.wantDialed(insideIP + ":80")
	}
	for _, env := range []tools.Env{{Rank: scope.Guest}, {Rank: scope.Member, Hook: true}} {
		wantFailure(t, callIn(t, env, w.fetcher.tool(), fetchArgs{"http://wiki.test"}), "not on the public internet")
		w.wantDialed()
	}
}

func TestRedirectsWidenNothing(t *testing.T) {
	t.Parallel()
	w := newIntranet(t, func(rw http.ResponseWriter, r *http.Request) {
		if r.Referer() != "" {
			t.Errorf("%s was told of %s", r.Host, r.Referer())
		}
		redirector(rw, r)
	})
	const inside, outside = insideIP + ":80", publicIP + ":80"
	wantText(t, w.fetchAsMember("http://wiki.test/?to=http://git.corp.test/?to=http://example.com"), "at example.com")
	w.wantDialed(inside, inside, outside)
	for address, dialed := range map[string][]string{
		"http://example.com/?to=http://wiki.test":                      {outside},
		"http://wiki.test/?to=http://example.com/?to=http://wiki.test": {inside, outside},
		"http://wiki.test/?to=http://unlisted.test":                    {inside},
		"http://wiki.test/?to=http://wiki.test:8080":                   {inside},
		"http://wiki.test/?to=http://localhost.corp.test":              {inside},
	} {
		wantFailure(t, w.fetchAsMember(address), "not on the public internet")
		w.wantDialed(dialed...)
	}
}

func TestAPrivateAddressIsNotSentToTheProxy(t *testing.T) {
	t.Parallel()
	w := newIntranet(t, redirector)
	const proxy = "127.0.0.1:3128"
	w.useProxy("http://"+proxy, w.routes[publicIP+":80"])
	wantText(t, w.fetchAsMember("http://wiki.test"), "at wiki.test")
	w.wantDialed(insideIP + ":80")
}

func TestAListedHostsPageIsPrivate(t *testing.T) {
	t.Parallel()
	set := tools.NewSet(Fetch(Settings{listed(t, "wiki.test")}))
	for arguments, want := range map[string]bool{`{"url":" http://WIKI.test/a"}`: true, `{"url":"http://example.com"}`: false, `{`: false} {
		if set.Private(llm.ToolCall{Name: "web_fetch", Arguments: arguments}) != want {
			t.Errorf("%s: want %v", arguments, want)
		}
	}
}
