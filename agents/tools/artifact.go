package tools

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"parley/agents/llm"
	"parley/agents/tools/internal/chart"
	"parley/agents/tools/internal/language"
	"parley/agents/tools/internal/table"
)

const (
	// maxArtifacts and maxArtifactsBytes bound those of one result together.
	maxArtifacts      = 10
	maxArtifactsBytes = 20 << 20
	// Every platform takes an upload of maxPictureBytes.
	maxPictureBytes = 8 << 20
	maxSourceBytes  = 2 << 20
	maxTitleLength  = 120
)

// Artifact is a part of a result that is made for people to look at. In a [Result], its Content is
// that of a file: a table is CSV, and a chart a PNG.
type Artifact struct {
	Kind    ArtifactKind
	Title   string
	Content []byte

	// These are set when it is prepared.
	fileName, caption string
}

// FileName is made of the title, and is safe in a path, a header and a URL. Only the artifacts of a [Result] have one.
func (a Artifact) FileName() string { return a.fileName }

// Caption spells out the texts of a chart that could not be drawn.
func (a Artifact) Caption() string { return a.caption }

// ArtifactKind says how to read an [Artifact]'s content.
type ArtifactKind string

// The kinds of artifact.
const (
	HTMLArtifact  ArtifactKind = "html"
	CodeArtifact  ArtifactKind = "code"
	TableArtifact ArtifactKind = "table"
	ImageArtifact ArtifactKind = "image" // the bytes of a picture file
	ChartArtifact ArtifactKind = "chart"
)

// prepareArtifacts returns those that can be shown, and notes for the model on the others.
func prepareArtifacts(given []Artifact) (artifacts []Artifact, notes []string) {
	size := 0
	for i, raw := range given {
		artifact, err := raw.prepared()
		if size += len(artifact.Content); i == maxArtifacts || size > maxArtifactsBytes {
			return artifacts, append(notes, fmt.Sprintf("[Only %d of %d artifacts are shown: a result has at most %d, with %d MiB in all.]",
				len(artifacts), len(given), maxArtifacts, maxArtifactsBytes>>20))
		}
		if err != nil {
			notes = append(notes, validText(fmt.Sprintf("[Artifact %d is not shown: %v.]", i+1, err)))
		} else {
			artifacts = append(artifacts, artifact)
		}
	}
	return artifacts, notes
}

// prepared checks an artifact and makes a file of it, once.
func (a Artifact) prepared() (Artifact, error) {
	if a.fileName != "" {
		return a, nil
	}
	a.Title = oneLine(a.Title)
	var (
		extension string
		err       error
	)
	switch isPicture := a.Kind == ImageArtifact && !isSVG(a.Content); {
	case len(bytes.TrimSpace(a.Content)) == 0:
		err = errors.New("the content is empty")
	case isPicture:
		extension, err = pictureExtension(a.Content)
	case len(a.Content) > maxSourceBytes:
		err = fmt.Errorf("the content has %d bytes, and may have %d MiB", len(a.Content), maxSourceBytes>>20)
	case !utf8.Valid(a.Content) || bytes.Contains(a.Content, []byte{0}):
		err = errors.New("the content is not UTF-8 text")
	default:
		extension, err = a.convertText()
	}
	if err != nil {
		return Artifact{}, err
	}
	a.Title = cmp.Or(a.Title, string(a.Kind))
	a.fileName = fileStem(a.Title, extension) + extension
	return a, nil
}

// fenced is a text that a model has put in a code block, out of habit.
var fenced = regexp.MustCompile("(?s)^\\s*```+ *([\\w+#.-]*)[^\n`]*\n(.*\n)[ \t]*```+\\s*$")

func (a *Artifact) convertText() (extension string, err error) {
	text, named := string(a.Content), ""
	if parts := fenced.FindStringSubmatch(text); parts != nil && !strings.Contains(parts[2], "\n```") {
		named, text = parts[1], parts[2]
	}
	switch a.Content = []byte(text); a.Kind {
	case HTMLArtifact:
		return ".html", nil
	case CodeArtifact:
		return language.Extension(a.Title, named, text), nil
	case ImageArtifact:
		a.Content = withSVGNamespace(a.Content)
		return ".svg", nil
	case TableArtifact:
		rows, err := table.Parse(text)
		if a.Content = rows.CSV(); len(a.Content) > maxArtifactsBytes/4 {
			return "", errors.New("the table is too large")
		}
		return ".csv", err
	case ChartArtifact:
		picture, err := chart.Draw(a.Title, text)
		a.Title, a.Content, a.caption = oneLine(picture.Title), picture.PNG, validText(picture.Key)
		return ".png", err
	default:
		return "", fmt.Errorf("%.40q is not a kind; the kinds are html, code, table, image and chart", a.Kind)
	}
}

var svgOpening = regexp.MustCompile(`(?s)^[\s\x{FEFF}]*(?:` + "```" + `\w*\s*)?(?:(?:<\?xml.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)\s*)*<svg[\s>]`)

func isSVG(content []byte) bool { return svgOpening.Match(content[:min(len(content), 4<<10)]) }

// withSVGNamespace adds what models leave out, and without which a browser draws nothing.
func withSVGNamespace(svg []byte) []byte {
	if bytes.Contains(svg, []byte("xmlns=")) {
		return bytes.TrimSpace(svg)
	}
	return bytes.Replace(bytes.TrimSpace(svg), []byte("<svg"), []byte(`<svg xmlns="http://www.w3.org/2000/svg"`), 1)
}

// pictureExtension goes by the bytes. People get the picture as it is, but only if it decodes.
func pictureExtension(content []byte) (string, error) {
	if len(content) > maxPictureBytes {
		return "", fmt.Errorf("an image may have %d MiB", maxPictureBytes>>20)
	}
	if _, err := llm.PrepareImage(content); err != nil {
		return "", err
	}
	return strings.NewReplacer("image/jpeg", ".jpg", "image/", ".").Replace(http.DetectContentType(content)), nil
}

// oneLine drops the characters that a chat would hide, or that reorder those around them.
func oneLine(title string) string {
	words := strings.FieldsFunc(validText(title), func(r rune) bool { return unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Bidi_Control) })
	return fmt.Sprintf("%.*s", maxTitleLength, strings.Join(words, " "))
}

var notInFileName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\p{L}\p{M}\p{N}_.]+`) })

func fileStem(title, extension string) string {
	const maxStemBytes = 80
	if strings.EqualFold(path.Ext(title), extension) {
		title = path.Base(title[:len(title)-len(extension)])
	}
	return cmp.Or(strings.Trim(head(notInFileName().ReplaceAllString(title, "-"), maxStemBytes), "-."), "artifact")
}
