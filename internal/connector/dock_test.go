package connector_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"parley/agents/llm"
	"parley/agents/router/setup"
	"parley/agents/tools"
	"parley/channels/channeltest"
	"parley/internal/cluster"
	"parley/internal/connector"
	"parley/internal/connector/link"
	"parley/internal/connector/machine"
	"parley/internal/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// connected returns the tools of a machine that offers a folder to a dock.
func connected(t *testing.T, folder string) *tools.Set {
	db, err := store.OpenMemory(context.WithoutCancel(t.Context()))
	must(t, err)
	laptop := store.Connector{ID: "one", Owner: "api:ann", Name: "laptop", Paired: time.Now()}
	must(t, db.Update(t.Context(), func(tx store.Tx) error { return tx.Connectors().Add(laptop, []byte("hash")) }))
	dock := connector.NewDock(db, new(cluster.Switchboard), slog.New(slog.DiscardHandler))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == link.PairPath {
			w.WriteHeader(http.StatusCreated)
			_ = json.NewEncoder(w).Encode(link.Paired{Credential: "any"}) // then pairing fails
		} else if socket, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			dock.Take(socket, laptop)
		}
	}))
	options := machine.Options{Gateway: server.URL, Code: "any", Offer: machine.Offer{Folder: folder}, Keyring: t.TempDir()}
	ended := make(chan error, 1)
	go func() { ended <- machine.Run(t.Context(), options, machine.Surroundings{Say: t.Logf}) }()
	t.Cleanup(func() {
		err := <-ended
		server.Close()
		dock.Close()
		must(t, db.Close())
		must(t, err)
	})
	own, err := store.Read(t.Context(), db, func(tx store.Tx) ([]setup.Connector, error) {
		return connector.Directory{Dock: dock}.Of(tx, laptop.Owner)
	})
	must(t, err)
	source := own[0].Source
	channeltest.Until(t, "it has offered its tools", func() bool { return len(source.Tools(t.Context(), tools.Asker{})) > 0 })
	return tools.NewSet(source.Tools(t.Context(), tools.Asker{})...)
}

func TestCallsSideBySideEachGetTheirOwnResult(t *testing.T) {
	folder := t.TempDir()
	offered := connected(t, folder)
	var calling sync.WaitGroup
	for n := range link.MaxCalls {
		name := fmt.Sprint("file", n)
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(name), 0o600))
		calling.Go(func() {
			for range 5 {
				call := llm.ToolCall{Name: "laptop__read_file", Arguments: fmt.Sprintf(`{"path": %q}`, name)}
				if result := offered.Run(t.Context(), tools.Env{}, call); result.Text != name {
					t.Errorf("%s: got %q", name, result.Text)
				}
			}
		})
	}
	calling.Wait()
}
