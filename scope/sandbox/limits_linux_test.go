package sandbox_test

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"parley/scope/sandbox"
)

func TestAResultNamesTheLimitThatWasMet(t *testing.T) {
	each(t, []string{"bubblewrap", "landlock", "off"}, func(w *world) {
		w.needPrograms("python3")
		w.settings.Limits = sandbox.Limits{Memory: 64 << 20, Processes: 12, FileSize: 1 << 20}
		box, err := newSandbox(w.backend, w.settings, nil)
		w.must(err)
		for script, want := range map[string]string{
			`head -c 2000000 /dev/zero > big`:                             "sandbox.fileSize, which is 1 MiB",
			`python3 -c 'open("big", "w").write("x" * 2000000)'`:          "sandbox.fileSize",
			`python3 -c 'b"x" * (100 << 20)'`:                             "sandbox.memory, which is 64 MiB",
			`for i in $(seq 20); do sleep 30 & done; wait`:                "sandbox.processes, which is 12",
			`test "$(nice)" -gt 0 && head -c 1000000 /dev/zero > fitting`: "",

			`for i in 1 2 3; do python3 -c 'import time; x = b"x" * (30 << 20); time.sleep(30)' & done; wait`: "sandbox.memory",
		} {
			w.command.Script = script
			exit, err := box.Run(w.Context(), w.command)
			if err != nil || !strings.Contains(exit.Limit, want) || (want == "") != (exit.Status == 0 && exit.Limit == "") {
				w.Errorf("%s ended with %+v, error %v", script, exit, err)
			}
		}
	})
}

func TestATetheredProgramSeesAllButTheGatewaysOwn(t *testing.T) {
	each(t, []string{"bubblewrap", "landlock"}, func(w *world) {
		w.write("state/parley.db", "hidden database")
		config, notes, given := w.write("config.yaml", "hidden config"), w.write("notes/a.txt", "open notes"), w.write("state/given/a.txt", "open given")
		var output strings.Builder
		cmd := &exec.Cmd{Dir: w.folder("state/mcp/own"), Env: []string{"PATH=/usr/bin:/bin", "HOME=" + w.dir}, Stdout: &output, Args: []string{
			"sh", "-c", `cat ../../parley.db "$1" "$2" "$3"; echo own > kept; echo home > ~/new; cat /proc/` + strconv.Itoa(os.Getpid()) + `/environ`, "sh", config, notes, given,
		}}
		cut, err := sandbox.TetherWith(sandbox.Mode(w.backend), cmd, []string{w.path("state"), config, w.path("missing")})
		w.must(err)
		_ = cmd.Wait() // its last command fails
		cut()
		kept, _ := os.ReadFile(w.path("state/mcp/own/kept"))
		if output.String() != "open notesopen given" || string(kept) != "own\n" {
			w.Errorf("it read %q, and kept %q", &output, kept)
		}
	})
}
