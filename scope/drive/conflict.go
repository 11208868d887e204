package drive

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"parley/scope"
	"parley/scope/internal/local"
	"parley/scope/internal/names"
)

// resolveConflicts keeps both sides of each change that both have made. Theirs keeps the name.
func (p *pushing) resolveConflicts(ctx context.Context) error {
	ours := map[string]bool{}
	for name := range p.dirty {
		now, there := p.local[name]
		if there && (now.attribute.Kind != scope.File || p.rewritten(name)) {
			markWithFolders(ours, name)
		} else if !there && p.theirs[name] {
			if p.remote[name].Attribute.Kind != scope.Folder {
				p.note("%q was not deleted, because someone else has changed it meanwhile.", name)
			}
			delete(p.index.Entries, name)
			delete(p.dirty, name)
		}
	}
	var renamed []string
	for _, name := range slices.Sorted(maps.Keys(ours)) {
		if !p.theirs[name] || inAny(name, renamed...) {
			continue
		}
		if agree, err := p.agree(ctx, name); err != nil {
			return err
		} else if agree {
			continue
		}
		if err := p.renameOurs(name); err != nil {
			return err
		}
		renamed = append(renamed, name)
	}
	if len(renamed) > 0 {
		p.index.drop(renamed...)
		return scope.ErrConflict
	}
	return nil
}

// agree reports whether both sides have come to the same thing, as they also have after a crash that the index missed.
func (p *pushing) agree(ctx context.Context, name string) (bool, error) {
	ours, theirs := p.local[name], p.remote[name]
	if ours.attribute.Kind != scope.File || theirs.Attribute.Kind != scope.File {
		return ours.attribute == theirs.Attribute, nil
	} else if ours.info.Size() != theirs.Size {
		return false, nil
	}
	sum, err := p.localSum(name)
	if err != nil {
		return false, err
	}
	body, object, err := p.drive.Open(ctx, p.keyOf(name), theirs.Version)
	if errors.Is(err, fs.ErrNotExist) {
		return false, scope.ErrConflict
	} else if err != nil {
		return false, err
	}
	defer local.Release(body)
	if theirSum, err := sumOf(body); err != nil || theirSum != sum {
		return false, err
	}
	theirs.Version = object.Version
	p.index.Entries[name] = indexed{Item: theirs, Sum: sum, Stamp: ours.settled}
	return true, nil
}

func (p *pushing) renameOurs(name string) error {
	return p.tree.at(name, func(folder *os.Root, base string) error {
		extension := names.Extension(base)
		stem := strings.TrimSuffix(base, extension)
		if room := maxNameBytes - 40; len(stem) > room {
			stem = strings.ToValidUTF8(stem[:room], "")
		}
		other := stem + ".conflict-" + strings.ToLower(rand.Text()[:6]) + extension
		if err := folder.Rename(base, other); err != nil {
			return err
		}
		p.note("Someone else has changed %q meanwhile. Their version keeps the name, and this one is now %q; merge the two if both matter.",
			name, path.Join(path.Dir(name), other))
		return nil
	})
}

func (x *syncPass) note(format string, args ...any) {
	const maxNotes = 10
	if n := len(x.index.Untold); n < maxNotes {
		x.index.Untold = append(x.index.Untold, fmt.Sprintf(format, args...))
	} else if n == maxNotes {
		x.index.Untold = append(x.index.Untold, "There were more conflicts; the other versions have .conflict- in their names.")
	}
}
