package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"parley/agents/tools/internal/portable"
)

// Adopt makes a tool whose arguments are described by someone else's JSON Schema, of any draft or
// quality. The model gets a form of it that every provider takes, and calls are checked against
// that form, which may be looser. run gets a JSON object.
func Adopt(definition Definition, schema json.RawMessage, run func(context.Context, Env, json.RawMessage) (Output, error)) Tool {
	form := portable.Of(schema)
	params := outsideParameters{encoded: string(form.Schema), resolve: sync.OnceValues(func() (*jsonschema.Resolved, error) {
		var parsed jsonschema.Schema
		if err := json.Unmarshal(form.Schema, &parsed); err != nil {
			return nil, err
		}
		return parsed.Resolve(nil)
	})}
	bind := func(arguments string) (action, error) {
		checked, err := params.check(arguments)
		if err == nil {
			checked, err = form.Restore(checked)
		}
		return func(ctx context.Context, env Env) (Output, error) { return run(ctx, env, checked) }, err
	}
	return Tool{Definition: definition, schema: json.RawMessage(params.encoded), check: params.check, bind: bind}
}

// outsideParameters resolves its schema at the first call, since most tools of a long list get none.
type outsideParameters struct {
	encoded string
	resolve func() (*jsonschema.Resolved, error)
}

// check keeps numbers as they were written, since an id can have more digits than a float holds. It
// takes null for an argument that is left out only where the schema has no use for null.
func (p outsideParameters) check(arguments string) ([]byte, error) {
	arguments = cmp.Or(strings.TrimSpace(arguments), "{}")
	var value any
	if err := json.Unmarshal([]byte(arguments), &value); err != nil {
		return nil, notJSON(err)
	}
	object, isObject := value.(map[string]any)
	if !isObject {
		return nil, p.misfit(errors.New("they are not an object"))
	}
	var exact map[string]any
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.UseNumber()
	if err := decoder.Decode(&exact); err != nil {
		return nil, notJSON(err)
	}
	// A schema that cannot be used leaves the check to whoever runs the tool.
	if schema, err := p.resolve(); err == nil && schema.Validate(object) != nil {
		isLeftOut := func(name string, v any) bool { return v == nil && !takesNull(schema.Schema().Properties[name]) }
		maps.DeleteFunc(object, isLeftOut)
		maps.DeleteFunc(exact, isLeftOut)
		if err := schema.Validate(object); err != nil {
			return nil, p.misfit(err)
		}
	}
	return json.Marshal(exact)
}

func takesNull(property *jsonschema.Schema) bool {
	return property != nil && (property.Type == "null" || slices.ContainsFunc(property.AnyOf, takesNull))
}

func (p outsideParameters) misfit(cause error) error {
	const maxSchema = 4 << 10
	return fmt.Errorf("the arguments do not fit (%s), so nothing was done; the tool takes %s", head(cause.Error(), maxCause), head(p.encoded, maxSchema))
}
