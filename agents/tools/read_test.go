package tools_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"parley/scope"
)

func TestList(t *testing.T) {
	w := newWorkspace(t)
	w.want("ls", args{}, "[The folder is empty.]")
	w.write("b/two\nlines", "")
	w.write(".a", "123")
	w.link("c", "b")
	w.want("ls", args{"path": "."}, ".a (3 bytes)", "b/", "c (link)")
	w.want("ls", args{"path": "c"}, `"two\nlines" (0 bytes)`)
	w.wantError("ls", args{"path": ".a"}, "read_file")
}

func TestReadFile(t *testing.T) {
	w := newWorkspace(t)
	for _, content := range []string{"a\nb\nc\n", "a\nb\nc", "\xef\xbb\xbfa\r\nb\r\nc\r\n", "\xff\xfea\x00\n\x00b\x00\n\x00c\x00"} {
		w.write("f", content)
		w.want("read_file", args{"path": "f"}, "a", "b", "c")
		w.want("read_file", args{"path": "f", "offset": 2, "limit": 2}, "b", "c")
		w.want("read_file", args{"path": "f", "offset": 2, "limit": 1}, "b", "[These are lines 2 to 2. To go on, call again with offset 3.]")
		w.wantError("read_file", args{"path": "f", "offset": 4}, "last line, 3")
	}
	w.wantError("read_file", args{"path": "f", "offset": -1}, "negative")
	w.wantError("read_file", args{"path": "."}, "with ls")
	w.write("f", "")
	w.want("read_file", args{"path": "f"}, "[The file is empty.]")
	must(t, os.Truncate(w.path("f"), 1<<32))
	w.wantError("read_file", args{"path": "f"}, "binary")
}

func TestReadFileGetsADocumentsText(t *testing.T) {
	t.Parallel()
	// The bubble's clock stands still, so that no load on the machine can use up the tool's time.
	synctest.Test(t, func(t *testing.T) {
		w := workspaceAt(t, t.TempDir())
		for _, name := range []string{"writer.pdf", "writer.docx", "writer.doc", "calc.xlsx", "impress.pptx"} {
			content, err := os.ReadFile("document/testdata/" + name)
			must(t, err)
			w.write(path.Ext(name)[1:], string(content))
		}
		w.want("read_file", args{"path": "pdf", "limit": 2}, "[Page 1]", "Harbour report", "[These are lines 1 to 2. To go on, call again with offset 3.]")
		w.want("read_file", args{"path": "pdf", "offset": 4, "limit": 1}, "渡轮在黎明时分出发。", "[These are lines 4 to 4. To go on, call again with offset 5.]")
		w.want("read_file", args{"path": "docx", "limit": 1}, "# Harbour report", "[These are lines 1 to 1. To go on, call again with offset 2.]")
		w.wantError("read_file", args{"path": "doc"}, "old Office format")
		w.want("read_file", args{"path": "xlsx", "offset": 5, "limit": 1}, "Row 4: | 青岛 | 12 | 2024-02-01 |", "[These are lines 5 to 5. To go on, call again with offset 6.]")
		w.want("grep", args{"path": "pptx", "pattern": "Winter"}, "pptx:6: Speaker notes: Winter hours differ.")
		w.write("a.docx", "PK\x03\x04")
		w.wantError("read_file", args{"path": "a.docx"}, "binary")
		w.write("a.pdf", "only named so")
		w.want("read_file", args{"path": "a.pdf"}, "only named so")
	})
}

func TestTextInAnotherEncodingIsNeverGarbled(t *testing.T) {
	w := newWorkspace(t)
	for _, content := range []string{"a\na \xc6\xb7\xc3\xfb\na", "a\na caf\xe9\na", "\xff\xfea\x00\n\x00a\x00\x3d\xd8\n\x00a\x00"} {
		w.write("f", content)
		w.wantError("read_file", args{"path": "f"}, "line 2 is not UTF-8 text; save the file as UTF-8")
		w.want("read_file", args{"path": "f", "offset": 3}, "a")
		w.want("grep", args{"pattern": "a"}, "f:1: a", "f:3: a", "[Lines that are not UTF-8 text were not searched. Save these files as UTF-8: f.]")
		w.wantError("edit_file", args{"path": "f", "old": "a\na", "new": "é"}, "saved as UTF-8")
		w.wantFile("f", content)
	}
	w.write("f", "a\x00b\x00")
	w.wantError("read_file", args{"path": "f"}, "saved as UTF-8")
	w.write("f", "typed as \uFFFD")
	w.want("read_file", args{"path": "f"}, "typed as \uFFFD")
}

