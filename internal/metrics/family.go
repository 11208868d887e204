package metrics

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
)

// A family is the series that share a name.
type family struct {
	name, kind, help string
	labels           []string

	mu sync.Mutex
	// values are by the values of the labels.
	values map[labelValues]float64
}

type labelValues [3]string

func counter(name, help string, labels ...string) *family {
	return newFamily("counter", name, help, labels)
}

func gauge(name, help string, labels ...string) *family {
	return newFamily("gauge", name, help, labels)
}

func newFamily(kind, name, help string, labels []string) *family {
	f := &family{name: name, kind: kind, help: help, labels: labels, values: map[labelValues]float64{}}
	if len(labels) == 0 {
		f.add(0)
	}
	return f
}

// add takes a value for each label. It ignores a negative amount, which a provider may report, since
// a counter that falls reads as a restart.
func (f *family) add(amount float64, labels ...string) {
	var series labelValues
	copy(series[:], labels)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.values[series] += max(amount, 0)
}

var labelText = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// write uses Prometheus's text format.
func (f *family) write(w io.Writer) {
	f.mu.Lock()
	values := maps.Clone(f.values)
	f.mu.Unlock()
	var lines []string
	for series, value := range values {
		name, pairs := f.name, make([]string, len(f.labels))
		for i, label := range f.labels {
			pairs[i] = label + `="` + labelText.Replace(series[i]) + `"`
		}
		if len(pairs) > 0 {
			name += "{" + strings.Join(pairs, ",") + "}"
		}
		lines = append(lines, fmt.Sprintf("%s %g\n", name, value))
	}
	slices.Sort(lines)
	_, _ = fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n%s", f.name, f.help, f.kind, strings.Join(lines, "")) // the scraper has gone
}
