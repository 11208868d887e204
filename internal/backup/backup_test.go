package backup_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"parley/agents/router/state"
	"parley/internal/backup"
	"parley/internal/store"
	"parley/internal/store/postgrestest"
	"parley/scope"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

// newSite returns a site whose database knows one person, and stays open as a gateway's does.
func newSite(t *testing.T, database, person string) (site backup.Site, closeDatabase func()) {
	dir := t.TempDir()
	site = backup.Site{StateDir: filepath.Join(dir, "state"), Database: filepath.Join(dir, database)}
	write(t, filepath.Join(site.StateDir, "users", person, "memory.md"), person)
	must(t, os.MkdirAll(filepath.Dir(site.Database), 0o700))
	db, err := store.Open(t.Context(), site.Database)
	must(t, err)
	must(t, db.Update(t.Context(), func(tx store.Tx) error { return tx.People().Put(state.Person{ID: person, Rank: scope.Member}) }))
	return site, func() { must(t, db.Close()) }
}

func personIn(t *testing.T, database string) string {
	t.Helper()
	db, err := store.Open(t.Context(), database)
	must(t, err)
	people, err := store.Read(t.Context(), db, func(tx store.Tx) ([]state.Person, error) { return tx.People().List() })
	must(t, err)
	must(t, db.Close())
	if len(people) != 1 {
		t.Fatalf("%s knows %v", database, people)
	}
	return people[0].ID
}

// tree describes each file and link under dir, but for the database's and what a restore has set aside.
func tree(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, dir)
		if err != nil || entry.IsDir() || strings.Contains(name, "parley.db") || strings.Contains(name, "before-restore-") {
			return err
		}
		if target, err := os.Readlink(path); err == nil {
			found[name] = "-> " + target
			return nil
		}
		info, err := entry.Info()
		must(t, err)
		content, err := os.ReadFile(path)
		found[name] = info.Mode().String() + " " + string(content)
		return err
	}))
	return found
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestRestoreBringsBackAllAndKeepsWhatItReplaces(t *testing.T) {
	t.Parallel()
	for _, database := range []string{"state/parley.db", "state/data/parley.db", "elsewhere/parley.db"} {
		t.Run(database, func(t *testing.T) {
			t.Parallel()
			source, closeSource := newSite(t, database, "ada")
			defer closeSource()
			outside := filepath.Join(t.TempDir(), "outside")
			write(t, outside, "not the gateway's")
			write(t, filepath.Join(source.StateDir, "data", "run 笔记.sh"), "echo")
			must(t, os.Chmod(filepath.Join(source.StateDir, "data", "run 笔记.sh"), 0o700))
			must(t, os.Symlink(outside, filepath.Join(source.StateDir, "link")))
			want := tree(t, source.StateDir)
			archive := filepath.Join(source.StateDir, "backup.zip")
			saved, err := backup.Save(t.Context(), source, archive)
			must(t, err)
			same(t, "saved", saved, backup.Saved{Files: 2})

			target, closeTarget := newSite(t, database, "mia")
			closeTarget()
			before := tree(t, target.StateDir)
			former, err := backup.Restore(t.Context(), target, archive)
			must(t, err)
			same(t, "the restored files", tree(t, target.StateDir), want)
			same(t, "the restored database", personIn(t, target.Database), "ada")
			same(t, "the former files", tree(t, former[0]), before)
			same(t, "the former database", personIn(t, filepath.Join(former[len(former)-1], "parley.db")), "mia")

			saved, err = backup.Save(t.Context(), target, filepath.Join(t.TempDir(), "next.zip"))
			must(t, err)
			same(t, "the next backup", saved, backup.Saved{Files: 2})
		})
	}
}

func TestConfigAndArchiveInTheStateFolderStayWhereTheyAre(t *testing.T) {
	t.Parallel()
	site, closeDatabase := newSite(t, "state/parley.db", "ada")
	closeDatabase()
	secrets, archive := filepath.Join(site.StateDir, ".env"), filepath.Join(site.StateDir, "backups", "one.zip")
	site.Leave = []string{secrets}
	write(t, secrets, "old")
	must(t, os.Mkdir(filepath.Dir(archive), 0o700))
	saved, err := backup.Save(t.Context(), site, archive)
	must(t, err)
	same(t, "files", saved.Files, 1)
	if _, err := backup.Save(t.Context(), site, archive); err == nil {
		t.Error("a backup replaced a file")
	}
	write(t, secrets, "new")
	want := tree(t, site.StateDir)
	_, err = backup.Restore(t.Context(), site, archive)
	must(t, err)
	same(t, "the files", tree(t, site.StateDir), want)
}

func TestAnUnreadableFileIsNamedAndLeftOut(t *testing.T) {
	t.Parallel()
	if os.Geteuid() == 0 {
		t.Skip("root can read every file")
	}
	site, closeDatabase := newSite(t, "state/parley.db", "ada")
	defer closeDatabase()
	must(t, os.WriteFile(filepath.Join(site.StateDir, "locked"), nil, 0))
	saved, err := backup.Save(t.Context(), site, filepath.Join(t.TempDir(), "one.zip"))
	must(t, err)
	same(t, "saved", saved, backup.Saved{Files: 1, Unreadable: []string{"locked"}})
}

