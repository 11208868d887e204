package discord

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzAnyMessageKeepsItsWords(f *testing.F) {
	f.Add(`{"embeds":[{"type":"rich","title":"a","url":"b:c","fields":[{"name":"d","value":"e"}],"image":{"url":"f"}}],"poll":{"answers":[{}]},
		"components":[{"type":17,"components":[{"type":10,"content":"g"},{"type":9,"accessory":{"type":11,"media":{"url":"h"}}}]}]}`, true)
	f.Fuzz(func(t *testing.T, message string, byApp bool) {
		var shown body
		_ = json.Unmarshal([]byte(message), &shown) // a field of the wrong type leaves the others decoded
		shown.Content = "first"
		if read := transcribe(shown, byApp); !strings.HasPrefix(read.text(), "first") || len(read.files) < len(shown.Attachments) {
			t.Fatalf("it reads as %+v", read)
		}
	})
}
