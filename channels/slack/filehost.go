package slack

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"

	"parley/channels"
	"parley/channels/internal/scrub"
)

const (
	largestFile  = 1 << 30
	maxRedirects = 3

	errForeignHost finalError = "the file's address is not Slack's"
	errSignIn      finalError = "Slack answered with a web page in place of the file: add the bot scope files:read " +
		"under OAuth & Permissions at api.slack.com/apps, and reinstall the app"
	errRedirects finalError = "too many redirects"
)

var (
	tokenDomains = []string{"slack.com", "slack-gov.com"}
	// contentDomains are Slack's too, but their links work without a token.
	contentDomains = []string{"slack-edge.com", "slack-files.com"}
)

// fileHost moves the content of files, to and from Slack's own hosts alone.
type fileHost struct {
	apiURL *url.URL
	client *client
}

func (h *fileHost) takesToken(address *url.URL) bool {
	return address.Scheme == h.apiURL.Scheme && strings.EqualFold(address.Host, h.apiURL.Host) || isUnder(address, tokenDomains)
}

func isUnder(address *url.URL, domains []string) bool {
	host := "." + strings.ToLower(address.Hostname())
	return address.Scheme == "https" && slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(host, "."+domain) })
}

func (h *fileHost) put(ctx context.Context, link string, file *channels.File) error {
	if address, err := url.Parse(link); err != nil || !h.takesToken(address) {
		return errForeignHost
	}
	return scrub.WithoutURL(h.client.UploadToURL(ctx,
		slackapi.UploadToURLParameters{UploadURL: link, Filename: file.Name, Reader: bytes.NewReader(file.Content)}))
}

// get follows redirects itself, to decide for each host whether it gets a request, and the token.
func (h *fileHost) get(ctx context.Context, link string, wantHTML bool) (io.ReadCloser, error) {
	for redirects := range maxRedirects + 1 {
		response, err := h.request(ctx, link)
		if err != nil {
			return nil, scrub.WithoutURL(err)
		}
		// Slack sends whoever may not read a file on to its sign-in page, whose status is 200.
		signIn := isWebPage(response) && (redirects > 0 || !wantHTML)
		if response.StatusCode == http.StatusOK && !signIn {
			return response.Body, nil
		}
		_ = response.Body.Close()
		next, err := response.Location()
		switch {
		case response.StatusCode == http.StatusOK:
			return nil, errSignIn
		case err != nil || response.StatusCode >= http.StatusBadRequest:
			return nil, statusError(response)
		}
		link = next.String()
	}
	return nil, errRedirects
}

func (h *fileHost) request(ctx context.Context, link string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	switch {
	case err == nil && h.takesToken(request.URL):
		request.Header.Set("Authorization", "Bearer "+h.client.token)
	case err != nil || !isUnder(request.URL, contentDomains):
		return nil, errForeignHost
	}
	return h.client.http.stream(request)
}

func isWebPage(response *http.Response) bool {
	return strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") &&
		!strings.HasPrefix(response.Header.Get("Content-Disposition"), "attachment")
}
