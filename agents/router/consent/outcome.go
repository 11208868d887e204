package consent

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"parley/agents/router/internal/approvals"
	"parley/agents/router/internal/delivery"
	"parley/agents/router/internal/grants"
	"parley/agents/router/internal/hub"
	"parley/agents/router/internal/phrases"
	"parley/agents/router/state"
	"parley/agents/tools/mcp/oauth"
)

// succeed does not revoke a grant that it replaces: at some providers that would end the new one too.
func (v visit) succeed(ctx context.Context, grant oauth.Grant) (page Page, err error) {
	person := v.link.Person
	record := state.Grant{Person: person.ID, Name: person.Name, Service: v.service.Name, URL: v.service.URL, Since: time.Now(), Version: rand.Text()}
	if record.Sealed, err = v.OAuth.Vault.Seal(record.Label(), grant); err != nil {
		return page, err
	}
	err = v.Update(ctx, func(c *hub.Change) error {
		if err := c.ConsentLinks().Remove(v.link.ID); err != nil { // the person has been blocked or forgotten meanwhile
			c.Ring(grants.Ended)
			page, err = v.expired(err)
			return errors.Join(err, c.Revocations().Put(state.Revocation{Grant: record}))
		}
		if err := errors.Join(c.ConsentLinks().RemoveAll(person.ID, record.Service), c.Grants().Put(record)); err != nil {
			return err
		}
		page = v.connected()
		v.tell(c, phrases.ServiceConnected)
		c.After(func() { c.Logger.Info("a service was connected", "service", record.Service, "person", person.ID) })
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
	return page, v.Update(ctx, func(c *hub.Change) error {
		if v.tell(c, phrases.ServiceNotConnected); !declined {
			return nil
		}
		return v.settle(c, false)
	})
}

func (v visit) tell(c *hub.Change, phrase phrases.Phrase) {
	to := v.link.SentTo
	if to.Account.Platform != "" {
		text := c.Text(phrase, phrases.Inline(v.service.Name), c.Prefix(to), v.service.Name)
		c.Say(delivery.Draft{To: to, From: c.DefaultAgentOf(to.Account).Identity(), Text: text})
	}
}

// settle lets all of the person's calls go on that wait for the service.
func (v visit) settle(c *hub.Change, connected bool) error {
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
