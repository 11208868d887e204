package drive

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"path"

	"golang.org/x/sync/errgroup"

	"parley/scope/internal/local"
	"parley/scope/internal/names"
)

// EraseSession implements [scope.Drive].
func (d *Drive) EraseSession(ctx context.Context, key string) error {
	m := d.mirror(path.Join(key, names.UserData))
	// The attributes go first, which keeps a command that is still running from writing anything back.
	if err := d.Remove(ctx, m.key+attributesEnding, ""); err != nil {
		return err
	}
	return cmp.Or(d.removeAll(ctx, key), m.eraseCopy(ctx))
}

// ErasePerson implements [scope.Drive].
func (d *Drive) ErasePerson(ctx context.Context, key string) error {
	m := d.mirror(path.Join(key, names.Workspace))
	if _, err := m.updateAttributes(ctx, func(a *attributes) bool {
		maps.DeleteFunc(a.entries, func(name string, _ attribute) bool { return inAny(path.Dir(name), m.erasable...) })
		a.epoch = rand.Text()
		return a.version != ""
	}); err != nil {
		return err
	}
	for _, folder := range []string{path.Join(key, names.Memory), m.keyOf(names.Uploads), m.keyOf(names.OwnOutputs)} {
		if err := d.removeAll(ctx, folder); err != nil {
			return err
		}
	}
	return m.eraseCopy(ctx)
}

// removeAll deletes a folder on the drive. It lists again after each batch, since some stores skip
// objects in a listing from which others are being deleted.
func (d *Drive) removeAll(ctx context.Context, folder string) error {
	const batch = 1000
	for {
		var keys []string
		for object, err := range d.List(ctx, folder, Deep) {
			if err != nil {
				return err
			} else if keys = append(keys, object.Key); len(keys) == batch {
				break
			}
		}
		removing, ctx := errgroup.WithContext(ctx)
		removing.SetLimit(transfersAtOnce)
		for _, key := range keys {
			removing.Go(func() error { return d.Remove(ctx, key, "") })
		}
		if err := removing.Wait(); err != nil || len(keys) < batch {
			return err
		}
	}
}

// eraseCopy does for this node's copy what the others do when they next use theirs, or find it idle.
func (m *mirror) eraseCopy(ctx context.Context) error {
	if !local.IsFolder(m.dir) {
		return nil
	}
	return m.locked(ctx, func() error {
		if m.unsaved() {
			return m.withSyncPass((*syncPass).dropErasable)
		}
		return m.removeWithRecords()
	})
}
