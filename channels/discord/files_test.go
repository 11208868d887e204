package discord

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"parley/channels"
	"parley/channels/channeltest"
)

func (b *bench) upload(to channels.Address, name, content string) channels.Reply {
	reply := b.reply(to, "")
	reply.File = &channels.File{Name: name, Content: []byte(content)}
	return reply
}

func (b *bench) download(attachment channels.Attachment) (string, error) {
	content, err := b.adapter.Download(b.t.Context(), attachment)
	if err != nil {
		return "", err
	}
	defer func() { _ = content.Close() }()
	data, err := io.ReadAll(content)
	return string(data), err
}

func TestUploads(t *testing.T) {
	b := newBench(t)
	b.listen()
	for _, to := range []channels.Address{b.invoke(2), b.question()} {
		post := b.post(b.upload(to, "a \"b\"\r\nc.png", "picture"))
		if post.FileName != `a "b" c.png` || string(post.FileContent) != "picture" || post.Thread != to.Thread || b.Thinking() != 0 {
			t.Errorf("the post is %+v", post)
		}
	}
	_, err := b.adapter.Send(t.Context(), b.upload(b.room(), "big.bin", strings.Repeat("x", largestUpload+1)))
	wantRefusal(t, channels.Rejected, err)
}

func TestKindsOfAttachment(t *testing.T) {
	b := newBench(t)
	b.listen()
	for fields, want := range map[string]channels.AttachmentKind{
		`"filename":"a","content_type":"image/webp"`:                  channels.Image,
		`"filename":"a.PNG"`:                                          channels.Image,
		`"filename":"a.svg","content_type":"image/svg+xml"`:           channels.Image,
		`"filename":"voice-message.ogg","content_type":"audio/ogg"`:   channels.Audio,
		`"filename":"a.mov","content_type":"video/quicktime"`:         channels.Other,
		`"filename":"a.go","content_type":"text/plain;charset=utf-8"`: channels.Document,
	} {
		if got := b.hearRaw(`"attachments":[{` + fields + `}]`).Attachments[0]; got.Kind != want || strings.Contains(got.MediaType, ";") {
			t.Errorf("%s: %+v", fields, got)
		}
	}
}

func TestAnExpiredLinkIsRenewedAfterARestart(t *testing.T) {
	b := newBench(t)
	b.listen()
	got := b.hear(channeltest.Saying{Room: 1, Thread: b.StartThread(1), File: "plan.txt", Content: []byte("the plan")})
	b.ExpireLinks()
	b.restart()
	if content, err := b.download(got.Attachments[0]); content != "the plan" || err != nil {
		t.Errorf("the content is %q, %v", content, err)
	}
	for _, changed := range []http.HandlerFunc{refusing(404, 10008), answering(200, `{"attachments":[]}`)} {
		b.override("GET", "/messages/"+got.ID, changed)
		_, err := b.download(got.Attachments[0])
		wantRefusal(t, channels.Rejected, err)
	}
}

func TestWhatALinkMayGiveInsteadOfTheFile(t *testing.T) {
	b := newBench(t)
	link := b.settings.APIURL + "/file?hm=signature"
	attachment := channels.Attachment{Name: "plan.pdf", Ref: fileRef{channel: "1", message: "2", file: "3", link: link}.String()}
	b.override("GET", "/messages/2", answering(200, `{"message_snapshots":[{"message":{"attachments":[{"id":"3","url":"`+link+`"}]}}]}`))

	b.override("GET", "/file", answering(429, "", "Retry-After: 3"))
	_, err := b.download(attachment)
	wantRefusal(t, channels.Unavailable, err)

	b.override("GET", "/file", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	if _, err := b.download(attachment); err == nil || strings.Contains(err.Error(), "signature") {
		t.Errorf("want an error without the link, got %v", err)
	}

	b.override("GET", "/file", answering(200, "<html>", "Content-Type: text/html; charset=utf-8"))
	_, err = b.download(attachment)
	wantRefusal(t, channels.Rejected, err)
	attachment.Name = "page.html"
	if content, err := b.download(attachment); content != "<html>" || err != nil {
		t.Errorf("a page that was attached: %q, %v", content, err)
	}

	_, err = b.download(channels.Attachment{Name: "sticker"})
	wantRefusal(t, channels.Rejected, err)
}
