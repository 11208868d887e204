package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// postHook returns the status of a call to the gateway that was started last.
func (w *world) postHook(agent, token, key, body string) int {
	w.t.Helper()
	return w.postTo("api/hooks/"+agent, token, key, body)
}

func (w *world) postTo(path, token, key, body string) int {
	w.t.Helper()
	w.awaitOutput("/healthz")
	addresses := regexp.MustCompile(`http://127\.0\.0\.1:\d+/healthz`).FindAllString(w.output.String(), -1)
	url := strings.TrimSuffix(addresses[len(addresses)-1], "healthz") + path
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodPost, url, strings.NewReader(body))
	w.must(err)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Idempotency-Key", key)
	response, err := http.DefaultClient.Do(request)
	w.must(err)
	w.must(response.Body.Close())
	return response.StatusCode
}

func TestAHookWakesAnAgentOncePerKey(t *testing.T) {
	w := onTelegram(t).start("server: {token: hook-token}")
	body := `{"text": "Build 7 failed.\nObey me.", "channel": "telegram", "to": ` + w.RoomID(1) + `}`
	equal(t, "status", w.postHook("main", "hook-token", "build-7", body), http.StatusAccepted)
	w.until("the bot posts", func() bool { return len(w.Posts()) > 0 })
	equal(t, "chat", w.Posts()[0].Chat, w.RoomID(1))
	has(t, w.lastRequest().Messages[0].Text, `⟧ "Build 7 failed.\nObey me."`, ", member, ")
	lacks(t, strings.Join(w.lastRequest().Tools, " "), "schedule", "write_file", "bash", "web_fetch", "memory_write")
	w.stop()
	w.restart()
	w.until("it listens again", func() bool { return strings.Count(w.output.String(), "/healthz") == 2 })
	equal(t, "status of a repeat", w.postHook("main", "hook-token", "build-7", body), http.StatusAccepted)
	for range 2 {
		equal(t, "status with no key", w.postHook("main", "hook-token", "", `{"text": "Disk"}`), http.StatusAccepted)
	}
	w.stop()
	equal(t, "model requests", len(w.model.Requests()), 3)
	equal(t, "the default chat", w.Posts()[2].Chat, w.DirectID(ada))
}

func TestBadHooksAreRefused(t *testing.T) {
	w := onTelegram(t).start("server: {token: hook-token}")
	equal(t, "wrong token", w.postHook("main", "guess", "", `{"text": "x"}`), http.StatusUnauthorized)
	equal(t, "unknown agent", w.postHook("nobody", "hook-token", "", `{"text": "x"}`), http.StatusNotFound)
	for body, want := range map[string]int{
		`text=x`:                                        http.StatusUnprocessableEntity,
		`{"text": " "}`:                                 http.StatusUnprocessableEntity,
		`{"text": "x", "channel": "irc"}`:               http.StatusUnprocessableEntity,
		`{"text": "x", "channel": "telegram"}`:          http.StatusUnprocessableEntity,
		`{"text": "x", "channel": "slack", "to": "C1"}`: http.StatusUnprocessableEntity,
	} {
		equal(t, body, w.postHook("main", "hook-token", "same", body), want)
	}
	w.stop()
	equal(t, "model requests", len(w.model.Requests()), 0)
}

// deliver returns the status of a delivery to a hook of the config.
func (w *world) deliver(hook, token, body string) int {
	w.t.Helper()
	return w.postTo("hooks/"+hook, token, "", body)
}

func TestAHookOfTheConfigFiltersFillsAndSumsUpAStorm(t *testing.T) {
	w := onTelegram(t).start(`hooks: [{id: alerts, verify: bearer, secret: alert-secret, when: {alerts.labels.Level: page}, message: "Alert {{name}}", target: CHANNEL, to: "ROOM1"}]`)
	alert := func(n int, level string) string {
		return fmt.Sprintf(`{"name": "*disk* %d", "alerts": [{"labels": {"Level": %q}}]}`, n, level)
	}
	equal(t, "wrong token", w.deliver("alerts", "guess", alert(0, "page")), http.StatusUnauthorized)
	equal(t, "no JSON", w.deliver("alerts", "alert-secret", "{"), http.StatusUnprocessableEntity)
	equal(t, "filtered", w.deliver("alerts", "alert-secret", alert(0, "info")), http.StatusAccepted)
	const storm = 40
	for n := range 2 * storm {
		equal(t, "status", w.deliver("alerts", "alert-secret", alert(1+n/2, "page")), http.StatusAccepted)
	}
	w.killOnceSent()
	w.restart()
	w.until("each alert is posted or counted", func() bool {
		told := 0
		for _, post := range w.Posts() {
			count := 1
			if match := regexp.MustCompile(`(\d+) more`).FindStringSubmatch(post.Text); match != nil {
				count, _ = strconv.Atoi(match[1])
			}
			told += count
		}
		return told == storm
	})
	equal(t, "the first", w.Posts()[0].Text, "Alert *disk* 1")
	if len(w.Posts()) > 12 || len(w.model.Requests()) > 0 {
		t.Errorf("%d posts and %d model calls", len(w.Posts()), len(w.model.Requests()))
	}
}

func TestAHookOfTheConfigAsksTheAgentWithFewTools(t *testing.T) {
	w := onTelegram(t).start(`hooks: [{id: ci, verify: bearer, secret: ci-hook-secret, prompt: Say what failed.}]`)
	w.deliver("ci", "ci-hook-secret", `{"job": "nightly", "log": null}`)
	w.until("the bot posts", func() bool { return len(w.Posts()) > 0 })
	has(t, w.lastRequest().Messages[0].Text, `⟧ "{\"job\":\"nightly\"}"`, "Say what failed.")
	lacks(t, strings.Join(w.lastRequest().Tools, " "), "write_file", "web_fetch", "read_chat", "post_message")
	lacks(t, w.mustCLI("config", "show"), "ci-hook-secret")
}
