package wire

import (
	"encoding/json"
	"fmt"
	"testing"

	"parley/agents/llm"
)

func TestEachBodyHasItsOwnTools(t *testing.T) {
	tools := Tools[llm.ToolSpec]{Declare: func(spec llm.ToolSpec) llm.ToolSpec { return spec }}
	check := func(list []llm.ToolSpec, want string) {
		t.Helper()
		got, err := tools.Body(struct{ A int }{1}, list, struct{ B int }{2})
		if want = `{"A":1,` + want + `"B":2}`; err != nil || string(got) != want {
			t.Errorf("got %s, %v\nwant %s", got, err, want)
		}
	}
	check(nil, "")
	check([]llm.ToolSpec{{Name: "n"}}, `"tools":[{"name":"n","description":"","parameters":{"type":"object","properties":{}}}],`)
	list := make([]llm.ToolSpec, 1) // one slice for all, as a caller might
	for i := range 100 {
		name, description, schema := i%2, i/2%3, i/6%2
		list[0] = llm.ToolSpec{Name: fmt.Sprint(name), Description: fmt.Sprint(description), Parameters: json.RawMessage(fmt.Sprint(schema))}
		check(list, fmt.Sprintf(`"tools":[{"name":"%d","description":"%d","parameters":%d}],`, name, description, schema))
	}
	if len(tools.recent) != listsKept {
		t.Errorf("%d lists are kept", len(tools.recent))
	}
}
