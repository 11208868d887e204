package doctor

import (
	"context"
	"fmt"
	"log/slog"

	"parley/internal/config"
	"parley/scope/drive"
)

// cloudDrive tries the bucket and the cache, if the files are not local.
func cloudDrive(ctx context.Context, cfg *config.Config) Report {
	if cfg.Drive.Backend != drive.S3 {
		return nil
	}
	d, err := drive.New(cfg.Drive, cfg.StateDir, slog.New(slog.DiscardHandler))
	if err != nil {
		return Report{failure("drive", err.Error(), "correct the drive section")}
	}
	defer d.Close()
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	var report Report
	if conditions, err := d.CheckBucket(ctx); err != nil {
		report = append(report, failure("drive", err.Error(),
			"check the endpoint, region and keys under drive.s3, and that the bucket exists and may be listed, read, written and deleted from"))
	} else {
		report = append(report, ok("drive", "bucket "+cfg.Drive.S3.Bucket), judgeConditions(conditions))
	}
	if err := d.CheckCache(ctx); err != nil {
		report = append(report, warning("drive's cache", "Redis does not work, so reading is slower: "+err.Error(), "start it, or correct drive.redisUrl"))
	} else if cfg.Drive.RedisURL != "" {
		report = append(report, ok("drive's cache", "Redis works"))
	}
	if left := drive.LocalFolders(cfg.StateDir); len(left) > 0 {
		report = append(report, warning("local files", fmt.Sprintf("the state folder has folders (%d) that no agent sees now, such as %s", len(left), left[0]),
			"run parley migrate drive"))
	}
	return report
}

func judgeConditions(heeded drive.Conditions) Finding {
	const subject = "drive's conditions"
	switch {
	case !heeded.Writes:
		return warning(subject, "the store ignores If-Match and If-None-Match, so writers take turns by claims, and a write costs five requests",
			"nothing is lost that way; for speed, use a store with conditional writes")
	case !heeded.Deletes:
		return ok(subject, "the store heeds them on writes; a deletion compares versions first")
	default:
		return ok(subject, "the store heeds them on writes and deletions")
	}
}
