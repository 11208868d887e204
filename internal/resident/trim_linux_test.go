package resident

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestOnlyPagesThatTheFileHoldsAreGivenUp(t *testing.T) {
	content := bytes.Repeat([]byte("a"), 1<<20)
	folder, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	program, other := filepath.Join(folder, "the program"), filepath.Join(folder, "other")
	must(t, os.WriteFile(program, content, 0o600))
	must(t, os.WriteFile(other, content, 0o600))
	constants, foreign := mapped(t, program, unix.PROT_READ), mapped(t, other, unix.PROT_READ)
	variables, relocated := mapped(t, program, unix.PROT_READ|unix.PROT_WRITE), mapped(t, program, unix.PROT_READ|unix.PROT_WRITE)
	relocated[0] = 'b'
	must(t, unix.Mprotect(relocated, unix.PROT_READ))

	unmap(program)
	if isResident(t, constants) || !isResident(t, variables) || !isResident(t, foreign) {
		t.Errorf("resident: constants %t, variables %t, another file %t", isResident(t, constants), isResident(t, variables), isResident(t, foreign))
	}
	if !bytes.Equal(constants, content) || relocated[0] != 'b' {
		t.Error("the content has changed")
	}
}

// mapped maps a file, and reads it.
func mapped(t *testing.T, path string, protection int) []byte {
	file, err := os.Open(path)
	must(t, err)
	pages, err := unix.Mmap(int(file.Fd()), 0, 1<<20, protection, unix.MAP_PRIVATE)
	must(t, err)
	must(t, file.Close())
	t.Cleanup(func() { must(t, unix.Munmap(pages)) })
	if bytes.Contains(pages, []byte("b")) {
		t.Fatal("the file has changed")
	}
	return pages
}

func isResident(t *testing.T, pages []byte) bool {
	smaps, err := os.ReadFile("/proc/self/smaps")
	must(t, err)
	_, mapping, _ := strings.Cut(string(smaps), "\n"+strings.TrimPrefix(fmt.Sprintf("%p-", pages), "0x"))
	_, size, _ := strings.Cut(mapping, "\nRss:")
	return strings.Fields(size)[0] != "0"
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
