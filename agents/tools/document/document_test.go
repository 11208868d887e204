package document

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func textOf(t *testing.T, content []byte) string {
	t.Helper()
	text, err := Text(t.Context(), bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func wantLines(t *testing.T, text string, lines ...string) {
	t.Helper()
	if diff := cmp.Diff(strings.Join(lines, "\n")+"\n", text); diff != "" {
		t.Errorf("the text differs (-want +got):\n%s", diff)
	}
}

func wantRefusal(t *testing.T, content []byte, want error) {
	t.Helper()
	if text, err := Text(t.Context(), bytes.NewReader(content)); !errors.Is(err, want) {
		t.Errorf("got %.100q and %v, want %v", text, err, want)
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		content []byte
		want    error
	}{
		"password":         {fixture(t, "password.pdf"), ErrEncrypted},
		"scan":             {fixture(t, "scan.pdf"), ErrScanned},
		"half a PDF":       {fixture(t, "writer.pdf")[:500], ErrDamaged},
		"old Word":         {fixture(t, "writer.doc"), ErrOldOffice},
		"old Excel":        {fixture(t, "calc.xls"), ErrOldOffice},
		"other container":  {[]byte(compoundStart + "an installer"), ErrOtherKind},
		"half a workbook":  {fixture(t, "calc.xlsx")[:4000], ErrDamaged},
		"half a deck":      {fixture(t, "impress.pptx")[:9000], ErrDamaged},
		"half a Word file": {fixture(t, "pandoc.docx")[:5000], ErrDamaged},
		"other archive":    {zipOf(t, map[string]string{"notes.txt": "text"}), ErrOtherKind},
		"binary workbook":  {zipOf(t, map[string]string{"_rels/.rels": relationsXML("officeDocument", "xl/workbook.bin")}), ErrOtherKind},
		"text about PDFs":  {[]byte("A PDF starts with %PDF-1.7\n"), ErrOtherKind},
		"nothing":          {nil, ErrOtherKind},
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, c.content, c.want) })
	}
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestAnEndlessFile(t *testing.T) {
	t.Parallel()
	if _, err := Text(t.Context(), io.MultiReader(strings.NewReader("%PDF-1.7\n"), zeros{})); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestLongLinesAreBrokenWithoutLoss(t *testing.T) {
	t.Parallel()
	for _, piece := range []string{"word ", "语"} {
		out := output{limit: maxTextBytes}
		out.add(strings.Repeat(piece, 5000))
		for line := range strings.SplitSeq(out.String(), "\n") {
			if len(line) > maxLineBytes || !utf8.ValidString(line) {
				t.Errorf("a line has %d bytes, or half a character", len(line))
			}
		}
		if got := strings.Count(out.String(), strings.TrimSpace(piece)); got != 5000 {
			t.Errorf("%d of %q are left", got, piece)
		}
	}
}
