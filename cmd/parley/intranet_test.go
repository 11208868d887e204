package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAListedHostIsForMembersAndItsPagesArePrivate(t *testing.T) {
	wiki := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "the handbook") }))
	defer wiki.Close()
	w := onTelegram(t).startWithTools("{web: {allowHosts: [" + wiki.Listener.Addr().String() + "]}, access: {tools: {guest: {allow: [web_fetch]}}}}")
	has(t, w.mustCLI("config", "show"), wiki.Listener.Addr().String())
	fetch := `web_fetch {"url":"` + wiki.URL + `"}`
	has(t, w.askInDM(gus, fetch), "refused")
	has(t, w.askInDM(mia, fetch), "the handbook")
	// The escape keeps the address out of the message, so that it counts as made up.
	has(t, w.askInDM(mia, `web_fetch {"url":"`+wiki.URL+`/\u0061"}`), "Approval needed")

	w.configure("web: {allowHosts: ['https://wiki.corp.example/']}")
	output, _ := w.cli("", "config", "check")
	has(t, output, "web.allowHosts[0]: is a URL")
}
