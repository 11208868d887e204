package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func newPipe(t *testing.T) string {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWhatNeverEndsIsRefused(t *testing.T) {
	for path, want := range map[string]string{newPipe(t): "nothing writes to it", "/dev/zero": "larger than 4 KiB", t.TempDir(): "is a directory"} {
		if text, err := Read(path, 4<<10); text != "" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v; want %q", path, text, err, want)
		}
	}
}

func TestWhatIsNotValidNamesItsLine(t *testing.T) {
	for name, content := range map[string]string{
		"GBK":                  "a\r\n\xc6\xb7\xc3\xfb\r\n",
		"Windows-1252":         "a\rcaf\xe9",
		"a mark that is wrong": "\uFEFFa\ncaf\xe9",
		"UTF-16 with no mark":  "\n\x00a\x00",
		"a broken pair":        "\xff\xfe\n\x00\x3d\xd8a\x00",
		"half of a unit":       "\xfe\xff\x00\n\x00",
	} {
		text, _, err := Decode(strings.NewReader(content), 100)
		if text != "" || err == nil || err.Error() != "line 2 is not UTF-8 text; save the file as UTF-8" {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
	}
}

func TestACutWithinACharacterIsNoMistake(t *testing.T) {
	for _, content := range []string{"a🤖b", "\xff\xfea\x00\x3e\xd8\x16\xddb\x00"} {
		for limit, want := range []string{"", "a", "a", "a", "a", "a🤖", "a🤖b"} {
			if text, cut, err := Decode(strings.NewReader(content), limit); text != want || cut != (limit < 6) || err != nil {
				t.Errorf("%d bytes of %q: got %q, %t, %v", limit, content, text, cut, err)
			}
		}
	}
}

func TestAPipeIsReadToItsEnd(t *testing.T) {
	path, sent := newPipe(t), strings.Repeat("a line\n", 50_000)
	written := make(chan error, 1)
	go func() { written <- os.WriteFile(path, []byte(sent), 0o600) }()
	text, err := Read(path, len(sent))
	if err != nil || text != sent {
		t.Fatalf("got %d of %d bytes, %v", len(text), len(sent), err)
	}
	if err := <-written; err != nil {
		t.Error(err)
	}
}
