package slack

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"parley/channels"
	"parley/channels/channeltest"
)

func (w *workspace) share(name, content string) channels.Attachment {
	w.t.Helper()
	return w.hear(channeltest.Saying{File: name, Content: []byte(content)}).Attachments[0]
}

func (w *workspace) download(attachment channels.Attachment) (string, error) {
	body, err := w.adapter.Download(w.t.Context(), attachment)
	if err != nil {
		return "", w.checked(err)
	}
	defer func() { _ = body.Close() }()
	content, err := io.ReadAll(body)
	return string(content), err
}

// stranger is another host, which fails the test if it gets a request.
func stranger(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("a stranger was asked for %s", r.URL)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func fileTo(to channels.Address, key string) channels.Reply {
	reply := replyTo(to, key)
	reply.File = &channels.File{Name: "chart.png", Content: []byte("pixels")}
	return reply
}

func TestKindsOfFile(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	for fields, want := range map[string]channels.Attachment{
		`"mimetype":"image/png","size":7,"url_private":"u"`: {Kind: channels.Image, MediaType: "image/png", Size: 7, Ref: "F1 u"},
		`"mimetype":"audio/webm"`:                           {Kind: channels.Audio, MediaType: "audio/webm", Ref: "F1"},
		`"mimetype":"video/mp4","subtype":"slack_audio"`:    {Kind: channels.Audio, MediaType: "audio/mp4", Ref: "F1"},
		`"mimetype":"video/mp4"`:                            {Kind: channels.Other, MediaType: "video/mp4", Ref: "F1"},
		`"mimetype":"text/plain"`:                           {Kind: channels.Document, MediaType: "text/plain", Ref: "F1"},
		`"mode":"external","url_private":"u"`:               {Kind: channels.Other},
		`"mode":"tombstone"`:                                {Kind: channels.Other},
	} {
		want.Name = "a"
		got := w.report(inRoom(`"files":[{"id":"F1","name":"a",` + fields + `}]`)).Attachments
		if diff := cmp.Diff([]channels.Attachment{want}, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", fields, diff)
		}
	}
}

func TestAFileKnownOnlyByItsIDIsLookedUp(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	want := w.share("a.png", "pixels")
	got := w.report(inRoom(fmt.Sprintf(`"files":[{"id":%q,"file_access":"check_file_info"}]`, parseFileRef(want.Ref).id)))
	if got.Attachments[0] != want {
		t.Errorf("got %+v, want %+v", got.Attachments, want)
	}
}

func TestDownloads(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	// A file may be a web page itself, and larger than any answer of the API.
	for name, content := range map[string]string{"a.html": "<html>", "a.bin": strings.Repeat("x", largestAnswer+1)} {
		attachment := w.share(name, content)
		for _, link := range []string{"first", "expired"} {
			if got, err := w.download(attachment); got != content {
				t.Errorf("%s by its %s link: %d bytes, %v", name, link, len(got), err)
			}
			w.ExpireLinks()
		}
	}
	if lookups := len(w.Calls("files.info")); lookups != 2 {
		t.Errorf("%d lookups for two expired links", lookups)
	}
}

func TestASignInPageIsNoFile(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	attachments := []channels.Attachment{w.share("a.pdf", "%PDF"), w.share("a.html", "<html>"), {Name: "a.pdf", Ref: " " + w.URL() + "/signin"}}
	w.Install(channeltest.SlackApp{})
	for _, attachment := range attachments {
		if got, err := w.download(attachment); outcome(err) != "rejected" || !strings.Contains(err.Error(), "files:read") {
			t.Errorf("%+v: got %q, %v", attachment, got, err)
		}
	}
}

func TestFailedDownloadsAreClassified(t *testing.T) {
	w := newWorkspace(t)
	link := w.URL() + "/api/file"
	for _, test := range []struct {
		answer http.HandlerFunc
		want   string
	}{
		{answering(http.StatusNotFound, ""), "rejected"},
		{answering(http.StatusTooManyRequests, ""), "unavailable"},
		{answering(http.StatusBadGateway, ""), "unknown"},
		{http.RedirectHandler(link, http.StatusFound).ServeHTTP, "rejected"},
		{http.RedirectHandler(stranger(t), http.StatusFound).ServeHTTP, "rejected"},
	} {
		w.Intercept("file", test.answer)
		if _, err := w.download(channels.Attachment{Ref: "F404 " + link}); outcome(err) != test.want {
			t.Errorf("got %s (%v), want %s", outcome(err), err, test.want)
		}
	}
	for _, ref := range []string{"", "F404", "F404 " + stranger(t), " ::"} {
		if _, err := w.download(channels.Attachment{Ref: ref}); outcome(err) != "rejected" {
			t.Errorf("%q: got %s (%v)", ref, outcome(err), err)
		}
	}
}

func TestWhichHostsGetTheToken(t *testing.T) {
	t.Parallel()
	files := connect(t, Settings{APIURL: "http://api.test:81"}, channels.Options{}).files
	for link, want := range map[string]bool{
		"https://files.slack.com/a": true, "http://api.test:81/a": true,
		"http://files.slack.com/a": false, "https://notslack.com/a": false, "https://slack.com.a.test/a": false,
		"https://slack.com@a.test/a": false, "http://api.test:82/a": false, "https://a.slack-edge.com/a": false,
	} {
		if address, err := url.Parse(link); err != nil || files.takesToken(address) != want {
			t.Errorf("%s: want %t (%v)", link, want, err)
		}
	}
}

func TestAnUploadThatFailsEarlyPostedNothing(t *testing.T) {
	w := newWorkspace(t)
	w.Intercept("secret-slot", answering(http.StatusBadGateway, ""))
	slot := func(link string) http.HandlerFunc {
		return answering(http.StatusOK, fmt.Sprintf(`{"ok":true,"file_id":"F1","upload_url":%q}`, link))
	}
	for _, test := range []struct {
		answer http.HandlerFunc
		want   string
	}{
		{refusing("file_uploads_disabled"), "rejected"},
		{answering(http.StatusBadGateway, ""), "unavailable"},
		{slot(w.URL() + "/api/secret-slot"), "unavailable"},
		{slot(stranger(t) + "/secret-slot"), "rejected"},
	} {
		w.Intercept("files.getUploadURLExternal", test.answer)
		if _, err := w.send(fileTo(w.room(), "key")); outcome(err) != test.want {
			t.Errorf("got %s (%v), want %s", outcome(err), err, test.want)
		}
	}
	empty := fileTo(w.room(), "key")
	empty.File.Content = nil
	if _, err := w.send(empty); outcome(err) != "rejected" || len(w.Calls("files.completeUploadExternal")) > 0 {
		t.Errorf("an empty file: %v", err)
	}
}

func TestAnUploadInDoubtIsSettled(t *testing.T) {
	w := newWorkspace(t)
	w.adapter.timeouts.sharing = 0
	thread := w.room()
	thread.Thread = w.StartThread(1)
	arrived, lost := fileTo(thread, "arrived"), fileTo(thread, "lost")
	w.Say(channeltest.Saying{From: ada, Room: 1, Thread: thread.Thread, File: arrived.File.Name, Content: arrived.File.Content})
	w.NextSends(channeltest.AnswerLost, channeltest.RequestLost)
	for _, reply := range []channels.Reply{arrived, lost} {
		if _, err := w.send(reply); outcome(err) != "unknown" {
			t.Fatalf("%s: %v", reply.Key, err)
		}
	}
	w.wantFound(arrived, w.lastPost().ID)
	w.wantFound(lost, "")

	w.restart(channels.Options{})
	w.adapter.timeouts.sharing = 0
	w.wantFound(arrived, w.lastPost().ID)
	lost.File.Content = []byte("other pixels")
	w.wantFound(lost, "")
}

func TestAnUploadThatShowsLateIsNotTakenForLost(t *testing.T) {
	w := newWorkspace(t)
	w.DelayShares(500 * time.Millisecond)
	w.NextSends(channeltest.AnswerLost)
	reply := fileTo(w.room(), "late")
	if _, err := w.send(reply); outcome(err) != "unknown" {
		t.Fatal(err)
	}
	if id, found, err := w.adapter.Find(t.Context(), reply); !found || id != w.lastPost().ID {
		t.Errorf("got %q, %t, %v", id, found, err)
	}
}
