package drive

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"iter"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
	"golang.org/x/time/rate"

	"parley/scope"
)

// bucket speaks S3, and is where the store's errors become those of package scope.
type bucket struct {
	client    minio.Core
	transport *transport
	name      string
	spelling  spelling
	logger    *slog.Logger
	warnings  rate.Sometimes
}

const (
	supabasePath = "/storage/v1/s3"
	// supabasePlaceholder stands for an empty folder that was made in Supabase's dashboard.
	supabasePlaceholder = ".emptyFolderPlaceholder"
	// writeHeader tells each write from all others.
	writeHeader = "X-Amz-Meta-Parley-Write"
)

func newBucket(settings S3Settings, logger *slog.Logger) (*bucket, error) {
	endpoint, err := settings.endpoint()
	if err != nil {
		return nil, err
	}
	region := cmp.Or(settings.Region, s3utils.GetRegionFromURL(*endpoint), "us-east-1")
	b := &bucket{
		name: settings.Bucket, logger: logger, warnings: rate.Sometimes{Interval: time.Minute},
		spelling:  spelling{narrow: strings.HasSuffix(endpoint.Path, supabasePath)},
		transport: &transport{newHTTPTransport(), endpoint.Path, region, settings.AccessKey, settings.SecretKey},
	}
	options := &minio.Options{
		Creds: credentials.NewStaticV4("", "", ""), Secure: endpoint.Scheme == "https", Transport: b.transport, Region: region, MaxRetries: 3,
	}
	if endpoint.Path != "" {
		options.BucketLookup = minio.BucketLookupPath
	}
	b.client.Client, err = minio.New(endpoint.Host, options)
	return b, err
}

// outage is [scope.ErrDriveDown]. Its text is for a model, and its cause for the operator.
type outage struct {
	reason string
	cause  error
}

func (o *outage) Error() string { return scope.ErrDriveDown.Error() + " (" + o.reason + ")" }
func (o *outage) Unwrap() error { return scope.ErrDriveDown }

var (
	errNotImplemented = &outage{reason: "it lacks a feature", cause: errors.New("the store answers that a request is not implemented")}
	errRefusedName    = errors.New("the drive does not take this name")
)

func (b *bucket) classify(ctx context.Context, err error) error {
	answer := minio.ToErrorResponse(err)
	down := &outage{reason: "it does not answer", cause: err}
	switch status, code := answer.StatusCode, answer.Code; {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case code == minio.NoSuchBucket:
		down.reason = "its bucket does not exist"
	case code == minio.NoSuchKey:
		return syscall.ENOENT
	case status == http.StatusPreconditionFailed, code == "ConditionalRequestConflict":
		return scope.ErrConflict
	case status == http.StatusNotImplemented:
		return errNotImplemented
	case status == http.StatusRequestEntityTooLarge, code == minio.EntityTooLarge:
		return scope.ErrTooLarge
	case strings.HasPrefix(code, "ExistingObjectIs"), code == "InvalidKey", code == "KeyTooLongError", code == "XMinioInvalidObjectName":
		return errRefusedName
	case status == http.StatusForbidden, status == http.StatusUnauthorized:
		down.reason = "it refuses the gateway's keys"
	case status != 0:
		down.reason = "it answers with " + http.StatusText(status)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		down.cause = failed.Err // without the key, which names a person and their file
	}
	b.warnings.Do(func() { b.logger.Warn("the drive is unavailable", "reason", down.reason, "error", down.cause) })
	return down
}

func (b *bucket) encode(name string) (string, error) {
	key := b.spelling.encode(name)
	if len(key) >= maxKeyBytes {
		return "", syscall.ENAMETOOLONG
	}
	return key, nil
}

func describe(name string, info minio.ObjectInfo) Object {
	return Object{Key: name, Size: info.Size, Version: scope.Version(info.ETag), Modified: info.LastModified}
}

func (b *bucket) head(ctx context.Context, name string) (minio.ObjectInfo, error) {
	key, err := b.encode(name)
	if err != nil {
		return minio.ObjectInfo{}, err
	}
	info, err := b.client.StatObject(ctx, b.name, key, minio.StatObjectOptions{})
	if err == nil && isFolder(info) {
		return info, syscall.ENOENT
	}
	return info, b.classify(ctx, err)
}

// isFolder knows the answer of a store that has real folders, and lets them pass for objects.
func isFolder(info minio.ObjectInfo) bool {
	return info.ETag == "" || info.ContentType == "httpd/unix-directory" || info.ContentType == "application/x-directory"
}

func (b *bucket) stat(ctx context.Context, name string) (Object, error) {
	info, err := b.head(ctx, name)
	return describe(name, info), err
}

