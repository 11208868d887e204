package document

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func zipOf(t *testing.T, parts map[string]string) []byte {
	t.Helper()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range parts {
		part, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(part, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func relationsXML(kindsAndTargets ...string) string {
	var entries string
	for i := 0; i < len(kindsAndTargets); i += 2 {
		entries += fmt.Sprintf(`<Relationship Type="kinds/%s" Target="%s"/>`, kindsAndTargets[i], kindsAndTargets[i+1])
	}
	return "<Relationships>" + entries + "</Relationships>"
}

func docxOf(t *testing.T, body string) []byte {
	return zipOf(t, map[string]string{
		"_rels/.rels":                   relationsXML("officeDocument", "/word/document2.xml"),
		"word/_rels/document2.xml.rels": relationsXML("numbering", "numbering.xml", "styles", "styles.xml"),
		"word/document2.xml":            "<w:document><w:body>" + body + "</w:body></w:document>",
		"word/styles.xml": `<w:styles><w:style w:styleId="a1"><w:name w:val="heading 2"/>
			<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style></w:styles>`,
		"word/numbering.xml": `<w:numbering><w:abstractNum w:abstractNumId="0">
			<w:lvl w:ilvl="0"><w:start w:val="3"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="%1."/></w:lvl>
			<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1(%2)"/></w:lvl>
			</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
			<w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>
			</w:numbering>`,
	})
}

func run(text string) string { return "<w:r><w:t>" + text + "</w:t></w:r>" }

func para(content ...string) string { return "<w:p>" + strings.Join(content, "") + "</w:p>" }

func item(list, level int, text string) string {
	return para(fmt.Sprintf(`<w:pPr><w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr></w:pPr>`, level, list), run(text))
}

func row(cells ...string) string {
	return "<w:tbl><w:tr><w:tc>" + strings.Join(cells, "</w:tc><w:tc>") + "</w:tc></w:tr></w:tbl>"
}

func TestWordFilesFromRealPrograms(t *testing.T) {
	t.Parallel()
	for name, note := range map[string]string{"pandoc.docx": "[^21]", "writer.docx": "[^2]"} {
		wantLines(t, textOf(t, fixture(t, name)),
			"# Harbour report",
			"The ferry left at dawn, and the office filed its first café invoice.",
			"渡轮在黎明时分出发。",
			"- Ropes", "  - Spare rope", "- Lamps", "3. Check the tide", "4. Cast off",
			"| Port | Boats |", "| 青岛 | 12 |", "| Bergen | 7 |",
			"See [the timetable](https://example.com/times)."+note,
			note+": Winter hours differ.")
	}
}

func TestWordMarkup(t *testing.T) {
	t.Parallel()
	heading := para(`<w:pPr><w:pStyle w:val="a1"/></w:pPr>`, run("Terms"))
	box := "<w:txbxContent>" + para(run("boxed")) + "</w:txbxContent>"
	for name, c := range map[string]struct{ body, want string }{
		"tabs and breaks": {para("<w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>", run("a"), "<w:tab/>", run("b"), "<w:br/>", run("c")), "a\tb\nc"},
		"tracked changes": {para("<w:del><w:tab/><w:delText>old</w:delText></w:del><w:moveFrom>", run("gone"), "</w:moveFrom><w:ins>", run("new"), "</w:ins>"), "new"},
		"field":           {para("<w:instrText>PAGE</w:instrText>", run("4")), "4"},
		"text box":        {para(run("a"), "<mc:Choice>", box, "</mc:Choice><mc:Fallback>", box, "</mc:Fallback>", run("b")), "boxed\nab"},
		"cells":           {row(`<w:gridSpan w:val="2"/>`+para(run("a|b")), para(), row(para(run("c")), para(run("d")))), `| a\|b | | | c d |`},
		"numbers": {
			heading + item(1, 1, "x") + item(1, 1, "y") + heading + item(1, 1, "z") + item(2, 0, "anew") + item(0, 0, "plain") + item(1, 99, "deep"),
			"## III. Terms\n  III(a) x\n  III(b) y\n## IV. Terms\n  IV(a) z\nI. anew\nplain\ndeep",
		},
	} {
		t.Run(name, func(t *testing.T) { wantLines(t, textOf(t, docxOf(t, c.body)), c.want) })
	}
	wantRefusal(t, docxOf(t, para()), ErrEmpty)
}

func TestZipBombs(t *testing.T) {
	t.Parallel()
	megabyte := run(strings.Repeat("a", 1<<20))
	wantRefusal(t, docxOf(t, strings.Repeat(" ", 5<<20)), ErrDamaged)
	wantRefusal(t, docxOf(t, para(strings.Repeat(megabyte, 5))), ErrDamaged)
	wantRefusal(t, docxOf(t, strings.Repeat("<w:p>", 1000)), ErrDamaged)
	text := textOf(t, docxOf(t, strings.Repeat(para(megabyte), 5)))
	if len(text) > maxTextBytes+100 || !strings.HasSuffix(text, "the rest is left out.]\n") {
		t.Errorf("the text has %d bytes, and ends in %q", len(text), text[len(text)-50:])
	}
}

func TestTagsInAnyOrder(t *testing.T) {
	t.Parallel()
	names := strings.Fields("p t tbl tr tc del hyperlink footnote gridSpan numId ilvl pStyle tab")
	values := []string{"1", "2", "-1", "a1", "99999999999"}
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		var body string
		for range 60 {
			name := names[random.IntN(len(names))]
			body += []string{"<" + name + ` val="` + values[random.IntN(len(values))] + `">`, "</" + name + ">", "语"}[random.IntN(3)]
		}
		text, err := Text(t.Context(), bytes.NewReader(docxOf(t, body)))
		if !utf8.ValidString(text) || len(text) > 4*len(body) || err != nil && !errors.Is(err, ErrEmpty) {
			t.Fatalf("%s gives %q and %v", body, text, err)
		}
	}
}
