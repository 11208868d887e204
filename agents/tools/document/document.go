// Package document gets the text out of PDF, Word, Excel and PowerPoint files, which it knows by their
// content. It treats every file as hostile, and its errors are sentences for a model to read.
package document

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// SniffBytes is how much of a file's start [Likely] needs.
	SniffBytes = 64
	// maxFileBytes bounds a file, which is held in memory.
	maxFileBytes = 50 << 20
	// rememberedTexts lets a reader page through a document without its being parsed for each page.
	rememberedTexts = 4
	// rememberFor gives a text that was cut short at a busy time another chance.
	rememberFor = 5 * time.Minute
)

// Why a file gives no text.
var (
	// ErrOtherKind says that a file is no document after all, such as a zip archive of something else.
	ErrOtherKind = errors.New("the file is not a PDF, Word, Excel or PowerPoint document")
	ErrEncrypted = errors.New("the document is encrypted; ask for a copy without a password")
	ErrDamaged   = errors.New("the document is damaged or too complex to read; ask for another copy")
	ErrOldOffice = errors.New("the file is in an old Office format (.doc, .xls or .ppt), which cannot be read; ask for it as .docx, .xlsx, .pptx or PDF")
	ErrScanned   = errors.New("the PDF has no text, only pictures or empty pages; if it is a scan, ask for a copy with text or for its pages as images")
	ErrEmpty     = errors.New("the document has no text; it may hold only pictures")
	ErrSlow      = errors.New("the document took too long to read")

	errTooLarge = fmt.Errorf("the file is not plain text, and at over %d MB it is too large to read as a document", maxFileBytes>>20)
)

type extractor func(ctx context.Context, content []byte, out *output) error

const (
	zipStart      = "PK\x03\x04"
	compoundStart = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"
)

func extractorFor(start []byte) extractor {
	start = start[:min(len(start), SniffBytes)]
	switch {
	case bytes.HasPrefix(bytes.TrimLeft(start, "\uFEFF \t\r\n"), []byte("%PDF-")):
		return pdfText
	case bytes.HasPrefix(start, []byte(zipStart)):
		return officeText
	case bytes.HasPrefix(start, []byte(compoundStart)):
		return func(_ context.Context, content []byte, _ *output) error { return compoundRefusal(content) }
	}
	return nil
}

// Likely reports whether a file that starts so is one for [Text].
func Likely(start []byte) bool { return extractorFor(start) != nil }

// Named reports whether a file has the name of a document.
func Named(name string) bool {
	return slices.Contains([]string{".pdf", ".docx", ".xlsx", ".xlsm", ".pptx"}, strings.ToLower(path.Ext(name)))
}

// Check returns those errors of [Text] that show without reading a document's text.
func Check(content []byte) (err error) {
	switch {
	case !Likely(content):
		err = ErrOtherKind
	case bytes.HasPrefix(content, []byte(zipStart)):
		_, err = openOffice(content, nil)
	case bytes.HasPrefix(content, []byte(compoundStart)):
		err = compoundRefusal(content)
	}
	return err
}

type remembered struct {
	text string
	made time.Time
}

var recent = sync.OnceValue(func() *lru.Cache[[sha256.Size]byte, remembered] {
	cache, _ := lru.New[[sha256.Size]byte, remembered](rememberedTexts) // only a size below 1 fails
	return cache
})

// Text returns a document's text as lines of UTF-8. If the text is too long, or part of a PDF cannot
// be read before ctx's deadline, its last line says so.
func Text(ctx context.Context, file io.Reader) (string, error) {
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	switch {
	case err != nil:
		return "", err
	case !Likely(content):
		return "", ErrOtherKind
	case len(content) > maxFileBytes:
		return "", errTooLarge
	}
	key := sha256.Sum256(content)
	if known, ok := recent().Get(key); ok && time.Since(known.made) < rememberFor {
		return known.text, nil
	}
	text, _, err := Start(ctx, content, maxTextBytes)
	if err == nil {
		recent().Add(key, remembered{text, time.Now()})
	}
	return text, err
}

// Start is [Text] for at most limit bytes of the text, and reports whether some is left out.
func Start(ctx context.Context, content []byte, limit int) (text string, cut bool, err error) {
	extract, out := extractorFor(content), output{limit: limit}
	if extract == nil {
		return "", false, ErrOtherKind
	}
	err = extract(ctx, content, &out)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return "", false, err
	}
	return out.String(), out.stopped(), nil
}

// compoundRefusal knows Office 97's container by the names of its streams. A newer file with a
// password uses it too, and so do installers and Outlook.
func compoundRefusal(content []byte) error {
	hasStream := func(name string) bool { // in UTF-16, with a NUL at its end
		return bytes.Contains(content, []byte(strings.Join(strings.Split(name, ""), "\x00")+"\x00\x00\x00"))
	}
	switch {
	case hasStream("EncryptedPackage"):
		return ErrEncrypted
	case slices.ContainsFunc([]string{"WordDocument", "Workbook", "Book", "PowerPoint Document"}, hasStream):
		return ErrOldOffice
	}
	return ErrOtherKind
}

// acquire waits until there is a free slot, and returns what gives it back.
func acquire(ctx context.Context, slots chan struct{}) (done func(), err error) {
	select {
	case slots <- struct{}{}:
		return func() { <-slots }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
