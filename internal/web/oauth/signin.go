package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"time"

	"parley/agents/router/approvals"
	"parley/agents/router/delivery"
	"parley/agents/router/gate"
	"parley/agents/router/grants"
	"parley/agents/router/phrases"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/tools/mcp/oauth"
)

// signIn is the way by which a person connects a service: from their link, by way of the provider, to
// a grant and the turns that waited for it. Its methods take a browser, which is a secret that one
// browser alone sends with each request.
type signIn struct {
	grants.Grants
	gate gate.Gate
}

type change interface {
	grants.Change
	approvals.Change
}

// visit is one request about a link that is still good.
type visit struct {
	signIn
	link    state.ConsentLink
	service setup.Service
}

// open fails with [state.ErrNotFound] unless the link is still good.
func (s signIn) open(ctx context.Context, find func(state.ConsentLinks) (state.ConsentLink, error)) (v visit, err error) {
	v.signIn = s
	if v.link, err = txn.Read(ctx, v.DB, func(tx grants.Tx) (state.ConsentLink, error) { return find(tx.ConsentLinks()) }); err != nil {
		return v, err
	}
	var known bool
	if v.service, known = v.OAuth.Service(v.link.Service); !known || v.service.URL != v.link.URL || !time.Now().Before(v.link.Expires) {
		return v, state.ErrNotFound
	}
	return v, nil
}

// openTicket lets the browser that has used a link go back to it, until the provider has answered.
func (s signIn) openTicket(ctx context.Context, ticket, browser string) (visit, error) {
	v, err := s.open(ctx, func(links state.ConsentLinks) (state.ConsentLink, error) { return links.Get(grants.Hash(ticket)) })
	if err == nil && v.link.Browser != "" && (v.link.Browser != grants.Hash(browser) || v.link.State == "") {
		err = state.ErrNotFound
	}
	return v, err
}

func (v visit) label() oauth.Label {
	return oauth.Label{Person: v.link.Person.ID, Service: v.service.Name, URL: v.service.URL}
}

func (v visit) swap(ctx context.Context, link state.ConsentLink) error {
	return txn.Update(ctx, v.DB, func(tx grants.Tx) error { return tx.ConsentLinks().Swap(v.link, link) })
}

// Show returns the page of a link. It changes nothing, since previews and scanners fetch links too.
func (s signIn) Show(ctx context.Context, ticket, browser string) (Page, error) {
	v, err := s.openTicket(ctx, ticket, browser)
	if err != nil {
		return v.expired(err)
	}
	return v.question(), nil
}

// Begin uses a link up, and returns a page that sends the browser to the provider.
func (s signIn) Begin(ctx context.Context, ticket, browser string) (Page, error) {
	v, err := s.openTicket(ctx, ticket, browser)
	if err != nil {
		return v.expired(err)
	}
	client, err := v.client(ctx)
	if err != nil {
		v.Logger.Warn("could not start a sign-in", "service", v.service.Name, "error", err)
		return v.notConnected(Failed, phrases.PageUnavailable), nil
	}
	secret, link := rand.Text(), v.link
	attempt, address := v.service.Begin(client, secret)
	if link.Browser == "" {
		link.Expires = time.Now().Add(grants.SignInTime)
	}
	link.Browser, link.State = grants.Hash(browser), grants.Hash(secret)
	if link.Sealed, err = v.OAuth.Vault.Seal(v.label(), attempt); err != nil {
		return Page{}, err
	}
	if err := v.swap(ctx, link); err != nil {
		return v.expired(err)
	}
	return Page{Outcome: Redirected, Location: address}, nil
}

// client finds the provider, and registers there unless that has been done.
func (v visit) client(ctx context.Context) (client oauth.Client, err error) {
	provider, err := v.service.Discover(ctx)
	if err != nil {
		return client, err
	}
	var sealed []byte
	if err := txn.View(ctx, v.DB, func(tx grants.Tx) error {
		held, err := tx.Grants().Get(v.link.Person.ID, v.service.Name)
		if err != nil && !errors.Is(err, state.ErrNotFound) {
			return err
		} else if held.URL == v.service.URL && !v.service.OmitResource {
			provider.Widen(held.Wanted...)
		}
		sealed, err = tx.Grants().Client(v.service.Name)
		return err
	}); err != nil {
		return client, err
	}
	var before oauth.Client
	label := oauth.Label{Service: v.service.Name, URL: v.service.URL}
	_ = v.OAuth.Vault.Open(label, sealed, &before) // one that does not open is as good as none
	client, err = v.service.Client(ctx, provider, v.OAuth.BaseURL+"/oauth/callback", before)
	if err != nil || !client.Registered || client.ID == before.ID {
		return client, err
	}
	if sealed, err = v.OAuth.Vault.Seal(label, client); err != nil {
		return client, err
	}
	return client, txn.Update(ctx, v.DB, func(tx grants.Tx) error { return tx.Grants().PutClient(v.service.Name, sealed) })
}

