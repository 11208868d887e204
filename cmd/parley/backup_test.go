package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"parley/channels/channeltest"
	"parley/internal/store/postgrestest"
)

func TestABackupOfARunningNodeGoesOnInEitherDatabase(t *testing.T) {
	t.Parallel()
	telegram := channeltest.NewTelegram(t)
	w, server := newWorld(t, telegram), postgrestest.Start(t)
	w.onPostgres(server)
	release := w.holdModel("open")
	w.start("")
	w.askInDM(mia, "remember plum")
	w.Say(saying{From: mia, Text: "still open"})
	w.awaitRequests(2)
	w.asOperator().awaitIn("/metrics", "parley_outbox_depth 0")
	telegram.Intercept("sendMessage", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusTooManyRequests)
		_, _ = fmt.Fprint(w, `{"ok":false,"error_code":429,"description":"Too Many Requests","parameters":{"retry_after":600}}`) // the wait below would fail
	})
	w.Say(saying{From: gus, Text: "unsent"})
	w.awaitOutput("a send failed")
	w.write("state/note", "saved")
	w.mustCLI("backup", "one.zip")
	w.write("state/note", "later")

	w.refusesToRestore("stop its nodes")
	w.kill()
	release()
	w.until("Postgres has noticed the kill", func() bool {
		output, _ := w.cli("", "restore", "one.zip")
		return !strings.Contains(output, "stop its nodes")
	})
	w.refusesToRestore("name an empty one")

	for backend, database := range map[string]func(*world){"postgres": func(w *world) { w.onPostgres(server) }, "sqlite": func(w *world) { w.database = "" }} {
		t.Run(backend, func(t *testing.T) {
			next := newWorld(t, channeltest.NewTelegram(t))
			database(next)
			next.configure("")
			next.mustCLI("restore", w.path("one.zip"))
			equal(t, "the note", next.read("state/note"), "saved")
			next.restart()
			next.await("re: still open")
			next.await("re: unsent")
			next.stop()
			equal(t, "posts", len(next.Posts()), 2)
			equal(t, "requests", len(next.model.Requests()), 1)
			has(t, string(next.lastRequest().Body), "remember plum")
		})
	}
}

func (w *world) refusesToRestore(says string) {
	w.t.Helper()
	output, status := w.cli("", "restore", "one.zip")
	has(w.t, output, says)
	equal(w.t, "status", status, exitFailure)
	equal(w.t, "the note", w.read("state/note"), "later")
	left, err := filepath.Glob(w.path("state/*restor*"))
	w.must(err)
	equal(w.t, "folders left by the restore", len(left), 0)
}
