package document

import "testing"

func TestSlidesFromARealProgram(t *testing.T) {
	t.Parallel()
	wantLines(t, textOf(t, fixture(t, "impress.pptx")),
		"[Slide 1]", "# Harbour report", "Ropes", "  Spare rope", "See the timetable (https://example.com/times)", "Speaker notes: Winter hours differ.",
		"[Slide 2]", "| Boats | |", "| 青岛 | 12 |", "Ferry", "Tug",
		"[Slide 3 (hidden)]", "[Chart] Crossings", "| Ferry | May: 31 | June: 44.5 |")
}

func pptxOf(t *testing.T, first, second string) []byte {
	return zipOf(t, map[string]string{
		"_rels/.rels": relationsXML("officeDocument", "ppt/presentation.xml"),
		"ppt/_rels/presentation.xml.rels": `<Relationships><Relationship Id="a" Type="kinds/slide" Target="slides/slide1.xml"/>
			<Relationship Id="b" Type="kinds/slide" Target="slides/slide2.xml"/></Relationships>`,
		"ppt/presentation.xml":             `<p:sldId id="256" r:id="b"/><p:sldId id="257" r:id="a"/><p14:section><p14:sldId id="256"/></p14:section>`,
		"ppt/slides/slide2.xml":            "<p:sld>" + first + "</p:sld>",
		"ppt/slides/slide1.xml":            "<p:sld>" + second + "</p:sld>",
		"ppt/slides/_rels/slide1.xml.rels": `<Relationships><Relationship Id="d" Type="kinds/diagramData" Target="../diagrams/data1.xml"/></Relationships>`,
		"ppt/diagrams/data1.xml":           "<dgm:pt><dgm:t>" + para(run("step")) + "</dgm:t></dgm:pt>",
	})
}

func TestSlideMarkup(t *testing.T) {
	t.Parallel()
	number := `<p:sp><p:ph type="sldNum"/><p:txBody>` + para(run("7")) + "</p:txBody></p:sp>"
	shape := "<p:sp><p:txBody>" + para("<a:pPr><a:tabLst><a:tab/></a:tabLst></a:pPr>", run("a"), "<a:br/>", run("b")) + "</p:txBody></p:sp>"
	wantLines(t, textOf(t, pptxOf(t, number+shape, `<dgm:relIds r:dm="d"/>`)), "[Slide 1]", "a", "b", "[Slide 2]", "step")
	wantRefusal(t, pptxOf(t, number, "<p:pic/>"), ErrEmpty)
}
