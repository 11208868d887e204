package document

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
)

// pdfOf numbers its objects from 2. It has no cross-reference table, which a reader must rebuild.
func pdfOf(objects ...string) []byte {
	file := "%PDF-1.7\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"
	for i, object := range objects {
		file += fmt.Sprintf("%d 0 obj %s endobj\n", i+2, object)
	}
	return []byte(file + "trailer <</Root 1 0 R/Size 9999999999>>\n%%EOF\n")
}

func stream(entries, content string) string {
	return fmt.Sprintf("<<%s/Length %d>> stream\n%s\nendstream", entries, len(content), content)
}

func pagesOf(contents ...string) []byte {
	var kids string
	var objects []string
	for i, content := range contents {
		kids += fmt.Sprintf("%d 0 R ", 3+2*i)
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/Contents %d 0 R>>", 4+2*i), stream("", content))
	}
	tree := fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]/MediaBox[0 0 600 800]", len(contents), kids) +
		"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>"
	return pdfOf(append([]string{tree}, objects...)...)
}

func show(text string) string { return "BT /F 12 Tf 14 TL 50 700 Td (" + text + ") Tj ET" }

func TestAPDFFromAWordProcessor(t *testing.T) {
	t.Parallel()
	text := textOf(t, fixture(t, "writer.pdf"))
	for _, want := range []string{"[Page 1]\nHarbour report\n", "filed its first café invoice.\n渡轮在黎明时分出发。\n", "\n青岛 12\n"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %q", want, text)
		}
	}
}

func TestPages(t *testing.T) {
	t.Parallel()
	wantLines(t, textOf(t, pagesOf(show("A well-) Tj T* (known port"), "", show("Last")+" <4")),
		"[Page 1]", "A well-", "known port", "[Page 2 has no text. It may be a picture.]", "[Page 3]", "Last")
}

func TestAPageTreeThatHoldsItself(t *testing.T) {
	t.Parallel()
	wantRefusal(t, pdfOf("<</Type/Pages/Count 2/Kids[2 0 R 2 0 R]/Parent 2 0 R>>"), ErrDamaged)
}

func TestALongPDFIsReadByCompiledCode(t *testing.T) {
	t.Parallel()
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("compiling PDFium takes most of a minute under the race detector")
	}
	var pages, want []string
	for i := 1; i <= fewPages+1; i++ {
		pages = append(pages, show(fmt.Sprint("Sheet ", i)))
		want = append(want, fmt.Sprintf("[Page %d]\nSheet %d", i, i))
	}
	wantLines(t, textOf(t, pagesOf(pages...)), want...)
}

func TestAnEndlessPageCanBeStopped(t *testing.T) {
	t.Parallel()
	// Each form draws the next one 20 times, which makes 20¹² in all.
	objects := []string{
		"<</Type/Pages/Count 1/Kids[3 0 R]>>",
		"<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</XObject<</X 5 0 R>>>>>>",
		stream("", "/X Do"),
	}
	for next := 6; next < 18; next++ {
		entries := fmt.Sprintf("/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X %d 0 R>>>>", next)
		objects = append(objects, stream(entries, strings.Repeat("/X Do ", 20)))
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	file, err := openPDF(ctx, pdfOf(objects...), wazero.NewRuntimeConfigInterpreter())
	if err != nil {
		t.Fatal(err)
	}
	defer file.close()
	defer time.AfterFunc(100*time.Millisecond, cancel).Stop()
	if _, err := file.pageText(0); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWhatWasReadInTimeIsKept(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	out := output{limit: maxTextBytes}
	err := joinPages(ctx, &out, 9, func(index int) (string, error) {
		if index == 0 {
			return "One\r\n", nil
		}
		if index == 2 {
			cancel()
		}
		return "", errors.New("trap")
	})
	if err != nil {
		t.Fatal(err)
	}
	wantLines(t, out.String(), "[Page 1]", "One", "[Page 2 cannot be read.]", "[Time ran out, so pages 3 to 9 are left out.]")
}
