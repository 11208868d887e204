package main

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/channels/channeltest"
	"parley/internal/oauthtest"
)

// oauthWorld is a world with the service "notes".
type oauthWorld struct {
	*world
	notes *oauthtest.Service
}

// withNotes has the model make one call for each word of a message that holds "__", and answer with
// all results. When the test ends, it looks for the service's secrets wherever they must not be.
func (w *world) withNotes(options oauthtest.Options) oauthWorld {
	o := oauthWorld{w, oauthtest.New(w.t, options)}
	if w.database != "" {
		w.env = append(w.env, "PARLEY_ENCRYPTION_KEY=the-key-that-all-nodes-share")
	}
	w.model.Script(func(r llmtest.Request) llmtest.Reply {
		var reply llmtest.Reply
		for i := len(r.Messages) - 1; r.Messages[i].Role == llm.Tool; i-- {
			reply.Text = "result: " + r.Messages[i].Text + "\n" + reply.Text
		}
		if reply.Text != "" {
			return reply
		}
		for _, name := range strings.Fields(r.LastLine()) {
			if strings.Contains(name, "__") {
				reply.Calls = append(reply.Calls, llm.ToolCall{Name: name, Arguments: "{}"})
			}
		}
		if len(reply.Calls) == 0 {
			reply.Text = "re: " + r.LastLine()
		}
		return reply
	})
	w.t.Cleanup(func() {
		w.kill()
		seen := w.output.String() + fmt.Sprint(w.Posts())
		for _, request := range w.model.Requests() {
			seen += string(request.Body)
		}
		_ = filepath.WalkDir(w.path("state"), func(path string, _ fs.DirEntry, _ error) error { // it need not exist
			content, _ := os.ReadFile(path) // folders hold nothing
			seen += string(content)
			return nil
		})
		for _, secret := range o.notes.Secrets() {
			if strings.Contains(seen, secret) {
				w.t.Errorf("the secret %q has got out", secret)
			}
		}
	})
	return o
}

// config has the service, and more YAML after it.
func (o oauthWorld) config(more string) string {
	return fmt.Sprintf("mcpServers: {notes: {url: %q, oauth: true}}\n%s", o.notes.URL(), more)
}

func (o oauthWorld) run(more string) oauthWorld {
	o.start(o.config(more))
	return o
}

var connectLink = regexp.MustCompile(`http://[\d.:]+/oauth/connect/\w+`)

// awaitNew does something, and returns the next post that has a text.
func (w *world) awaitNew(text string, do func()) channeltest.Post {
	w.t.Helper()
	before := len(w.postsWith(text))
	do()
	w.until("a new post says "+text, func() bool { return len(w.postsWith(text)) > before })
	return w.postsWith(text)[before]
}

// linkFor says something, and returns the link that the speaker is sent in their DM.
func (o oauthWorld) linkFor(s saying) string {
	o.t.Helper()
	post := o.awaitNew("/oauth/connect/", func() { o.Say(s) })
	equal(o.t, "the link's chat", post.Chat, o.DirectID(s.From))
	return connectLink.FindString(post.Text)
}

// connect has a person connect the account of their own name.
func (o oauthWorld) connect(person channeltest.Person) {
	o.t.Helper()
	link := o.linkFor(saying{From: person, Text: "/connect notes"})
	told := o.awaitNew("is connected", func() { has(o.t, o.newVisitor().signIn(link, person.Name), "notes is connected") })
	equal(o.t, "who is told", told.Chat, o.DirectID(person))
}

// result says something, and returns what came of the calls.
func (o oauthWorld) result(s saying) string {
	o.t.Helper()
	return o.awaitNew("result: ", func() { o.Say(s) }).Text
}

func (o oauthWorld) offered() []string {
	return slices.DeleteFunc(o.lastRequest().Tools, func(name string) bool { return !strings.HasPrefix(name, "notes__") })
}

// visitor is a browser that stops at each redirect.
type visitor struct {
	*world
	client *http.Client
}

func (w *world) newVisitor() visitor {
	jar, err := cookiejar.New(nil)
	w.must(err)
	return visitor{w, &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

// visit returns where a redirect leads, or else the page.
func (v visitor) visit(want int, method, address string) string {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), method, address, nil)
	v.must(err)
	response, err := v.client.Do(request)
	v.must(err)
	page, err := io.ReadAll(response.Body)
	v.must(err)
	v.must(response.Body.Close())
	if response.StatusCode != want {
		v.t.Fatalf("%s %s: status %d, want %d: %s", method, address, response.StatusCode, want, page)
	}
	if to := response.Header.Get("Location"); to != "" {
		return to
	}
	return string(page)
}

// consent uses a link, and returns the callback that the provider redirects to. With no account it is declined.
func (v visitor) consent(link, account string) string {
	v.t.Helper()
	v.visit(http.StatusOK, "GET", link)
	return v.visit(http.StatusFound, "GET", v.visit(http.StatusSeeOther, "POST", link)+"&account="+account)
}

func (v visitor) signIn(link, account string) (page string) {
	v.t.Helper()
	return v.visit(http.StatusOK, "GET", v.consent(link, account))
}
