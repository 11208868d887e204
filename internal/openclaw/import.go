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
}

// Report says what came of an import.
type Report struct {
	// Owner is empty if it could not be told.
	Owner  string
	Copied int
	// LeftOut are the keys and files that were not carried over, some with the reason.
	LeftOut []string
}

// Run writes nothing if the source cannot be read, or if the config exists and has anything in it.
func (i Import) Run(ctx context.Context) (report Report, err error) {
	t, err := i.read()
	if _, named := errors.AsType[*fs.PathError](err); named {
		return report, err
	} else if err != nil {
		return report, fmt.Errorf("%s: %w", i.Source, err)
	}
	if existing, err := textfile.Read(i.Config, maxSourceBytes); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return report, err
	} else if strings.TrimSpace(existing) != "" {
		return report, fmt.Errorf("%s exists already: move it away, or name another file with --config", i.Config)
	}
	t.run()
	report.LeftOut = t.from.leftOut()
	if err := i.write(t, &report); err != nil {
		return report, err
	}
	report.Owner = t.owner()
	stateDir := cmp.Or(i.StateDir, filepath.Join(filepath.Dir(i.Config), ".parley"))
	for _, agent := range t.agents {
		if err := (copier{&report}).copyAgent(ctx, agent, t.folders, stateDir, report.Owner); err != nil {
			return report, err
		}
	}
	return report, nil
}

func (i Import) read() (*translation, error) {
	base, err := filepath.Abs(filepath.Dir(i.Source))
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(filepath.Base(base), ".openclaw") && scope.Contains(base, i.Config) {
		return nil, errors.New("the new config would land in OpenClaw's own folder: run this from another, or use --config")
	}
	content, err := textfile.Read(i.Source, maxSourceBytes)
	if err != nil {
		return nil, err
	}
	root, err := parse(content)
	t := &translation{from: root, to: newSection(), folders: folders{base: base, home: i.Home}, secrets: map[string]string{}}
	dotEnv, unread := textfile.Read(filepath.Join(base, ".env"), maxSourceBytes)
	if _, mendable := errors.AsType[*textfile.EncodingError](unread); mendable {
		return nil, unread // after any other failure, `parley config check` names what is missing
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

func (i Import) write(t *translation, report *Report) error {
	text := bytes.NewBufferString("# Imported from OpenClaw. `parley config check` explains any mistake.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(t.to.Node), encoder.Close(), os.MkdirAll(filepath.Dir(i.Config), 0o700)); err != nil {
		return err
	}
	if err := addSecrets(filepath.Join(filepath.Dir(i.Config), ".env"), t.secrets, report); err != nil {
		return err
	}
	return os.WriteFile(i.Config, text.Bytes(), 0o600)
}

// addSecrets appends to .env, and leaves alone what that sets already.
func addSecrets(path string, secrets map[string]string, report *Report) error {
	saved, err := textfile.ReadBytes(path, maxSourceBytes) // as it is, since lines cannot be added to UTF-16
	existing, mistake := godotenv.UnmarshalBytes(saved)
	if mistake != nil || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s cannot be read as NAME=value lines: mend it, or move it away", path)
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		switch old, isSet := existing[name]; {
		case isSet && old != secrets[name]:
			report.LeftOut = append(report.LeftOut, name+": "+path+" sets it to something else")
		case strings.ContainsAny(secrets[name], "'\n"):
			report.LeftOut = append(report.LeftOut, name+": it has a quote or a line break; add it to "+path+" by hand")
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
