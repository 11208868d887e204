// Package eval asks past questions again under another config, and compares the answers.
package eval

import (
	"encoding/json"
	"fmt"
	"strings"

	"parley/agents/router/state"
	"parley/internal/textfile"
)

// Case is a question, with the pages that should answer it or with what became of it before.
type Case struct {
	Question string          `json:"question"`
	Pages    pages           `json:"pages"`
	Old      *state.Question `json:"-"`
}

// pages may be written as a single one.
type pages []string

func (p *pages) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	return json.Unmarshal(data, (*[]string)(p))
}

// ReadCases reads a file that has one on each line.
func ReadCases(path string) (cases []Case, err error) {
	const maxBytes = 8 << 20
	text, err := textfile.Read(path, maxBytes)
	for i, line := range strings.Split(text, "\n") {
		var next Case
		if strings.TrimSpace(line) == "" {
			continue
		} else if json.Unmarshal([]byte(line), &next) != nil || strings.TrimSpace(next.Question) == "" {
			return nil, fmt.Errorf(`%s:%d: write each line as {"question": "…", "pages": ["a.md"]}, with straight quotes`, path, i+1)
		}
		cases = append(cases, next)
	}
	if err == nil && len(cases) == 0 {
		err = fmt.Errorf("%s holds no question", path)
	}
	return cases, err
}
