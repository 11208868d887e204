package connector

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/internal/connector/link"
	"parley/internal/store"
)

const (
	// CodeLifetime is how long a code holds.
	CodeLifetime = 10 * time.Minute
	// maxPerPerson is how many connectors one person may have.
	maxPerPerson = 5

	idLength = 10
)

// What pairing refuses with. The texts are for the user.
var (
	ErrBadCode   = errors.New("the code is wrong, used or expired; /connector add, in a DM with the bot, gives a new one")
	ErrNameTaken = errors.New("a connector of yours that is online, or one of the gateway's MCP servers, has that name; choose another with --name")
	ErrTooMany   = fmt.Errorf("one person may have %d connectors; remove one first", maxPerPerson)
)

// Code pairs one connector. It has 128 random bits, so guesses need no limit.
type Code struct {
	Text    string
	Expires time.Time
}

// IssueCode makes a code for an account such as "telegram:1001", which ends its earlier one.
func IssueCode(tx Tx, account string, now time.Time) (Code, error) {
	code := Code{Text: rand.Text(), Expires: now.Add(CodeLifetime)}
	return code, tx.Connectors().PutCode(account, hash(code.Text), code.Expires)
}

// CommandLine returns the command that offers the current folder to the gateway at an address.
func (c Code) CommandLine(gateway string) string {
	if strings.Contains(gateway, "[") { // which a shell would take for a wildcard
		gateway = `"` + gateway + `"`
	}
	return "parley connect " + gateway + " --code " + c.Text + " --folder ."
}

// PairRequest is a machine's wish to become a connector.
type PairRequest struct {
	Code, Name string
	// Links and Reserved come from the config: who is one person, and the names that its MCP servers have.
	Links    []rules.IdentityLink
	Reserved []string
}

// Pair uses up a code. The new connector takes the place of an offline one of its name, since that is
// how a machine pairs again. After an error the transaction must fail, which leaves the code unused.
func Pair(tx Tx, request PairRequest, now time.Time) (connector store.Connector, credential string, err error) {
	account, err := tx.Connectors().TakeCode(hash(strings.ToUpper(strings.TrimSpace(request.Code))), now)
	if errors.Is(err, state.ErrNotFound) {
		return connector, "", ErrBadCode
	} else if err != nil {
		return connector, "", err
	}
	if err := link.CheckName(request.Name); err != nil {
		return connector, "", err
	}
	if err := makeRoom(tx, OwnerOf(account, request.Links), request, now); err != nil {
		return connector, "", err
	}
	connector = store.Connector{ID: strings.ToLower(rand.Text()[:idLength]), Owner: account, Name: request.Name, Paired: now, Seen: now}
	credential = rand.Text()
	return connector, credential, tx.Connectors().Add(connector, hash(credential))
}

func makeRoom(tx Tx, owner Owner, request PairRequest, now time.Time) error {
	own, err := owner.List(tx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(own, func(c store.Connector) bool { return c.Name == request.Name })
	switch {
	case IsReserved(request.Name, request.Reserved), at >= 0 && own[at].Online(now):
		return ErrNameTaken
	case at >= 0:
		return Remove(tx, own[at])
	case len(own) >= maxPerPerson:
		return ErrTooMany
	}
	return nil
}

// IsReserved reports whether a name is among the reserved ones. It ignores letter case, as policies do.
func IsReserved(name string, reserved []string) bool {
	return slices.ContainsFunc(reserved, func(other string) bool { return strings.EqualFold(name, other) })
}

// Identify returns whose credential it is, or [state.ErrNotFound].
func Identify(tx Tx, credential string) (store.Connector, error) {
	return tx.Connectors().WithCredential(hash(credential))
}

// hash needs no salt or stretching, since the secret is random.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
