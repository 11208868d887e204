package store

import (
	"encoding/json"
	"testing"

	"parley/agents/llm"
	"parley/agents/router/state"
	"parley/agents/session"
)

func TestAListOfToolsIsStoredOnceAndErasedWithItsLastLog(t *testing.T) {
	inOneChange(t, func(c checker) {
		header := func(seq int64, name, description string) session.Event {
			tools := []llm.ToolSpec{{Name: name, Description: description, Parameters: json.RawMessage(`{"type":"object"}`)}}
			return session.Event{Seq: seq, Time: noon, Data: session.RequestHeader{System: "Be brief.", Tools: tools}}
		}
		stored := func(want int) {
			inner := c.tx
			got(one(inner, column[int], `SELECT count(*) FROM tool_lists`)).is(c, want)
		}
		first := []session.Event{header(1, "ab", "c"), header(2, "a", "bc"), {Seq: 3, Time: noon, Data: session.RequestHeader{System: "No tools."}}}
		second := []session.Event{header(1, "ab", "c")}
		c.do(c.Sessions().Add(state.Session{ID: "first"}), c.Sessions().Append("first", first))
		c.do(c.Sessions().Add(state.Session{ID: "second"}), c.Sessions().Append("second", second))
		got(c.Sessions().Events("first")).is(c, first)
		got(c.Sessions().EventsAfter("first", 1)).is(c, first[1:])
		stored(2)

		c.do(c.Sessions().Remove("first"))
		got(c.Sessions().Tail("second")).is(c, second)
		stored(1)
		c.do(c.Sessions().Remove("second"))
		stored(0)
	})
}
