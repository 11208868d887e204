package wizard

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"parley/internal/config"
)

const private = 0o600

func (w *Wizard) dotEnvPath() string { return filepath.Join(filepath.Dir(w.Path), ".env") }

// save writes the plan, and returns the config as the gateway will read it.
func (w *Wizard) save() (*config.Config, error) {
	cfg, err := w.preview(w.plan)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(w.Path), 0o700); err != nil {
		return nil, err
	}
	w.say("")
	if err := w.saveSecrets(cfg.DotEnv); err != nil {
		return nil, err
	}
	if !w.keepsConfig {
		if err := create(w.Path, w.plan.configText(w.Platforms)); err != nil {
			return nil, err
		}
		w.say("Wrote %s.", w.Path)
	}
	return config.Load(w.Path, w.Getenv, w.Platforms)
}

func (w *Wizard) saveSecrets(stored map[string]string) error {
	var added, notes []string
	var lines string
	for _, variable := range slices.Sorted(maps.Keys(w.plan.secrets)) {
		value := w.plan.secrets[variable]
		if exported := w.exported(variable); exported != "" && exported != value {
			notes = append(notes, "warning: this shell sets "+variable+" to something else, which wins over .env; unset it.")
		} else if exported == value && stored[variable] != "" {
			continue // what merely happens to be exported does not displace what is stored
		}
		if stored[variable] == value {
			continue
		}
		if stored[variable] != "" {
			notes = append(notes, "The earlier "+variable+" is still in the file, but the last one counts.")
		}
		added, lines = append(added, variable), lines+variable+"='"+value+"'\n"
	}
	if len(added) > 0 {
		if err := appendPrivately(w.dotEnvPath(), lines); err != nil {
			return fmt.Errorf("store the secrets: %w", err)
		}
		w.say("Added %s to %s.\nOther users cannot read it; keep it out of version control.", strings.Join(added, ", "), w.dotEnvPath())
	}
	for _, note := range notes {
		w.say("%s", note)
	}
	return nil
}

// appendPrivately leaves what the file holds as it is.
func appendPrivately(path, lines string) error {
	old, err := os.ReadFile(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case bytes.ContainsRune(old, 0):
		return fmt.Errorf("%s is in UTF-16; save it as UTF-8, and run init again", path)
	case len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")):
		lines = "\n" + lines
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, private)
	if err != nil {
		return err
	}
	if err = file.Chmod(private); err == nil {
		_, err = file.WriteString(lines)
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// create fails if the file has appeared meanwhile. It leaves no half of one, which the next run would keep.
func create(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, private)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
