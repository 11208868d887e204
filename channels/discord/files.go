package discord

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
	"parley/channels/internal/scrub"
)

const (
	// A boosted server takes more, but every server and DM takes this much.
	largestUpload   = 10 << 20
	transferTimeout = 5 * time.Minute
)

var (
	errNoFile    = errors.New("the attachment is no file on Discord")
	errFileGone  = errors.New("the file has been removed from its message")
	errWebPage   = errors.New("the file's link gives a web page")
	staleAnswers = []int{http.StatusForbidden, http.StatusNotFound, http.StatusGone}
)

// uploadName is a file's name without what would break the header that carries it.
func uploadName(file *channels.File) string {
	return cmp.Or(strings.Join(strings.FieldsFunc(file.Name, unicode.IsControl), " "), "file")
}

// uploadOf encodes a draft with its file. Discord shows a picture as one by its name.
func uploadOf(payload any, file *channels.File) (contentType string, encoded []byte, err error) {
	name := uploadName(file)
	return discordgo.MultipartBodyWithJSON(payload, []*discordgo.File{
		{Name: name, ContentType: mime.TypeByExtension(path.Ext(name)), Reader: bytes.NewReader(file.Content)},
	})
}

// fileRef is an attachment's Ref: its link, which expires, and where to get a new one.
type fileRef struct {
	channel, message, file, link string
}

func (r fileRef) String() string {
	return strings.Join([]string{r.channel, r.message, r.file, r.link}, " ")
}

func parseFileRef(text string) (fileRef, bool) {
	parts := strings.SplitN(text, " ", 4)
	if len(parts) < 4 {
		return fileRef{}, false
	}
	return fileRef{channel: parts[0], message: parts[1], file: parts[2], link: parts[3]}, true
}

func (a attachment) name() string {
	if a.Title != "" {
		return strings.TrimSuffix(a.Title, path.Ext(a.Filename)) + path.Ext(a.Filename)
	}
	return cmp.Or(a.Filename, "file")
}

func (a attachment) describe(carrier message) channels.Attachment {
	mediaType := bareType(a.ContentType)
	return channels.Attachment{
		Name: a.name(), Kind: kindOf(likelyType(mediaType, a.Filename)), MediaType: mediaType, Size: a.Size,
		Ref: fileRef{channel: carrier.ChannelID, message: carrier.ID, file: a.ID, link: a.URL}.String(),
	}
}

func bareType(contentType string) string {
	mediaType, _, _ := mime.ParseMediaType(contentType) // what cannot be read is not known
	return mediaType
}

func likelyType(mediaType, name string) string {
	return cmp.Or(mediaType, bareType(mime.TypeByExtension(path.Ext(name))))
}

func kindOf(mediaType string) channels.AttachmentKind {
	switch family, _, _ := strings.Cut(mediaType, "/"); family {
	case "image":
		return channels.Image
	case "audio":
		return channels.Audio
	case "video":
		return channels.Other
	default:
		return channels.Document
	}
}

// downloader fetches attachments. Their links are signed, so it never sends the token to one.
type downloader struct {
	api *rest
}

func (d downloader) download(ctx context.Context, wanted channels.Attachment) (io.ReadCloser, error) {
	ref, ok := parseFileRef(wanted.Ref)
	if !ok {
		return nil, rejected(errNoFile)
	}
	content, err := d.fetch(ctx, ref.link, wanted)
	if !hasStatus(err, staleAnswers...) && !errors.Is(err, errWebPage) {
		return content, err
	}
	link, err := d.renew(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("renewing the file's link: %w", err)
	}
	return d.fetch(ctx, link, wanted)
}

// renew reads the file's message again, which makes Discord sign its links anew.
func (d downloader) renew(ctx context.Context, ref fileRef) (string, error) {
	var carrier message
	if err := d.api.get(ctx, messagePath(ref.channel, ref.message), &carrier); err != nil {
		return "", err
	}
	for _, shown := range carrier.transcripts() {
		if i := slices.IndexFunc(shown.files, func(file attachment) bool { return file.ID == ref.file }); i >= 0 {
			return shown.files[i].URL, nil
		}
	}
	return "", rejected(errFileGone)
}

func (d downloader) fetch(ctx context.Context, link string, wanted channels.Attachment) (io.ReadCloser, error) {
	outgoing, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil || !isWebURL(link) {
		return nil, rejected(errNoFile)
	}
	response, err := (&http.Client{Transport: d.api.transport, Timeout: transferTimeout}).Do(outgoing)
	if err != nil {
		return nil, classify(scrub.WithoutURL(err), &exchange{})
	}
	const webPage = "text/html"
	switch {
	case response.StatusCode >= http.StatusMultipleChoices:
		err = classify(nil, &exchange{status: response.StatusCode, header: response.Header})
	case bareType(response.Header.Get("Content-Type")) == webPage && likelyType(wanted.MediaType, wanted.Name) != webPage:
		err = rejected(errWebPage)
	default:
		return response.Body, nil
	}
	_ = response.Body.Close()
	return nil, err
}
