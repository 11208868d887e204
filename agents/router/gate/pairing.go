package gate

import (
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/scope"
)

const (
	codeLifetime = time.Hour
	// No 0, 1, I or O, which are misread. With 32 letters, a random byte picks each equally often.
	codeAlphabet = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
	// A full list drops its oldest request, so that a crowd cannot keep the owner from pairing.
	maxWaitingPairings = 200
)

// RequestPairing returns the stranger's waiting request, or else makes one.
func RequestPairing(tx Tx, stranger session.Speaker, now time.Time) (pairing state.Pairing, isNew bool, err error) {
	waiting, err := tx.Pairings().List(now)
	if err != nil {
		return pairing, false, err
	}
	for _, pairing := range waiting {
		if pairing.Person == stranger.ID {
			return pairing, false, nil
		}
	}
	if len(waiting) >= maxWaitingPairings {
		if err := tx.Pairings().Remove(waiting[0].Person); err != nil {
			return pairing, false, err
		}
	}
	pairing = state.Pairing{Code: newCode(), Person: stranger.ID, Name: stranger.Name, Expires: now.Add(codeLifetime)}
	return pairing, true, tx.Pairings().Put(pairing)
}

// ApprovePairing uses up a code, and gives its holder a rank. An unknown or expired code is [state.ErrNotFound].
// A person's id may stand for the code.
func ApprovePairing(tx Tx, platforms channels.Platforms, code string, rank scope.Rank, now time.Time) (state.Person, error) {
	if named, err := rules.ParsePrincipal(code, platforms); err == nil && !named.IsRole() {
		person, err := tx.People().Get(named.String())
		person.Rank, person.Blocked = rank, false
		return person, errors.Join(err, tx.Pairings().Remove(person.ID), tx.People().Put(person))
	}
	waiting, err := tx.Pairings().List(now)
	if err != nil {
		return state.Person{}, err
	}
	for _, pairing := range waiting {
		if !strings.EqualFold(pairing.Code, strings.TrimSpace(code)) {
			continue
		}
		person := state.Person{ID: pairing.Person, Name: pairing.Name, Rank: rank}
		if err := tx.Pairings().Remove(person.ID); err != nil {
			return person, err
		}
		return person, tx.People().Put(person)
	}
	return state.Person{}, state.ErrNotFound
}

func newCode() string {
	var code [8]byte
	_, _ = rand.Read(code[:]) // documented never to fail
	for i, random := range code {
		code[i] = codeAlphabet[int(random)%len(codeAlphabet)]
	}
	return string(code[:])
}
