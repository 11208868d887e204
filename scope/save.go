package scope

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"

	"parley/scope/internal/local"
	"parley/scope/internal/names"
)

// quota bounds the files of a folder whose names start with prefix. The oldest make room.
type quota struct {
	prefix string
	files  int
	bytes  int64
}

var (
	uploadQuota = quota{files: 10_000, bytes: 1 << 30}
	outputQuota = quota{prefix: "tool-output-", files: 50, bytes: 32 << 20}
)

// SaveUpload stores a file that someone sent, under a safe form of its name that no file has yet,
// and returns the path by which tools reach it. Content of more than limit bytes is [ErrTooLarge].
// A failure leaves nothing behind.
func (s *Scope) SaveUpload(ctx context.Context, c Conversation, name string, content io.Reader, limit int64) (path string, err error) {
	return s.layout(c).save(ctx, names.Uploads, uploadQuota, newFile{safeName(name), content, limit})
}

// SaveOutput stores a tool's output of up to 8 MiB, and returns the path by which tools reach it.
// In a session that people share, no turn of a lower rank does. Only the newest outputs are kept.
func (s *Scope) SaveOutput(ctx context.Context, c Conversation, content []byte) (path string, err error) {
	if len(content) > local.MaxFileBytes {
		return "", ErrTooLarge
	}
	l := s.layout(c)
	// With the time in it, a path in an old tool result never comes to mean a newer output.
	name := fileName{outputQuota.prefix + strconv.FormatInt(time.Now().UnixMicro(), 36), ".txt"}
	return l.save(ctx, l.saved[len(l.saved)-1], outputQuota, newFile{name, bytes.NewReader(content), local.MaxFileBytes})
}

// newFile is a file on its way into a folder.
type newFile struct {
	name    fileName
	content io.Reader
	limit   int64
}

func (l layout) save(ctx context.Context, folderName string, q quota, a newFile) (string, error) {
	if l.volume != nil {
		return l.saveOnDrive(ctx, folderName, q, a)
	}
	folder, err := l.open(folderName)
	if err != nil {
		return "", local.WithoutPaths(err)
	}
	defer local.Release(folder)
	file, name, err := createNew(folder, a.name)
	if err != nil {
		return "", local.WithoutPaths(err)
	}
	if err := cmp.Or(a.copyTo(ctx, file), file.Sync(), file.Close()); err != nil {
		_ = folder.Remove(name) // the first failure is the one to report
		return "", local.WithoutPaths(err)
	}
	q.enforce(folder, name)
	return l.spell(folderName, name), nil
}

func (l layout) saveOnDrive(ctx context.Context, folder string, q quota, a newFile) (string, error) {
	var content bytes.Buffer
	if err := a.copyTo(ctx, &content); err != nil {
		return "", err
	}
	for name := range a.name.variants() {
		if err := l.volume.Create(ctx, folder+"/"+name, content.Bytes()); err == nil {
			l.volume.Prune(ctx, folder, func(files []SavedFile) []string { return q.excess(files, name) })
			return l.spell(folder, name), nil
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return "", fs.ErrExist
}

func (a newFile) copyTo(ctx context.Context, file io.Writer) error {
	content := io.LimitReader(a.content, min(a.limit, math.MaxInt64-1)+1)
	var size int64
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		n, err := io.CopyN(file, content, 256<<10)
		switch size += n; {
		case size > a.limit:
			return ErrTooLarge
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a download that broke off
			return nil
		case err != nil:
			return err
		}
	}
}

// createNew follows no link and replaces nothing.
func createNew(folder *os.Root, wanted fileName) (file *os.File, name string, err error) {
	for name = range wanted.variants() {
		if file, err = folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, local.PrivateFile); !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return file, name, err
}

// enforce does what it can: the new file is safely stored, and the next one tries again.
func (q quota) enforce(folder *os.Root, newest string) {
	infos, _ := local.ReadFolder(folder, ".")
	var files []SavedFile
	for _, info := range infos {
		if info.Mode().IsRegular() {
			files = append(files, SavedFile{info.Name(), info.Size(), info.ModTime()})
		}
	}
	for _, name := range q.excess(files, newest) {
		_ = folder.Remove(name)
	}
}

// SavedFile is a file in a folder that has a quota.
type SavedFile struct {
	Name     string
	Size     int64
	Modified time.Time
}

// excess returns the names of the files that must make room.
func (q quota) excess(files []SavedFile, newest string) (excess []string) {
	files = slices.DeleteFunc(files, func(file SavedFile) bool { return !strings.HasPrefix(file.Name, q.prefix) })
	slices.SortFunc(files, func(a, b SavedFile) int { return cmp.Or(b.Modified.Compare(a.Modified), cmp.Compare(b.Name, a.Name)) })
	var total int64
	for i, file := range files {
		if total += file.Size; (i >= q.files || total > q.bytes) && file.Name != newest {
			excess = append(excess, file.Name)
		}
	}
	return excess
}

// open returns a folder of base, whatever a command has done to it.
func (l layout) open(name string) (*os.Root, error) {
	if l.personal() {
		if err := l.workspace.create(); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(os.MkdirAll(l.base, local.PrivateFolder), os.Chmod(l.base, local.PrivateFolder)); err != nil {
		return nil, err
	}
	base, err := os.OpenRoot(l.base)
	if err != nil {
		return nil, err
	}
	defer local.Release(base)
	if err := restoreFolder(base, name); err != nil {
		return nil, err
	}
	return local.OpenChild(base, name)
}

// restoreFolder makes name a real, writable folder. Whatever else had the name is moved aside.
func restoreFolder(base *os.Root, name string) error {
	info, err := base.Lstat(name)
	switch {
	case err != nil:
	case !info.IsDir():
		if err := base.Rename(name, name+"."+strings.ToLower(rand.Text()[:6])); err != nil {
			return err
		}
	case info.Mode()&local.PrivateFolder != local.PrivateFolder:
		return base.Chmod(name, local.PrivateFolder)
	}
	return base.MkdirAll(name, local.PrivateFolder)
}

// fileName is a name in two parts, so that a number can go between them.
type fileName struct{ stem, extension string }

// variants yields the name, then some numbered forms of it, and last a random one.
func (n fileName) variants() iter.Seq[string] {
	const numbered = 20
	return func(yield func(string) bool) {
		suffix := ""
		for next := 2; next <= numbered+1; next++ {
			if !yield(n.stem + suffix + n.extension) {
				return
			}
			suffix = "-" + strconv.Itoa(next)
		}
		yield(n.stem + "-" + strings.ToLower(rand.Text()[:10]) + n.extension)
	}
}

var unsafeInFileName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\p{L}\p{M}\p{N}._-]+`) })

// safeName turns a name that a stranger chose into one that needs no quoting in a command, and is
// neither hidden, nor an option, nor an instruction file's.
func safeName(name string) fileName {
	const maxStemBytes = 100
	name = path.Base(strings.ReplaceAll(name, `\`, "/"))
	name = strings.TrimRight(unsafeInFileName().ReplaceAllString(norm.NFC.String(name), "_"), "._")
	extension := names.Extension(name)
	stem := strings.TrimLeft(strings.TrimSuffix(name, extension), "._-")
	stem = strings.ToValidUTF8(stem[:min(len(stem), maxStemBytes)], "")
	stem = cmp.Or(strings.TrimRight(stem, "._"), "file")
	if names.IsInstruction(stem+extension) || !filepath.IsLocal(stem+extension) {
		stem = "uploaded-" + stem
	}
	return fileName{stem, extension}
}