func (b *bucket) open(ctx context.Context, name string) (io.ReadCloser, Object, error) {
	key, err := b.encode(name)
	if err != nil {
		return nil, Object{}, err
	}
	content, info, _, err := b.client.GetObject(ctx, b.name, key, minio.GetObjectOptions{})
	if err != nil {
		return nil, Object{}, b.classify(ctx, err)
	} else if isFolder(info) {
		return nil, Object{}, cmp.Or[error](b.classify(ctx, content.Close()), syscall.ENOENT)
	}
	return body{ctx, b, content}, describe(name, info), nil
}

// body is an object's content, with the errors of package scope.
type body struct {
	ctx    context.Context
	bucket *bucket
	io.ReadCloser
}

func (b body) Read(p []byte) (int, error) {
	if err := b.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := b.ReadCloser.Read(p)
	if err != io.EOF { //nolint:errorlint // a wrapped EOF is a download that broke off
		err = b.bucket.classify(b.ctx, err)
	}
	return n, err
}

func (b *bucket) list(ctx context.Context, folder string, depth Depth) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		prefix, err := b.encode(folder)
		if err != nil {
			yield(Object{}, err)
			return
		}
		options := minio.ListObjectsOptions{Prefix: prefix + "/", Recursive: depth == Deep, FetchOwner: new(false)}
		for info := range b.client.ListObjectsIter(ctx, b.name, options) {
			if err = info.Err; err != nil {
				break
			}
			if object, ok := b.listed(info, prefix, depth); ok && !yield(object, nil) {
				return
			}
		}
		// minio-go ends a listing without a word when ctx does, and a part must not pass for the whole.
		if err := b.classify(ctx, cmp.Or(err, ctx.Err())); errors.Is(err, fs.ErrNotExist) {
			yield(Object{}, &outage{"it cannot be listed", err})
		} else if err != nil {
			yield(Object{}, err)
		}
	}
}

// listed reports false for what is no file's object, such as those with which other programs mark an empty folder.
func (b *bucket) listed(info minio.ObjectInfo, folder string, depth Depth) (Object, bool) {
	key, isFolder := strings.CutSuffix(info.Key, "/")
	name, ok := b.spelling.decode(key)
	object := describe(name, info)
	object.Folder = isFolder
	isMarker := key == folder || (isFolder && depth == Deep) || (b.spelling.narrow && path.Base(name) == supabasePlaceholder)
	return object, ok && !isMarker
}

// put sends a condition, unless over is nil.
func (b *bucket) put(ctx context.Context, name string, content *io.SectionReader, over *scope.Version) (scope.Version, error) {
	key, err := b.encode(name)
	if err != nil {
		return "", err
	}
	write := rand.Text()
	options := minio.PutObjectOptions{DisableContentSha256: true, UserMetadata: map[string]string{writeHeader: write}}
	if over != nil && *over == "" {
		options.SetMatchETagExcept("*")
	} else if over != nil {
		options.SetMatchETag(string(*over))
	}
	stored, err := b.client.PutObject(ctx, b.name, key, content, content.Size(), "", "", options)
	if err = b.classify(ctx, err); !errors.Is(err, scope.ErrConflict) && !errors.Is(err, fs.ErrNotExist) {
		return scope.Version(stored.ETag), err
	}
	// If an answer was lost and the request repeated, what is in the way is this very write.
	switch info, err := b.head(ctx, name); {
	case err == nil && info.Metadata.Get(writeHeader) == write:
		return scope.Version(info.ETag), nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return "", err
	}
	return "", scope.ErrConflict
}

// remove sends a condition, unless version is empty.
func (b *bucket) remove(ctx context.Context, name string, version scope.Version) error {
	key, err := b.encode(name)
	if err != nil {
		return err
	}
	if version != "" {
		ctx = context.WithValue(ctx, ifMatch{}, `"`+string(version)+`"`)
	}
	if err := b.classify(ctx, b.client.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{})); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

var errEmptyFolder = errors.New("the drive still has a folder of this name; use another name, or try again in some minutes")

// explain returns why a new object was refused. SeaweedFS has real folders, which outlast their last
// object for some minutes and keep an object from taking their name. Deleting such a folder would be
// worse: the store's own tidying then deletes the new object in its place.
func (b *bucket) explain(ctx context.Context, name string, refusal error) error {
	down, _ := errors.AsType[*outage](refusal)
	serverError := down != nil && minio.ToErrorResponse(down.cause).StatusCode == http.StatusInternalServerError
	if !serverError && !errors.Is(refusal, scope.ErrConflict) {
		return refusal
	}
	if _, err := b.head(ctx, name); !errors.Is(err, fs.ErrNotExist) {
		return refusal
	}
	for entry, err := range b.list(ctx, path.Dir(name), Shallow) {
		if err == nil && entry.Folder && entry.Key == name {
			return errEmptyFolder
		}
	}
	return refusal
}
