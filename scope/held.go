package scope

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"parley/scope/internal/local"
)

// No sandbox can keep a command from creating an instruction file in its own workspace. So a command that
// is not an admin's is watched, and each version of such a file that it leaves is held back, by an empty
// record in heldDir. A watch is a locked file there, and so outlasts a crash.

// ErrHeld is the problem of an instruction file or skill that is held back.
var ErrHeld = errors.New("it was changed during a command that was not an admin's; an admin's /accept, or an edit by hand, lets it be loaded")

const watchPrefix = "watch-"

// Held is an instruction file or a skill that waits for an admin.
type Held struct {
	// ID stands for its path and exact text.
	ID         string
	Path, Text string
	version    string
}

// watch is what the agents' instructions were when a command began.
type watch struct {
	// Versions are by real path, and empty for a file that was missing.
	Versions map[string]string `json:"versions"`
	// Folders are those in which any other instruction is new.
	Folders []string `json:"folders"`
	// Reach, unless it is empty, is the only folder with instructions that the command can write in.
	Reach string `json:"reach,omitempty"`
}

func (w watch) changed(path, version string) bool {
	if before, known := w.Versions[path]; known {
		return version != before && (w.Reach == "" || local.Within(w.Reach, path))
	}
	return slices.ContainsFunc(w.Folders, func(folder string) bool { return local.Within(folder, path) })
}

func versionOf(path string, content []byte) string {
	return fmt.Sprintf("%X", sha256.Sum256(append([]byte(path+"\x00"), content...)))
}

// instructionsNow returns what this agent and its neighbours could load. Missing files have no version.
func (s *Scope) instructionsNow() (files []Held) {
	paths := s.instructing()
	for _, other := range s.neighbours {
		paths = append(paths, other.instructing()...)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		file := Held{Path: path}
		if content, err := readStart(local.OpenRegular(os.OpenFile, path)); err == nil {
			file.Text, file.version = strings.ToValidUTF8(string(content), "\uFFFD"), versionOf(path, content)
			file.ID = file.version[:12]
		}
		files = append(files, file)
	}
	return files
}

// Watch begins to watch a conversation's command, unless it is an admin's. End returns the names of the
// files that are held back because of it. The error holds no path.
func (s *Scope) Watch(c Conversation, confined bool) (end func() (held []string), err error) {
	if c.Rank >= Admin || confined && s.shared == nil {
		return func() []string { return nil }, nil
	}
	w := watch{Versions: map[string]string{}}
	if confined {
		w.Reach = local.RealOrGiven(s.shared.dir)
	}
	for _, file := range s.instructionsNow() {
		w.Versions[file.Path] = file.version
	}
	for _, agent := range append([]*Scope{s}, s.neighbours...) {
		w.Folders = append(w.Folders, agent.homes[1:]...)
	}
	if err := os.MkdirAll(s.heldDir, local.PrivateFolder); err != nil {
		return nil, local.WithoutPaths(err)
	}
	file, err := os.OpenFile(filepath.Join(s.heldDir, watchPrefix+rand.Text()), os.O_CREATE|os.O_EXCL|os.O_WRONLY, local.PrivateFile)
	if err != nil {
		return nil, local.WithoutPaths(err)
	}
	end = func() []string {
		defer local.Release(file)
		return s.settle(w, file.Name())
	}
	if err := errors.Join(syscall.Flock(int(file.Fd()), syscall.LOCK_EX), json.NewEncoder(file).Encode(w), file.Sync()); err != nil {
		end()
		return nil, errors.New("the state folder cannot be written")
	}
	return end, nil
}

// settle turns a watch into records. If one cannot be made, the watch stays, and goes on holding its file back.
func (s *Scope) settle(w watch, watchPath string) (held []string) {
	var failure error
	for _, file := range s.instructionsNow() {
		if file.version != "" && w.changed(file.Path, file.version) {
			held = append(held, filepath.Base(file.Path))
			failure = errors.Join(failure, os.WriteFile(filepath.Join(s.heldDir, file.version), nil, local.PrivateFile))
		}
	}
	if failure == nil {
		_ = os.Remove(watchPath) // or the next look settles it again
	}
	return held
}

// watches returns those that are under way, and settles those whose gateway has died.
func (s *Scope) watches() (all []watch) {
	entries, _ := os.ReadDir(s.heldDir) // it is made by the first
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), watchPrefix) {
			continue
		}
		file, err := os.Open(filepath.Join(s.heldDir, entry.Name()))
		if err != nil {
			continue // it has just been settled
		}
		var w watch
		if json.NewDecoder(file).Decode(&w) == nil { // or its command has not begun
			if all = append(all, w); syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
				s.settle(w, file.Name())
			}
		}
		local.Release(file)
	}
	return all
}

// isHeld looks at the watches first, since each is removed only after its records are made.
func (s *Scope) isHeld(path string, content []byte) bool {
	if isMissing(s.heldDir) {
		return false
	}
	version := versionOf(path, content)
	return slices.ContainsFunc(s.watches(), func(w watch) bool { return w.changed(path, version) }) || !isMissing(filepath.Join(s.heldDir, version))
}

// Held returns the files of this agent and its neighbours that wait for an admin.
func (s *Scope) Held() []Held {
	s.watches()
	if records, _ := os.ReadDir(s.heldDir); len(records) == 0 {
		return nil
	}
	return slices.DeleteFunc(s.instructionsNow(), func(file Held) bool { return file.version == "" || isMissing(filepath.Join(s.heldDir, file.version)) })
}

// Accept lets a file be loaded as it was when [Scope.Held] returned it.
func (s *Scope) Accept(file Held) error { return os.Remove(filepath.Join(s.heldDir, file.version)) }
