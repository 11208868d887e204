package connectors_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"parley/agents/router/connectors"
	"parley/agents/router/state"
	"parley/internal/store"
)

func TestPairing(t *testing.T) {
	db, err := store.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	start := time.Now()
	var code connectors.Code
	issue := func() {
		if err := db.Update(t.Context(), func(tx state.Tx) (err error) {
			code, err = connectors.IssueCode(tx, "api:ann", start)
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	pair := func(name string, after time.Duration, want error) (credential string) {
		t.Helper()
		if err := db.Update(t.Context(), func(tx state.Tx) (err error) {
			_, credential, err = connectors.Pair(tx, connectors.Request{Code: code.Text, Name: name, Reserved: []string{"GitHub"}}, start.Add(after))
			return err
		}); !errors.Is(err, want) {
			t.Fatalf("pairing %s: got %v, want %v", name, err, want)
		}
		return credential
	}

	issue()
	pair("laptop", connectors.CodeLifetime, connectors.ErrBadCode)
	pair("a__b", 0, connectors.ErrBadName)
	pair("github", 0, connectors.ErrNameTaken)
	first := pair("laptop", 0, nil)
	pair("desk", 0, connectors.ErrBadCode)
	for n := 1; n < 5; n++ {
		issue()
		pair(fmt.Sprint("box", n), 0, nil)
	}
	issue()
	pair("desk", 0, connectors.ErrTooMany)
	second := pair("laptop", 0, nil)

	for credential, want := range map[string]error{first: state.ErrNotFound, second: nil, code.Text: state.ErrNotFound, "": state.ErrNotFound} {
		_, err := state.Read(t.Context(), db, func(tx state.Tx) (state.Connector, error) { return connectors.Identify(tx, credential) })
		if !errors.Is(err, want) {
			t.Errorf("the credential %q: got %v, want %v", credential, err, want)
		}
	}
}
