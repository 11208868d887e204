// Package grants keeps what people have allowed services to do in their name: it asks for a grant,
// renews its tokens, gives a turn its speaker's tools, and has an ended grant revoked.
package grants

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"parley/agents/router/delivery"
	"parley/agents/router/phrases"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/agents/tools"
	"parley/agents/tools/mcp/oauth"
	"parley/channels"
)

const (
	linkLifetime = 15 * time.Minute
	// SignInTime is how long a person has at the provider, once they have used a link.
	SignInTime = 15 * time.Minute
)

// Tx is what grants store.
type Tx interface {
	Grants() state.Grants
	Revocations() state.Revocations
	ConsentLinks() state.ConsentLinks
}

// Change is a [Tx] that may post and signal.
type Change interface {
	Tx
	txn.Change
}

// Grants are those for the services of one config.
type Grants struct {
	DB       *txn.DB
	OAuth    setup.OAuth
	Composer delivery.Composer
	Logger   *slog.Logger
}

// Hash returns what is stored of a secret.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// NewLink stores a link, and returns its address.
func (g Grants) NewLink(c Change, service setup.Service, person session.Speaker, sentTo channels.Address) (address string, expires time.Time, err error) {
	ticket, expires := rand.Text(), time.Now().Add(linkLifetime)
	return g.OAuth.BaseURL + "/oauth/connect/" + ticket, expires, c.ConsentLinks().Add(state.ConsentLink{
		ID: Hash(ticket), Person: person, Service: service.Name, URL: service.URL, Expires: expires, SentTo: sentTo,
	})
}

// Offer makes a link for a sender, and returns the text that holds it, which is for them alone. Its outcome
// goes to dm even if they have asked in a DM: a command may be given in one with a colleague.
func (g Grants) Offer(c Change, service setup.Service, person session.Speaker, sender channels.Sender, on channels.Account) (text string, dm channels.Address, err error) {
	dm = channels.Address{Place: channels.Place{Account: on, Direct: true}, User: sender.ID}
	address, _, err := g.NewLink(c, service, person, dm)
	return g.Composer.For(&sender).Text(phrases.ConnectLink, phrases.Inline(service.Name), address, int(linkLifetime.Minutes())), dm, err
}

// Ask sends a link to the person whose call waits. It returns the messages for the call's own place.
// A user of the HTTP API gets none: their thread says what it waits for.
func (g Grants) Ask(c Change, agent setup.Agent, waiting state.Approval) ([]state.Outgoing, error) {
	item := waiting.Item
	service, known := g.OAuth.Service(waiting.Consent.Service)
	if !known || item.ReplyTo.Account.Platform == "" {
		return nil, nil
	}
	link, dm, err := g.Offer(c, service, item.Input.Speaker, *item.Sender, item.ReplyTo.Account)
	name := phrases.Inline(service.Name)
	here := delivery.Draft{To: item.ReplyTo, From: agent.Identity(), Text: g.Composer.For(item.Sender).Text(phrases.ConsentWanted, name) + "\n\n"}
	if item.ReplyTo.Direct {
		here.Text += link
	} else {
		here.Text += g.Composer.For(item.Sender).Text(phrases.LinkSentPrivately, g.Composer.Prefix(item.ReplyTo), service.Name)
		g.Composer.Say(c, delivery.Draft{To: dm, From: agent.Identity(), Text: link})
	}
	return g.Composer.Compose(here), err
}

// Status is whether a person has connected a service.
type Status struct {
	Service   string
	Connected bool
	Since     time.Time
}

// Statuses returns one for each service.
func (g Grants) Statuses(tx Tx, person string) ([]Status, error) {
	held, err := tx.Grants().List(person)
	statuses := make([]Status, len(g.OAuth.Services))
	for i, service := range g.OAuth.Services {
		statuses[i].Service = service.Name
		for _, grant := range held {
			if grant.Service == service.Name && g.OAuth.StatusOf(grant) == setup.Usable {
				statuses[i].Connected, statuses[i].Since = true, grant.Since
			}
		}
	}
	return statuses, err
}

// Sources returns the services as the turn that an item opens may use them. One that no person has
// asked for, such as a hook's or a configured heartbeat's, gets none.
func (g Grants) Sources(opener state.Item) (sources []tools.Source) {
	if opener.Sender == nil {
		return nil
	}
	for _, service := range g.OAuth.Services {
		sources = append(sources, source{g, service})
	}
	return sources
}

type source struct {
	grants  Grants
	service setup.Service
}

func (s source) Prefix() string { return s.service.Server.Prefix() }

func (s source) Tools(ctx context.Context, asker tools.Asker) []tools.Tool {
	name, own := s.service.Name, s.grants.tokensOf(s.service.Service, asker.Speaker)
	record, _, err := own.read(ctx)
	var listed []tools.Tool
	if err == nil {
		// A server ties a session to an account, and a person who connects again may choose another.
		listed, err = s.service.Server.Tools(ctx, asker, fmt.Sprint(asker.Speaker, " ", record.Since.UnixNano()), own)
	}
	switch {
	case err == nil:
		return listed
	case errors.Is(err, oauth.ErrUnauthorized):
		about := "Call this first if the task needs " + name + ". It has the person connect their own account there, and then you get its tools."
		return []tools.Tool{tools.StandIn(s.Prefix(), about, &tools.ConsentError{Service: name})}
	default:
		own.logger.Debug("a service's tools could not be listed", "error", err)
		about := "The tools of " + name + " cannot be reached just now. This says why."
		return []tools.Tool{tools.StandIn(s.Prefix(), about, fmt.Errorf("%s is not available: %w", name, err))}
	}
}
