package webhook

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// Delivery is a request whose sender has proved itself.
type Delivery struct {
	Payload Payload
	// Event is its kind, where a header tells it.
	Event string
	// Key is the same when the sender tries again. If RepeatsWithin is set, a later one with that key is news.
	Key           string
	RepeatsWithin time.Duration
}

// ErrUnproven is the refusal of a request that lacks the hook's signature or token.
var ErrUnproven = errors.New("the signature or token does not match this hook's secret")

// sameBodyRepeats tells a retry from a reminder, which Alertmanager sends with the very same body.
const sameBodyRepeats = 5 * time.Minute

// Open checks a request.
func (s Settings) Open(header http.Header, body []byte) (d Delivery, err error) {
	proven := false
	sum := sha256.Sum256(body)
	d.Payload, d.Key = body, hex.EncodeToString(sum[:])
	switch s.Verify {
	case GitHub:
		signature, prefixed := strings.CutPrefix(header.Get("X-Hub-Signature-256"), "sha256=")
		proven = prefixed && s.signed(body, signature)
		d.Event, d.Key = header.Get("X-GitHub-Event"), cmp.Or(header.Get("X-GitHub-Delivery"), d.Key)
		if strings.HasPrefix(string(body), "payload=") && proven { // GitHub's default content type
			form, _ := url.ParseQuery(string(body)) // what is left is then no JSON
			d.Payload = Payload(form.Get("payload"))
		}
	case Sentry: // whose Request-ID is new with each try
		proven, d.Event = s.signed(body, header.Get("Sentry-Hook-Signature")), header.Get("Sentry-Hook-Resource")
	case Standard:
		verifier, err := standardwebhooks.NewWebhook(s.Secret)
		proven, d.Key = err == nil && verifier.Verify(body, header) == nil, header.Get("Webhook-Id")
	case Bearer:
		scheme, token, _ := strings.Cut(header.Get("Authorization"), " ")
		given, wanted := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(s.Secret))
		if proven = strings.EqualFold(scheme, "Bearer") && hmac.Equal(given[:], wanted[:]); header.Get("Idempotency-Key") == "" {
			d.RepeatsWithin = sameBodyRepeats
		}
		d.Key = cmp.Or(header.Get("Idempotency-Key"), d.Key)
	}
	if !proven || s.Secret == "" {
		return Delivery{}, ErrUnproven
	}
	return d, nil
}

func (s Settings) signed(body []byte, signature string) bool {
	mac := hmac.New(sha256.New, []byte(s.Secret))
	mac.Write(body)
	given, err := hex.DecodeString(signature)
	return err == nil && hmac.Equal(given, mac.Sum(nil))
}

// CheckSecret reports why no sender could sign with the hook's secret.
func (s Settings) CheckSecret() error {
	if _, err := standardwebhooks.NewWebhook(s.Secret); err != nil && s.Verify == Standard {
		return errors.New("is not a Standard Webhooks secret; copy it whole from the sender, such as whsec_MfKQ9r8G…")
	}
	return nil
}
