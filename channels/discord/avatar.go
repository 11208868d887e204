package discord

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"parley/channels"
	"parley/channels/dial"
	"parley/channels/internal/scrub"
)

const (
	largestAvatar = 8 << 20
	noteWithin    = 5 * time.Second
)

var avatarTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// avatar keeps the bot's picture up to date. Discord allows few changes, so none is made in vain.
type avatar struct {
	api     *rest
	route   dial.Route
	url     string
	record  channels.AvatarRecord
	current atomic.Bool
}

// update sets the picture unless this bot was already given these very bytes. After one success it
// does nothing.
func (a *avatar) update(ctx context.Context, botID string) error {
	if a.url == "" || a.current.Load() {
		return nil
	}
	last, err := a.record.Load(ctx)
	if err != nil {
		return fmt.Errorf("reading which avatar was last set: %w", err)
	}
	image, err := a.download(ctx)
	if err != nil {
		return fmt.Errorf("downloading avatarUrl: %w", err)
	}
	note := fmt.Sprintf("%s:%x", botID, sha256.Sum256(image))
	if note == last {
		a.current.Store(true)
		return nil
	}
	if err := a.upload(ctx, image); err != nil {
		return err
	}
	a.current.Store(true)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), noteWithin)
	defer cancel()
	if err := a.record.Save(ctx, note); err != nil {
		return fmt.Errorf("noting the new avatar, which will be set again at the next start: %w", err)
	}
	return nil
}

// download has a client of its own, which never sees the token.
func (a *avatar) download(ctx context.Context) ([]byte, error) {
	if !isWebURL(a.url) {
		return nil, errors.New("it is not an http or https URL")
	}
	fetch, err := http.NewRequestWithContext(ctx, http.MethodGet, a.url, nil)
	if err != nil {
		return nil, err
	}
	client := &http.Client{Transport: a.route.Transport(), Timeout: requestTimeout}
	defer client.CloseIdleConnections()
	response, err := client.Do(fetch)
	if err != nil {
		return nil, scrub.WithoutURL(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered HTTP %d", response.StatusCode)
	}
	image, err := io.ReadAll(io.LimitReader(response.Body, largestAvatar+1))
	if len(image) > largestAvatar {
		return nil, fmt.Errorf("it is larger than %d MiB", largestAvatar>>20)
	}
	return image, err
}

func (a *avatar) upload(ctx context.Context, image []byte) error {
	kind := http.DetectContentType(image)
	if !slices.Contains(avatarTypes, kind) {
		return fmt.Errorf("avatarUrl gives %s, not a PNG, JPEG, GIF or WebP picture", kind)
	}
	change := struct {
		Avatar string `json:"avatar"`
	}{"data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(image)}
	return a.api.do(ctx, request{method: http.MethodPatch, path: "/users/@me", body: change})
}
