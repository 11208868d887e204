package drive

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"
)

const redisConnections = 20

var errRedisURL = errors.New("is not a Redis address; write one such as redis://:password@host:6379/0, or rediss:// for TLS, with the password percent-encoded")

// CheckRedisURL says what is wrong with a URL, without quoting it.
func CheckRedisURL(address string) error {
	_, err := newRedisPool(address)
	return err
}

// newRedisPool connects on first use. The library's own reading of a URL knows neither sockets nor a
// query, and comes only with a connection.
func newRedisPool(text string) (*redis.Pool, error) {
	address, err := url.Parse(text)
	if err != nil {
		return nil, errRedisURL
	}
	network, server := "tcp", net.JoinHostPort(cmp.Or(address.Hostname(), "localhost"), cmp.Or(address.Port(), "6379"))
	query, number := address.Query(), strings.Trim(address.Path, "/")
	if address.Scheme == "unix" && address.Path != "" {
		network, server, number = "unix", address.Path, ""
	} else if address.Scheme != "redis" && address.Scheme != "rediss" {
		return nil, errRedisURL
	}
	database, err := strconv.Atoi(cmp.Or(query.Get("db"), number, "0"))
	if err != nil || database < 0 {
		return nil, errRedisURL
	}
	password, _ := address.User.Password()
	unverified, _ := strconv.ParseBool(query.Get("skip_verify")) // anything else verifies
	options := []redis.DialOption{
		redis.DialUsername(address.User.Username()), redis.DialPassword(password), redis.DialDatabase(database), redis.DialClientName(query.Get("client_name")),
		redis.DialUseTLS(address.Scheme == "rediss"), redis.DialTLSSkipVerify(unverified),
		redis.DialConnectTimeout(cacheTimeout), redis.DialTLSHandshakeTimeout(cacheTimeout),
	}
	return &redis.Pool{
		MaxIdle: redisConnections, IdleTimeout: 30 * time.Minute,
		DialContext: func(ctx context.Context) (redis.Conn, error) {
			return redis.DialContext(ctx, network, server, options...)
		},
		// A server closes idle connections, which must not count as an outage.
		TestOnBorrowContext: func(ctx context.Context, conn redis.Conn, lastUsed time.Time) (err error) {
			if time.Since(lastUsed) > time.Second {
				_, err = redis.DoContext(conn, ctx, "PING")
			}
			return err
		},
	}, nil
}
