package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"parley/agents/tools"
)

const (
	defaultTimeout = time.Minute
	// restartWait is how long calls wait for a server to come back, counted from when it was started.
	restartWait = 30 * time.Second
	// shortPause is the longest pause between two starts that a call sits out.
	shortPause = 5 * time.Second
)

// The first is the cause of a link's end, which other calls under way get too. Those must not be repeated.
var (
	errExpired  = errors.New("its session has expired")
	errNotBegun = errors.New("it did not begin the call")
)

var errUnknownOutcome = errors.New("the call may or may not have taken effect; check before you repeat it")

// call is a [toolCaller]. It sends a call again only if the server cannot have begun it.
func (s *Server) call(ctx context.Context, _ tools.Env, params *sdk.CallToolParams) (*sdk.CallToolResult, error) {
	result, err := s.callOnce(ctx, params)
	if errors.Is(err, errNotBegun) {
		result, err = s.callOnce(ctx, params)
	}
	if err != nil {
		return nil, s.settings.masked(fmt.Errorf("the MCP server %s: %w", s.settings.Name, err))
	}
	return result, nil
}

func (s *Server) callOnce(ctx context.Context, params *sdk.CallToolParams) (*sdk.CallToolResult, error) {
	l, err := s.await(ctx, restartWait)
	if err == nil && !s.admit() {
		err = errClosed
	}
	if err != nil {
		return nil, fmt.Errorf("it is not available, so nothing was done: %w", err)
	}
	timeout := cmp.Or(s.settings.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ctx, receipt := withReceipt(ctx)
	result, err := l.call(ctx, params, s.running.Done)
	switch refusal, refused := errors.AsType[*jsonrpc.Error](err); {
	case err == nil:
		return result, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		l.askForList() // which ends the link if the whole server hangs
		return nil, fmt.Errorf("it did not answer within %s, so %w", timeout, errUnknownOutcome)
	case receipt.unsigned.Load() && !receipt.taken.Load():
		return nil, fmt.Errorf("nothing was done: %w", err)
	case receipt.sessionExpired():
		l.end(errExpired)
		return nil, fmt.Errorf("%w: %w", errNotBegun, err)
	case errors.Is(err, sdk.ErrConnectionClosed) && s.settings.Transport != Stdio && !receipt.sent.Load():
		l.end(err)
		return nil, fmt.Errorf("%w: %w", errNotBegun, err)
	case refused && refusal.Code >= jsonrpc.CodeInvalidParams && refusal.Code <= jsonrpc.CodeInvalidRequest:
		return nil, fmt.Errorf("it refused the call: %w", refusal)
	default:
		return nil, fmt.Errorf("%w; %w", err, errUnknownOutcome)
	}
}

// admit counts a call as running, unless Close is already waiting for the last one.
func (s *Server) admit() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.running.Add(1)
	}
	return !s.closed
}

// await returns a link that is ready, if one is within limit of its start.
func (s *Server) await(ctx context.Context, limit time.Duration) (*link, error) {
	for {
		s.mu.Lock()
		l, closed, failures := s.open(), s.closed, s.failures
		s.mu.Unlock()
		pause := time.Until(failures.retryAt)
		switch {
		case closed:
			return nil, errClosed
		case l != nil:
			return l, l.await(ctx, limit)
		case pause > shortPause:
			return nil, fmt.Errorf("%w; it can be tried again in %s", failures.last, pause.Round(time.Second))
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
