package mcp

import (
	"bytes"
	"log/slog"
	"strings"
	"sync"

	"golang.org/x/time/rate"
)

const (
	maxLoggedLine = 1 << 10
	// maxHeldLine is more than that, so that a secret is masked before a line is cut.
	maxHeldLine     = 16 << 10
	loggedAtOnce    = 100
	loggedASecond   = 1
	rememberedLines = 8
)

// processLog puts what a process prints into the log, within bounds.
type processLog struct {
	logger *slog.Logger
	mask   func(string) string

	mu      sync.Mutex
	pace    *rate.Limiter
	partial []byte
	dropped int
	last    []string
}

func newProcessLog(logger *slog.Logger, mask func(string) string) *processLog {
	return &processLog{logger: logger, mask: mask, pace: rate.NewLimiter(loggedASecond, loggedAtOnce)}
}

// Write is for one goroutine.
func (c *processLog) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		c.partial = append(c.partial, line[:min(len(line), maxHeldLine-len(c.partial))]...)
		if line[len(line)-1] == '\n' {
			c.logLine(c.partial)
			c.partial = c.partial[:0]
		}
	}
	return len(text), nil
}

func (c *processLog) logLine(line []byte) {
	if line = bytes.TrimSpace(line); len(line) == 0 {
		return
	}
	text := clip(c.mask(string(line[:min(len(line), maxHeldLine)])), maxLoggedLine)
	c.mu.Lock()
	defer c.mu.Unlock()
	if !strings.HasPrefix(text, "at ") { // a stack's frames would push out the error above them
		c.last = append(c.last[max(len(c.last)-rememberedLines+1, 0):], text)
	}
	if !c.pace.Allow() {
		c.dropped++
		return
	}
	if c.dropped > 0 {
		c.logger.Info("an MCP server printed too much to log", "linesLeftOut", c.dropped)
		c.dropped = 0
	}
	c.logger.Info("an MCP server printed", "line", text)
}

// tail returns the end of an error's text. Call it when the writing is over.
func (c *processLog) tail() string {
	c.logLine(c.partial)
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.last) == 0 {
		return ""
	}
	return " after it printed: " + strings.Join(c.last, " | ")
}
