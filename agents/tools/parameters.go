package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// parameters is the schema of a tool's arguments.
type parameters struct {
	schema  *jsonschema.Resolved
	encoded json.RawMessage
	// mend, unless it is nil, rewrites arguments before they are checked.
	mend func(arguments string) string
}

func parametersOf[A any]() (parameters, error) {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		return parameters{}, err
	}
	encoded, err := json.Marshal(schema)
	if err != nil {
		return parameters{}, err
	}
	// Models hardly need to be told this in each request, and the check still refuses an unknown argument.
	encoded = bytes.ReplaceAll(encoded, []byte(`,"additionalProperties":false`), nil)
	resolved, err := schema.Resolve(nil)
	return parameters{schema: resolved, encoded: encoded}, err
}

// check returns a model's arguments as JSON that fits the schema. It forgives two habits whose
// meaning is plain: no text at all for no arguments, and null for one that is left out.
func (p parameters) check(arguments string) ([]byte, error) {
	if p.mend != nil {
		arguments = p.mend(arguments)
	}
	var value any
	if err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(arguments), "{}")), &value); err != nil {
		return nil, notJSON(err)
	}
	if object, ok := value.(map[string]any); ok {
		maps.DeleteFunc(object, func(_ string, v any) bool { return v == nil })
	}
	if err := p.schema.Validate(value); err != nil {
		return nil, p.misfit(err)
	}
	return json.Marshal(value)
}

func notJSON(cause error) error {
	return fmt.Errorf("the arguments are not valid JSON (%w), so nothing was done; "+
		"call again with one complete object, and a shorter one if it was cut off", cause)
}

// maxCause bounds the validator's words, which quote the value however long it is.
const maxCause = 400

// misfit explains arguments that are JSON but not what the tool takes.
func (p parameters) misfit(cause error) error {
	schema := p.schema.Schema()
	var takes []string
	for _, name := range schema.PropertyOrder {
		notes := []string{schema.Properties[name].Type}
		if !slices.Contains(schema.Required, name) {
			notes = append(notes, "optional")
		}
		takes = append(takes, fmt.Sprintf("%s (%s)", name, strings.Join(notes, ", ")))
	}
	return fmt.Errorf("the arguments do not fit (%s), so nothing was done; the tool takes %s",
		head(cause.Error(), maxCause), cmp.Or(strings.Join(takes, ", "), "none"))
}
