package drive

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gomodule/redigo/redis"

	"parley/channels/channeltest"
	"parley/internal/drivetest"
)

func TestARedisURLNamesServerUserAndDatabase(t *testing.T) {
	t.Parallel()
	server := drivetest.NewRedis(t)
	if _, err := server.Do("ACL", "SETUSER", "ada", "on", ">p@ss", "+@all"); err != nil {
		t.Fatal(err)
	}
	_, host, _ := strings.Cut(server.URL, "@")
	for address, wanted := range map[string][]string{
		server.URL:                          {"user=default", "db=0"},
		"redis://ada:p%40ss@" + host + "/3": {"user=ada", "db=3"},
		server.URL + "?db=2&client_name=parley&pool_size=5":          {"db=2", "name=parley"},
		"unix://:" + server.Password + "@" + server.Socket + "?db=1": {"flags=U", "db=1"},
	} {
		pool, err := newRedisPool(address)
		if err != nil {
			t.Fatal(address, err)
		}
		conn := pool.Get()
		info, err := redis.String(conn.Do("CLIENT", "INFO"))
		_, _ = pool.Close(), conn.Close()
		for _, want := range wanted {
			if !strings.Contains(info, " "+want+" ") {
				t.Errorf("%s lacks %s: %s %v", address, want, info, err)
			}
		}
	}
}

func TestANegativeRedisDatabaseIsRefused(t *testing.T) {
	if CheckRedisURL("redis://localhost/-1") == nil {
		t.Error("it passes")
	}
}

func TestRedisOverTLSChecksTheCertificate(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	server.StartTLS() // only the handshake matters
	defer server.Close()
	for query, accepted := range map[string]bool{"": false, "?skip_verify=true": true} {
		pool, err := newRedisPool("rediss://" + server.Listener.Addr().String() + query)
		if err != nil {
			t.Fatal(err)
		}
		channeltest.Until(t, "the handshake ends as it should with the query "+query, func() bool { // a busy machine may miss its time limit
			conn, err := pool.GetContext(t.Context())
			_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
			_ = conn.Close()
			return accepted && err == nil || !accepted && untrusted
		})
		_ = pool.Close()
	}
}

func TestAClosedCacheHoldsNothingForACallerThatHasGone(t *testing.T) {
	c, err := newCache("unix://"+t.TempDir()+"/none", "bucket", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	for range 50 { // a select picks at random
		if version, _ := c.get(gone, "key"); version != "" {
			t.Errorf("it has %q", version)
		}
		c.close()
	}
}
