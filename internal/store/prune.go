package store

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

const (
	// Far longer than any platform goes on delivering a message, which is what a decision guards against.
	decisionsKept = 30 * 24 * time.Hour
	// What was posted this long ago is no context any more.
	alertsKept        = 7 * 24 * time.Hour
	spendingYearsKept = 2
	// An older hold is that of a process that was killed, such as parley chat, and would keep others waiting.
	longestCall = time.Hour
	// Pruning in small steps keeps other writers from waiting.
	pruneStep = 1000
)

// KeepTidy removes expired records, each minute until ctx ends.
func (s *Store) KeepTidy(ctx context.Context, logger *slog.Logger) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Minute):
		}
		if err := s.prune(ctx, time.Now()); err != nil && ctx.Err() == nil {
			logger.Warn("could not remove expired records", "error", err)
		}
	}
}

func (s *Store) prune(ctx context.Context, now time.Time) error {
	err := s.writer.do(ctx, func(t tx) error {
		return errors.Join(
			spending{t}.forfeitBefore(now.Add(-longestCall)),
			listening{t}.prune(now),
			t.exec(`DELETE FROM pairings WHERE expires <= ?`, now.UnixMilli()),
			t.exec(`DELETE FROM connector_codes WHERE expires <= ?`, now.UnixMilli()),
			t.exec(`DELETE FROM oauth_links WHERE expires <= ?`, now.UnixMilli()),
			t.exec(`DELETE FROM alerts WHERE at < ?`, now.Add(-alertsKept).UnixMilli()),
			t.exec(`DELETE FROM kept_messages WHERE created < ?`, now.Add(-decisionsKept).UnixMilli()),
			t.exec(`DELETE FROM spending WHERE day < ?`, now.AddDate(-spendingYearsKept, 0, 0).Format(time.DateOnly)),
			t.exec(`DELETE FROM spending_totals WHERE day < ?`, now.AddDate(0, 0, -2).Format(time.DateOnly)),
			t.exec(`DELETE FROM spending_alerts WHERE day < ?`, now.AddDate(0, 0, -2).Format(time.DateOnly)))
	})
	for more := true; more && err == nil; {
		err = s.writer.do(ctx, func(t tx) (err error) {
			more, err = t.change(`DELETE FROM decisions WHERE id IN (SELECT id FROM decisions ORDER BY id LIMIT ?) AND at < ?`,
				pruneStep, now.Add(-decisionsKept).UnixMilli())
			if err == nil && !more {
				more, err = t.change(`DELETE FROM history WHERE id IN (SELECT id FROM history WHERE expires <= ? LIMIT ?)`, now.UnixMilli(), pruneStep)
				t.after.erased = t.after.erased || more
			}
			return err
		})
	}
	return err
}
