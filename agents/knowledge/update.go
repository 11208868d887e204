package knowledge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/agents/knowledge/internal/format"
	"parley/agents/knowledge/internal/index"
	"parley/agents/tools/document"
)

const (
	maxSkippedListed, maxOtherKindsListed = 2000, 100
	// A search that has just begun may still read a segment that has been swapped out.
	retiredKept = time.Minute
	// Until then, a segment that no source has may still be part of a refresh.
	unfinishedKept = 48 * time.Hour
	// A segment with fewer passages is merged into the next that is written.
	smallSegment = 2000
	// A page that was too slow to read, or that the embedder has rejected, is tried again after this time.
	putOffFor = time.Hour
	// lacksVectors comes before the version of a page that is still to be embedded.
	lacksVectors = "?"
)

// update is one refresh of a source. What has not changed stays in its segment, or is copied without being read again.
type update struct {
	shelf
	before, report Report
	old            []*index.Segment
	// known has the pages of old, and skippedBefore what was skipped then.
	known         map[string]*oldPage
	skippedBefore map[string]Skipped

	builder *index.Builder
	written []int64
	// met counts all files and folders, and read the files that were new or changed.
	met, read, otherKinds int
	shown                 time.Time
	// insisting says that it tries again what is not yet due.
	insisting bool
}

type oldPage struct {
	segment *index.Segment
	page    *index.Page
	kept    bool
}

// update refreshes the source, records how that went, and counts its files.
func (s shelf) update(ctx context.Context) (files int, err error) {
	store := s.library.store
	u := &update{shelf: s, known: map[string]*oldPage{}, skippedBefore: map[string]Skipped{}, shown: time.Now()}
	if u.before, err = store.Report(ctx, s.key); err != nil {
		return 0, err
	}
	if u.insisting = s.insists.Swap(false); u.waitsFor(u.before.Outage.Until) {
		u.report.Outage = u.before.Outage
	}
	err = u.run(ctx)
	report := u.report
	if report.Refreshed = time.Now(); err != nil {
		report = u.before
		u.expire(ctx, u.written, time.Now())
	}
	report.Progress, report.Error = Progress{}, ""
	if ctx.Err() == nil {
		report.Tried, report.Error = time.Now(), u.report.Outage.Error
	}
	if err != nil && ctx.Err() == nil {
		report.Error = err.Error()
		_, _ = store.Swap(ctx, s.key, nil, []int64{}) // so that no search waits for a first refresh that has failed
	}
	if !u.isNews(report) {
		return u.met, err
	}
	u.log(report)
	return u.met, errors.Join(err, store.SetReport(context.WithoutCancel(ctx), s.key, report))
}

// isNews keeps the look through a small folder from costing each search a write.
func (u *update) isNews(report Report) bool {
	b := u.before
	return u.read > 0 || report.Error != b.Error || report.Pages != b.Pages || report.SkippedCount != b.SkippedCount ||
		b.Progress != Progress{} || time.Since(b.Tried) > u.interval()/4
}

func (u *update) log(report Report) {
	switch logger := u.library.logger.With("source", u.Name()); {
	case report.Error != "" && report.Error != u.before.Error:
		logger.Warn("could not refresh knowledge, so searches use what was read before", "error", report.Error)
	case u.read > 0 && report.Error == "":
		logger.Info("knowledge is indexed", "pages", report.Pages, "read", u.read, "skipped", report.SkippedCount)
	}
}

func (u *update) run(ctx context.Context) (err error) {
	// A document that brings down its reader must not do the same to the gateway at each start.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	before, err := u.library.store.Segments(ctx, u.key)
	if err != nil {
		return err
	}
	if u.old, err = u.load(ctx); err != nil && !errors.Is(err, errNotIndexed) && !errors.Is(err, index.ErrDamaged) {
		return err
	}
	for _, segment := range u.old {
		for i := range segment.Pages {
			u.known[segment.Pages[i].Path] = &oldPage{segment: segment, page: &segment.Pages[i]}
		}
	}
	for _, skipped := range u.before.Skipped {
		u.skippedBefore[skipped.Path] = skipped
	}
	switch {
	case u.Site != "":
		err = crawl(ctx, u)
	case u.Git != "":
		err = readRepository(ctx, u)
	default:
		err = readFolder(ctx, u, u.Path, ".")
	}
	if err != nil {
		return err
	}
	return u.commit(ctx, before)
}

func (u *update) waitsFor(retry time.Time) bool { return !u.insisting && time.Now().Before(retry) }

// version returns that of a page in the index, or "" if it is to be read in any case.
func (u *update) version(name string) string {
	if old := u.known[name]; old != nil {
		if version, lacking := strings.CutPrefix(old.page.Version, lacksVectors); !lacking || u.report.Outage.Error != "" {
			return version
		}
	}
	return ""
}

// keep leaves a page as it is, and reports whether the index has it.
func (u *update) keep(name string) bool {
	old := u.known[name]
	if old != nil {
		old.kept = true
		u.report.Pages++
	}
	return old != nil
}

