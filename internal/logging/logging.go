// Package logging makes the gateway's logger.
package logging

import (
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"parley/internal/config"
)

// Local model servers take keys such as "none". Masking those would only garble the log.
const shortestSecret = 8

// Logger masks the config's secrets. Adapters and providers keep their own out of their errors; this
// catches whatever a library or a panic prints besides.
type Logger struct {
	*slog.Logger
	level   slog.LevelVar
	masking masking
}

// New returns a logger that writes to out.
func New(out io.Writer, settings config.Log, secrets []string) *Logger {
	l := &Logger{masking: masking{out: out}}
	l.Update(settings, secrets)
	options := &slog.HandlerOptions{Level: &l.level}
	var handler slog.Handler = slog.NewTextHandler(&l.masking, options)
	if settings.Format == config.LogJSON {
		handler = slog.NewJSONHandler(&l.masking, options)
	}
	l.Logger = slog.New(deferred{&l.level, func() slog.Handler { return handler }})
	return l
}

// Update changes the level and adds secrets. Earlier ones stay masked, since they may still be in use.
func (l *Logger) Update(settings config.Log, secrets []string) {
	l.level.Set(settings.Level)
	m := &l.masking
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, secret := range secrets {
		if len(secret) >= shortestSecret && !slices.Contains(m.secrets, secret) {
			m.secrets = append(m.secrets, secret)
		}
	}
	slices.SortFunc(m.secrets, func(a, b string) int { return len(b) - len(a) }) // one may contain another
}

// Mask returns text as the log would show it.
func (l *Logger) Mask(text string) string {
	l.masking.mu.Lock()
	defer l.masking.mu.Unlock()
	return l.masking.mask(text)
}

// masking relies on slog writing each record whole.
type masking struct {
	out     io.Writer
	mu      sync.Mutex
	secrets []string
}

func (m *masking) Write(record []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, err := io.WriteString(m.out, m.mask(string(record)))
	return len(record), err
}

func (m *masking) mask(text string) string {
	for _, secret := range m.secrets {
		text = strings.ReplaceAll(text, secret, "[secret]")
	}
	return text
}
