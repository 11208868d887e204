package telegram

import (
	"encoding/json"
	"testing"

	"github.com/tidwall/gjson"
)

func FuzzARichMessageKeepsItsEntitiesInItsText(f *testing.F) {
	f.Add(`{"blocks":[{"type":"list","items":[{"label":"1.","blocks":[{"type":"pre","text":["a",{"type":"mention","username":"b","text":"c"}]}]}]},
		{"type":"table","cells":[[{"is_header":true,"colspan":2,"rowspan":2,"text":{"type":"url","url":"d:e","text":"f|"}}],[{}]]},
		{"type":"blockquote","credit":"g","blocks":[{"type":"photo","photo":[{"file_id":"h"}]}]}]}`)
	f.Fuzz(func(t *testing.T, message string) {
		if !json.Valid([]byte(message)) {
			return
		}
		var c content
		c.addRich(gjson.Parse(message))
		for _, e := range c.entities {
			if e.Offset < 0 || e.Length < 0 || e.Offset+e.Length > len(c.units) {
				t.Fatalf("%+v lies outside %d units", e, len(c.units))
			}
		}
	})
}
