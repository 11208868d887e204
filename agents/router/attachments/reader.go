package attachments

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"parley/agents/llm"
	"parley/agents/router/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/agents/session"
	"parley/agents/tools/document"
	"parley/internal/textfile"
)

const (
	// A turn with no file tools gets this much of a file's text as a quotation.
	maxQuotedBytes = 32 << 10
	// readingTime is for all the documents of one message, since strangers send them too.
	readingTime = 45 * time.Second
)

// outcome is what became of a file. It may have both parts, as for a file of which only the start is read.
type outcome struct {
	// note tells the model where the file is. Without one, the model has nothing of it.
	note string
	// problem is a sentence for the sender.
	problem string
}

func (o outcome) savedAs(path string) outcome { return outcome{"saved as " + path, o.problem} }

// line is what the model reads of the file. telling says who gets the problem to the sender.
func (o outcome) line(name, telling string) string {
	note := cmp.Or(o.note, "you could not open it")
	if o.problem != "" {
		note = fmt.Sprintf("%s %q; %s", telling, o.problem, note)
	}
	return fmt.Sprintf("(attached %.100q: %s)", name, note)
}

// reader works files into an input, in whichever form its turn can use them.
type reader struct {
	agent              setup.Agent
	input              session.Input
	locale             rules.Locale
	hasShell, hasTools bool
	quoted             int
	timeLeft           time.Duration
}

func newReader(agent setup.Agent, input session.Input, locale rules.Locale) *reader {
	offers := func(tool string) bool { return agent.Offers(tool, input.Speaker.Rank, input.Options) }
	hasShell := offers("bash")
	return &reader{agent: agent, input: input, locale: locale, hasShell: hasShell, hasTools: hasShell || offers("read_file"), timeLeft: readingTime}
}

func (r *reader) refuse(phrase phrases.Phrase, name string) outcome {
	return outcome{problem: phrase.In(r.locale, phrases.Inline(name))}
}

// read shows or quotes a file, or says why not. wanted says that the turn's tools have a use for a saved copy.
func (r *reader) read(ctx context.Context, f file) (result outcome, wanted bool) {
	switch err := document.Check(f.content); {
	case err == nil && r.hasTools:
		return outcome{}, true
	case err == nil:
		return r.quoteDocument(ctx, f), false
	case !errors.Is(err, document.ErrOtherKind):
		return r.refuse(documentRefusal(err), f.name), r.hasShell
	}
	limit := maxQuotedBytes
	if r.hasTools {
		limit = 2 * maxFileBytes // all of it, though UTF-16 may grow
	}
	text, cut, err := textfile.Decode(bytes.NewReader(f.content), limit)
	switch isText := err == nil; {
	case f.isPicture(isText):
		result = r.show(f)
		return result, r.hasShell || r.hasTools && result.problem == ""
	case isText && r.hasTools:
		return outcome{}, true
	case isText:
		return r.quote(f.name, text, cut), false
	case document.Named(f.name):
		return r.refuse(phrases.FileDamaged, f.name), r.hasShell
	case f.isMeantAsText():
		return r.refuse(phrases.FileNotUTF8, f.name), r.hasShell
	case r.hasShell:
		return outcome{}, true
	}
	return r.refuse(phrases.FileUnusable, f.name), false
}

func (r *reader) show(f file) outcome {
	switch {
	case !r.agent.ModelFor(r.input.Options).SeesImages:
		return r.refuse(phrases.NoEyes, f.name)
	case len(r.input.Images) >= maxFiles:
		return r.refuse(phrases.TooManyPictures, f.name)
	}
	image, err := llm.PrepareImage(f.content)
	switch {
	case err == nil:
		r.input.Images = append(r.input.Images, image)
		return outcome{note: "shown to you"}
	case errors.Is(err, llm.ErrImageTooLarge):
		return r.refuse(phrases.PictureTooLarge, f.name)
	case errors.Is(err, llm.ErrImageDamaged), f.hasExtension(commonPictures) && !rarePicture.Match(f.content):
		return r.refuse(phrases.PictureDamaged, f.name)
	}
	return r.refuse(phrases.PictureUnusable, f.name)
}

func (r *reader) quoteDocument(ctx context.Context, f file) outcome {
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, r.timeLeft)
	defer cancel()
	text, cut, err := document.Start(ctx, f.content, maxQuotedBytes)
	if r.timeLeft -= time.Since(began); err != nil {
		return r.refuse(documentRefusal(err), f.name)
	}
	return r.quote(f.name, text, cut)
}

func (r *reader) quote(name, text string, cut bool) outcome {
	if strings.TrimSpace(text) == "" && !cut {
		return r.refuse(phrases.FileEmpty, name)
	}
	// It has a number and not the file's name, which could pass for a person's.
	r.quoted++
	label := fmt.Sprint("attachment ", r.quoted)
	r.input.Context = append(r.input.Context, session.Quote{Name: label, About: "a file that this message names, and no person", Text: text})
	if cut {
		return outcome{"it is cut, and only its start is quoted above as " + label, phrases.FileCut.In(r.locale, phrases.Inline(name), maxQuotedBytes>>10)}
	}
	return outcome{note: "quoted above as " + label}
}

func documentRefusal(err error) phrases.Phrase {
	switch {
	case errors.Is(err, document.ErrEncrypted):
		return phrases.FileEncrypted
	case errors.Is(err, document.ErrOldOffice):
		return phrases.FileOldOffice
	case errors.Is(err, document.ErrScanned):
		return phrases.FileScanned
	case errors.Is(err, document.ErrEmpty):
		return phrases.FileEmpty
	case errors.Is(err, document.ErrSlow), errors.Is(err, context.DeadlineExceeded):
		return phrases.FileSlow
	}
	return phrases.FileDamaged
}

// file is an attachment or an upload. Its labels say what it was meant to be, where its content is of no use.
type file struct {
	name, mediaType string
	labelledPicture bool
	content         []byte
}

var (
	commonPictures = []string{".jpg", ".jpeg", ".png", ".gif", ".webp"}
	rarePictures   = []string{".heic", ".heif", ".avif", ".tif", ".tiff", ".bmp", ".jxl", ".psd", ".dng"}
	texts          = []string{".txt", ".csv", ".tsv", ".md", ".log", ".json", ".xml", ".svg", ".yaml", ".yml", ".ini", ".srt"}
	// rarePicture matches the start of HEIC, AVIF and TIFF, which [http.DetectContentType] does not know.
	rarePicture = regexp.MustCompile(`^(?:\x00\x00..ftyp(?:hei|hev|mif|msf|avi)|II\*\x00|MM\x00\*)`)
)

func (f file) hasExtension(among []string) bool {
	return slices.Contains(among, strings.ToLower(path.Ext(f.name)))
}

// isPicture believes only the name of a file that is text, since SVG is labelled as a picture too.
func (f file) isPicture(isText bool) bool {
	if named := f.hasExtension(commonPictures) || f.hasExtension(rarePictures); named || isText {
		return named
	}
	return rarePicture.Match(f.content) || !f.hasExtension(texts) &&
		(f.labelledPicture || strings.HasPrefix(f.mediaType, "image/") || strings.HasPrefix(http.DetectContentType(f.content), "image/"))
}

func (f file) isMeantAsText() bool {
	return f.hasExtension(texts) || strings.HasPrefix(f.mediaType, "text/") || strings.HasPrefix(http.DetectContentType(f.content), "text/")
}
