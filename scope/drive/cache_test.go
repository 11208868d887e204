package drive_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	redigo "github.com/gomodule/redigo/redis"

	"parley/channels/channeltest"
	"parley/internal/drivetest"
)

var cacheTests = map[string]func(*rig){
	"the cache is filled and invalidated": cacheLifetimes,
	"a missed invalidation is harmless":   missedInvalidation,
	"a late fill is harmless":             lateFill,
	"a Redis that hangs is passed over": func(r *rig) {
		silent, err := net.Listen("tcp", "127.0.0.1:0") // which accepts, and never answers
		r.must(err)
		defer func() { r.must(silent.Close()) }()
		r.redisURL = "redis://" + silent.Addr().String()
		n := r.node()
		n.write("f", "text")
		r.equal(n.read("f"), "text")
	},
}

func (r *rig) withRedis() *drivetest.Redis {
	redis := drivetest.NewRedis(r)
	r.redisURL = redis.URL
	return redis
}

// lifetime is negative for a key that Redis lacks.
func (r *rig) lifetime(redis *drivetest.Redis, key string) time.Duration {
	seconds, err := redigo.Int(redis.Do("TTL", "parley:"+r.bucket.Name+":"+key))
	r.must(err)
	return time.Duration(seconds) * time.Second
}

// cached reads until Redis has a key, since a busy machine can make a node pass it over, and returns its lifetime.
func (r *rig) cached(redis *drivetest.Redis, key string, read func()) (left time.Duration) {
	channeltest.Until(r, key+" is cached", func() bool {
		read()
		left = r.lifetime(redis, key)
		return left > 0
	})
	return left
}

func cacheLifetimes(r *rig) {
	redis := r.withRedis()
	one, two := r.node(), r.node()
	one.write("f", "text")
	one.call("memory_write", "text", "a fact")
	file := r.cached(redis, home+"f", func() { one.read("f") })
	notes := r.cached(redis, "users/ada/memory/main/notes.md", func() { one.call("memory_search", "query", "") })
	if file > 5*time.Minute || file < 4*time.Minute || notes > 10*time.Minute || notes < 9*time.Minute {
		r.Errorf("a file is kept for %v, and notes for %v", file, notes)
	}
	channeltest.Until(r, "nothing is downloaded", func() bool {
		made := r.requests(func() {
			r.equal(two.read("f"), "text")
			r.has(two.call("grep", "pattern", "text"), "f:1")
			r.has(two.call("memory_search", "query", "fact"), "a fact")
		})
		return !strings.Contains(made, "GET "+home+"f") && !strings.Contains(made, "notes.md")
	})
	channeltest.Until(r, "a write invalidates", func() bool {
		two.write("f", "new")
		return r.lifetime(redis, home+"f") < 0
	})
	r.equal(one.read("f"), "new")
}

func missedInvalidation(r *rig) {
	redis := r.withRedis()
	n := r.node()
	for _, name := range []string{"read", "searched", "copied", "deleted"} {
		n.write(name, "old")
		r.cached(redis, home+name, func() { n.read(name) })
	}
	redis.Stop()
	n.bash("for f in read searched copied; do echo new >$f; done; rm deleted")
	redis.Start()
	fresh := r.node()
	r.equal(fresh.read("read"), "new")
	r.equal(fresh.call("grep", "pattern", ".", "path", "searched"), "searched:1: new")
	r.equal(fresh.bash("cat copied"), "new")
	r.has(fresh.read("deleted"), "no such file")
}

func lateFill(r *rig) {
	r.withRedis()
	reader, writer := r.node(), r.node()
	writer.write("f", "old")
	r.bucket.Intercept(func(w http.ResponseWriter, request *http.Request, server http.Handler) {
		r.bucket.Intercept(nil)
		answer := httptest.NewRecorder()
		server.ServeHTTP(answer, request)
		writer.write("f", "new")
		for name, values := range answer.Header() {
			w.Header()[name] = values
		}
		_, _ = answer.Body.WriteTo(w) // the reader's result shows a failure
	})
	r.equal(reader.read("f"), "old")
	r.equal(reader.read("f"), "new")
}
