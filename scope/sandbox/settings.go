package sandbox

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Mode says what confines commands. The zero value means [Auto].
type Mode string

// The modes.
const (
	Auto       Mode = "auto" // Bubblewrap where it works, else Landlock
	Bubblewrap Mode = "bubblewrap"
	Landlock   Mode = "landlock"
	Off        Mode = "off" // nothing does
)

// Choices lists the values that a config file may use.
func (Mode) Choices() []string { return []string{"auto", "bubblewrap", "landlock", "off"} }

// Settings are an agent's sandbox as the config gives it.
type Settings struct {
	Mode    Mode
	Network bool
	// Timeout bounds one command. Zero means two minutes.
	Timeout time.Duration
	Limits
	// ReadOnlyPaths are absolute. One that is missing is left out.
	ReadOnlyPaths []string
	// Env is given to commands, and its values are masked in their output.
	Env map[string]string
}

const (
	defaultTimeout = 2 * time.Minute
	searchPath     = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

func (s Settings) check() error {
	if s.Timeout < 0 {
		return fmt.Errorf("sandbox.timeout is %s: make it positive", s.Timeout)
	}
	for name, value := range s.Env {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(value, "\x00") {
			return fmt.Errorf("sandbox.env: %q cannot be an environment variable", name)
		}
	}
	return nil
}

// environment returns all the variables of a command whose private folder is home.
func (s Settings) environment(home string) []string {
	values := map[string]string{"PATH": searchPath, "HOME": home, "TMPDIR": home, "LANG": locale, "TERM": "dumb"}
	maps.Copy(values, s.Env)
	var env []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		env = append(env, name+"="+values[name])
	}
	return env
}
