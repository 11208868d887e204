package document

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxSlides = 10_000
	// maxIndent is the deepest level of a list on a slide.
	maxIndent = 8
)

// slideStyles go by the role of a shape's placeholder.
var slideStyles = styles{"title": {heading: 1}, "ctrTitle": {heading: 1}}

// deck is a .pptx that is being read.
type deck struct {
	file    *officeFile
	numbers numberFormats
	// titleBytes is how much of the output is only the slides' numbers.
	titleBytes int
}

func slidesText(ctx context.Context, file *officeFile) error {
	related := file.relations(file.main)
	var slides []string // in the order of the show, which is not that of their names
	err := file.walk(ctx, file.main, eachElement(func(element xml.StartElement) {
		if id := relationID(element); element.Name.Local == "sldId" && id != "" && len(slides) < maxSlides {
			slides = append(slides, related.byID[id].target)
		}
	}))
	d := &deck{file: file}
	for i := 0; i < len(slides) && err == nil && !file.out.stopped(); i++ {
		err = d.readSlide(ctx, i+1, slides[i])
	}
	if len(slides) == maxSlides {
		file.out.stop(tooLong)
	}
	if err == nil && file.out.text.Len() == d.titleBytes {
		return ErrEmpty
	}
	return err
}

func (d *deck) readSlide(ctx context.Context, number int, part string) error {
	slide := d.body(part)
	slide.number = number
	err := d.file.walk(ctx, part, func(token xml.Token) error { return slide.take(ctx, token) })
	if part = slide.related.part("notesSlide"); err != nil || part == "" {
		return err
	}
	notes := d.body(part)
	notes.note = "Speaker notes: "
	return d.file.walk(ctx, part, func(token xml.Token) error { return notes.take(ctx, token) })
}

func (d *deck) body(part string) *slideBody {
	return &slideBody{deck: d, wordBody: wordBody{out: d.file.out, styles: slideStyles, related: d.file.relations(part)}}
}

// slideBody reads a slide or its notes. Paragraphs and tables have the same names there as in Word.
type slideBody struct {
	wordBody
	deck   *deck
	number int
	role   string // of the open shape
	link   string // of the open run of text
}

func (s *slideBody) take(ctx context.Context, token xml.Token) error {
	if err := s.wordBody.take(token); err != nil || s.skipped > 0 {
		return err
	}
	switch token := token.(type) {
	case xml.StartElement:
		if len(s.open) == 0 {
			return s.startOnSlide(ctx, token)
		}
		s.startInText(s.current(), token)
	case xml.EndElement:
		if token.Name.Local == "r" && s.link != "" && len(s.open) > 0 {
			s.current().text.WriteString(" (" + s.link + ")")
		}
	}
	return nil
}

func (s *slideBody) startOnSlide(ctx context.Context, element xml.StartElement) error {
	switch element.Name.Local {
	case "sld":
		before := s.out.text.Len()
		if shown := attribute(element, "show"); shown == "0" || shown == "false" {
			s.out.add(fmt.Sprintf("[Slide %d (hidden)]", s.number))
		} else {
			s.out.add(fmt.Sprintf("[Slide %d]", s.number))
		}
		s.deck.titleBytes += s.out.text.Len() - before
	case "sp", "graphicFrame":
		s.role = ""
	case "ph":
		s.role = attribute(element, "type")
	case "txBody":
		if slices.Contains([]string{"sldNum", "dt", "hdr", "ftr"}, s.role) { // they repeat on every slide
			s.skipped++
		}
	case "chart":
		s.deck.addChart(decodePart[chartPart](s.deck.file, s.related.byID[relationID(element)].target))
	case "relIds": // SmartArt
		diagram := wordBody{out: s.out}
		return s.deck.file.walk(ctx, s.related.byID[attribute(element, "dm")].target, diagram.take)
	}
	return nil
}

func (s *slideBody) startInText(p *paragraph, element xml.StartElement) {
	switch element.Name.Local {
	case "p":
		p.style = s.role
	case "pPr":
		level, _ := strconv.Atoi(attribute(element, "lvl"))
		p.text.WriteString(strings.Repeat("  ", min(max(level, 0), maxIndent)))
	case "tabLst":
		s.skipped++
	case "r":
		s.link = ""
	case "hlinkClick":
		s.link = s.related.link(relationID(element))
	}
}

// chartPart has the copy of its numbers that a chart is drawn from.
type chartPart struct {
	Title []string `xml:"chart>title>tx>rich>p>r>t"`
	Area  struct {
		Plots []struct {
			Series []chartSeries `xml:"ser"`
		} `xml:",any"`
	} `xml:"chart>plotArea"`
}

type chartSeries struct {
	Name       *chartData `xml:"tx"`
	Categories *chartData `xml:"cat"`
	Values     *chartData `xml:"val"`
	X          *chartData `xml:"xVal"`
	Y          *chartData `xml:"yVal"`
}

type chartData struct {
	Texts   []chartPoint `xml:"strRef>strCache>pt"`
	Levels  []chartPoint `xml:"multiLvlStrRef>multiLvlStrCache>lvl>pt"`
	Numbers []chartPoint `xml:"numRef>numCache>pt"`
	Format  string       `xml:"numRef>numCache>formatCode"`
}

type chartPoint struct {
	Index int    `xml:"idx,attr"`
	Value string `xml:"v"`
}

func (d *deck) addChart(chart chartPart) {
	d.file.out.add(strings.TrimSpace("[Chart] " + strings.Join(chart.Title, "")))
	for _, plot := range chart.Area.Plots {
		for _, series := range plot.Series {
			names := make(map[int]string)
			for _, point := range d.points(cmp.Or(series.Categories, series.X)) {
				names[point.Index] = cmp.Or(names[point.Index], point.Value) // the innermost level comes first
			}
			var line strings.Builder
			for _, point := range d.points(series.Name) {
				line.WriteString(" " + point.Value + " |")
			}
			for _, point := range d.points(cmp.Or(series.Values, series.Y)) {
				if line.Len() <= d.file.out.limit {
					fmt.Fprintf(&line, " %s: %s |", cmp.Or(names[point.Index], strconv.Itoa(point.Index+1)), point.Value)
				}
			}
			d.file.out.add("|" + line.String())
		}
	}
}

func (d *deck) points(data *chartData) []chartPoint {
	if data == nil || d.file.out.stopped() {
		return nil
	}
	points := slices.Concat(data.Numbers, data.Texts, data.Levels)
	for i := range points {
		if points[i].Value = inCell(points[i].Value); i < len(data.Numbers) {
			points[i].Value = d.numbers.text(points[i].Value, data.Format)
		}
	}
	return points
}
