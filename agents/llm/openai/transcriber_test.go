package openai_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/agents/llm/openai"
)

func transcriberAt(url string) *openai.Transcriber {
	return openai.NewTranscriber(llm.Endpoint{Spec: llm.Spec{ID: "gpt-transcribe"}, BaseURL: url + "/v1", APIKey: "test-key"})
}

func TestARecordingGoesUnderANameThatFitsIt(t *testing.T) {
	t.Parallel()
	server := llmtest.NewServer(t)
	server.ScriptTranscript(func(name string, audio []byte) string { return " " + name + ": " + string(audio) + "\n" })
	for _, test := range []struct{ name, audio, want string }{
		{"voice/file_1.oga", "你好", "audio.ogg"},
		{"Memo.M4A", "hello", "audio.m4a"},
		{"wrong.mp3", "OggS\x00hello", "audio.ogg"},
		{"", "ID3hello", "audio.mp3"},
	} {
		got, err := transcriberAt(server.URL()).Transcribe(t.Context(), test.name, strings.NewReader(test.audio))
		if err != nil || got != test.want+": "+test.audio {
			t.Errorf("%q: got %q, %v", test.name, got, err)
		}
	}
	server.ScriptTranscript(func(string, []byte) string { return "" })
	if got, err := transcriberAt(server.URL()).Transcribe(t.Context(), "a.ogg", strings.NewReader("silence")); got != "" || err != nil {
		t.Errorf("silence: got %q, %v", got, err)
	}
}

func TestFailedTranscriptions(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		audio    string
		status   int
		body     string
		want     llm.Failure
		unbilled bool
	}{
		"empty":         {"", 200, `{"text":"a"}`, llm.BadRequest, true},
		"too long":      {strings.Repeat("a", 25<<20+1), 200, `{"text":"a"}`, llm.BadRequest, true},
		"bad key":       {"a", 401, "", llm.Unauthorized, true},
		"server error":  {"a", 500, "", llm.Unavailable, true},
		"no transcript": {"a", 200, `{"error":"unknown route"}`, llm.Unavailable, false},
		"null":          {"a", 200, "null", llm.Unavailable, false},
		"a web page":    {"a", 200, "<html>", llm.Unavailable, false},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer test-key" {
				t.Errorf("%s: the key is missing", name)
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(test.status)
			_, _ = io.WriteString(w, test.body)
		}))
		_, err := transcriberAt(server.URL).Transcribe(t.Context(), "a.ogg", strings.NewReader(test.audio))
		server.Close()
		if failure, ok := errors.AsType[*llm.Error](err); !ok || failure.Failure != test.want || failure.Unbilled != test.unbilled {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
