package config_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func numbered(count int, line func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(line(i + 1))
	}
	return text.String()
}

func TestOutsizedConfigsAreRefusedInOneLine(t *testing.T) {
	t.Parallel()
	for want, text := range map[string]string{
		"config.yaml: cannot be read: it is larger than 4 MiB": strings.Repeat("#", 4<<20+1),
		"config.yaml:1: this is nested more than 64":           "log: " + strings.Repeat("[", 100) + strings.Repeat("]", 100),
		"config.yaml:1: the file has more than 200,000":        "bindings: [" + strings.Repeat("1,", 200_000) + "]",
		"config.yaml:2: the YAML aliases":                      "x-a: &a " + strings.Repeat("x", 100_000) + "\nbindings: [" + strings.Repeat("*a,", 100) + "]",
		"config.yaml:1: stateDir: a fallback may name 16":      "stateDir: " + strings.Repeat("${A:-", 1000) + strings.Repeat("}", 1000),
		"config.yaml: not valid YAML: line 30001":              strings.Repeat("# a remark\n", 30_000) + "\tlog:",
	} {
		wantLines(t, newFolder(t, text).mistakes(nil), want)
	}
}

func TestOnlyTheFirstMistakesAreListed(t *testing.T) {
	t.Parallel()
	lines := newFolder(t, numbered(5000, func(i int) string { return fmt.Sprintf("key%d: 1\n", i) })).mistakes(nil)
	wantLines(t, lines[99:], "config.yaml:100: key100: unknown key", "config.yaml: there may be more")
}

func TestVariablesCannotMultiplyOrRunOn(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "").with(".env", "A0=xxxxxxxxxx\n"+numbered(12, func(i int) string {
		return fmt.Sprintf("A%d=%s\n", i, strings.Repeat(fmt.Sprintf("${A%d}", i-1), 10))
	}))
	wantLines(t, f.mistakes(nil)[:1], ".env:7: A6: the variables stand for more than 4 MiB")

	f = newFolder(t, "")
	if err := os.Symlink("/dev/zero", f.path(".env")); err != nil {
		t.Fatal(err)
	}
	wantLines(t, f.mistakes(nil), ".env: cannot be read: it is larger than 4 MiB")
}

func TestALargeRealConfigLoads(t *testing.T) {
	t.Parallel()
	people := numbered(20_000, func(i int) string { return fmt.Sprintf("  - telegram:%d\n", i) })
	equal(t, "members", len(newFolder(t, "access:\n  members:\n"+people).load(nil).Access.Members), 20_000)
}
