package wire

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"parley/agents/llm"
)

// gathered keeps the data of each event.
type gathered []string

func (g *gathered) Add(_ string, data []byte) (bool, error) {
	*g = append(*g, string(data))
	return false, nil
}

func (*gathered) Finished() bool { return true }

func FuzzAnEventArrivesWholeAfterAnyOther(f *testing.F) {
	f.Add(": a remark\r\nevent: a\ndata\ndata:b", "{\"c\":\n\n\"d: e\"}")
	f.Fuzz(func(t *testing.T, before, data string) {
		if strings.TrimSpace(data) == "" || strings.Contains(data, "\r") {
			return
		}
		var got gathered
		stream := before + "\n\ndata:" + strings.ReplaceAll(data, "\n", "\r\ndata:") + "\n\n"
		if err := readEvents(iotest.OneByteReader(strings.NewReader(stream)), &got); err != nil || slices.Index(got, strings.TrimSpace(data)) < 0 {
			t.Fatalf("it reads %q: %v", got, err)
		}
	})
}

func FuzzARefusalIsOneShortLineWithoutTheKey(f *testing.F) {
	f.Add(uint16(2), `{"error":{"message":"sk-secret requested up to 9000 tokens, but can only afford 8000","code":402}}`, "1.5")
	f.Add(uint16(29), `{"retryDelay": "3s", "message": "\u0073k-secret\n"}`, "")
	f.Fuzz(func(t *testing.T, status uint16, body, wait string) {
		c := Client{key: "sk-secret", request: []byte(`{"max_tokens":4000}`)}
		response := &http.Response{StatusCode: 400 + int(status%200), Header: http.Header{"Retry-After": {wait}}}
		for _, err := range []error{c.refusal(response, []byte(body)), c.eventFailure([]byte(body), false)} {
			got, _ := errors.AsType[*llm.Error](err)
			text := got.Err.Error()
			if strings.Contains(text, c.key) || strings.Contains(text, "\n") || utf8.RuneCountInString(text) > 2*maxDetailRunes ||
				got.Failure == "" || got.RetryAfter < 0 || got.MaxOutputTokens < 0 || got.MaxOutputTokens >= 4000 {
				t.Fatalf("it is %+v", *got)
			}
		}
	})
}
