package resident

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"golang.org/x/sys/unix"
)

// Trim gives back the heap's garbage, and unmaps the pages of the program's code and constants. Every
// library's initializer has touched some, and the kernel has mapped their neighbours too. They stay in
// the page cache, from where those in use come back without a read. A failure costs only memory.
func Trim() {
	debug.FreeOSMemory() // first, since a collection reads much of the program
	if program, err := os.Executable(); err == nil {
		unmap(program)
	}
}

func unmap(file string) {
	mappings, _ := os.ReadFile("/proc/self/smaps")
	for _, pages := range unchanged(string(mappings), file) {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, pages.start, pages.end-pages.start, unix.MADV_DONTNEED)
	}
}

type span struct{ start, end uintptr }

// unchanged returns the read-only mappings of a file that hold nothing but the file's own pages. One that
// a loader has relocated, or that has a debugger's breakpoint, would lose those changes.
func unchanged(smaps, file string) (spans []span) {
	var heading string
	for line := range strings.Lines(smaps) {
		switch key, value, _ := strings.Cut(line, " "); {
		case !strings.HasSuffix(key, ":"):
			heading = line
		case key == "Anonymous:" && strings.TrimSpace(value) == "0 kB" && strings.HasSuffix(heading, " "+file+"\n"):
			var pages span
			if _, err := fmt.Sscanf(heading, "%x-%x r-", &pages.start, &pages.end); err == nil {
				spans = append(spans, pages)
			}
		}
	}
	return spans
}
