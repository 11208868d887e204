package slack

import (
	"cmp"
	"context"
	"io"
	"path"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"

	"parley/channels"
)

const (
	errEmptyFile finalError = "Slack takes no file that is empty or has no name"
	errNoContent finalError = "Slack holds no content for it"
)

// upload makes a message whose id Slack does not tell. Only the last of its three steps shows anything.
func (a *adapter) upload(ctx context.Context, reply channels.Reply) error {
	chat, err := a.chatOf(ctx, reply.To)
	if err != nil {
		return err
	}
	doing, file := "uploading a file to "+chat, reply.File
	if file.Name == "" || len(file.Content) == 0 {
		return a.unposted(doing, errEmptyFile)
	}
	slot, err := a.api.GetUploadURLExternalContext(ctx, slackapi.GetUploadURLExternalParameters{FileName: file.Name, FileSize: len(file.Content)})
	if err != nil {
		return a.unposted(doing, err)
	}
	if err := a.files.put(ctx, slot.UploadURL, file); err != nil {
		return a.unposted(doing, err, slot.UploadURL)
	}
	a.uploads.Add(reply.Key, slot.FileID)
	_, err = a.api.CompleteUploadExternalContext(ctx, slackapi.CompleteUploadExternalParameters{
		Files: []slackapi.FileSummary{{ID: slot.FileID, Title: file.Name}}, Channel: chat, ThreadTimestamp: reply.To.Thread,
	})
	if err != nil {
		return a.classify(doing, err)
	}
	return nil
}

func (a *adapter) Download(ctx context.Context, attachment channels.Attachment) (io.ReadCloser, error) {
	ref := parseFileRef(attachment.Ref)
	content, err := a.fetch(ctx, ref.link, attachment)
	if rejected(err) && ref.id != "" {
		// The link may be out of date. If not, this call says best why the file cannot be had.
		now, lookupErr := a.api.File(ctx, ref.id)
		if lookupErr != nil {
			err = lookupErr
		} else if link := now.link(); link != "" && link != ref.link {
			content, err = a.fetch(ctx, link, attachment)
		}
	}
	if err != nil {
		return nil, a.classify("downloading a file", err)
	}
	return content, nil
}

func (a *adapter) fetch(ctx context.Context, link string, attachment channels.Attachment) (io.ReadCloser, error) {
	if link == "" {
		return nil, errNoContent
	}
	isHTML := attachment.MediaType == "text/html" || slices.Contains([]string{".html", ".htm"}, strings.ToLower(path.Ext(attachment.Name)))
	return a.files.get(ctx, link, isHTML)
}

// sharedFile is a file as Slack describes it.
type sharedFile struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Title       string `json:"title"`
	MediaType   string `json:"mimetype"`
	Size        int64  `json:"size"`
	Subtype     string `json:"subtype"`
	Mode        string `json:"mode"`
	Access      string `json:"file_access"`
	URL         string `json:"url_private"`
	DownloadURL string `json:"url_private_download"`
}

func (f sharedFile) link() string { return cmp.Or(f.DownloadURL, f.URL) }

func (f sharedFile) attachment() channels.Attachment {
	a := channels.Attachment{Name: cmp.Or(f.Name, f.Title, "file"), Kind: channels.Other}
	switch f.Mode {
	case "external", "tombstone", "hidden_by_limit":
		return a // it is kept by another service, deleted, or beyond the workspace's plan
	}
	a.MediaType, a.Size, a.Ref = f.MediaType, f.Size, fileRef{id: f.ID, link: f.link()}.String()
	switch family, format, _ := strings.Cut(f.MediaType, "/"); {
	case family == "video" && f.Subtype == "slack_audio":
		// A voice clip may be labelled by its container.
		a.Kind, a.MediaType = channels.Audio, "audio/"+format
	case family == "audio":
		a.Kind = channels.Audio
	case family == "image":
		a.Kind = channels.Image
	case family != "video":
		a.Kind = channels.Document
	}
	return a
}

// fileRef is an attachment's Ref. The link is of no use without the token, and the id gives a new one.
type fileRef struct{ id, link string }

func (r fileRef) String() string {
	if r.link == "" {
		return r.id
	}
	return r.id + " " + r.link
}

func parseFileRef(ref string) fileRef {
	id, link, _ := strings.Cut(ref, " ")
	return fileRef{id: id, link: link}
}
