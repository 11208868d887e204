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
	// What was said this long ago is no context any more.
	chatterKept       = 7 * 24 * time.Hour
	spendingYearsKept = 2
	// Pruning in small steps keeps other writers from waiting.
	pruneStep = 1000
)

// KeepTidy removes expired records, soon after the start and then hourly, until ctx ends.
func (s *Store) KeepTidy(ctx context.Context, logger *slog.Logger) {
	for wait := time.Minute; ; wait = time.Hour {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		if err := s.prune(ctx, time.Now()); err != nil && ctx.Err() == nil {
			logger.Warn("could not remove expired records", "error", err)
		}
	}
}

func (s *Store) prune(ctx context.Context, now time.Time) error {
	err := s.writer.do(ctx, func(t tx) error {
		return errors.Join(
			t.exec(`DELETE FROM pairings WHERE expires <= ?`, now.UnixMilli()),
			t.exec(`DELETE FROM connector_codes WHERE expires <= ?`, now.UnixMilli()),
			t.exec(`DELETE FROM oauth_links WHERE expires <= ?`, now.UnixMilli()),
			t.exec(`DELETE FROM chatter WHERE at < ?`, now.Add(-chatterKept).UnixMilli()),
			t.exec(`DELETE FROM alerts WHERE at < ?`, now.Add(-chatterKept).UnixMilli()),
			t.exec(`DELETE FROM kept_messages WHERE created < ?`, now.Add(-decisionsKept).UnixMilli()),
			t.exec(`DELETE FROM spending WHERE day < ?`, now.AddDate(-spendingYearsKept, 0, 0).Format(time.DateOnly)),
			t.exec(`DELETE FROM spending_totals WHERE day < ?`, now.AddDate(0, 0, -2).Format(time.DateOnly)),
			t.exec(`DELETE FROM spending_alerts WHERE day < ?`, now.AddDate(0, 0, -2).Format(time.DateOnly)))
	})
	for more := true; more && err == nil; {
		err = s.writer.do(ctx, func(t tx) (err error) {
			more, err = t.change(`DELETE FROM decisions WHERE id IN (SELECT id FROM decisions ORDER BY id LIMIT ?) AND at < ?`,
				pruneStep, now.Add(-decisionsKept).UnixMilli())
			return err
		})
	}
	return err
}
