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

func TestARowForSpreadsheetsMayHaveOneMiB(t *testing.T) {
	for cells, fits := range map[int]bool{1<<20 - 8<<10: true, 1<<20 + 8<<10: false} {
		_, err := forSpreadsheets(strings.NewReader("a,b\n" + strings.Repeat("x", cells) + "\nc,d\n"))
		if fits != (err == nil) || !fits && !strings.Contains(err.Error(), "row of over 1 MiB") {
			t.Errorf("with %d bytes: %v", cells, err)
		}
	}
}

func FuzzNoCellBecomesAFormula(f *testing.F) {
	f.Add("a;b\n-1,5;\"x,=1\n@y\"\n\t+A1")
	f.Fuzz(func(t *testing.T, given string) {
		safe, err := forSpreadsheets(strings.NewReader(given))
		if err != nil {
			t.Fatal(err)
		}
		text, _ := io.ReadAll(safe)
		for _, comma := range "\t;," {
			for _, row := range records(strings.TrimPrefix(string(text), byteOrderMark), comma) {
				for _, cell := range row {
					if strings.HasPrefix(cell, "=") || strings.HasPrefix(cell, "@") {
						t.Fatalf("split at %q, %q has the cell %q", comma, text, cell)
					}
				}
			}
		}
	})
}