// putOff names a page that cannot be read now, and leaves it as it is.
func (u *update) putOff(skipped Skipped) {
	if u.keep(skipped.Path) {
		skipped.Reason += "; its earlier text is kept"
	}
	u.skip(skipped)
}

// unchanged keeps a file, or skips it once more, if it has that version already.
func (u *update) unchanged(name, version string) bool {
	if skipped := u.skippedBefore[name]; skipped.Version == version && (skipped.Retry.IsZero() || u.waitsFor(skipped.Retry)) {
		u.keep(name) // if it was put off
		u.skip(skipped)
		return true
	}
	return u.version(name) == version && u.keep(name)
}

func (u *update) skip(skipped Skipped) {
	if u.report.SkippedCount++; skipped.OtherKind {
		u.otherKinds++
	}
	if len(u.report.Skipped) < maxSkippedListed && (!skipped.OtherKind || u.otherKinds <= maxOtherKindsListed) {
		u.report.Skipped = append(u.report.Skipped, skipped)
	}
}

func (u *update) add(ctx context.Context, name, version string, kind format.Kind, content []byte) error {
	u.read++
	page, err := u.library.read(ctx, kind, name, content)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, document.ErrSlow), errors.Is(err, context.DeadlineExceeded): // the machine may only be busy
		u.putOff(Skipped{Path: name, Reason: document.ErrSlow.Error(), Version: version, Retry: time.Now().Add(putOffFor)})
		return nil
	case err != nil:
		u.skip(Skipped{Path: name, Reason: err.Error(), Version: version})
		return nil
	}
	if u.embedder != nil && !u.embed(ctx, name, version, page) {
		version = lacksVectors + version
	}
	u.report.Pages++
	return u.write(ctx, index.Page{Path: name, Title: page.Title, Version: version}, page.Passages)
}

// showProgress is called for each file. The log hears less often than the store.
func (u *update) showProgress(ctx context.Context) {
	const every, logEvery = 2 * time.Second, 30 * time.Second
	if u.met++; time.Since(u.shown) < every {
		return
	}
	if show := u.library.OnProgress; show != nil {
		show(u.Name(), u.met)
	} else if !u.shown.Truncate(logEvery).Equal(time.Now().Truncate(logEvery)) {
		u.library.logger.Info("indexing knowledge", "source", u.Name(), "files", u.met)
	}
	if !u.shown.Truncate(time.Hour).Equal(time.Now().Truncate(time.Hour)) { // a slow crawl takes days
		u.expire(ctx, u.written, time.Now().Add(unfinishedKept))
	}
	u.shown = time.Now()
	u.before.Progress = Progress{Read: u.met, At: u.shown}
	_ = u.library.store.SetReport(ctx, u.key, u.before) // a store that fails will fail the refresh too
}

func (u *update) write(ctx context.Context, page index.Page, passages []index.Passage) error {
	if store := u.library.store; u.builder == nil {
		id, err := store.AddSegment(ctx, time.Now().Add(unfinishedKept))
		if err != nil {
			return err
		}
		u.written = append(u.written, id)
		u.builder = index.NewBuilder(id, func(blocks []Block) error { return store.AddBlocks(ctx, blocks) })
	}
	if err := u.builder.Add(page, passages); err != nil || !u.builder.Full() {
		return err
	}
	return u.finishSegment()
}

func (u *update) finishSegment() error {
	builder := u.builder
	if u.builder = nil; builder == nil {
		return nil
	}
	return builder.Finish()
}

// commit swaps in the new segments, together with the old ones that have lost no page.
func (u *update) commit(ctx context.Context, before []int64) error {
	after := []int64{}
	for _, segment := range u.old {
		whole := !slices.ContainsFunc(segment.Pages, func(page index.Page) bool { return !u.known[page.Path].kept })
		if whole && (len(u.written) == 0 || len(segment.Lengths) >= smallSegment) {
			after = append(after, segment.ID)
		} else if err := u.copyKept(ctx, segment); err != nil {
			return err
		}
	}
	if after = append(after, u.written...); before != nil && slices.Equal(before, after) {
		return nil
	}
	if err := u.finishSegment(); err != nil {
		return err
	}
	u.expire(ctx, before, time.Now().Add(retiredKept))
	swapped, err := u.library.store.Swap(ctx, u.key, before, after)
	if err == nil && !swapped { // another process has just read the same
		u.expire(ctx, u.written, time.Now())
	}
	return err
}

func (u *update) copyKept(ctx context.Context, segment *index.Segment) error {
	for _, page := range segment.Pages {
		if !u.known[page.Path].kept {
			continue
		}
		passages, err := segment.Passages(ctx, u.library.store, page)
		if err == nil {
			err = u.write(ctx, page, passages)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (u *update) expire(ctx context.Context, segments []int64, at time.Time) {
	for _, id := range segments {
		_ = u.library.store.SetExpiry(context.WithoutCancel(ctx), id, at) // at worst it takes up room for longer
	}
}
