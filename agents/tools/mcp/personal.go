package mcp

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"parley/agents/tools"
	"parley/agents/tools/mcp/oauth"
)

const (
	maxPersonalSessions = 256
	personalIdle        = 10 * time.Minute
)

var errCrowded = errors.New("too many people are using it at once; try again shortly")

// Personal is a server with OAuth. It has a session for each person who is using it, and none for anyone else.
type Personal struct {
	settings Settings
	logger   *slog.Logger
	limit    int
	idle     time.Duration
	closing  sync.WaitGroup

	mu       sync.Mutex
	sessions map[string]*personalSession
	closed   bool
}

type personalSession struct {
	*Server
	users    int
	lastUsed time.Time
	expiry   *time.Timer
}

// NewPersonal starts nothing yet. The caller closes it.
func NewPersonal(settings Settings, logger *slog.Logger) *Personal {
	return &Personal{settings: settings, logger: logger, limit: maxPersonalSessions, idle: personalIdle, sessions: map[string]*personalSession{}}
}

// Service returns a server that has OAuth as that package knows it.
func (s Settings) Service() oauth.Service {
	return oauth.Service{Name: s.Name, URL: s.URL, Settings: *s.OAuth}
}

// Prefix returns how its tools' names begin.
func (p *Personal) Prefix() string { return Prefix(p.settings.Name) }

// Tools returns those of the session that goes by key, which it opens with the tokens if need be.
// They open it again if it has been closed meanwhile. If it refuses the tokens, the error is
// [oauth.ErrUnauthorized], and that of a tool is a [tools.ConsentError].
func (p *Personal) Tools(ctx context.Context, asker tools.Asker, key string, tokens oauth.TokenSource) ([]tools.Tool, error) {
	session, err := p.acquire(key, tokens)
	if err != nil {
		return nil, err
	}
	defer p.release(session)
	if listed := session.Tools(ctx, asker); listed != nil {
		return listed, nil
	}
	return nil, session.whyNoTools()
}

// whyNoTools is nil if the server has listed none.
func (s *Server) whyNoTools() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.listedAt.IsZero() {
		return nil
	}
	return s.settings.masked(cmp.Or(s.failures.last, errors.New("it has not answered yet")))
}

func (p *Personal) caller(key string, tokens oauth.TokenSource) toolCaller {
	return func(ctx context.Context, env tools.Env, params *sdk.CallToolParams) (*sdk.CallToolResult, error) {
		session, err := p.acquire(key, tokens)
		if err != nil {
			return nil, err
		}
		defer p.release(session)
		result, err := session.call(ctx, env, params)
		if errors.Is(err, oauth.ErrUnauthorized) && !errors.Is(err, errUnknownOutcome) {
			return nil, &tools.ConsentError{Service: p.settings.Name}
		}
		return result, err
	}
}

func (p *Personal) acquire(key string, tokens oauth.TokenSource) (*personalSession, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errClosed
	}
	session := p.sessions[key]
	if session == nil {
		if len(p.sessions) >= p.limit && !p.evict() {
			return nil, errCrowded
		}
		signed := p.settings.Service().Transport(http.DefaultTransport, tokens)
		session = &personalSession{Server: newServer(p.settings, remoteTransport(p.settings, signed), p.logger)}
		session.caller = p.caller(key, tokens)
		session.expiry = time.AfterFunc(p.idle, func() { p.expire(key, session) })
		p.sessions[key] = session
	}
	session.users++
	return session, nil
}

func (p *Personal) release(session *personalSession) {
	p.mu.Lock()
	defer p.mu.Unlock()
	session.users--
	if session.lastUsed = time.Now(); !p.closed {
		session.expiry.Reset(p.idle)
	}
}

func (p *Personal) expire(key string, session *personalSession) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sessions[key] == session && session.users == 0 {
		p.remove(key)
	}
}

// evict removes the session that has been idle for longest, if any is. It needs the lock.
func (p *Personal) evict() (found bool) {
	var oldest string
	for key, session := range p.sessions {
		if session.users == 0 && (!found || session.lastUsed.Before(p.sessions[oldest].lastUsed)) {
			oldest, found = key, true
		}
	}
	if found {
		p.remove(oldest)
	}
	return found
}

// remove needs the lock.
func (p *Personal) remove(key string) {
	session := p.sessions[key]
	delete(p.sessions, key)
	session.expiry.Stop()
	p.closing.Go(session.Close)
}

// Close ends all sessions, and the calls under way.
func (p *Personal) Close() {
	p.mu.Lock()
	p.closed = true
	for key := range p.sessions {
		p.remove(key)
	}
	p.mu.Unlock()
	p.closing.Wait()
}
