package document

import (
	"bytes"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func xlsxOf(t *testing.T, rows, shared string) []byte {
	return zipOf(t, map[string]string{
		"_rels/.rels": relationsXML("officeDocument", "xl/workbook.xml"),
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="kinds/worksheet" Target="/xl/one.xml"/>
			<Relationship Id="b" Type="kinds/sharedStrings" Target="strings.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook><sheets><sheet name="One" r:id="a"/></sheets></workbook>`,
		"xl/one.xml":      "<worksheet><sheetData>" + rows + "</sheetData></worksheet>",
		"xl/strings.xml":  "<sst>" + shared + "</sst>",
	})
}

func TestWorkbooksFromRealPrograms(t *testing.T) {
	t.Parallel()
	for name, results := range map[string][2]string{
		"calc.xlsx":     {"19 | 青岛!", "#DIV/0!"},
		"openpyxl.xlsx": {`=SUM(B4:B5) [not calculated] | =A4&"!" [not calculated]`, "=1/0 [not calculated]"},
	} {
		wantLines(t, textOf(t, fixture(t, name)),
			`[Sheets: "Harbour", "Old fares" (hidden), "Blank"]`,
			`[Sheet "Harbour"]`,
			"Row 1: | Fares |",
			"Row 3: | Port | Boats | Opened |",
			"Row 4: | 青岛 | 12 | 2024-02-01 |",
			`Row 5 (hidden): | Bergen \| west quay | 7 | 2024-12-31 23:59:30 |`,
			"Row 6: | Total | "+results[0]+" |",
			"Row 8: | Rate | 3.14159 |",
			"Row 9: | Share | 12.5% |",
			"Row 10: | Price | $1,234.57 [1234.5678] |",
			"Row 11: | Postcode | 00501 |",
			"Row 12: | Card | 4111111111111110 |",
			"Row 13: | Crossing | 36:00:00 |",
			"Row 14: | Departs | 09:30:00 |",
			"Row 15: | Open | TRUE |",
			"Row 16: | Ratio | "+results[1]+" |",
			"[Merged cells, whose text is in the first: A1:C1]",
			`[Sheet "Old fares" (hidden)]`,
			"Row 2: | | | withdrawn |",
			"[Hidden columns: B:B]",
			`[Sheet "Blank"]`)
	}
	wantLines(t, textOf(t, fixture(t, "xlsxwriter.xlsx")),
		`[Sheet "Sheet1"]`, "Row 1: | 2 | =A1*2 [not calculated] | 2024-02-01 |", "Row 2: | ab _x0041_ |", "Row 1048576: | XFD1048576: far |")
}

func TestNumbersKeepTheirDigitsAndTheirMeaning(t *testing.T) {
	t.Parallel()
	const accounting = `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`
	var numbers numberFormats
	for _, c := range []struct{ stored, code, want string }{
		{"0.30000000000000004", "", "0.3"},
		{"12345678901234567890", "0", "12345678901234567890"},
		{"1.2345678901E+12", "General", "1234567890100"},
		{"1.5E-20", "0.00E+00", "1.5e-20"},
		{"2718.281", "#,##0", "2718.281"},
		{"-2718", `#,##0_);[Red]\(#,##0\)`, "-2718"},
		{"1234567", `0.0,,"M"`, "1234567"},
		{"0.333", "# ?/?", "0.333"},
		{"5551234", "[<=9999999]###-####;(###) ###-####", "5551234"},
		{"7", ";;;", "7"},
		{"0.12345", "0%", "12% [0.12345]"},
		{"0.07", "0.00%", "7.00%"},
		{"1200.5", accounting, "$1,200.50"},
		{"-5", accounting, "$(5.00) [-5]"},
		{"-5", `"$"0;[Red]"$"0`, "$5 [-5]"},
		{"19.9", `#,##0.00\ [$€-407]`, "19.90 €"},
		{"3", `0 "days"`, "3 days"},
		{"0", accounting, "$- [0]"},
		{"1.005", "$0.00", "$1.01 [1.005]"},
		{"0.5", "$#.0#", "$.5"},
		{"12.25", "$.000", "$12.250"},
		{"-42", `General "kg"`, "-42 kg"},
		{"1500", `0.00E+00 "m"`, "1500 m"},
		{"5.2", `0 "m2"`, "5 m2 [5.2]"},
		{"10", `"Level 1"`, "Level 1 [10]"},
		{"0.5", "0.0E+00%", "0.5"},
		{"0.5", "General%", "0.5"},
		{"0.5", "0%;General", "50%"},
		{"1500", `0.00E-00 "m"`, "1500"},
		{"2", "dddd", "Monday [2]"},
		{"-2", "yyyy-mm-dd", "-2"},
		{"42", "000-0000", "000-0042"},
		{"45323", `yyyy"年"m"月"d"日"`, "2024-02-01"},
		{"45323", `[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, "2024-02-01"},
		{"45323.75", "[Magenta]mmm-yy;@", "2024-02-01 18:00:00"},
		{"45323.5", "h:mm", "2024-02-01 12:00:00"},
		{"45323", builtInFormat(31), "2024-02-01"},
		{"1250.5", "Rs.0.00", "1250.5"},
		{"12", "Rs.0", "12"},
		{"1234.5", "R$ #,##0.00", "1234.5"},
		{"12.5", "0.0 kg", "12.5"},
		{"1234.5", "#,##0.00 EUR", "1234.5"},
		{"1234.5", `"R$" #,##0.00`, "R$ 1,234.50"},
		{"4.5", `0.0"% p.a."`, "4.5% p.a."},
		{"42", `"INV-2024-"0000`, "INV-2024-0042 [42]"},
		{"3", `""0"个; a\b"`, `3个; a\b`},
		{"0.5", `d "days" h:mm`, "0.5"},
		{"0.000965856481481", "[ss].00", "00:01:23.45"},
		{"0.000965856481481", "mm:ss.00", "00:01:23.45"},
		{"-0.25", "[h]:mm", "-06:00:00"},
		{"400", "[hh]:mm", "9600:00:00"},
		{"NaN", "0%", "NaN"},
	} {
		if got := numbers.text(c.stored, c.code); got != c.want {
			t.Errorf("%s as %s is %q, want %q", c.stored, c.code, got, c.want)
		}
	}
}

func TestFormatsShowWhatExcelizeShows(t *testing.T) {
	t.Parallel()
	book, numbers := excelize.NewFile(), numberFormats{}
	amounts := []string{"0", "0.5", "0.07", "1.006", "42", "-42", "999.999", "1234.5678", "-1234567.891", "123456789012"}
	for code, values := range map[string][]string{
		`0%`: amounts, `0.00%`: amounts, `"$"#,##0.00`: amounts, `$#,##0_);[Red]\($#,##0\)`: amounts, `00000`: amounts,
		`#,##0.00\ [$€-407];\-#,##0.00\ [$€-407]`: amounts, `[$USD] 0.0`: amounts,
		`_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`: amounts[1:], `+0.0;-0.0`: amounts,
		`000-0000`: amounts, `(000) 000-0000`: amounts, `#\ ##0\ "kr"`: amounts,
		`dddd`: {"1", "2", "7", "100"}, `d mmm yyyy hh:mm`: {"1.5", "31", "59", "61.25", "365"},
	} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		for _, stored := range values {
			err = errors.Join(err, book.SetCellDefault("Sheet1", "A1", stored), book.SetCellStyle("Sheet1", "A1", "A1", style))
			want, readErr := book.GetCellValue("Sheet1", "A1")
			if err != nil || readErr != nil {
				t.Fatal(err, readErr)
			}
			if got, _, _ := strings.Cut(numbers.text(stored, code), " ["); got != strings.TrimSpace(want) {
				t.Errorf("%s as %s is %q, want %q", stored, code, got, want)
			}
		}
	}
}

func TestCellMarkup(t *testing.T) {
	t.Parallel()
	shared := "<si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si><si/>"
	for name, c := range map[string]struct{ rows, want string }{
		"no positions": {`<row/><row><c/><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>`, "Row 2: | | 東京 |"},
		"inline":       {`<row><c t="inlineStr"><is><t>007</t></is></c><c t="d"><v>2024-02-01</v></c></row>`, "Row 1: | 007 | 2024-02-01 |"},
		"results":      {`<row><c t="str"><f>""</f><v></v></c><c><f>1-1</f><v>0</v></c></row>`, "Row 1: | | 0 |"},
		"out of order": {`<row r="3"><c r="B3"><v>2</v></c><c r="A3"><v>1</v></c></row>`, "Row 3: | | 2 | A3: 1 |"},
	} {
		t.Run(name, func(t *testing.T) { wantLines(t, textOf(t, xlsxOf(t, c.rows, shared)), `[Sheet "One"]`, c.want) })
	}
	wantRefusal(t, xlsxOf(t, `<row><c s="1"/></row>`, ""), ErrEmpty)
	wantRefusal(t, xlsxOf(t, `<row><c t="s"><v>2</v></c></row>`, shared), ErrDamaged)
	for _, cell := range []string{"7", "XFE1", "A-1", strings.Repeat("Z", 20) + "1"} {
		wantRefusal(t, xlsxOf(t, `<row><c r="`+cell+`"><v>1</v></c></row>`, ""), ErrDamaged)
	}
	wantRefusal(t, xlsxOf(t, `<row><c><v>1</v></c></row><row><c <`, ""), ErrDamaged)
}

func TestAWorkbookWithAPassword(t *testing.T) {
	t.Parallel()
	locked, err := excelize.Encrypt(fixture(t, "calc.xlsx"), &excelize.Options{Password: "plum"})
	if err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, locked, ErrEncrypted)
}

