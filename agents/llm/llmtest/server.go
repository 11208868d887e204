// Package llmtest is a loopback model server for tests. It speaks OpenAI's chat completions and
// responses and Anthropic's messages, all streamed, and OpenAI's transcriptions.
package llmtest

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"parley/agents/llm"
)

// Signature signs the thinking of every Anthropic answer.
const Signature = "llmtest-signature"

// Reply is one answer of the server.
type Reply struct {
	Text string
	// Calls without an ID are given one.
	Calls []llm.ToolCall
	// Thinking comes first, as a signed block, as reasoning_content or as encrypted_content.
	Thinking string
	// Finish is Complete if empty.
	Finish llm.Finish
	// Usage is four bytes a token if zero.
	Usage llm.Usage

	// Hold delays the answer until it is closed.
	Hold <-chan struct{}
	// Pause is a silence after the text and the calls, before the stream ends.
	Pause time.Duration
	// Status, if set, is an HTTP error in place of the answer, and Text is its message.
	Status int
	Header http.Header
	// Raw, if set, is the whole body in place of the above.
	Raw string
	// Cut ends the stream before the answer's end. Stall goes silent there, or after Raw.
	Cut, Stall bool
}

// Server fails its test on a request that a provider would refuse for its shape, such as one with
// unpaired tool calls.
type Server struct {
	t           testing.TB
	url         string
	closing     chan struct{}
	connections atomic.Int64

	mu         sync.Mutex
	script     func(Request) Reply
	requests   []Request
	served     int
	transcript func(name string, audio []byte) string
}

// NewServer starts a server that stops when the test ends. Until it has a script, it answers
// "re: " and the last line of the last user message.
func NewServer(t testing.TB) *Server {
	s := &Server{t: t, closing: make(chan struct{})}
	s.script = func(request Request) Reply { return Reply{Text: "re: " + request.LastLine()} }
	routes := http.NewServeMux()
	routes.Handle("POST /v1/chat/completions", s.handler(parseOpenAI, streamOpenAI))
	routes.Handle("POST /v1/responses", s.handler(parseResponses, streamResponses))
	routes.Handle("POST /v1/messages", s.handler(parseAnthropic, streamAnthropic))
	routes.HandleFunc("POST /v1/audio/transcriptions", s.transcribe)
	server := httptest.NewUnstartedServer(routes)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	server.Start()
	s.url = server.URL
	t.Cleanup(func() {
		close(s.closing)
		server.Close()
	})
	return s
}

// URL is the base URL for Anthropic's protocol. OpenAI's is URL() + "/v1".
func (s *Server) URL() string { return s.url }

// Script sets how requests are answered from now on. It may be called for several at once.
func (s *Server) Script(script func(Request) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Requests returns the requests so far, held ones included, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// DropRequests forgets the requests so far, which a long run has no room for.
func (s *Server) DropRequests() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}

// Connections counts the connections that clients have opened.
func (s *Server) Connections() int { return int(s.connections.Load()) }

func (s *Server) handler(parse func([]byte) (Request, error), stream func(io.Writer, Reply)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The client has gone.
		}
		request, err := parse(body)
		if err == nil {
			err = errors.Join(checkPairs(request.Messages), request.gatherImages())
		}
		if err != nil {
			s.t.Errorf("the model got an invalid request: %v\n%s", err, body)
			refuse(w, Reply{Status: http.StatusBadRequest, Text: err.Error()})
			return
		}
		request.Body, request.Header = body, r.Header
		reply := s.replyTo(request)
		if reply.Hold != nil && !s.wait(r, reply.Hold) {
			return
		}
		maps.Copy(w.Header(), reply.Header)
		if reply.Status != 0 {
			refuse(w, reply)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		if reply.Raw != "" {
			_, _ = io.WriteString(w, reply.Raw)
		} else {
			stream(w, reply)
		}
		_ = http.NewResponseController(w).Flush()
		if reply.Stall {
			s.wait(r, nil)
		}
	}
}

func (s *Server) replyTo(request Request) Reply {
	s.mu.Lock()
	s.requests = append(s.requests, request)
	s.served++
	script, number := s.script, s.served
	s.mu.Unlock()

	reply := script(request)
	reply.Calls = slices.Clone(reply.Calls)
	for i, call := range reply.Calls {
		if call.ID == "" {
			reply.Calls[i].ID = fmt.Sprintf("call_%d_%d", number, i)
		}
	}
	if reply.Usage == (llm.Usage{}) {
		reply.Usage = llm.Usage{Input: len(request.Body) / 4, Output: len(reply.Text)/4 + 1}
	}
	return reply
}

// wait reports whether released was closed before the client left or the test ended.
func (s *Server) wait(r *http.Request, released <-chan struct{}) bool {
	select {
	case <-released:
		return true
	case <-r.Context().Done():
	case <-s.closing:
	}
	return false
}

// pause sends what is written so far, and then keeps the reply's silence.
func (r Reply) pause(w io.Writer) {
	if flusher, can := w.(http.Flusher); can && r.Pause > 0 {
		flusher.Flush()
		time.Sleep(r.Pause)
	}
}

func refuse(w http.ResponseWriter, reply Reply) {
	body := reply.Raw
	if body == "" {
		message := strings.TrimSpace("scripted failure " + reply.Text)
		body = fmt.Sprintf(`{"type":"error","error":{"type":"api_error","message":%s}}`, quote(message))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.Status)
	_, _ = io.WriteString(w, body)
}