// Finish takes the query with which the provider has sent the browser back.
func (s signIn) Finish(ctx context.Context, callback url.Values, browser string) (Page, error) {
	v, err := s.open(ctx, func(links state.ConsentLinks) (state.ConsentLink, error) {
		return links.WithState(grants.Hash(callback.Get("state")))
	})
	if err != nil {
		return v.expired(err)
	}
	// Otherwise someone could send the provider's address to another person, and be given their account.
	if v.link.Browser != grants.Hash(browser) {
		return v.notConnected(Refused, phrases.PageOtherBrowser), nil
	}
	ctx = context.WithoutCancel(ctx) // a code works once, whether or not the browser waits
	answered := v.link
	answered.State, answered.Sealed = "", nil
	if err := v.swap(ctx, answered); err != nil {
		return v.expired(err)
	}
	var attempt oauth.Attempt
	if err := v.OAuth.Vault.Open(v.label(), v.link.Sealed, &attempt); err != nil {
		return v.fail(ctx, err)
	}
	grant, err := attempt.Finish(ctx, callback)
	if err != nil {
		return v.fail(ctx, err)
	}
	return v.succeed(ctx, grant)
}

// succeed does not revoke a grant that it replaces: at some providers that would end the new one too.
func (v visit) succeed(ctx context.Context, grant oauth.Tokens) (page Page, err error) {
	person := v.link.Person
	record := state.Grant{Person: person.ID, Name: person.Name, Service: v.service.Name, URL: v.service.URL, Since: time.Now(), Version: rand.Text()}
	if record.Sealed, err = v.OAuth.Vault.Seal(record.Label(), grant); err != nil {
		return page, err
	}
	err = txn.Update(ctx, v.DB, func(c change) error {
		if err := c.ConsentLinks().Remove(v.link.ID); err != nil { // the person has been blocked or forgotten meanwhile
			c.Signal(grants.Ended)
			page, err = v.expired(err)
			return errors.Join(err, c.Revocations().Put(state.Revocation{Grant: record}))
		}
		if err := errors.Join(c.ConsentLinks().RemoveAll(person.ID, record.Service), c.Grants().Put(record)); err != nil {
			return err
		}
		page = v.connected()
		v.tell(c, phrases.ServiceConnected)
		c.After(func() { v.Logger.Info("a service was connected", "service", record.Service, "person", person.ID) })
		return v.settle(c, true)
	})
	return page, err
}

// fail leaves the turns waiting unless the person has declined, since another link may yet work.
func (v visit) fail(ctx context.Context, failure error) (Page, error) {
	declined := errors.Is(failure, oauth.ErrDeclined)
	page := v.notConnected(Declined, phrases.PageDeclined)
	if !declined {
		if page = v.notConnected(Failed, phrases.PageFailed); errors.Is(failure, oauth.ErrResource) {
			page = v.notConnected(Failed, phrases.PageBadResource)
		}
		v.Logger.Warn("a sign-in failed", "service", v.service.Name, "person", v.link.Person.ID, "error", failure)
	}
	return page, txn.Update(ctx, v.DB, func(c change) error {
		if v.tell(c, phrases.ServiceNotConnected); !declined {
			return nil
		}
		return v.settle(c, false)
	})
}

func (v visit) tell(c change, phrase phrases.Phrase) {
	to := v.link.SentTo
	if to.Account.Platform != "" {
		text := v.Composer.Text(phrase, phrases.Inline(v.service.Name), v.Composer.Prefix(to), v.service.Name)
		v.Composer.Say(c, delivery.Draft{To: to, From: v.gate.DefaultAgentOf(to.Account).Identity(), Text: text})
	}
}

// settle lets all of the person's calls go on that wait for the service.
func (v visit) settle(c change, connected bool) error {
	open, err := c.Approvals().List()
	for _, waiting := range open {
		if !waiting.AwaitsConsent(v.link.Person.ID, v.service.Name) {
			continue
		}
		if err := approvals.Decide(c, waiting, waiting.Item.Input.Speaker, connected); err != nil {
			return err
		}
	}
	return err
}
