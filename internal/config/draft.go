package config

import (
	"fmt"
	"path/filepath"

	"parley/channels"
)

// Draft returns what [Load] would, if the file at path held text. That file need not exist.
func Draft(path, text string, getenv func(string) (string, bool), platforms channels.Platforms) (*Config, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("find the config file: %w", err)
	}
	return load(source{name: path, path: absolute, dir: filepath.Dir(absolute), draft: &text}, getenv, platforms)
}

// Find returns the name of the file that [Load] reads for path, or of the one that it would read
// first if there is none.
func Find(path string, getenv func(string) (string, bool)) (string, error) {
	src, err := locate(path, getenv)
	if src.name == "" {
		return fileName, err
	}
	return src.name, err
}

func (s source) text(found *report) (string, bool) {
	if s.draft != nil {
		return *s.draft, true
	}
	return readText(s.name, found)
}
