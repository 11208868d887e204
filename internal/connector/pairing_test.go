package connector_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"parley/agents/router/state"
	"parley/internal/connector"
	"parley/internal/connector/link"
	"parley/internal/store"
)

func TestPairing(t *testing.T) {
	db, err := store.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	start := time.Now()
	var code connector.Code
	issue := func() {
		if err := db.Update(t.Context(), func(tx store.Tx) (err error) {
			code, err = connector.IssueCode(tx, "api:ann", start)
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	pair := func(name string, after time.Duration, want error) (credential string) {
		t.Helper()
		if err := db.Update(t.Context(), func(tx store.Tx) (err error) {
			_, credential, err = connector.Pair(tx, connector.PairRequest{Code: code.Text, Name: name, Reserved: []string{"GitHub"}}, start.Add(after))
			return err
		}); !errors.Is(err, want) {
			t.Fatalf("pairing %s: got %v, want %v", name, err, want)
		}
		return credential
	}

	issue()
	pair("laptop", connector.CodeLifetime, connector.ErrBadCode)
	pair("a__b", 0, link.ErrBadName)
	pair("github", 0, connector.ErrNameTaken)
	first := pair("laptop", 0, nil)
	pair("desk", 0, connector.ErrBadCode)
	for n := 1; n < 5; n++ {
		issue()
		pair(fmt.Sprint("box", n), 0, nil)
	}
	issue()
	pair("desk", 0, connector.ErrTooMany)
	second := pair("laptop", 0, nil)

	for credential, want := range map[string]error{first: state.ErrNotFound, second: nil, code.Text: state.ErrNotFound, "": state.ErrNotFound} {
		_, err := store.Read(t.Context(), db, func(tx store.Tx) (store.Connector, error) { return connector.Identify(tx, credential) })
		if !errors.Is(err, want) {
			t.Errorf("the credential %q: got %v, want %v", credential, err, want)
		}
	}
}
