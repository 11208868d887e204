// Package attachments fetches what came with a message when its turn opens, and makes of each file
// what that turn can use.
package attachments

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"path"
	"strings"
	"time"

	"parley/agents"
	"parley/agents/llm"
	"parley/agents/router/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/scope"
)

const (
	maxFiles     = 10
	maxFileBytes = 20 << 20
	// A second of a voice note is some 3 KB, and some 30 tokens to a model.
	audioBytesPerToken = 100
	fetchTimeout       = 2 * time.Minute
)

// Opened is an input with its files worked in.
type Opened struct {
	Input session.Input
	// Problems are sentences for the sender.
	Problems []string
	// Empty says that nothing is left to answer.
	Empty bool
}

// Source is where an item's attachments come from, and what it takes to use them.
type Source struct {
	Channel channels.Channel
	// Transcriber is nil if voice notes are not understood.
	Transcriber setup.Transcriber
	Meter       agents.Meter
	Locale      rules.Locale
	Logger      *slog.Logger
}

// opener fetches a chat's attachments for a reader.
type opener struct {
	*reader
	Source
	conversation scope.Conversation
}

// Open never fails: what cannot be used is said to the sender, and to the model so that it makes nothing up.
func (s Source) Open(ctx context.Context, agent setup.Agent, conversation scope.Conversation, item state.Item) Opened {
	o := &opener{reader: newReader(agent, item.Input, s.Locale), Source: s, conversation: conversation}
	opened := Opened{Empty: item.Input.Text == ""}
	if len(item.Attachments) > maxFiles {
		opened.Problems = append(opened.Problems, phrases.TooManyFiles.In(o.Locale, maxFiles))
	}
	var notes []string
	for _, attachment := range item.Attachments[:min(len(item.Attachments), maxFiles)] {
		result := o.open(ctx, attachment)
		if result.problem != "" {
			opened.Problems = append(opened.Problems, result.problem)
		}
		opened.Empty = opened.Empty && result.note == ""
		notes = append(notes, result.line(attachment.Name, "they have been told"))
	}
	opened.Input = o.input
	opened.Input.Text = strings.TrimSpace(strings.Join(append(notes, o.input.Text), "\n"))
	return opened
}

func (o *opener) open(ctx context.Context, attachment channels.Attachment) outcome {
	switch {
	case attachment.Ref == "":
		return o.refuse(phrases.FileWithheld, attachment.Name)
	case attachment.Kind == channels.Other:
		return o.refuse(phrases.FileUnusable, attachment.Name)
	case attachment.Kind == channels.Audio && o.Transcriber == nil:
		return o.refuse(phrases.NoEars, attachment.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	content, problem := o.fetch(ctx, attachment)
	switch {
	case problem != "":
		return outcome{problem: problem}
	case attachment.Kind == channels.Audio:
		return o.transcribe(ctx, attachment, content)
	}
	result, wanted := o.read(ctx, file{name: attachment.Name, mediaType: attachment.MediaType, labelledPicture: attachment.Kind == channels.Image, content: content})
	if !wanted {
		return result
	}
	path, err := o.agent.Scope().SaveUpload(ctx, o.conversation, attachment.Name, bytes.NewReader(content), maxFileBytes)
	if err == nil {
		return result.savedAs(path)
	}
	o.Logger.Warn("could not save an attachment", "error", err)
	switch {
	case result != outcome{}: // the model has the picture either way, or the sender has a better reason
		return result
	case errors.Is(err, scope.ErrDriveDown):
		return outcome{problem: phrases.DriveDown.In(o.Locale)}
	}
	return o.refuse(phrases.FileNotSaved, attachment.Name)
}

var errNoDownloads = errors.New("the platform has no downloads")

func (o *opener) fetch(ctx context.Context, attachment channels.Attachment) (content []byte, problem string) {
	limit := min(cmp.Or(o.Channel.Limits().MaxDownload, maxFileBytes), maxFileBytes)
	var err error
	if attachment.Size <= limit {
		content, err = download(ctx, o.Channel, attachment, limit+1)
	}
	switch {
	case attachment.Size > limit || int64(len(content)) > limit:
		return nil, phrases.FileTooLarge.In(o.Locale, phrases.Inline(attachment.Name), limit/1e6)
	case err != nil:
		o.Logger.Warn("could not fetch an attachment", "account", o.Channel.Account().String(), "error", err)
		return nil, o.refuse(phrases.FileNotFetched, attachment.Name).problem
	default:
		return content, ""
	}
}

func download(ctx context.Context, channel channels.Channel, attachment channels.Attachment, atMost int64) ([]byte, error) {
	downloader, ok := channel.(channels.Downloader)
	if !ok {
		return nil, errNoDownloads
	}
	body, err := downloader.Download(ctx, attachment)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(body, atMost))
	return content, errors.Join(err, body.Close())
}

func (o *opener) transcribe(ctx context.Context, attachment channels.Attachment, audio []byte) outcome {
	// Transcription reports no usage, so it is charged as if the turn's own model had listened.
	used := &llm.Usage{Input: len(audio) / audioBytesPerToken}
	reservation, err := o.Meter.Reserve(ctx, o.agent.ModelFor(o.input.Options), used.Input)
	if err != nil {
		return outcome{problem: phrases.BudgetSpent.In(o.Locale)}
	}
	defer reservation.Settle(used)
	text, err := o.Transcriber.Transcribe(ctx, attachment.Name, bytes.NewReader(audio))
	if err != nil || strings.TrimSpace(text) == "" {
		o.Logger.Warn("could not transcribe a voice note", "error", err)
		return o.refuse(phrases.NotTranscribed, attachment.Name)
	}
	if attachment.Author != "" {
		o.input.Context = append(o.input.Context, session.Quote{Name: attachment.Author, About: "in the attached recording", Text: text})
		return outcome{note: "its transcript is quoted above"}
	}
	o.input.Text += "\n" + text
	return outcome{note: "its transcript follows"}
}

// Uploaded is [Open] for files that are in the conversation's uploads already. A run has only its
// answer to say things in, so the model is asked to pass on each problem.
func Uploaded(ctx context.Context, agent setup.Agent, conversation scope.Conversation, item state.Item) session.Input {
	r := newReader(agent, item.Input, "")
	folder, _ := agent.Scope().Folders(conversation)
	var notes []string
	for _, name := range item.Uploads {
		result, saved := r.refuse(phrases.FileNotFetched, name), path.Join(folder, name)
		if content, err := load(ctx, agent.Scope().Files(conversation), saved); err == nil {
			if result, _ = r.read(ctx, file{name: name, content: content}); r.hasTools {
				result = result.savedAs(saved)
			}
		}
		notes = append(notes, result.line(name, "tell them"))
	}
	r.input.Text = strings.Join(append(notes, r.input.Text), "\n")
	return r.input
}

func load(ctx context.Context, files scope.Files, name string) ([]byte, error) {
	saved, err := files.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(saved, maxFileBytes))
	return content, errors.Join(err, saved.Close())
}
