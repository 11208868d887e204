package slack

import (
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
