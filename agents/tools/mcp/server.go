package mcp

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"parley/agents/tools"
)

const (
	// turnWait is how long turns wait for a list, counted from when it was asked for.
	turnWait = 10 * time.Second
	// startLimit leaves npx or uvx the time to download a server.
	startLimit = 2 * time.Minute
	listLimit  = 30 * time.Second
	// listLife is for servers that do not tell of changes, and listPause for those that never stop.
	listLife  = 5 * time.Minute
	listPause = 100 * time.Millisecond
	// A link that has lasted for longestPause is made again at once.
	longestPause = time.Minute
)

var (
	errClosed       = errors.New("it was stopped, for a change of its settings or for good")
	errDisconnected = errors.New("the connection ended")
)

// Server is a [tools.Source]. It connects when it is first asked, and again when it is asked after a failure.
type Server struct {
	settings  Settings
	prefix    string
	transport sdk.Transport
	logger    *slog.Logger
	running   sync.WaitGroup
	// caller is what its tools call.
	caller toolCaller

	mu     sync.Mutex
	link   *link
	closed bool
	// tools outlast a link, so that a crash does not change what a model is offered.
	tools    []tools.Tool
	listedAt time.Time
	// expected is the list that is on its way, if turns are to wait for it.
	expected *pendingList
	failures failures
}

type pendingList struct {
	until time.Time
	met   chan struct{}
}

// failures are the links that have ended early, one after another.
type failures struct {
	count   int
	last    error
	retryAt time.Time
	// hung says that turns have waited for this server in vain, and will not again until it answers.
	hung bool
}

// newServer returns a server that is reached over a transport, which it may connect more than once.
func newServer(settings Settings, transport sdk.Transport, logger *slog.Logger) *Server {
	s := &Server{settings: settings, prefix: Prefix(settings.Name), transport: transport, logger: logger.With("server", settings.Name)}
	s.caller = s.call
	return s
}

// Prefix implements [tools.Source].
func (s *Server) Prefix() string { return s.prefix }

// Tools implements [tools.Source].
func (s *Server) Tools(ctx context.Context, asker tools.Asker) []tools.Tool {
	s.mu.Lock()
	l := s.open()
	if l != nil && time.Since(s.listedAt) > listLife && s.expected == nil {
		l.askForList()
	}
	expected, unlisted := s.expected, s.listedAt.IsZero()
	s.mu.Unlock()
	if asker.HasCall && unlisted && l != nil {
		_ = l.await(ctx, startLimit) // a failure is logged as the link ends
	}
	if expected != nil {
		select {
		case <-expected.met:
		case <-time.After(time.Until(expected.until)):
		case <-ctx.Done():
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tools
}

// Check connects, and returns the server's tools or why there are none.
func (s *Server) Check(ctx context.Context) ([]tools.Tool, error) {
	if _, err := s.await(ctx, startLimit); err != nil {
		return nil, s.settings.masked(err)
	}
	return s.Tools(ctx, tools.Asker{}), nil
}

// Close ends the calls under way, the connection and any process.
func (s *Server) Close() {
	s.mu.Lock()
	if s.closed = true; s.link != nil {
		s.link.end(errClosed)
	}
	s.mu.Unlock()
	s.running.Wait()
}

// open returns the link, which it starts if need be, or nil if it may not. It needs the lock.
func (s *Server) open() *link {
	if s.link != nil && s.link.ctx.Err() != nil {
		s.retire(s.link)
	}
	if s.link == nil && !s.closed && !time.Now().Before(s.failures.retryAt) {
		l := newLink()
		s.link = l
		s.expect()
		s.running.Go(func() { s.keep(l) })
	}
	return s.link
}

// expect has turns wait for the next list. It needs the lock.
func (s *Server) expect() {
	if s.expected == nil && !s.failures.hung {
		s.expected = &pendingList{time.Now().Add(turnWait), make(chan struct{})}
	}
}

// release lets waiting turns go on. It needs the lock.
func (s *Server) release() {
	if s.expected != nil {
		close(s.expected.met)
		s.expected = nil
	}
}

// retire takes note of a link's end, once. It needs the lock.
func (s *Server) retire(l *link) {
	if s.link != l {
		return
	}
	s.link = nil
	b := &s.failures
	b.last, b.hung = context.Cause(l.ctx), b.hung || s.expected != nil && time.Now().After(s.expected.until)
	s.release()
	if s.closed || errors.Is(b.last, errExpired) {
		return
	}
	if s.listedAt.After(l.began) && time.Since(l.began) > longestPause {
		b.count = 0
	}
	pause := min(time.Second<<min(b.count, 8)/2, longestPause)
	if b.count++; b.count == 1 {
		pause = 0
	}
	b.retryAt = time.Now().Add(pause)
	s.logger.Warn("an MCP server failed; it is tried again when it is next needed", "error", s.settings.masked(b.last), "notBefore", pause)
}

// keep makes a link, and keeps the list current for as long as it lasts.
func (s *Server) keep(l *link) {
	callOff := l.endAfter(startLimit)
	err := l.connect(s.transport, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.link == l {
			s.expect()
			l.askForList()
		}
	})
	callOff()
	var watching sync.WaitGroup
	if err == nil {
		watching.Go(func() { l.end(cmp.Or(l.session.Wait(), errDisconnected)) })
		err = s.follow(l)
	}
	l.end(err)
	s.mu.Lock()
	s.retire(l)
	s.mu.Unlock()
	if l.session != nil {
		_ = l.session.Close() // the link has its cause already
	}
	watching.Wait()
}

func (s *Server) follow(l *link) error {
	if err := s.list(l); err != nil {
		return err
	}
	close(l.ready)
	for {
		select {
		case <-l.stale:
		case <-l.ctx.Done():
			return nil
		}
		if err := s.list(l); err != nil {
			return err
		}
		select {
		case <-time.After(listPause):
		case <-l.ctx.Done():
		}
	}
}

func (s *Server) list(l *link) error {
	defer l.endAfter(listLimit)()
	listed, err := listTools(l.ctx, l.session)
	if err != nil {
		return err
	}
	made := adopt(s.settings, listed, s.caller)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link == l {
		s.tools, s.listedAt, s.failures.hung = made, time.Now(), false
		if len(l.stale) == 0 || s.expected != nil && time.Now().After(s.expected.until) {
			s.release()
		}
	}
	return nil
}
