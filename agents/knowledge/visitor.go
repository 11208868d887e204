package knowledge

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"parley/agents/knowledge/internal/format"
)

const (
	robotName    = "Parley"
	longestPause = time.Minute
)

// visitor asks a site for one thing at a time, and then leaves it alone for as long as that took.
type visitor struct {
	client *http.Client
	login  *url.Userinfo
	// delay is the pause that the site has asked for.
	delay time.Duration
	next  time.Time
}

func newVisitor(login *url.Userinfo) visitor {
	return visitor{login: login, client: &http.Client{
		Timeout: time.Minute, Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true},
		// Any other redirect is a link, which has to pass the crawl's rules.
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if first := via[0].URL; len(via) > 2 || next.URL.Host != first.Host || next.URL.RequestURI() != first.RequestURI() && next.URL.Path != first.Path+"/" {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}}
}

type answer struct {
	*http.Response
	body []byte
}

func (a answer) mayPass() bool {
	return a.StatusCode >= http.StatusInternalServerError || a.StatusCode == http.StatusTooManyRequests
}

// withholds reports whether it neither gives the page, nor says where it is or that it is gone.
func (a answer) withholds() bool {
	return a.Header.Get("Location") == "" && !slices.Contains([]int{http.StatusOK, http.StatusNotModified, http.StatusNotFound, http.StatusGone}, a.StatusCode)
}

// version is the header that asks for the page only if it has changed, or "".
func (a answer) version() string {
	if tag := a.Header.Get("ETag"); tag != "" {
		return "If-None-Match: " + tag
	} else if date := a.Header.Get("Last-Modified"); date != "" {
		return "If-Modified-Since: " + date
	}
	return ""
}

// get asks once more if the site names a time for that.
func (v *visitor) get(ctx context.Context, address *url.URL, version string) (answer, error) {
	a, err := v.getOnce(ctx, address, version)
	if err != nil || !a.mayPass() {
		return a, err
	}
	seconds, _ := strconv.Atoi(a.Header.Get("Retry-After"))
	if seconds <= 0 {
		v.next = v.next.Add(time.Second / 2)
		return a, nil
	}
	v.next = time.Now().Add(time.Duration(min(seconds, int(longestPause.Seconds()))) * time.Second)
	return v.getOnce(ctx, address, version)
}

func (v *visitor) getOnce(ctx context.Context, address *url.URL, version string) (a answer, err error) {
	select {
	case <-ctx.Done():
		return a, ctx.Err()
	case <-time.After(time.Until(v.next)):
	}
	began := time.Now()
	defer func() {
		v.next = time.Now().Add(min(max(time.Since(began), v.delay, 5*time.Millisecond), longestPause))
	}()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return a, err
	}
	request.URL.User = v.login
	request.Header.Set("User-Agent", robotName+" (indexes this site for its owner's chat bot)")
	if header, value, isHeader := strings.Cut(version, ": "); isHeader {
		request.Header.Set(header, value)
	}
	response, err := v.client.Do(request)
	if inURL, is := errors.AsType[*url.Error](err); is {
		return a, inURL.Err
	}
	defer func() { _ = response.Body.Close() }()
	a.Response = response
	a.body, err = io.ReadAll(io.LimitReader(response.Body, format.OfContent(response.Header.Get("Content-Type"), address.Path).MaxBytes()+1))
	return a, err
}
