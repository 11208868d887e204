// Package consent is the way by which a person connects a service: from their link, by way of the
// provider, to a grant and the turns that waited for it.
package consent

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"time"

	"parley/agents/router/internal/grants"
	"parley/agents/router/internal/hub"
	"parley/agents/router/internal/phrases"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/tools/mcp/oauth"
)

// Desk holds no state of its own, and is safe for concurrent use. Its methods take a browser, which
// is a secret that one browser alone sends with each request.
type Desk struct {
	current func() *hub.Hub
}

// New is for the router, which hands out the desk.
func New(current func() *hub.Hub) *Desk { return &Desk{current} }

// BaseURL returns where a browser reaches the gateway.
func (d *Desk) BaseURL() string { return d.current().OAuth.BaseURL }

// visit is one request about a link that is still good.
type visit struct {
	*hub.Hub
	link    state.ConsentLink
	service setup.Service
}

// open fails with [state.ErrNotFound] unless the link is still good.
func (d *Desk) open(ctx context.Context, find func(state.ConsentLinks) (state.ConsentLink, error)) (v visit, err error) {
	v.Hub = d.current()
	if v.link, err = state.Read(ctx, v.Store, func(tx state.Tx) (state.ConsentLink, error) { return find(tx.ConsentLinks()) }); err != nil {
		return v, err
	}
	var known bool
	if v.service, known = v.OAuth.Service(v.link.Service); !known || v.service.URL != v.link.URL || !time.Now().Before(v.link.Expires) {
		return v, state.ErrNotFound
	}
	return v, nil
}

// openTicket lets the browser that has used a link go back to it, until the provider has answered.
func (d *Desk) openTicket(ctx context.Context, ticket, browser string) (visit, error) {
	v, err := d.open(ctx, func(links state.ConsentLinks) (state.ConsentLink, error) { return links.Get(grants.Hash(ticket)) })
	if err == nil && v.link.Browser != "" && (v.link.Browser != grants.Hash(browser) || v.link.State == "") {
		err = state.ErrNotFound
	}
	return v, err
}

func (v visit) label() oauth.Label {
	return oauth.Label{Person: v.link.Person.ID, Service: v.service.Name, URL: v.service.URL}
}

func (v visit) swap(ctx context.Context, link state.ConsentLink) error {
	return v.Store.Update(ctx, func(tx state.Tx) error { return tx.ConsentLinks().Swap(v.link, link) })
}

// Show returns the page of a link. It changes nothing, since previews and scanners fetch links too.
func (d *Desk) Show(ctx context.Context, ticket, browser string) (Page, error) {
	v, err := d.openTicket(ctx, ticket, browser)
	if err != nil {
		return v.expired(err)
	}
	return v.question(), nil
}

// Begin uses a link up, and returns a page that sends the browser to the provider.
func (d *Desk) Begin(ctx context.Context, ticket, browser string) (Page, error) {
	v, err := d.openTicket(ctx, ticket, browser)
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
	if err := v.Store.View(ctx, func(tx state.Tx) error {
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
	return client, v.Store.Update(ctx, func(tx state.Tx) error { return tx.Grants().PutClient(v.service.Name, sealed) })
}

// Finish takes the query with which the provider has sent the browser back.
func (d *Desk) Finish(ctx context.Context, callback url.Values, browser string) (Page, error) {
	v, err := d.open(ctx, func(links state.ConsentLinks) (state.ConsentLink, error) {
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
