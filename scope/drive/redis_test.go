package drive

import (
	"strings"
	"testing"

	"github.com/gomodule/redigo/redis"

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
