package document

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
)

const (
	// fewPages is about how many pages the interpreter reads in the time that compiling PDFium takes.
	fewPages = 12
	// pdfTimeLimit holds where the caller has set no earlier deadline.
	pdfTimeLimit = 5 * time.Minute
	// wrapUpTime is kept back from the deadline, so that the pages read by then are still of use.
	wrapUpTime = 2 * time.Second
)

var errManyPages = errors.New("the PDF has too many pages for the interpreter")

// pdfTurn admits one PDF at a time, as each takes hundreds of megabytes while it is read.
var pdfTurn = make(chan struct{}, 1)

func pdfText(ctx context.Context, content []byte, out *output) error {
	done, err := acquire(ctx, pdfTurn)
	if err != nil {
		return err
	}
	defer done()
	limit := pdfTimeLimit
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)-wrapUpTime)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	err = readPDF(ctx, content, out, wazero.NewRuntimeConfigInterpreter(), true)
	if errors.Is(err, errManyPages) {
		err = readPDF(ctx, content, out, wazero.NewRuntimeConfig(), false)
	}
	if err != nil && ctx.Err() != nil {
		return ErrSlow
	}
	return err
}

func readPDF(ctx context.Context, content []byte, out *output, engine wazero.RuntimeConfig, onlyIfShort bool) error {
	defer debug.FreeOSMemory() // an idle gateway would hold on to the engine's garbage for minutes
	file, err := openPDF(ctx, content, engine)
	if err != nil {
		return err
	}
	defer file.close()
	if onlyIfShort && file.pages > fewPages {
		return errManyPages
	}
	return joinPages(ctx, out, file.pages, file.pageText)
}

// joinPages puts each page's text under its number, and says which pages gave none.
func joinPages(ctx context.Context, out *output, pages int, pageText func(index int) (string, error)) error {
	hasText, failure := false, ErrScanned
	for page := 1; page <= pages && !out.stopped(); page++ {
		text, err := pageText(page - 1)
		if ctx.Err() != nil {
			out.stop(fmt.Sprintf("[Time ran out, so pages %d to %d are left out.]\n", page, pages))
			failure = ErrSlow
			break
		}
		switch text = strings.TrimSpace(text); {
		case err != nil:
			out.add(fmt.Sprintf("[Page %d cannot be read.]", page))
			failure = ErrDamaged
		case text == "":
			out.add(fmt.Sprintf("[Page %d has no text. It may be a picture.]", page))
		default:
			out.add(fmt.Sprintf("[Page %d]\n%s", page, text))
			hasText = true
		}
	}
	if !hasText {
		return failure
	}
	return nil
}
