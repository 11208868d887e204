package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	pdfiumMemoryBytes = 128 << 20
	wasmPageBytes     = 64 << 10
	// compileWorkers is above 1 because only then does wazero heed the context while it compiles.
	compileWorkers = 2
)

// pdfFile is a PDF, open in a PDFium of its own that runs as WebAssembly. A parser written in Go
// could not be stopped in a loop, and would take the process down if it ran out of stack or memory.
type pdfFile struct {
	pool     pdfium.Pool
	library  pdfium.Pdfium
	document references.FPDF_DOCUMENT
	pages    int
}

func openPDF(ctx context.Context, content []byte, engine wazero.RuntimeConfig) (*pdfFile, error) {
	pool, err := webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(ctx, compileWorkers),
		MaxTotal: 1,
		RuntimeConfig: engine.
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(pdfiumMemoryBytes / wasmPageBytes).
			WithCloseOnContextDone(true),
		FSConfig: wazero.NewFSConfig(), // no files; the default is all of them
		Stdout:   io.Discard,
		Stderr:   io.Discard,
	})
	if err != nil {
		return nil, fmt.Errorf("the PDF reader did not start: %w", err)
	}
	file := &pdfFile{pool: pool}
	if err := file.load(ctx, content); err != nil {
		file.close()
		if errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity) {
			return nil, ErrEncrypted
		}
		return nil, ErrDamaged
	}
	return file, nil
}

func (f *pdfFile) load(ctx context.Context, content []byte) (err error) {
	if f.library, err = f.pool.GetInstanceWithContext(ctx); err != nil {
		return err
	}
	opened, err := f.library.OpenDocument(&requests.OpenDocument{FileReader: bytes.NewReader(content), FileReaderSize: int64(len(content))})
	if err != nil {
		return err
	}
	count, err := f.library.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return err
	}
	f.document, f.pages = opened.Document, count.PageCount
	return nil
}

func (f *pdfFile) close() { _ = f.pool.Close() } // it fails only when closed twice

// lineEndings undoes PDFium's marks for a hyphen at the end of a line.
var lineEndings = strings.NewReplacer("\uFFFE", "-\n", "\x02", "-\n")

func (f *pdfFile) pageText(index int) (string, error) {
	page := requests.Page{ByIndex: &requests.PageByIndex{Document: f.document, Index: index}}
	loaded, err := f.library.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return "", err
	}
	count, err := f.library.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil {
		return "", err
	}
	got, err := f.library.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: loaded.TextPage, Count: min(count.Count, maxTextBytes)})
	if err != nil {
		return "", err
	}
	_, err = f.library.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage})
	return lineEndings.Replace(got.Text), err
}
