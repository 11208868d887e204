package knowledge

import (
	"context"
	"time"

	"parley/agents/knowledge/internal/format"
	"parley/agents/knowledge/internal/index"
)

// Block is a stored part of an index.
type Block = index.Block

// Store keeps the index. Several processes may refresh a source at once: each writes segments of its
// own, and the first to swap them in has won.
type Store interface {
	index.Reader
	// AddSegment returns a new id. The segment's blocks have it as the upper half of theirs.
	AddSegment(ctx context.Context, expires time.Time) (int64, error)
	AddBlocks(context.Context, []Block) error
	// SetExpiry says from when a segment may be removed, if no source has it then.
	SetExpiry(ctx context.Context, segment int64, expires time.Time) error
	Expired(ctx context.Context, now time.Time) ([]int64, error)
	RemoveSegment(context.Context, int64) error

	// Segments returns nil for a source whose first refresh has not ended.
	Segments(ctx context.Context, source string) ([]int64, error)
	// Swap reports false if the source's segments are no longer those before.
	Swap(ctx context.Context, source string, before, after []int64) (bool, error)
	Report(ctx context.Context, source string) (Report, error)
	SetReport(ctx context.Context, source string, report Report) error
	Sources(context.Context) ([]string, error)
	RemoveSource(ctx context.Context, source string) error
}

// Report is how a source's refreshes went.
type Report struct {
	Pages int `json:"pages"`
	// Refreshed is when the last good one ended, and Tried when the last of any did.
	Refreshed time.Time `json:"refreshed,omitzero"`
	Tried     time.Time `json:"tried,omitzero"`
	Error     string    `json:"error,omitempty"`
	// Skipped lists some of the files that are left out, and SkippedCount counts them all.
	Skipped      []Skipped `json:"skipped,omitempty"`
	SkippedCount int       `json:"skippedCount,omitempty"`
	Progress     Progress  `json:"progress,omitzero"`
	Outage       Outage    `json:"outage,omitzero"`
}

// Outage is why the embedder is not asked for a source's pages, and until when.
type Outage struct {
	Error string    `json:"error"`
	Until time.Time `json:"until"`
}

// Skipped is a file or a page that is not in the index, or not as it is now.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Version keeps it from being read again until it changes, or until Retry if that is set.
	Version string    `json:"version,omitempty"`
	Retry   time.Time `json:"retry,omitzero"`
	// OtherKind says that it is no document at all, such as a picture.
	OtherKind bool `json:"otherKind,omitempty"`
}

// IsAsset reports whether it is a picture or the like, which nobody would expect to be read.
func (s Skipped) IsAsset() bool { return s.OtherKind && format.IsAsset(s.Path) }

// Progress is how many pages a refresh had read at a moment.
type Progress struct {
	Read int       `json:"read"`
	At   time.Time `json:"at"`
}

// Running reports whether the refresh is still under way. That of a process which was killed is not.
func (p Progress) Running() bool { return time.Since(p.At) < 2*time.Minute }
