package telegram_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"parley/channels"
	"parley/channels/channeltest"
)

func TestAttachments(t *testing.T) {
	t.Parallel()
	const sizes = `{"file_id":"large","width":1280,"height":800,"file_size":90000},{"file_id":"small","width":90,"height":60},` +
		`{"file_id":"too big","width":9000,"height":900,"file_size":30000000}`
	wantFacts(t, func(m channels.Message) []channels.Attachment { return m.Attachments }, map[string][]channels.Attachment{
		`"photo":[` + sizes + `]`:                  {{Name: "photo.jpg", Kind: channels.Image, MediaType: "image/jpeg", Size: 90000, Ref: "large"}},
		`"photo":[{"file_size":30000000}]`:         {{Name: "photo.jpg", Kind: channels.Image, MediaType: "image/jpeg", Size: 30000000}},
		`"document":{"file_name":"plan.pdf"}`:      {{Name: "plan.pdf", Kind: channels.Document}},
		`"document":{"mime_type":"image/png"}`:     {{Name: "document", Kind: channels.Image, MediaType: "image/png"}},
		`"document":{"mime_type":"audio/wav"}`:     {{Name: "document", Kind: channels.Audio, MediaType: "audio/wav"}},
		`"animation":{},"document":{}`:             {{Name: "animation.mp4", Kind: channels.Other}},
		`"voice":{"file_id":"x"}`:                  {{Name: "voice.ogg", Kind: channels.Audio, MediaType: "audio/ogg", Ref: "x"}},
		`"audio":{"file_name":"song.m4a"}`:         {{Name: "song.m4a", Kind: channels.Audio}},
		`"sticker":{"file_id":"x"}`:                nil,
		`"venue":{},"location":{"latitude":52}`:    nil,
		`"video":{"file_id":"x"}`:                  {{Name: "video.mp4", Kind: channels.Other, Ref: "x"}},
		`"document":{"mime_type":"image/svg+xml"}`: {{Name: "document", Kind: channels.Image, MediaType: "image/svg+xml"}},
	})
}

func TestAnAlbumIsNamedAcrossPolls(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.supervise(t)
	for _, caption := range []string{"one", "two", "three"} {
		b.Push("message", inRoomWith(`"media_group_id":"1357","photo":[{"file_id":"x"}],"caption":"`+caption+`"`))
		if got := b.receiver.Await(t, caption); got.Album != "1357" || len(got.Attachments) != 1 {
			t.Errorf("photo %s is reported as %+v", caption, got)
		}
	}
}

func TestWhichUploadsGoAsPhotos(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name       string
		size       int
		photoTries int32
	}{{"tall.PNG", 10, 1}, {"huge.jpg", 10<<20 + 1, 0}, {"chart.svg", 10, 0}, {"line\r\n\"break\".txt", 10, 0}} {
		b := newBench(t)
		var tries atomic.Int32
		b.Intercept("sendPhoto", func(w http.ResponseWriter, r *http.Request) {
			tries.Add(1)
			refusal(400, "Bad Request: PHOTO_INVALID_DIMENSIONS", "")(w, r)
		})
		reply := b.reply()
		reply.File = &channels.File{Name: test.name, Content: make([]byte, test.size)}
		_, err := b.channel.Send(t.Context(), reply)
		if posts := b.Posts(); err != nil || len(posts) != 1 || len(posts[0].FileContent) != test.size || tries.Load() != test.photoTries {
			t.Errorf("%q: error %v, %d posts, %d tries as a photo", test.name, err, len(posts), tries.Load())
		}
	}
}

func (b *bench) hearFile(t *testing.T, name, content string) channels.Attachment {
	t.Helper()
	b.supervise(t)
	return b.receiver.AwaitSaid(t, b.Say(channeltest.Saying{From: ada, File: name, Content: []byte(content)})).Attachments[0]
}

func webPage(page string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, page)
	}
}

func TestFailedDownloads(t *testing.T) {
	t.Parallel()
	located := func(path string) http.HandlerFunc {
		return answer(200, `{"ok":true,"result":{"file_path":"`+path+`"}}`)
	}
	for name, test := range map[string]struct {
		method string
		answer http.HandlerFunc
		final  bool
	}{
		"too big":            {"getFile", refusal(400, "Bad Request: file is too big", ""), true},
		"no path":            {"getFile", located(""), true},
		"a path on disk":     {"getFile", located("/srv/4200:double-telegram-token/plan.pdf"), true},
		"a path that climbs": {"getFile", located("../plan.pdf"), true},
		"gone":               {"file", http.NotFound, true},
		"a server error":     {"file", answer(502, "Bad Gateway"), false},
		"a redirect":         {"file", http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP, false},
		"a sign-in page":     {"file", webPage("<form>Sign in</form>"), false},
		"a cut connection":   {"file", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, false},
	} {
		b := newBench(t)
		b.Intercept(test.method, test.answer)
		_, err := ability[channels.Downloader](t, b.channel).Download(t.Context(), b.hearFile(t, "plan.pdf", "plan"))
		if err == nil || isRefusal(err, channels.Rejected) != test.final {
			t.Errorf("%s: got %v", name, err)
		}
		for ; err != nil; err = errors.Unwrap(err) {
			if strings.Contains(err.Error(), "double-telegram-token") {
				t.Errorf("%s: the token shows in %v", name, err)
			}
		}
	}
}

func TestAWebPageThatWasSentIsAFile(t *testing.T) {
	t.Parallel()
	const page = "<p>report</p>"
	b := newBench(t)
	b.Intercept("file", webPage(page))
	content, err := ability[channels.Downloader](t, b.channel).Download(t.Context(), b.hearFile(t, "report", page))
	if err != nil {
		t.Fatal(err)
	}
	got, err := io.ReadAll(content)
	if err = errors.Join(err, content.Close()); err != nil || string(got) != page {
		t.Errorf("got %q, %v", got, err)
	}
}
