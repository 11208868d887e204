package custom

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"parley/internal/textfile"
	"parley/scope"
)

const (
	configFile   = "config.yaml"
	soulFile     = "SOUL.md"
	maxFileBytes = 256 << 10
)

// folder is a backend in which each agent is a folder with a config.yaml and a SOUL.md.
type folder string

func userFolder(stateDir, user string) folder { return folder(scope.UserAgentsDir(stateDir, user)) }

// agentFile is the layout of config.yaml. A missing list differs from an empty one.
type agentFile struct {
	// Name is for the reader: the folder's name counts.
	Name        string    `yaml:"name"`
	Description string    `yaml:"description,omitempty"`
	Model       string    `yaml:"model,omitempty"`
	Skills      *[]string `yaml:"skills,omitempty"`
	ToolGroups  *[]string `yaml:"tool_groups,omitempty"`
	// Soul counts where there is no SOUL.md.
	Soul string `yaml:"soul,omitempty"`
}

func (f folder) path(names ...string) string {
	return filepath.Join(string(f), filepath.Join(names...))
}

func (f folder) names(context.Context) (names []string, err error) {
	entries, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if name, err := ParseName(entry.Name()); err == nil && name == entry.Name() && f.holds(name) {
			names = append(names, name)
		}
	}
	return names, err
}

func (f folder) holds(name string) bool {
	_, err := os.Lstat(f.path(name, configFile))
	return err == nil
}

func (f folder) get(_ context.Context, name string) (Definition, error) {
	if !f.holds(name) {
		return Definition{}, ErrNotFound
	}
	text, err := readSmall(f.path(name, configFile))
	if err != nil {
		return Definition{}, broken(configFile, err)
	}
	var file agentFile
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true) // a misspelt tool_groups would leave the agent all tools
	if err := decoder.Decode(&file); err != nil && !errors.Is(err, io.EOF) {
		return Definition{}, broken(configFile, err)
	}
	soul, err := readSmall(f.path(name, soulFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Definition{}, broken(soulFile, err)
	}
	return Definition{
		Description: file.Description, Model: file.Model, Soul: cmp.Or(soul, file.Soul),
		Skills: *cmp.Or(file.Skills, new([]string)), ToolGroups: *cmp.Or(file.ToolGroups, new([]string)),
	}, nil
}

// broken leaves out the file's path, which a user has no need to know.
func broken(file string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("%w: %s: %w", ErrBroken, file, err)
}

func readSmall(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return "", fmt.Errorf("it is not a plain file of at most %d KiB", maxFileBytes>>10)
	}
	return textfile.Read(path, maxFileBytes)
}

// put writes config.yaml last, since that makes the agent exist.
func (f folder) put(_ context.Context, name string, d Definition) error {
	file := agentFile{Name: name, Description: d.Description, Model: d.Model}
	if d.Skills != nil {
		file.Skills = &d.Skills
	}
	if d.ToolGroups != nil {
		file.ToolGroups = &d.ToolGroups
	}
	text, err := yaml.Marshal(file)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(f.path(name), 0o700); err != nil {
		return err
	}
	if err := replaceFile(f.path(name, soulFile), []byte(d.Soul)); err != nil {
		return err
	}
	return replaceFile(f.path(name, configFile), text)
}

// replaceFile never lets a reader, or a crash, find half a file.
func replaceFile(path string, content []byte) error {
	draft, err := os.OpenFile(path+"."+rand.Text(), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(content)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return nil
}

// remove leaves whatever else someone has put into the agent's folder.
func (f folder) remove(_ context.Context, name string) error {
	if !f.holds(name) {
		return ErrNotFound
	}
	if err := errors.Join(os.RemoveAll(f.path(name, configFile)), os.RemoveAll(f.path(name, soulFile))); err != nil {
		return err
	}
	_ = os.Remove(f.path(name)) // it stays unless it is empty
	return nil
}
