package main

import (
	"encoding/binary"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// fillDisk first leaves a little room, so that a commit can break off halfway, and then none.
func (r *faultRun) fillDisk() {
	r.total.add("faults: full disks", 1)
	for _, limit := range []uint64{r.nextCommitAt() + uint64(r.plan.roll(64<<10)), 0} {
		r.limitFiles(r.nodes[0].process, limit)
		r.askAnything()
		time.Sleep(r.plan.upTo(300 * time.Millisecond))
	}
	r.limitFiles(r.nodes[0].process, unix.RLIM_INFINITY)
}

// nextCommitAt returns where SQLite will write in its log, which it starts over once all is checkpointed.
// The layout is that of https://www.sqlite.org/walformat.html.
func (r *faultRun) nextCommitAt() uint64 {
	const logHeader, frameHeader = 32, 24
	index := []byte(r.read(firstState + "parley.db-shm"))
	pageSize, frames, checkpointed := binary.NativeEndian.Uint16(index[14:]), binary.NativeEndian.Uint32(index[16:]), binary.NativeEndian.Uint32(index[96:])
	if frames == checkpointed {
		return logHeader
	}
	return logHeader + uint64(frames)*(frameHeader+uint64(pageSize))
}

// limitFiles makes each write of a running gateway fail that goes beyond this offset in a file.
func (w *world) limitFiles(gateway *exec.Cmd, size uint64) {
	w.t.Helper()
	var limit unix.Rlimit
	w.must(unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	limit.Cur = min(size, limit.Max)
	w.must(unix.Prlimit(gateway.Process.Pid, unix.RLIMIT_FSIZE, &limit, nil))
}

func TestAFullDiskLosesNothing(t *testing.T) {
	if sharedPostgres != nil {
		t.Skip("the database is not on the gateway's disk")
	}
	onEachPlatform(t, func(t *testing.T, w *world) {
		release := w.holdModel("before")
		w.start("")
		w.Say(saying{From: mia, Text: "before"})
		w.awaitRequests(1)
		w.limitFiles(w.gateway, 0)
		w.Say(saying{From: gus, Text: "during"})
		release()
		w.until("the turn and the new message have both met the full disk", func() bool {
			output := w.output.String()
			return strings.Contains(output, "turn held up") && (strings.Contains(output, "not connected") || strings.Contains(output, "not stored yet"))
		})
		equal(t, "posts while the disk is full", len(w.Posts()), 0)
		w.limitFiles(w.gateway, unix.RLIM_INFINITY)
		w.await("re: before")
		w.await("re: during")
		w.stop()
		equal(t, "posts", len(w.Posts()), 2)
	})
}
