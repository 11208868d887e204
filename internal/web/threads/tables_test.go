package threads

import (
	"io"
	"strings"
	"testing"
)

func TestATableForSpreadsheetsHasNoFormula(t *testing.T) {
	for given, want := range map[string]string{
		"a,b\n=1+1,-2.5\n":            "a,b\n'=1+1,-2.5\n",
		"a;b\n-1,5;-1,5+SUM(A1)\n":    "a;b\n-1,5;'-1,5+SUM(A1)\n",
		"a;b\nx,=1;\" @y\"\n":         "a;b\nx,'=1;\" '@y\"\n",
		"a\tb\n+A1\t1,-\n":            "a\tb\n'+A1\t1,-\n",
		"Sales\na,b\n\"D, J\",-5\n":   "Sales\na,b\n\"D, J\",-5\n",
		"Sales\na;b\n1,5;-3\n":        "Sales\na;b\n1,5;-3\n",
		"name\n\"Doe, J\"\n":          "name\n\"Doe, J\"\n",
		"price\n1,5\n":                "price\n1,5\n",
		"K\xe4se;b\n=1;2\n":           "K\xe4se;b\n'=1;2\n",
		"\xff\xfe=\x00\xe4\x00\n\x00": byteOrderMark + "'=ä\n",
		"":                            "",
	} {
		safe, err := forSpreadsheets(strings.NewReader(given))
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := io.ReadAll(safe); string(got) != want {
			t.Errorf("%q: got %q, want %q", given, got, want)
		}
	}
}