func TestPagesAddUpToTheFile(t *testing.T) {
	w := newWorkspace(t)
	random := rand.New(rand.NewPCG(1, 2))
	var lines []string
	for i := range 300 {
		lines = append(lines, strconv.Itoa(i)+strings.Repeat("语", random.IntN(1<<random.IntN(13))))
	}
	w.write("f", strings.Join(lines, "\r\n"))

	footer := regexp.MustCompile(`\n\[These .* offset (\d+)\.\]$`)
	var pages []string
	for offset := 1; offset > 0; {
		page := w.call("read_file", args{"path": "f", "offset": offset})
		pages, offset = append(pages, footer.ReplaceAllString(page, "")), 0
		if next := footer.FindStringSubmatch(page); next != nil {
			offset, _ = strconv.Atoi(next[1])
		}
	}
	if len(pages) < 5 || strings.Join(pages, "\n") != strings.Join(lines, "\n") {
		t.Errorf("the %d pages differ from the file", len(pages))
	}
}

func TestAnEnormousLine(t *testing.T) {
	w := newWorkspace(t)
	w.write("f", strings.Repeat("语", 20_000)+"needle"+strings.Repeat("语", 400_000)+"\nafter")
	if got := w.call("read_file", args{"path": "f"}); !strings.Contains(got, "语\n[Line 1 is cut") || !strings.HasSuffix(got, "offset 2.]") {
		t.Errorf("the page ends with %q", got[max(len(got)-200, 0):])
	}
	w.want("read_file", args{"path": "f", "offset": 2}, "after")
	w.want("grep", args{"pattern": "needle"}, "f:1: …"+strings.Repeat("语", 33)+"needle"+strings.Repeat("语", 98)+"…")
}

func TestGrep(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.txt", "one\r\nTwo\r\n")
	w.write("sub/b.txt", "two")
	w.write("image", "two\x00")
	w.write(".git/config", "two")
	w.write("sub/node_modules/c.js", "two")
	w.link("sub/up", "..")
	w.want("grep", args{"pattern": "(?i)^two$"}, "a.txt:2: Two", "sub/b.txt:1: two")
	w.want("grep", args{"pattern": "two", "path": "sub/node_modules"}, "sub/node_modules/c.js:1: two")
	w.wantError("grep", args{"pattern": "two", "path": "image"}, "binary")
	w.wantError("grep", args{"pattern": "f("}, "RE2")
	w.write("papers/a.PDF", "%PDF-1.7")
	w.want("grep", args{"pattern": "PDF", "path": "papers"}, "[No line matches.]", "[A document is searched only if path names it: papers/a.PDF.]")
}

func TestGlob(t *testing.T) {
	w := newWorkspace(t)
	for _, name := range []string{"a.go", "b.md", "src/c.go", "src/deep/d.go", "node_modules/e.go"} {
		w.write(name, "")
	}
	for pattern, want := range map[string]string{
		"*":                "a.go b.md node_modules/ src/",
		"./*.{go,md}":      "a.go b.md",
		"**/*.go":          "a.go src/c.go src/deep/d.go",
		"src/**/*.go":      "src/c.go src/deep/d.go",
		"*/*/?.go":         "src/deep/d.go",
		"{a.go,src/c.go}":  "a.go src/c.go",
		"src/c.go":         "src/c.go",
		"node_modules/*.*": "node_modules/e.go",
	} {
		w.want("glob", args{"pattern": pattern}, strings.Fields(want)...)
	}
	w.want("glob", args{"pattern": "d.go"}, "[No name matches. Only **/ reaches into every folder.]")
	w.wantError("glob", args{"pattern": "[a"}, "not valid")
	w.wantError("glob", args{"pattern": strings.Repeat("{*,*}", 30)}, "too complex")
}

func TestLongListingsSayHowToGoOn(t *testing.T) {
	w := newWorkspace(t)
	for i := range 100 {
		w.write(fmt.Sprintf("%0200d", i), "text")
	}
	for tool, a := range map[string]args{"ls": {}, "glob": {"pattern": "*"}, "grep": {"pattern": "text"}} {
		got := w.call(tool, a)
		if note := fmt.Sprintf("[These are the first %d ", strings.Count(got, "\n")); !strings.Contains(got, note) {
			t.Errorf("%s lacks %q", tool, note)
		}
	}
}

// troubled is a workspace in which one file cannot be opened and another takes for ever.
type troubled struct{ scope.Files }

func (f troubled) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	switch name {
	case "locked":
		return nil, os.ErrPermission
	case "slow":
		<-ctx.Done()
	}
	return f.Files.Open(ctx, name)
}

func TestASearchSaysWhatItMissed(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := workspaceAt(t, t.TempDir())
		w.env.Files = troubled{w.env.Files}
		for _, name := range []string{"locked", "plain", "slow", "unreached"} {
			w.write(name, "text")
		}
		w.want("grep", args{"pattern": "text"}, "plain:1: text",
			"[The search ran out of time. Search a smaller folder.]", "[Files or folders that could not be read: 1.]")
		w.wantError("read_file", args{"path": "slow"}, "longer than 30s")
	})
}
