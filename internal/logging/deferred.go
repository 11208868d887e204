package logging

import (
	"context"
	"log/slog"
	"sync"
)

// deferred formats a logger's attributes only once it has something to say. Each turn and each send
// makes a logger of its own, and most stay silent.
type deferred struct {
	level   slog.Leveler
	handler func() slog.Handler
}

func (d deferred) Enabled(_ context.Context, level slog.Level) bool { return level >= d.level.Level() }

func (d deferred) Handle(ctx context.Context, record slog.Record) error {
	return d.handler().Handle(ctx, record)
}

func (d deferred) WithAttrs(attrs []slog.Attr) slog.Handler {
	return deferred{d.level, sync.OnceValue(func() slog.Handler { return d.handler().WithAttrs(attrs) })}
}

func (d deferred) WithGroup(name string) slog.Handler {
	return deferred{d.level, sync.OnceValue(func() slog.Handler { return d.handler().WithGroup(name) })}
}
