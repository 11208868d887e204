package mask

import (
	"slices"
	"strings"
	"testing"
)

func FuzzMaskingDoesNotDependOnWrites(f *testing.F) {
	f.Add("a secret-one-two b", "secret-one", "one-two", uint8(3))
	f.Fuzz(func(t *testing.T, output, first, second string, size uint8) {
		masked := func(size int) string {
			var out strings.Builder
			m := NewWriter(&out, []string{first, second})
			for piece := range slices.Chunk([]byte(output+first), size) {
				_, _ = m.Write(piece) // a builder does not fail
			}
			_ = m.Flush()
			return out.String()
		}
		whole := masked(len(output+first) + 1)
		if pieces := masked(int(size) + 1); pieces != whole {
			t.Fatalf("in pieces it is %q, and whole %q", pieces, whole)
		}
		if secret := strings.TrimSpace(first); len(secret) >= minSecretBytes && !strings.ContainsAny(secret, mask) && strings.Contains(whole, secret) {
			t.Fatalf("%q shows the secret", whole)
		}
	})
}
