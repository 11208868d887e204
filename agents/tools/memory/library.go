package memory

import (
	"bytes"
	"context"
	"crypto/sha256"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"parley/agents/tools/internal/fulltext"
	"parley/internal/textfile"
	"parley/scope"
)

// Settings and keys often lie beside documents, and every rank may search, so only prose is read.
var documentExtensions = []string{".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc"}

// library is an agent's knowledge folders and their index. Each search compares the files with the
// index, which is cheap, and indexes only those that differ, which is not.
type library struct {
	folders []docsFolder

	// updates counts the updates that have begun.
	updates  atomic.Int64
	updating *semaphore.Weighted // guards index
	index    *index
}

type docsFolder struct {
	files scope.Files
	// label tells the files of several folders apart.
	label string
}

// index never changes once it is made.
type index struct {
	update  int64
	files   map[fileVersion]indexedFile
	skipped int
	// citations and documents are the passages of all files, in the same order.
	citations []citation
	documents []fulltext.Document
}

type fileVersion struct {
	name string
	sum  [sha256.Size]byte
}

type indexedFile struct {
	passages  []passage
	documents []fulltext.Document
}

func newLibrary(folders []string) *library {
	l := &library{updating: semaphore.NewWeighted(1), index: &index{}}
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		next := docsFolder{files: scope.ReadOnlyFolder(folder)}
		if len(folders) > 1 {
			next.label = filepath.Base(folder)
		}
		l.folders = append(l.folders, next)
	}
	return l
}

// current returns an index that has every edit made before the call. Calls that wait together share
// one update.
func (l *library) current(ctx context.Context) (*index, error) {
	begunBefore := l.updates.Load()
	if err := l.updating.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer l.updating.Release(1)
	if l.index.update > begunBefore {
		return l.index, nil
	}
	u := update{
		old:  l.index,
		next: &index{update: l.updates.Add(1), files: make(map[fileVersion]indexedFile, len(l.index.files))},
		scan: scan{extensions: documentExtensions},
	}
	for _, folder := range l.folders {
		u.addFolder(ctx, folder)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	u.next.skipped = u.scan.skipped
	l.index = u.next
	return l.index, nil
}

// update makes one index from another.
type update struct {
	old, next *index
	scan      scan
	indexer   fulltext.Indexer
}

// maxPassages keeps files of nothing but headings from costing many times their size.
const maxPassages = 200_000

func (u *update) addFolder(ctx context.Context, folder docsFolder) {
	entries, err := u.scan.find(ctx, folder.files, "")
	if err != nil {
		u.scan.skipped++
	}
	var content bytes.Buffer
	for _, entry := range entries {
		if len(u.next.documents) >= maxPassages {
			u.scan.skipped++
		} else if u.scan.read(ctx, folder.files, entry, &content) {
			text, _, err := textfile.Decode(&content, 2*maxFileBytes) // UTF-16 grows by half at most
			if err != nil {
				u.scan.skipped++
				continue
			}
			u.addFile(path.Join(folder.label, entry.Path), []byte(text))
		}
	}
}

func (u *update) addFile(name string, content []byte) {
	version := fileVersion{name, sha256.Sum256(content)}
	file, unchanged := u.old.files[version]
	if !unchanged {
		file.passages = passagesIn(content)
		title := strings.TrimSuffix(path.Base(name), path.Ext(name))
		for _, p := range file.passages {
			file.documents = append(file.documents, u.indexer.Index(title+"\n"+p.heading+"\n"+p.text))
		}
	}
	u.next.files[version] = file
	u.next.documents = append(u.next.documents, file.documents...)
	for i := range file.passages {
		u.next.citations = append(u.next.citations, citation{name, &file.passages[i]})
	}
}
