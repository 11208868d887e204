package scope

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"parley/internal/textfile"
	"parley/scope/internal/local"
	"parley/scope/internal/names"
)

const (
	maxInstructionBytes = 1 << 20
	maxAgentFileBytes   = 64 << 10
)

// Instruction is one instruction file.
type Instruction struct {
	Path string
	Text string
	// Cut says that Text is only the file's beginning or, if it is empty, that the file was left out.
	Cut bool
	// Problem is why the file was left out, if the budget was not the reason.
	Problem error
}

// Instructions reads the instruction files of all layers, nearest first. Their texts total at most
// budgetBytes, of which the nearest are served first. Blank files are not listed.
//
// A file that cannot be used is listed with its Problem. The error is for a fault of the machine,
// such as a failing disk, and comes with all that could be read.
func (s *Scope) Instructions(budgetBytes int) ([]Instruction, error) {
	var (
		found  []Instruction
		seen   []fs.FileInfo
		faults []error
	)
	left := min(max(budgetBytes, 0), maxInstructionBytes)
	for _, path := range s.instructionPaths {
		if isMissing(path) {
			continue
		}
		info, err := os.Stat(path)
		if err != nil || slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			continue
		}
		text, cut, err := s.read(path, left)
		if err != nil {
			found = append(found, Instruction{Path: path, Cut: true, Problem: local.WithoutPaths(err)})
			faults = append(faults, machineFault(path, err))
			continue
		}
		seen = append(seen, info)
		if text != "" || cut {
			found = append(found, Instruction{Path: path, Text: text, Cut: cut})
		}
		if left -= len(text); cut {
			left = 0 // a farther file must not get the scraps that a nearer one could not use
		}
	}
	return found, errors.Join(faults...)
}

// AgentFile returns the first 64 KiB of a file in agentDir, such as SOUL.md, as clean text. A file
// that is missing or cannot be used has no text; as with [Scope.Instructions], the error is for a
// fault of the machine.
func (s *Scope) AgentFile(name string) (Instruction, error) {
	if !filepath.IsLocal(name) {
		return Instruction{}, fmt.Errorf("%q is not a file of agentDir", name)
	}
	path := filepath.Join(s.agentDir, name)
	if isMissing(path) {
		return Instruction{Path: path}, nil
	}
	text, cut, err := s.read(path, maxAgentFileBytes)
	return Instruction{Path: path, Text: text, Cut: cut || err != nil, Problem: local.WithoutPaths(err)}, machineFault(path, err)
}

// isMissing is the cheapest way to learn what holds for most of the files that each turn looks for.
func isMissing(path string) bool { return errors.Is(unix.Access(path, unix.F_OK), unix.ENOENT) }

func instructionPathsIn(layers []string) (paths []string) {
	for _, dir := range layers {
		for _, name := range names.Instructions {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

func (s *Scope) read(path string, limit int) (text string, cut bool, err error) {
	content, err := s.load(path)
	if err != nil {
		return "", false, err
	}
	return readText(bytes.NewReader(content), limit)
}

// readText returns at most limit bytes of a file's text, and whether there was more.
func readText(file io.Reader, limit int) (text string, cut bool, err error) {
	// Dropping CRs halves a text at most, and the margin is for blank space around it.
	text, cut, err = textfile.Decode(file, 2*limit+1024)
	if text = strings.TrimSpace(text); len(text) <= limit {
		return text, cut, err
	}
	// Half a rule may say the opposite of the whole, so end with a line unless that wastes too much.
	if end := strings.LastIndexByte(text[:limit+1], '\n'); end > limit/2 {
		limit = end
	}
	return strings.TrimSpace(strings.ToValidUTF8(text[:limit], "")), true, nil
}

// load returns one of the agent's own files, unless it is held back. It reads first and judges after, so
// that no command can come in between.
func (s *Scope) load(path string) (content []byte, err error) {
	path, inWorkspace, err := s.trace(path)
	if err != nil {
		return nil, err
	}
	if inWorkspace { // through it, because a command may change a link meanwhile
		content, err = readStart(s.shared.open(context.Background(), path))
	} else {
		content, err = readStart(local.OpenRegular(os.OpenFile, path))
	}
	if err == nil && s.isHeld(path, content) {
		return nil, ErrHeld
	}
	return content, err
}

// readStart reads as much of a file as any instruction can use, and closes it.
func readStart(file *os.File, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer local.Release(file)
	return io.ReadAll(io.LimitReader(file, 5*maxInstructionBytes))
}

// machineFault returns nil for an error that lies in the file itself, and so would fail every turn.
func machineFault(path string, err error) error {
	ofTheFile := []error{nil, fs.ErrNotExist, fs.ErrPermission, ErrOutside, ErrHeld, ErrFolder, ErrSpecial, local.ErrLinkLoop}
	_, notText := errors.AsType[*textfile.EncodingError](err)
	if notText || slices.ContainsFunc(ofTheFile, func(kind error) bool { return errors.Is(err, kind) }) {
		return nil
	}
	return fmt.Errorf("read %s: %w", path, local.WithoutPaths(err))
}
