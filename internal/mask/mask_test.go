package mask

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func masked(t *testing.T, env map[string]string, writes ...string) string {
	var out strings.Builder
	m := NewWriter(&out, slices.Collect(maps.Values(env)))
	for _, text := range writes {
		if n, err := m.Write([]byte(text)); n != len(text) || err != nil {
			t.Fatalf("wrote %d of %q: %v", n, text, err)
		}
	}
	if err := m.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestMasking(t *testing.T) {
	env := map[string]string{"A": "secret", "B": "secret-and-more", "C": "more-overlap", "D": "padded\n", "E": "false", "F": ""}
	for text, want := range map[string]string{
		"a secret.":               "a [masked].",
		"secretsecret":            "[masked][masked]",
		"secret-and-more":         "[masked]",
		"secret-and-mor":          "[masked]-and-mor",
		"secret-and-more-overlap": "[masked]",
		"padded false secre":      "[masked] false secre",
	} {
		if got := masked(t, env, strings.Split(text, "")...); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestMaskingIgnoresHowWritesAreDivided(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(length int) string {
		letters := make([]byte, length)
		for i := range letters {
			letters[i] = "xy"[random.IntN(2)]
		}
		return string(letters)
	}
	for range 500 {
		env := map[string]string{"A": word(6), "B": word(8)}
		var writes []string
		for range 30 {
			writes = append(writes, word(random.IntN(10)))
		}
		got, want := masked(t, env, writes...), masked(t, env, strings.Join(writes, ""))
		if got != want || strings.Contains(got, env["A"]) || strings.Contains(got, env["B"]) {
			t.Fatalf("%v in %q:\ngot  %s\nwant %s", env, writes, got, want)
		}
	}
}
