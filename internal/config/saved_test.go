package config_test

import (
	"fmt"
	"os"
	"testing"

	"parley/internal/config"
)

func TestAConfigCanComeThroughAPipe(t *testing.T) {
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = out.Close() }()
	if _, err := fmt.Fprintf(in, "{stateDir: %q, locale: zh}", t.TempDir()); err != nil {
		t.Fatal(err)
	}
	if err := in.Close(); err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"HOME": t.TempDir()}
	cfg, err := config.Load(fmt.Sprintf("/dev/fd/%d", out.Fd()), func(name string) (string, bool) {
		value, set := env[name]
		return value, set
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if cfg.Locale != "zh" {
		t.Errorf("locale = %q, want zh", cfg.Locale)
	}
}
