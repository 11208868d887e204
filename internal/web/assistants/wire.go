package assistants

import (
	"encoding/json"
	"reflect"

	"parley/internal/custom"
)

type agent struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Model       *string  `json:"model"`
	Skills      []string `json:"skills"`
	ToolGroups  []string `json:"tool_groups"`
	Soul        string   `json:"soul"`
	ReadOnly    bool     `json:"read_only"`
	Error       string   `json:"error,omitempty"`
}

func describe(entry custom.Entry) agent {
	described := agent{
		Name: entry.Name, Description: entry.Description, Skills: entry.Skills, ToolGroups: entry.ToolGroups,
		Soul: entry.Soul, ReadOnly: entry.ReadOnly,
	}
	if entry.Model != "" {
		described.Model = &entry.Model
	}
	if entry.Problem != nil {
		described.Error = entry.Problem.Error()
	}
	return described
}

type agentList struct {
	Agents []agent `json:"agents"`
}

type availability struct {
	Available bool   `json:"available"`
	Name      string `json:"name"`
}

// change is the body of a POST or a PUT.
type change struct {
	Name        string               `json:"name"`
	Description *string              `json:"description"`
	Soul        *string              `json:"soul"`
	Model       resettable[string]   `json:"model"`
	Skills      resettable[[]string] `json:"skills"`
	ToolGroups  resettable[[]string] `json:"tool_groups"`
}

func (c change) apply(to *custom.Definition) {
	if c.Description != nil {
		to.Description = *c.Description
	}
	if c.Soul != nil {
		to.Soul = *c.Soul
	}
	c.Model.apply(&to.Model)
	c.Skills.apply(&to.Skills)
	c.ToolGroups.apply(&to.ToolGroups)
}

// holdsFor reports whether a definition has the change's values already.
func (c change) holdsFor(definition custom.Definition) bool {
	changed := definition
	c.apply(&changed)
	return reflect.DeepEqual(changed, definition)
}

// resettable is a field for which null, which asks for the default, differs from leaving it out.
type resettable[T any] struct {
	given bool
	value T
}

func (r *resettable[T]) UnmarshalJSON(data []byte) error {
	r.given = true
	return json.Unmarshal(data, &r.value)
}

func (r resettable[T]) apply(to *T) {
	if r.given {
		*to = r.value
	}
}
