package sandbox_test

import (
	"os"
	"strings"
	"testing"

	"parley/scope"
)

func TestAProgramIsFoundIfACommandCanRunIt(t *testing.T) {
	each(t, all, func(w *world) {
		for _, name := range []string{"shown/plain", "shown/state/hidden", "unshown/outside", "work/bin/own"} {
			w.must(os.Chmod(w.write(name, "#!/bin/sh\n"), 0o755))
		}
		w.write("shown/text", "#!/bin/sh\n")
		for link, target := range map[string]string{"shown/leaving": "../unshown/outside", "unshown/entering": "../shown/plain"} {
			w.must(os.Symlink(target, w.path(link)))
		}
		w.settings.ReadOnlyPaths = []string{w.path("shown")}
		w.settings.Env = map[string]string{"PATH": strings.Join([]string{w.path("shown"), w.path("shown/state"), w.path("unshown"), "bin", "/bin"}, ":")}
		box, err := newSandbox(w.backend, w.settings, []string{w.path("shown/state")})
		w.must(err)
		for _, name := range []string{"sh", "/bin/sh", "plain", "own", "text", "hidden", "outside", "leaving", "entering", "absent"} {
			exit, err := box.Run(w.Context(), scope.Command{Script: name, Reach: w.command.Reach})
			w.must(err)
			if found := box.HasProgram(name, w.path("work")); found != (exit.Status == 0) {
				w.Errorf("%s: found is %v, and it ends with %d", name, found, exit.Status)
			}
		}
	})
}
