package drive

import (
	"errors"
	"net/url"
	"strings"

	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// Backend is where the files of people, rooms and sessions are.
type Backend string

// The backends. An empty one is Local.
const (
	Local Backend = "local"
	S3    Backend = "s3"
)

// Choices lists the values that a config file may use.
func (Backend) Choices() []string { return []string{"local", "s3"} }

// Settings are the drive section of the config.
type Settings struct {
	Backend Backend
	S3      S3Settings
	// RedisURL is empty if there is no cache.
	RedisURL string
}

// S3Settings name a bucket.
type S3Settings struct {
	// Endpoint is a URL, which may have a path, or a host that speaks HTTPS.
	Endpoint string
	Bucket   string
	// Region may be empty if Endpoint names it, or the store has none.
	Region string
	// Without keys, requests are not signed.
	AccessKey, SecretKey string
}

// Check says what is missing or wrong, without quoting a URL or a key.
func (s S3Settings) Check() error {
	switch _, err := s.endpoint(); {
	case s.Endpoint == "":
		return errors.New("needs endpoint, the store's address, such as https://s3.eu-west-1.amazonaws.com")
	case err != nil:
		return err
	case s.Bucket == "":
		return errors.New("needs bucket, the name of one that exists")
	case s3utils.CheckValidBucketName(s.Bucket) != nil:
		return errors.New("bucket must be a name of 3 to 63 letters, digits, dots and hyphens, with no path")
	case (s.AccessKey == "") != (s.SecretKey == ""):
		return errors.New("needs both accessKey and secretKey")
	}
	return nil
}

func (s S3Settings) endpoint() (*url.URL, error) {
	text := s.Endpoint
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https") || address.User != nil || address.RawQuery != "" {
		return nil, errors.New("endpoint must be an http:// or https:// URL, with no user, password or query")
	}
	return address, nil
}
