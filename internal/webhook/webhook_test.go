package webhook_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"parley/channels"
	"parley/internal/webhook"
)

func sign(text string) []byte {
	mac := hmac.New(sha256.New, []byte("secret"))
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

func standard(at time.Time, body string) http.Header {
	signature := base64.StdEncoding.EncodeToString(sign(fmt.Sprintf("msg_1.%d.%s", at.Unix(), body)))
	return http.Header{"Webhook-Id": {"msg_1"}, "Webhook-Timestamp": {fmt.Sprint(at.Unix())}, "Webhook-Signature": {"v1,b2xk v1," + signature}}
}

func TestEachSchemeTakesItsOwnProofAndNoOther(t *testing.T) {
	const body = `{"a": 1}`
	proofs := map[webhook.Scheme]http.Header{
		webhook.GitHub:   {"X-Hub-Signature-256": {fmt.Sprintf("sha256=%x", sign(body))}},
		webhook.Sentry:   {"Sentry-Hook-Signature": {fmt.Sprintf("%x", sign(body))}},
		webhook.Standard: standard(time.Now(), body),
		webhook.Bearer:   {"Authorization": {"Bearer secret"}},
		"replayed":       standard(time.Now().Add(-time.Hour), body),
		"none":           {},
	}
	for _, scheme := range []webhook.Scheme{webhook.GitHub, webhook.Sentry, webhook.Standard, webhook.Bearer} {
		hook := webhook.Settings{Verify: scheme, Secret: "secret"}
		if scheme == webhook.Standard {
			hook.Secret = "whsec_" + base64.StdEncoding.EncodeToString([]byte("secret"))
		}
		for kind, header := range proofs {
			if _, err := hook.Open(header, []byte(body)); (err == nil) != (kind == scheme) {
				t.Errorf("%s with the proof of %s: %v", scheme, kind, err)
			}
		}
		if _, err := hook.Open(proofs[scheme], []byte(body+" ")); err == nil && scheme != webhook.Bearer {
			t.Errorf("%s takes a changed body", scheme)
		}
	}
}

func TestGitHubMaySendAForm(t *testing.T) {
	body := url.Values{"payload": {`{"a": "b c"}`}}.Encode()
	header := http.Header{"X-Hub-Signature-256": {fmt.Sprintf("sha256=%x", sign(body))}}
	if d, err := (webhook.Settings{Verify: webhook.GitHub, Secret: "secret"}).Open(header, []byte(body)); err != nil || string(d.Payload) != `{"a": "b c"}` {
		t.Errorf("got %q, %v", d.Payload, err)
	}
}

var alerts = webhook.Payload(`{"status": "firing", "n": 12345678901234567890, "on": true, "none": null, "node_id": "x", "url": "https://api.github.com/x",
	"alerts": [{"labels": {"name": "Disk", "link": "https://ci.example/a_b_c?x=1"}}, {"labels": {"name": "**CPU** <!channel>\n# [x](https://evil.example)"}}]}`)

func TestAFilterNeedsEachOfItsPaths(t *testing.T) {
	for want, filters := range map[bool][]webhook.Filter{
		true:  {nil, {"status": {"resolved", "FIRING"}, "on": {"true"}}, {"alerts.labels.name": {"disk"}}, {"alerts.0.labels.name": {"Disk"}}},
		false: {{"status": {"firing"}, "on": {"false"}}, {"missing": {""}}, {"alerts.1.labels.name": {"Disk"}}, {"stat*": {"firing"}}},
	} {
		for _, filter := range filters {
			if alerts.Passes(filter) != want {
				t.Errorf("%v: want %v", filter, want)
			}
		}
	}
}

func TestAPayloadsTextStaysText(t *testing.T) {
	filled := alerts.Fill("**{{ status }}** {{n}} {{none}} [log]({{alerts.0.labels.link}}): {{alerts.labels.name}}")
	got := channels.Render(filled, "", channels.Limits{Markup: channels.TelegramHTML})[0].Text
	if want := `<b>firing</b> 12345678901234567890 – <a href="https://ci.example/a_b_c?x=1">log</a>: Disk, **CPU** &lt;!channel&gt; # [x](https://evil.example)`; got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzALeanPayloadIsJSONAndNoLonger(f *testing.F) {
	f.Add([]byte(alerts), "alerts.labels.0")
	f.Fuzz(func(t *testing.T, body []byte, path string) {
		payload := webhook.Payload(body)
		if !payload.IsJSON() {
			return
		}
		if lean := payload.Lean(); !json.Valid([]byte(lean)) || len(lean) > len(body) {
			t.Errorf("%q became %q", body, lean)
		}
		if filled := payload.Fill("{{" + path + "}}"); len(filled) > 4000+len(path)*1000 {
			t.Errorf("%q is filled with %d bytes", path, len(filled))
		}
	})
}

func FuzzOnlyTheSignedBodyPasses(f *testing.F) {
	f.Add("payload=%7B%7D", "{}", "sha256=00")
	f.Fuzz(func(t *testing.T, body, other, forged string) {
		const secret = "whsec_c2VjcmV0IG9mIHRoZSBob29r"
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(body))
		signature := hex.EncodeToString(mac.Sum(nil))
		passes := func(hook webhook.Settings, body, proof string) bool {
			header := http.Header{"Webhook-Id": {other}, "Webhook-Timestamp": {other}}
			for _, name := range []string{"X-Hub-Signature-256", "Sentry-Hook-Signature", "Webhook-Signature", "Authorization"} {
				header.Set(name, proof)
			}
			hook.Secret = secret
			_, err := hook.Open(header, []byte(body))
			return err == nil
		}
		for proof, hook := range map[string]webhook.Settings{"sha256=" + signature: {Verify: webhook.GitHub}, signature: {Verify: webhook.Sentry}} {
			if !passes(hook, body, proof) || passes(hook, other, proof) != (other == body) {
				t.Fatalf("%s is mistaken", hook.Verify)
			}
		}
		for _, hook := range []webhook.Settings{{Verify: webhook.GitHub}, {Verify: webhook.Sentry}, {Verify: webhook.Standard}, {Verify: webhook.Bearer}} {
			if passes(hook, body, forged) && !strings.Contains(forged, secret) && !strings.Contains(strings.ToLower(forged), signature) {
				t.Fatalf("%s takes the forgery", hook.Verify)
			}
		}
	})
}

func FuzzAValuePassesItsFilterAndFillsInAsText(f *testing.F) {
	f.Add("a*|@b", "**c** <!here>\n[d](e)")
	f.Fuzz(func(t *testing.T, key, value string) {
		if strings.Trim(key, "0123456789") == "" || strings.Contains(key, ".") || !utf8.ValidString(key+" "+value) {
			return
		}
		body, _ := json.Marshal(map[string][]map[string]string{"list": {{}, {key: value}}, "one": {{"text": value}}})
		payload := webhook.Payload(body)
		if !payload.Passes(webhook.Filter{"list." + key: {value}, "list.1." + key: {value}}) || payload.Passes(webhook.Filter{"list.0." + key: {value}}) {
			t.Fatalf("%s is filtered wrongly", body)
		}
		if filled := payload.Fill("{{one.text}}"); strings.ContainsAny(filled, "\n*`[<") {
			t.Fatalf("it fills in %q", filled)
		}
	})
}

func TestALongListIsNotHeldInMemory(t *testing.T) {
	payload := webhook.Payload(`{"a": [` + strings.Repeat("1,", 200_000) + `2]}`)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	passes, filled := payload.Passes(webhook.Filter{"a": {"2"}}), payload.Fill("{{a}}")
	runtime.ReadMemStats(&after)
	if grown := after.TotalAlloc - before.TotalAlloc; !passes || channels.Unescape(filled) != "1, 2" || grown > 8<<20 {
		t.Errorf("it passes: %t, fills in %q, and takes %d bytes", passes, filled, grown)
	}
}
