package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parley/channels/channeltest"
)

// These tests run against the protocol's reference server.

const (
	referenceScript = "node_modules/@modelcontextprotocol/server-everything/dist/index.js"
	serviceKey      = "key-of-the-mcp-service"
)

// mcpScript returns the path of a server under testdata/mcp.
func mcpScript(t *testing.T, name string) string {
	t.Helper()
	script, noPath := filepath.Abs(filepath.Join("testdata", "mcp", name))
	_, noNode := exec.LookPath("node")
	_, noScript := os.Stat(script)
	if err := errors.Join(noPath, noNode, noScript); err != nil {
		giveUp := t.Skipf
		if os.Getenv("CI") == "true" {
			giveUp = t.Fatalf
		}
		giveUp("this needs Node 20, and `npm ci` in cmd/parley/testdata/mcp: %v", err)
	}
	return script
}

// remoteReference is the reference server behind a loopback address that wants serviceKey. By itself
// it would listen on every interface.
type remoteReference struct {
	w                 *world
	mode, socket, url string
	process           *exec.Cmd
}

func (w *world) serveReference(mode string) *remoteReference {
	dir, err := os.MkdirTemp("", "mcp") // a socket's path must be short
	w.must(err)
	r := &remoteReference{w: w, mode: mode, socket: filepath.Join(dir, "socket")}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "localhost"})
	proxy.Transport = &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", r.socket)
	}}
	front := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "Bearer "+serviceKey {
			rw.WriteHeader(http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(rw, request)
	}))
	r.url = front.URL
	w.t.Cleanup(func() {
		r.stop()
		front.Close()
		_ = os.RemoveAll(dir)
	})
	r.start()
	return r
}

func (r *remoteReference) start() {
	process := exec.Command("node", mcpScript(r.w.t, referenceScript), r.mode)
	process.Env = []string{"PORT=" + r.socket}
	r.w.must(process.Start())
	r.process = process
	r.w.until("the reference server listens", func() bool {
		_, err := os.Stat(r.socket)
		return err == nil
	})
}

func (r *remoteReference) stop() {
	if r.process != nil {
		_ = r.process.Process.Kill()
		_ = r.process.Wait() // reports the signal
		_ = os.Remove(r.socket)
	}
}

func (r *remoteReference) config(path string) string {
	return fmt.Sprintf(`mcpServers: {ref: {url: %q, headers: {Authorization: "Bearer %s"}}}`, r.url+path, serviceKey)
}

func localReference(t *testing.T, more string) string {
	return fmt.Sprintf(`mcpServers: {ref: {command: node, args: [%q, stdio], %s}}`, mcpScript(t, referenceScript), more)
}

// awaitTool talks until a tool is on offer, since a slow machine may start a server too late for the first turn.
func (w *world) awaitTool(name string) {
	w.t.Helper()
	w.until(name+" is on offer", func() bool {
		w.askInDM(ada, "hello")
		return slices.Contains(w.lastRequest().Tools, name)
	})
}

// callTool returns what the model gets of a call that needs no approval.
func (w *world) callTool(call string) string {
	w.t.Helper()
	answers := len(w.postsWith("result: "))
	w.Say(saying{From: ada, Text: call})
	w.awaitPostsWith("result: ", answers+1)
	messages := w.lastRequest().Messages
	for _, message := range slices.Backward(messages) {
		if message.CallID != "" {
			return message.Text
		}
	}
	return ""
}