type entry struct {
	name, content string
	mode          fs.FileMode
}

func archiveOf(t *testing.T, entries ...entry) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.name}
		header.SetMode(e.mode | 0o600)
		out, err := archive.CreateHeader(header)
		must(t, err)
		_, err = out.Write([]byte(e.content))
		must(t, err)
	}
	must(t, archive.SetComment("parley backup 1"))
	must(t, archive.Close())
	return packed.Bytes()
}

func TestABadArchiveChangesNothing(t *testing.T) {
	t.Parallel()
	site, closeDatabase := newSite(t, "state/parley.db", "ada")
	closeDatabase()
	top := filepath.Dir(site.StateDir)
	content, err := os.ReadFile(site.Database)
	must(t, err)
	database := entry{name: "parley.db", content: string(content)}
	sound := archiveOf(t, database, entry{name: "state/note", content: "a sound note"})
	for _, bad := range []struct {
		what, says string
		archive    []byte
	}{
		{"no archive", "not a valid zip", []byte("hello")},
		{"cut short", "not a valid zip", sound[:len(sound)/2]},
		{"another program's", "not a Parley backup", bytes.Replace(sound, []byte("parley backup 1"), []byte("holiday photos!"), 1)},
		{"a changed byte", "checksum", bytes.Replace(sound, []byte("a sound note"), []byte("a round note"), 1)},
		{"no database", "holds no database", archiveOf(t, entry{name: "state/note"})},
		{"an empty database", "not Parley's", archiveOf(t, entry{name: "parley.db"})},
		{"half a database", "its database", archiveOf(t, entry{name: "parley.db", content: string(content[:len(content)/2])})},
		{"a linked database", "not in the state folder", archiveOf(t, entry{"parley.db", site.Database, fs.ModeSymlink})},
		{"a path upwards", "not in the state folder", archiveOf(t, database, entry{name: "state/../../escaped"})},
		{"an absolute path", "not in the state folder", archiveOf(t, database, entry{name: "state/" + filepath.Join(top, "escaped")})},
		{"a path through a link", "escapes", archiveOf(t, database, entry{"state/out", top, fs.ModeSymlink}, entry{name: "state/out/escaped"})},
		{"a file over a link", "exists", archiveOf(t, database, entry{"state/out", filepath.Join(top, "escaped"), fs.ModeSymlink}, entry{name: "state/out"})},
	} {
		archive := filepath.Join(t.TempDir(), "bad.zip")
		write(t, archive, string(bad.archive))
		before := tree(t, top)
		if _, err := backup.Restore(t.Context(), site, archive); err == nil || !strings.Contains(err.Error(), bad.says) {
			t.Errorf("%s: got %v, want an error with %q", bad.what, err, bad.says)
		}
		same(t, bad.what, tree(t, top), before)
	}
	same(t, "the database", personIn(t, site.Database), "ada")
}

func TestARestoreThatFailsHalfwayIsUndone(t *testing.T) {
	t.Parallel()
	source, closeSource := newSite(t, "state/parley.db", "ada")
	closeSource()
	write(t, filepath.Join(source.StateDir, "etc", "note"), "")
	archive := filepath.Join(t.TempDir(), "one.zip")
	_, err := backup.Save(t.Context(), source, archive)
	must(t, err)

	site, closeDatabase := newSite(t, "state/parley.db", "mia")
	closeDatabase()
	elsewhere := t.TempDir()
	must(t, os.Symlink(elsewhere, filepath.Join(site.StateDir, "etc")))
	site.Leave = []string{filepath.Join(site.StateDir, "etc", "config.yaml")}
	before := tree(t, site.StateDir)
	fail := func() {
		if _, err := backup.Restore(t.Context(), site, archive); err == nil || !strings.Contains(err.Error(), "is a link here") {
			t.Errorf("got %v, want a refusal to write through a link", err)
		}
		same(t, "the files", tree(t, site.StateDir), before)
		same(t, "the link's target", tree(t, elsewhere), map[string]string{})
		same(t, "the database", personIn(t, site.Database), "mia")
	}
	fail()

	site.PostgresURL = postgrestest.Start(t).NewDatabase(t)
	fail()
	site.Leave = nil
	_, err = backup.Restore(t.Context(), site, archive) // which needs Postgres to be empty still
	must(t, err)
	same(t, "the SQLite file beside Postgres", personIn(t, site.Database), "mia")
}

func TestABombAndAPipeAreRefusedAtOnce(t *testing.T) {
	t.Parallel()
	site, closeDatabase := newSite(t, "state/parley.db", "ada")
	closeDatabase()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "parley.db", Method: zip.Deflate, UncompressedSize64: 1 << 62})
	must(t, err)
	must(t, archive.SetComment("parley backup 1"))
	must(t, archive.Close())
	bomb, pipe := filepath.Join(t.TempDir(), "bomb.zip"), filepath.Join(t.TempDir(), "pipe.zip")
	write(t, bomb, packed.String())
	must(t, syscall.Mkfifo(pipe, 0o600))
	for path, says := range map[string]string{bomb: "MiB free", pipe: "not a plain file"} {
		if _, err := backup.Restore(t.Context(), site, path); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want an error with %q", err, says)
		}
	}
	same(t, "the database", personIn(t, site.Database), "ada")
}