// It runs alone, since it counts what the whole process allocates.
func TestASmallWorkbookCannotTakeMuchMemory(t *testing.T) {
	long := "<si><t>" + strings.Repeat("a", 1<<20) + "</t></si>"
	for name, content := range map[string][]byte{
		"one string in every cell": xlsxOf(t, "<row>"+strings.Repeat(`<c t="s"><v>0</v></c>`, 16_384)+"</row>", long),
		"many long strings":        xlsxOf(t, `<row><c><v>1</v></c></row><row><c t="s"><v>39</v></c></row>`, strings.Repeat(long, 40)),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		text, cut, err := Start(t.Context(), content, 32<<10)
		runtime.ReadMemStats(&after)
		if taken := (after.TotalAlloc - before.TotalAlloc) >> 20; err != nil || !cut || len(text) > 33<<10 || taken > 100 {
			t.Errorf("%s: %d bytes, cut: %t, error: %v, after taking %d MiB", name, len(text), cut, err, taken)
		}
	}
}

func TestUnpackingStopsAtItsLimit(t *testing.T) {
	t.Parallel()
	out := output{limit: maxTextBytes}
	file, err := openOffice(xlsxOf(t, "<row><c><v>1</v></c></row>"+strings.Repeat("<row/>", 50_000)+"<row><c><v>2</v></c></row>", ""), &out)
	if err != nil {
		t.Fatal(err)
	}
	file.unpacked = maxUnpackedBytes - 100_000
	if err := workbookText(t.Context(), file); err != nil {
		t.Fatal(err)
	}
	wantLines(t, out.String(), `[Sheet "One"]`, "Row 1: | 1 |", strings.TrimSpace(tooLong))
}

func FuzzAWorkbookIsReadOrRefused(f *testing.F) {
	f.Add(`<row r="2"><c r="C2" t="s"><v>0</v></c><c><f>A1</f><v>1.5</v></c></row><mergeCell ref="A1:B1"/>`, `"$"#,##0.00;[Red]0%`, "-1.5")
	f.Fuzz(func(t *testing.T, rows, code, stored string) {
		text, err := Text(t.Context(), bytes.NewReader(xlsxOf(t, rows, "<si><t>a</t></si>")))
		if err == nil && !strings.HasPrefix(text, `[Sheet "One"]`) {
			t.Fatalf("it reads as %q", text)
		}
		if stored != "" && new(numberFormats).text(stored, code) == "" {
			t.Fatal("the number is lost")
		}
	})
}