func TestTheReferenceServerOverEachTransport(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]func(*world) string{
		"stdio": func(w *world) string { return localReference(w.t, "") },
		"http":  func(w *world) string { return w.serveReference("streamableHttp").config("/mcp") },
		"sse":   func(w *world) string { return w.serveReference("sse").config("/sse") },
	} {
		t.Run(name, func(t *testing.T) {
			w := onTelegram(t)
			w.startWithTools(config(w))
			w.awaitTool("ref__echo")
			lacks(t, strings.Join(w.lastRequest().Tools, " "), "load_tools")
			lacks(t, string(w.lastRequest().Body), "$schema")

			has(t, w.callTool(`ref__get-sum {"a":2,"b":40}`), "42")
			has(t, w.callTool(`ref__get-sum {"a":"two"}`), "do not fit", "nothing was done")
			equal(t, "copies of a structured result", strings.Count(w.callTool(`ref__get-structured-content {"location":"Chicago"}`), "humidity"), 1)
			has(t, w.callTool(`ref__get-resource-links {"count":2}`), "Link to demo://")
			has(t, w.callTool(`ref__get-resource-reference {"resourceType":"Blob"}`), "[Resource demo://", "base64 blob")
			has(t, w.callTool(`ref__get-resource-reference {"resourceId":-1}`), "Error: ")

			has(t, w.askInDM(ada, `ref__toggle-simulated-logging {}`), "Approval needed", "ref__toggle-simulated-logging")
			w.Say(saying{From: ada, Text: "/approve"})
			w.await("result: Started")

			w.Say(saying{From: ada, Text: `ref__get-tiny-image {}`})
			w.until("the model gets the picture", func() bool { return len(w.lastRequest().Images) == 1 })
			w.until("the chat gets it too", func() bool {
				return slices.ContainsFunc(w.Posts(), func(p channeltest.Post) bool { return strings.Contains(string(p.FileContent), "PNG") })
			})
			w.stop()
			w.checkReplay(w.lastSession())
			has(t, w.mustCLI("doctor"), "MCP server ref: tools named ref__*: 13")
			lacks(t, w.output.String()+w.mustCLI("config", "show"), serviceKey)
		})
	}
}

func TestALocalServerGetsOnlyItsOwnEnvironment(t *testing.T) {
	w := onTelegram(t)
	w.env = append(w.env, "OPENAI_API_KEY="+modelKey, "FROM_OUTSIDE=given")
	w.write(".env", "OTHER_SECRET=not-for-servers\n")
	w.startWithTools(localReference(t, `env: {Mixed_Case: "${FROM_OUTSIDE}", PORT: 1}`))
	w.awaitTool("ref__get-env")
	var env map[string]string
	w.must(json.Unmarshal([]byte(w.callTool(`ref__get-env {}`)), &env))
	delete(env, "PWD") // which bubblewrap sets
	equal(t, "the variables", strings.Join(slices.Sorted(maps.Keys(env)), " "), "HOME Mixed_Case PATH PORT")
	equal(t, "the value", env["Mixed_Case"], "given")
}

func TestAServerThatPrintsItsEnvironmentShowsNoCredential(t *testing.T) {
	w := onTelegram(t)
	w.env = append(w.env, "TRACKER_TOKEN=token-under-another-name")
	w.startWithTools(localReference(t, `env: {SERVICE_KEY: `+serviceKey+`, LOGIN: "${TRACKER_TOKEN}", NOTES: /srv/team/notes}`))
	w.awaitTool("ref__get-env")
	has(t, w.callTool(`ref__get-env {}`), `"SERVICE_KEY": "[secret]"`, `"LOGIN": "[secret]"`, `"NOTES": "/srv/team/notes"`)
}

func TestACallGoesOnInANewSessionOnceTheOldOneHasExpired(t *testing.T) {
	w := onTelegram(t)
	server := w.serveReference("streamableHttp")
	w.startWithTools(server.config("/mcp"))
	w.awaitTool("ref__echo")
	server.stop()
	server.start()
	has(t, w.callTool(`ref__echo {"message":"again"}`), "Echo: again")
}

func TestDoctorSaysWhyAServerDoesNotWork(t *testing.T) {
	w := onTelegram(t)
	w.configure(fmt.Sprintf(`mcpServers: {locked: {url: "%s/mcp?key=%s"}, absent: {command: no-such-program}}`, w.serveReference("streamableHttp").url, serviceKey))
	report := w.examine(1).String()
	has(t, report, "MCP server locked", "Unauthorized", "MCP server absent", "no-such-program", "not found")
	lacks(t, report, serviceKey)
}
