package sandbox

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Limits bound one command with all that it starts. Zero is no limit.
type Limits struct {
	Memory    Bytes
	Processes int
	// FileSize bounds each file that it writes.
	FileSize Bytes
}

// Bytes is a size, written such as "512MiB".
type Bytes uint64

func (b Bytes) String() string { return strings.ReplaceAll(humanize.IBytes(uint64(b)), ".0 ", " ") }

// MarshalText writes the exact number, since a limit also travels to the supervisor as JSON.
func (b Bytes) MarshalText() ([]byte, error) { return fmt.Append(nil, uint64(b)), nil }

// UnmarshalText refuses a small number without a unit, since nobody means so few bytes.
func (b *Bytes) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size > 0 && size < 1<<10 {
		return fmt.Errorf("%q is not a size; write one such as 512MiB or 4GiB, or 0 for no limit", text)
	}
	*b = Bytes(size)
	return nil
}

// ulimits returns the script that has the kernel hold each process to the limits. It bounds data and not
// address space, of which Node, Java and Go reserve far more than they use. The kernel counts all of a
// user's processes, and none of root's, so that limit only slows a flood until the supervisor sees it.
func (l Limits) ulimits() (script string) {
	for _, limit := range []struct {
		flag  string
		value uint64
	}{{"-d", uint64(l.Memory >> 10)}, {"-f", uint64(l.FileSize >> 10)}, {"-u", taskLimit(l.Processes)}} {
		if limit.value > 0 {
			script += fmt.Sprintf("ulimit %s %d 2>/dev/null; ", limit.flag, limit.value) // it fails where a lower one holds
		}
	}
	return script
}

func (l Limits) memory() string { return fmt.Sprintf("sandbox.memory, which is %s", l.Memory) }

func (l Limits) processes() string { return fmt.Sprintf("sandbox.processes, which is %d", l.Processes) }

// exceeded names the first limit that the supervisor's descendants pass together, or returns "" when ctx ends.
func (l Limits) exceeded(ctx context.Context) string {
	for looks := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return ""
		case <-looks:
		}
		switch processes, memory := descendantsUse(l.Processes); {
		case l.Processes > 0 && processes > l.Processes:
			return l.processes()
		case l.Memory > 0 && memory > l.Memory:
			return l.memory()
		}
	}
}

// A process that the kernel refuses tells nobody but its own output, in the words of its runtime.
var (
	outOfMemory    = regexp.MustCompile(`(?i)can(not|'t) allocate|(failed|unable) to allocate|allocation (of \d+ bytes )?failed|out ?of ?memory|MemoryError|memory exhausted|bad_alloc`)
	fileTooLarge   = regexp.MustCompile(`(?i)file (size limit exceeded|too large)|EFBIG`)
	outOfProcesses = regexp.MustCompile(`(?i)fork: (retry|resource temporarily)|can(not|'t) (fork|start new thread)`)
)

// met names the limit that a command seems to have met, by its status and the end of its output.
func (l Limits) met(status int, output []byte) string {
	switch {
	case l.FileSize > 0 && (status == fileTooLargeStatus || fileTooLarge.Match(output)):
		return fmt.Sprintf("sandbox.fileSize, which is %s", l.FileSize)
	case l.Memory > 0 && status != 0 && outOfMemory.Match(output):
		return l.memory()
	case l.Processes > 0 && outOfProcesses.Match(output):
		return l.processes()
	default:
		return ""
	}
}

// lastBytes keeps the end of what is written to it.
type lastBytes []byte

func (b *lastBytes) Write(p []byte) (int, error) {
	const kept = 4 << 10
	*b = append((*b)[max(len(*b)-kept, 0):], p[max(len(p)-kept, 0):]...)
	return len(p), nil
}
