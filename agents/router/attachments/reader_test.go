package attachments

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
)

// In the bubble the clock stands still, so that no load on the machine can use up the reading time.
func readPDF(t *testing.T, r *reader, name string) (result outcome) {
	content, err := os.ReadFile("../../tools/document/testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) { result, _ = r.read(t.Context(), file{name: name, content: content}) })
	return result
}

func TestAGuestsPDFIsQuotedOrExplained(t *testing.T) {
	r := &reader{timeLeft: readingTime}
	for name, cause := range map[string]string{"password.pdf": "without a password", "scan.pdf": "as in a scan"} {
		if got := readPDF(t, r, name); got.note != "" || !strings.Contains(got.problem, cause) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if got := readPDF(t, r, "writer.pdf"); got.problem != "" || len(r.input.Context) != 1 || !strings.Contains(r.input.Context[0].Text, "Harbour report") {
		t.Errorf("got %+v and %+v", got, r.input.Context)
	}
	if got := readPDF(t, &reader{}, "writer.pdf"); !strings.Contains(got.problem, "out of time") {
		t.Errorf("with no time left, got %+v", got)
	}
}
