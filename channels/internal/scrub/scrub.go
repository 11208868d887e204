// Package scrub keeps tokens out of errors. The platform libraries quote request URLs, and those
// hold tokens.
package scrub

import (
	"errors"
	"net/url"
	"strings"
)

// Error returns err's text without the secrets. It wraps nothing, since a wrapped error would still
// hold them: classify err first.
func Error(err error, secrets ...string) error {
	if err == nil {
		return nil
	}
	return errors.New(Text(err.Error(), secrets...))
}

// Text masks each secret, as it is and as a URL would spell it.
func Text(text string, secrets ...string) string {
	for _, secret := range secrets {
		if secret == "" {
			continue
		}
		for _, spelling := range []string{secret, url.PathEscape(secret), url.QueryEscape(secret)} {
			text = strings.ReplaceAll(text, spelling, "[secret]")
		}
	}
	return text
}

// WithoutURL returns the cause of a failed request without its URL, which may be signed or hold a ticket.
func WithoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
