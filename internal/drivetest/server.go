package drivetest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// The credentials and the region of every server.
const (
	AccessKey = "drive-test-access-key"
	SecretKey = "drive-test-secret-key"
	Region    = "us-east-1"
)

// Server is a running S3 server. SeaweedFS takes seconds to start, so subtests do well to share one.
type Server struct {
	// Real says that it is SeaweedFS, which checks signatures, and not gofakes3.
	Real    bool
	address string
	client  *minio.Client
}

// NewServer starts SeaweedFS if `weed` is on PATH, and else gofakes3. PARLEY_TEST_S3=gofakes3 asks for the latter.
func NewServer(t testing.TB) *Server {
	t.Helper()
	s := &Server{}
	if weed, err := exec.LookPath("weed"); err == nil && os.Getenv("PARLEY_TEST_S3") != "gofakes3" {
		s.Real = true
		insist(t, func() *process { return s.launchSeaweed(t, weed) })
		return s
	}
	fake := httptest.NewServer(gofakes3.New(s3mem.New()).Server())
	t.Cleanup(fake.Close)
	s.connect(t, fake.Listener.Addr().String())
	return s
}

func (s *Server) connect(t testing.TB, address string) {
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), Region: Region, MaxRetries: 1})
	must(t, err)
	s.address, s.client = address, client
}

func (s *Server) launchSeaweed(t testing.TB, weed string) *process {
	dir := t.TempDir()
	identities := fmt.Sprintf(`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}],
		"actions": ["Admin", "Read", "Write", "List"]}]}`, AccessKey, SecretKey)
	must(t, os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600))
	args := []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=64", "-volume.max=1000", "-volume.minFreeSpace=0", "-filer.localSocket=filer.sock",
		"-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock",
	}
	ports := freePorts(t, 8)
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, "-"+part+".port="+ports[2*i], "-"+part+".port.grpc="+ports[2*i+1])
		// It puts these into /tmp whatever it is told, and leaves them when it is killed.
		t.Cleanup(func() { _ = os.Remove("/tmp/seaweedfs-" + part + "-grpc-" + ports[2*i+1] + ".sock") })
	}
	s.connect(t, net.JoinHostPort("127.0.0.1", ports[0]))
	return launch(t, dir, func() bool {
		ctx := context.Background()
		_ = s.client.MakeBucket(ctx, "ready", minio.MakeBucketOptions{}) // an earlier try may have made it
		_, err := s.client.PutObject(ctx, "ready", "ready", strings.NewReader("ready"), 5, minio.PutObjectOptions{})
		return err == nil
	}, weed, args...)
}

// NewBucket makes an empty bucket, with an endpoint of its own.
func (s *Server) NewBucket(t testing.TB) *Bucket {
	t.Helper()
	b := &Bucket{Name: "test-" + strings.ToLower(rand.Text()[:8]), t: t, server: s}
	must(t, s.client.MakeBucket(t.Context(), b.Name, minio.MakeBucketOptions{}))
	front := httptest.NewServer(b.front())
	t.Cleanup(front.Close)
	b.Endpoint = front.URL
	return b
}
