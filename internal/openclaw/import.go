// Package openclaw turns an OpenClaw installation into a config and state folder of Parley's. It only
// ever reads OpenClaw's files.
package openclaw

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"go.yaml.in/yaml/v3"

	"parley/agents/router/rules"
	"parley/internal/textfile"
	"parley/scope"
)

// Import says what to read, and where to write.
type Import struct {
	// Source is openclaw.json, and Config the file to make.
	Source, Config string
	// StateDir is empty for the default, beside Config.
	StateDir string
	// Home is what ~ stands for.
	Home string
	// Owner, if it is set, goes before those whom Source names.
	Owner rules.Principal
	// Getenv reads the environment that Parley will run in.
	Getenv func(name string) string
}

// Run writes nothing if the source cannot be read, or if the config exists and has anything in it.
func (i Import) Run(ctx context.Context) (Report, error) {
	t, err := i.read()
	if _, named := errors.AsType[*fs.PathError](err); named {
		return Report{}, err
	} else if err != nil {
		return Report{}, fmt.Errorf("%s: %w", i.Source, err)
	}
	if existing, err := textfile.Read(i.Config, maxSourceBytes); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Report{}, err
	} else if strings.TrimSpace(existing) != "" {
		return Report{}, fmt.Errorf("%s exists already, and the import never replaces a config; move it away, or name another file with --config", i.Config)
	}
	saved, err := readDotEnv(i.dotEnv())
	if err != nil {
		return Report{}, err
	}
	t.getenv = func(name string) string { return cmp.Or(i.Getenv(name), saved[name]) }
	t.run()
	if err := i.write(t, saved); err != nil {
		return Report{}, err
	}
	t.report.Owner = t.owner()
	stateDir := cmp.Or(i.StateDir, filepath.Join(filepath.Dir(i.Config), ".parley"))
	for _, agent := range t.agents {
		if err := (copier{&t.report}).copyAgent(ctx, agent, t.folders, stateDir, t.report.Owner); err != nil {
			return Report{}, err
		}
	}
	return t.report, nil
}

func (i Import) dotEnv() string { return filepath.Join(filepath.Dir(i.Config), ".env") }

func (i Import) read() (*translation, error) {
	base, err := filepath.Abs(filepath.Dir(i.Source))
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(filepath.Base(base), ".openclaw") && scope.Contains(base, i.Config) {
		return nil, errors.New("the new config would be written into OpenClaw's own folder; run the import from another folder, or name another file with --config")
	}
	content, err := textfile.Read(i.Source, maxSourceBytes)
	if err != nil {
		return nil, err
	}
	root, err := parse(content)
	t := newTranslation(root, folders{base: base, home: i.Home}, i.Getenv)
	dotEnv, unread := textfile.Read(filepath.Join(base, ".env"), maxSourceBytes)
	if _, mendable := errors.AsType[*textfile.EncodingError](unread); mendable {
		return nil, unread // after any other failure, the report names the variables that are missing
	}
	if variables, err := godotenv.Unmarshal(dotEnv); err == nil {
		t.secrets = variables
	}
	if i.Owner.ID != "" {
		t.owners = []rules.Principal{i.Owner}
	}
	return t, err
}

// owner returns the id that the owner's memory is kept under, which for linked ids is the first.
func (t *translation) owner() string {
	if len(t.owners) == 0 {
		return ""
	}
	for _, link := range t.links {
		if slices.Contains(link, t.owners[0]) {
			return link[0].String()
		}
	}
	return t.owners[0].String()
}

func (i Import) write(t *translation, saved map[string]string) error {
	text := bytes.NewBufferString("# Imported from OpenClaw. `parley config check` explains any mistake.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(t.to.Node), encoder.Close(), os.MkdirAll(filepath.Dir(i.Config), 0o700)); err != nil {
		return err
	}
	if err := addSecrets(i.dotEnv(), t.secrets, saved, &t.report); err != nil {
		return err
	}
	return os.WriteFile(i.Config, append(text.Bytes(), t.report.unusedList()...), 0o600)
}

func readDotEnv(path string) (map[string]string, error) {
	saved, err := textfile.ReadBytes(path, maxSourceBytes) // as it is, since lines cannot be added to UTF-16
	existing, mistake := godotenv.UnmarshalBytes(saved)
	if mistake != nil || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the import has to add secrets to %s, but cannot read that as NAME=value lines; correct the file, or move it away", path)
	}
	return existing, nil
}

// addSecrets appends to .env, and leaves alone what that sets already.
func addSecrets(path string, secrets, existing map[string]string, report *Report) error {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		switch old, isSet := existing[name]; {
		case isSet && old != secrets[name]:
			report.change(name, path+" already sets this variable, and not to OpenClaw's value. Parley uses the value that was there, so check that it is the right one.")
		case !isSet && strings.ContainsAny(secrets[name], "'\n"):
			report.lack(name, "Its value has a quote or a line break in it, so it was not saved. Add it to "+path+" by hand.")
		case !isSet:
			fmt.Fprintf(&lines, "%s='%s'\n", name, secrets[name])
		}
	}
	if lines.Len() == 0 {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if err = file.Chmod(0o600); err == nil { // it may have been there, for all to read
		_, err = file.WriteString("\n" + lines.String())
	}
	return errors.Join(err, file.Close())
}
