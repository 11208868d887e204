package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// model is an OpenAI-compatible server that answers the last question in a request.
type model struct {
	delay time.Duration
	// asked counts the calls that have begun.
	asked atomic.Int64
	// stalled says that a call which begins now never ends.
	stalled atomic.Bool
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Stream   bool
		Messages []struct{ Content string }
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &request) != nil || len(request.Messages) == 0 {
		http.Error(w, "not a request for a completion", http.StatusBadRequest)
		return
	}
	if m.asked.Add(1); m.stalled.Load() {
		<-r.Context().Done()
		return
	}
	select {
	case <-time.After(m.delay):
	case <-r.Context().Done():
		return
	}
	last := request.Messages[len(request.Messages)-1].Content
	number, _, _ := strings.Cut(last[strings.LastIndex(last, questionMark)+1:], "?")
	said := fmt.Sprintf(`{"role":"assistant","content":%q}`, answerOpening+number)
	usage := fmt.Sprintf(`"usage":{"prompt_tokens":%d,"completion_tokens":5}`, len(body)/4)
	if !request.Stream {
		_, _ = fmt.Fprintf(w, `{"choices":[{"message":%s,"finish_reason":"stop"}],%s}`, said, usage)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":%s}]}\n\n"+
		"data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}],%s}\n\ndata: [DONE]\n\n", said, usage)
}
