package drivetest

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/signer"
)

// SupabasePath may be added to a bucket's Endpoint. The server then ignores conditions, as Supabase Storage does.
const SupabasePath = "/storage/v1/s3"

// ProxyPath may be added to a bucket's Endpoint, and only has to be part of each signature.
const ProxyPath = "/behind/proxy"

// Bucket is one on a [Server], behind a proxy through which a test can make trouble.
type Bucket struct {
	Endpoint, Name string

	t         testing.TB
	server    *Server
	intercept atomic.Pointer[Interceptor]
}

// Interceptor gets each request in the server's place, and may pass it on.
type Interceptor func(w http.ResponseWriter, r *http.Request, server http.Handler)

// Down is the [Interceptor] of a server that drops every connection.
func Down(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// Intercept applies from the next request on. With nil, the server is reached again.
func (b *Bucket) Intercept(with Interceptor) { b.intercept.Store(&with) }

// Settings returns the value of drive.s3 for a config file.
func (b *Bucket) Settings() string {
	return fmt.Sprintf("{endpoint: %q, bucket: %s, region: %s, accessKey: %s, secretKey: %s}", b.Endpoint, b.Name, Region, AccessKey, SecretKey)
}

func (b *Bucket) front() http.Handler {
	transport := &http.Transport{MaxIdleConnsPerHost: 64}
	b.t.Cleanup(transport.CloseIdleConnections)
	proxy := &httputil.ReverseProxy{Transport: transport, ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		out := r.Out
		out.URL.Scheme, out.URL.Host = "http", b.server.address
		if stripPath(out, ProxyPath) {
			out.Header.Set("X-Forwarded-Prefix", ProxyPath)
		} else if stripPath(out, SupabasePath) {
			out.Header.Del("If-Match")
			out.Header.Del("If-None-Match")
			r.Out = signer.SignV4(*out, AccessKey, SecretKey, "", Region)
		}
	}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := b.intercept.Load(); intercept != nil && *intercept != nil {
			(*intercept)(w, r, proxy)
		} else {
			proxy.ServeHTTP(w, r)
		}
	})
}

func stripPath(r *http.Request, prefix string) (found bool) {
	r.URL.Path, found = strings.CutPrefix(r.URL.Path, prefix)
	r.URL.RawPath = strings.TrimPrefix(r.URL.RawPath, prefix)
	return found
}

// Objects returns the content of each object whose key begins with prefix. It leaves out the drive's
// probes, which a slow server may not have deleted in time.
func (b *Bucket) Objects(prefix string) map[string]string {
	b.t.Helper()
	objects := map[string]string{}
	for info := range b.server.client.ListObjectsIter(b.t.Context(), b.Name, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if must(b.t, info.Err); strings.HasPrefix(info.Key, ".parley/probe-") {
			continue
		}
		object, err := b.server.client.GetObject(b.t.Context(), b.Name, info.Key, minio.GetObjectOptions{})
		must(b.t, err)
		content, err := io.ReadAll(object)
		must(b.t, object.Close())
		if minio.ToErrorResponse(err).StatusCode != http.StatusNotFound { // or it has been deleted since
			must(b.t, err)
			objects[info.Key] = string(content)
		}
	}
	return objects
}

// Put stores an object, as another program would.
func (b *Bucket) Put(key, content string) {
	b.t.Helper()
	options := minio.PutObjectOptions{DisableContentSha256: true}
	_, err := b.server.client.PutObject(b.t.Context(), b.Name, key, strings.NewReader(content), int64(len(content)), options)
	must(b.t, err)
}
