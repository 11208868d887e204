package drive

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"parley/scope"
	"parley/scope/internal/local"
)

// volume is one folder on a drive: a person's workspace, a session's files, or an agent's memory of someone.
type volume struct {
	drive *Drive
	key   string
	// starters are the folders that it begins with.
	starters []string
}

func (v volume) keyOf(name string) string { return path.Join(v.key, name) }

// list yields a folder's objects with their names in the volume as keys.
func (v volume) list(ctx context.Context, folder string, depth Depth) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		for object, err := range v.drive.List(ctx, v.keyOf(folder), depth) {
			object.Key = strings.TrimPrefix(object.Key, v.key+"/")
			if (err != nil || isPlain(object.Key)) && !yield(object, err) {
				return
			}
		}
	}
}

func (v volume) attributes(ctx context.Context) (*attributes, error) {
	a := &attributes{entries: map[string]attribute{}}
	text, version, err := readObject(ctx, v.drive, v.key+attributesEnding, maxAttributesBytes)
	if errors.Is(err, fs.ErrNotExist) {
		for _, name := range v.starters {
			a.set(name, folderAttribute)
		}
		return a, nil
	} else if err != nil {
		return nil, err
	}
	a.version = version
	return a, a.decode(text)
}

// store fails with [scope.ErrConflict] if the attributes have changed since they were read.
func (v volume) store(ctx context.Context, a *attributes) (err error) {
	if a.epoch == "" {
		a.epoch = rand.Text()
	}
	text := a.encode()
	if len(text) > maxAttributesBytes {
		return scope.ErrTooLarge
	}
	a.version, err = v.drive.Put(ctx, v.key+attributesEnding, section(text), a.version)
	return err
}

// updateAttributes stores the attributes if change reports that it has changed them.
func (v volume) updateAttributes(ctx context.Context, change func(*attributes) bool) (a *attributes, err error) {
	err = retryConflicts(ctx, func() error {
		if a, err = v.attributes(ctx); err != nil || !change(a) {
			return err
		}
		return v.store(ctx, a)
	})
	return a, err
}

// item is what a volume, or a copy of one, has under a name.
type item struct {
	Attribute attribute
	Size      int64
	Version   scope.Version
}

// contents returns all that the volume holds. Objects count for more than attributes, which lag behind them.
func (v volume) contents(ctx context.Context, a *attributes) (map[string]item, error) {
	items := map[string]item{}
	for name, entry := range a.entries {
		if entry.Kind != scope.File {
			items[name] = item{Attribute: entry}
		}
	}
	for object, err := range v.list(ctx, ".", Deep) {
		if err != nil {
			return nil, err
		} else if len(items) > maxSeenEntries {
			return nil, errVolumeTooLarge
		}
		file := item{Size: object.Size, Version: object.Version}
		if entry := a.entries[object.Key]; entry.Kind == scope.File {
			file.Attribute = entry
		}
		items[object.Key] = file
	}
	for name := range items {
		for folder := range above(name) {
			items[folder] = item{Attribute: folderAttribute}
		}
	}
	return items, nil
}

// above yields the folders that a clean name leads through, the nearest first.
func above(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for folder := path.Dir(name); folder != "." && yield(folder); folder = path.Dir(folder) { //nolint:revive // yield is the body
		}
	}
}

// inAny reports whether a clean name is one of the folders or lies in one.
func inAny(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
	})
}

func section(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

func readObject(ctx context.Context, drive *Drive, key string, limit int64) ([]byte, scope.Version, error) {
	body, object, err := drive.Open(ctx, key, "")
	if err != nil {
		return nil, "", err
	}
	defer local.Release(body)
	content, err := io.ReadAll(io.LimitReader(body, limit+1))
	if int64(len(content)) > limit {
		return nil, "", scope.ErrTooLarge
	}
	return content, object.Version, err
}

// retryConflicts repeats a read and the write that rests on it while other writers get in between.
func retryConflicts(ctx context.Context, attempt func() error) error {
	const maxAttempts = 60
	pause := &backoff.ExponentialBackOff{InitialInterval: 10 * time.Millisecond, RandomizationFactor: 1, Multiplier: 1.5, MaxInterval: 400 * time.Millisecond}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := attempt()
		if !errors.Is(err, scope.ErrConflict) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pause), backoff.WithMaxTries(maxAttempts))
	return err
}

// attributes are what a drive's objects cannot say of a folder's contents: its links, its folders,
// which may be empty, and the modes of its files. They are one object, which lies beside the folder,
// where no name leads.
type attributes struct {
	// epoch changes when the folder is erased, by which a local copy knows not to bring anything back.
	epoch   string
	entries map[string]attribute
	// version is empty as long as they have not been stored.
	version scope.Version
}

// attribute describes one name. That of an ordinary file is the zero value, and is not stored.
type attribute struct {
	Kind                 scope.Kind
	Executable, ReadOnly bool
	// Target is a link's.
	Target string
}

var (
	folderAttribute = attribute{Kind: scope.Folder}
	// attributeWords begin the lines of the stored form, each of which goes on with a name and a target.
	attributeWords = map[string]attribute{
		"folder": folderAttribute, "link": {Kind: scope.Link}, "executable": {Executable: true}, "read-only": {ReadOnly: true},
		"executable-read-only": {Executable: true, ReadOnly: true},
	}
	errBadAttributes = errors.New("the drive's record of this folder's links and modes is damaged; the operator must delete it")
)

const (
	attributesEnding = ".attributes"
	epochWord        = "epoch"
	// attributeLine quotes as Go does, since a name need not be UTF-8, which JSON demands.
	attributeLine      = "%s %q %q\n"
	maxAttributesBytes = 32 << 20
)

func (a *attributes) set(name string, to attribute) {
	if to == (attribute{}) {
		delete(a.entries, name)
	} else {
		a.entries[name] = to
	}
}

func (a *attributes) encode() []byte {
	words := map[attribute]string{}
	for word, meaning := range attributeWords {
		words[meaning] = word
	}
	text := fmt.Appendf(nil, attributeLine, epochWord, a.epoch, "")
	for _, name := range slices.Sorted(maps.Keys(a.entries)) {
		entry := a.entries[name]
		target := entry.Target
		entry.Target = ""
		text = fmt.Appendf(text, attributeLine, words[entry], name, target)
	}
	return text
}

func (a *attributes) decode(text []byte) error {
	for line := range bytes.Lines(text) {
		var word, name, target string
		if _, err := fmt.Sscanf(string(line), attributeLine, &word, &name, &target); err != nil {
			return errBadAttributes
		}
		entry, known := attributeWords[word]
		if word == epochWord {
			a.epoch = name
		} else if known && isPlain(name) {
			entry.Target = target
			a.entries[name] = entry
		}
	}
	return nil
}

// isPlain reports whether a name from the drive, where other programs may write too, is one that a file in its folder can have.
func isPlain(name string) bool {
	return !strings.Contains(name, "\x00") && !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "" || part == "." || part == ".." || len(part) > maxNameBytes
	})
}
