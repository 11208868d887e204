package logging

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"parley/internal/config"
)

func TestSecretsAreMasked(t *testing.T) {
	for _, format := range []config.LogFormat{config.LogText, config.LogJSON} {
		var out strings.Builder
		logger := New(&out, config.Log{Format: format}, []string{"42:very-secret", "none"})
		logger.With("url", "/bot42:very-secret/x").Info("none of 42:very-secret", "error", errors.New("bad 42:very-secret"))
		if got := out.String(); strings.Contains(got, "very-secret") || !strings.Contains(got, "none of [secret]") {
			t.Errorf("%s: %s", format, got)
		}
	}
}

func TestADerivedLoggerKeepsItsAttributesAndFollowsTheLevel(t *testing.T) {
	var out strings.Builder
	logger := New(&out, config.Log{}, nil)
	derived := logger.With("session", "s").WithGroup("call").With("tool", "t")
	derived.Debug("unheard")
	logger.Update(config.Log{Level: slog.LevelDebug}, nil)
	derived.Debug("heard")
	if got := out.String(); strings.Count(got, "\n") != 1 || !strings.HasSuffix(got, "msg=heard session=s call.tool=t\n") {
		t.Errorf("got %s", got)
	}
}
