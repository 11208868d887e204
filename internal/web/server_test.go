package web

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"parley/channels"
	"parley/channels/telegram"
	"parley/internal/config"
	"parley/internal/gateway"
	"parley/internal/logging"
	"parley/internal/store"
)

const adminToken = "the-admin-token"

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// site is a gateway with its server on loopback.
type site struct {
	*Server
	t       *testing.T
	dir     string
	address net.Addr
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newSite takes more keys for the config's server section, and what is to be done before it serves.
func newSite(t *testing.T, serverKeys string, before ...func(*Server)) *site {
	t.Parallel()
	s := &site{t: t, dir: t.TempDir()}
	cfg := s.configure("token: " + adminToken + ", " + serverKeys)
	db, err := store.OpenMemory(t.Context())
	must(t, err)
	running, err := gateway.Start(t.Context(), cfg, db, logging.New(t.Output(), cfg.Log, nil))
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	s.Server, s.address = NewServer(running), listener.Addr()
	for _, prepare := range before {
		prepare(s.Server)
	}
	served := make(chan error)
	go func() { served <- s.Serve(t.Context(), listener) }()
	t.Cleanup(func() {
		must(t, <-served)
		running.Router.Close()
		must(t, db.Close())
	})
	return s
}

func (s *site) configure(serverKeys string) *config.Config {
	file := filepath.Join(s.dir, "config.yaml")
	must(s.t, os.WriteFile(file, []byte("{log: {level: error}, database: {backend: memory}, agentsApi: {enabled: true}, server: {"+serverKeys+"}}"), 0o600))
	cfg, err := config.Load(file, func(string) (string, bool) { return "", false }, channels.Platforms{telegram.Platform})
	must(s.t, err)
	return cfg
}

type reply struct {
	header http.Header
	body   string
}

// expect sends "METHOD PATH" with headers such as "Host: a", and checks the status and an error's form.
func (s *site) expect(status int, call, body string, headers ...string) reply {
	s.t.Helper()
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, "http://"+s.address.String()+path, strings.NewReader(body))
	must(s.t, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host, request.Close = request.Header.Get("Host"), true
	response, err := (&http.Transport{}).RoundTrip(request)
	must(s.t, err)
	text, err := io.ReadAll(response.Body)
	must(s.t, err)
	must(s.t, response.Body.Close())
	var problem struct{ Detail string }
	if response.StatusCode != status || status >= 400 && (json.Unmarshal(text, &problem) != nil || problem.Detail == "") {
		s.t.Errorf("%s %v: got %d %.200s, want %d", call, headers, response.StatusCode, text, status)
	}
	return reply{response.Header, string(text)}
}

func as(token string) string { return "Authorization: Bearer " + token }

func (s *site) issue(user, rank string) string {
	var issued struct{ Token string }
	answer := s.expect(201, "POST /api/tokens", fmt.Sprintf(`{"user": %q, "rank": %q}`, user, rank), as(adminToken))
	must(s.t, json.Unmarshal([]byte(answer.body), &issued))
	return issued.Token
}

func (s *site) signInWith(token string, headers ...string) (*http.Cookie, string) {
	s.t.Helper()
	cookie, err := http.ParseSetCookie(s.expect(200, "POST /api/session", `{"token": "`+token+`"}`, headers...).header.Get("Set-Cookie"))
	must(s.t, err)
	return cookie, "Cookie: " + cookie.Name + "=" + cookie.Value
}

func TestEveryRouteButAFewNeedsItsToken(t *testing.T) {
	s := newSite(t, "")
	issuedAdmin := s.issue("ann", "admin")
	open := map[string]bool{
		"/healthz": true, "/readyz": true, "/artifacts/{secret}": true, "/api/session": true, "/oauth/connect/{ticket}": true, "/oauth/callback": true,
		"/hooks/{id}": true,
	}
	for _, area := range s.areas() {
		for _, r := range area.routes {
			call := r.Method + " " + pathParameter.ReplaceAllString(r.Path, "x")
			if r.Open && open[r.Path] {
				continue
			}
			s.expect(401, call, "")
			s.expect(401, call, "", as(adminToken+"x"))
			s.expect(401, call, "", as(""))
			if r.OperatorOnly || strings.HasPrefix(r.Path, "/api/operator") || strings.HasPrefix(r.Path, "/api/tokens") {
				s.expect(403, call, "", as(issuedAdmin))
			}
		}
	}
	s.expect(200, "GET /healthz", "")
	s.expect(200, "GET /", "")
	s.expect(401, "GET /api/nothing", "")
	s.expect(404, "GET /api/nothing", "", as(adminToken))
	if allow := s.expect(405, "PATCH /api/agents", "", as(adminToken)).header.Get("Allow"); allow != "GET, POST" {
		t.Errorf("Allow is %q", allow)
	}
}

func TestATokenStandsForItsUserUntilItIsReplacedOrRevoked(t *testing.T) {
	s := newSite(t, "")
	is := func(token, want string) {
		t.Helper()
		if got := s.expect(200, "GET /api/session", "", as(token)).body; strings.TrimSpace(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	is(adminToken, `{"user":"default","rank":"admin","operator":true}`)
	first := s.issue("Ann", "")
	is(first, `{"user":"ann","rank":"guest","operator":false}`)
	second := s.issue("ann", "member")
	is(second, `{"user":"ann","rank":"member","operator":false}`)
	s.expect(401, "GET /api/session", "", as(first))
	s.expect(204, "DELETE /api/tokens/ANN", "", as(adminToken))
	s.expect(401, "GET /api/session", "", as(second))
	s.expect(404, "DELETE /api/tokens/ann", "", as(adminToken))
	for _, body := range []string{`{"user": "Default"}`, `{"user": "telegram:1"}`, `{"user": "../x"}`, `{}`, `{"user": "a", "rank": "root"}`, `[]`, `{`} {
		s.expect(422, "POST /api/tokens", body, as(adminToken))
	}
}

func TestTheLinkSignsABrowserInAndIsGoodForNothingElse(t *testing.T) {
	s := newSite(t, "")
	base, token, _ := strings.Cut(s.link(), "/#token=")
	if base != "http://"+s.address.String() || token == adminToken {
		t.Fatalf("the link is %s", s.link())
	}
	s.expect(401, "GET /api/session", "", as(token))
	s.expect(401, "POST /api/session", `{"token": "`+s.issue("ann", "admin")+`"}`)
	s.expect(401, "POST /api/session", `{}`)
	cookie, sent := s.signInWith(token)
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || cookie.Secure {
		t.Errorf("the cookie is %s", cookie)
	}
	s.expect(200, "GET /api/tokens", "", sent)
	s.expect(200, "GET /api/tokens", "", sent, "Authorization: Basic YTpi")
	s.expect(401, "GET /api/tokens", "", sent, as("wrong"))
	s.expect(204, "DELETE /api/session", "", sent)
	s.expect(401, "GET /api/tokens", "", sent)
}

func TestAnOldLinkSignsNoOneIn(t *testing.T) {
	s := newSite(t, "", func(server *Server) { server.linkExpires = time.Now().Add(-time.Second) })
	_, token, _ := strings.Cut(s.link(), "/#token=")
	s.expect(401, "POST /api/session", `{"token": "`+token+`"}`)
	s.expect(401, "POST /api/session", `{"token": "9`+token+`"}`)
}

func (s *site) link() string {
	link, err := s.SignInLink(s.address)
	if err != nil {
		s.t.Fatal(err)
	}
	return link
}

func TestANewAdminTokenSignsBrowsersOut(t *testing.T) {
	s := newSite(t, "")
	_, sent := s.signInWith(adminToken)
	must(t, s.running.Reload(s.configure("token: another-token")))
	s.expect(401, "GET /api/session", "", sent)
	s.expect(401, "GET /api/session", "", as(adminToken))
	s.expect(200, "GET /api/session", "", as("another-token"))
}

func TestOtherSitesAndHostsAreRefused(t *testing.T) {
	s := newSite(t, `publicUrl: "https://Bots.example/"`)
	if link := s.link(); !strings.HasPrefix(link, "https://Bots.example/#token=") {
		t.Errorf("the link is %s", link)
	}
	cookie, sent := s.signInWith(adminToken, "Origin: https://bots.example")
	if !cookie.Secure {
		t.Errorf("the cookie is %s", cookie)
	}
	for _, host := range []string{"localhost:1", "[::1]:1", "192.0.2.1", "bots.example", "BOTS.example:443"} {
		s.expect(200, "GET /api/session", "", sent, "Host: "+host)
	}
	for _, host := range []string{"other.example", "localhost.other.example", "127.0.0.1.other.example:1", "a.bots.example"} {
		s.expect(403, "GET /api/session", "", as(adminToken), "Host: "+host)
		s.expect(403, "GET /", "", "Host: "+host)
		s.expect(200, "GET /healthz", "", "Host: "+host)
	}
	for _, from := range []string{"Origin: https://other.example", "Origin: null", "Origin: http://127.0.0.1:1", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site"} {
		s.expect(403, "POST /api/tokens", `{"user": "ann"}`, sent, from)
		s.expect(403, "DELETE /api/session", "", sent, from)
	}
	s.expect(401, "GET /api/tokens", "", sent, "Sec-Fetch-Site: same-site")
	s.expect(201, "POST /api/tokens", `{"user": "ann"}`, sent, "Sec-Fetch-Site: same-origin")
}

func TestAnOversizedBodyIsRefusedWithoutWaitingForItsEnd(t *testing.T) {
	s := newSite(t, "")
	for name, rest := range map[string]string{
		"declared": "Content-Length: 1048577\r\n\r\n",
		"chunked":  "Transfer-Encoding: chunked\r\n\r\n100001\r\n" + strings.Repeat(" ", defaultMaxBody+1) + "\r\n",
	} {
		connection, err := net.Dial("tcp", s.address.String())
		must(t, err)
		_, err = io.WriteString(connection, "POST /api/agents HTTP/1.1\r\nHost: localhost\r\n"+as(adminToken)+"\r\n"+rest)
		must(t, err)
		response, err := http.ReadResponse(bufio.NewReader(connection), nil)
		must(t, err)
		must(t, response.Body.Close())
		must(t, connection.Close())
		if response.StatusCode != http.StatusRequestEntityTooLarge {
			t.Errorf("%s: got %s", name, response.Status)
		}
	}
}
