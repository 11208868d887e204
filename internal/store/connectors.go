package store

import (
	"encoding/json"
	"time"
)

// ConnectorLease is how long a connector counts as online without word from the node that holds its link.
const ConnectorLease = 45 * time.Second

// Connector is a `parley connect` that a person has paired.
type Connector struct {
	ID string
	// Owner is the account that asked for its code, as "<channel>:<id>".
	Owner, Name string
	Paired      time.Time
	// Link names its present connection, and is empty if it has none. Seen is when it last had one.
	Link string
	Seen time.Time
	// Tools counts those that it last offered.
	Tools int
}

// Online reports whether it is connected. A node that has crashed could not clear Link.
func (c Connector) Online(now time.Time) bool {
	return c.Link != "" && now.Sub(c.Seen) < ConnectorLease
}

// Connectors hold the paired connectors and the open codes. Of a code or a credential they get only the hash.
type Connectors struct{ tx }

// PutCode replaces the owner's code.
func (t Connectors) PutCode(owner string, hash []byte, expires time.Time) error {
	return t.exec(`INSERT INTO connector_codes (owner, hash, expires) VALUES (?, ?, ?)
		ON CONFLICT (owner) DO UPDATE SET hash = excluded.hash, expires = excluded.expires`, owner, hash, expires.UnixMilli())
}

// TakeCode uses up a code that still holds, or returns [state.ErrNotFound].
func (t Connectors) TakeCode(hash []byte, now time.Time) (string, error) {
	return one(t.tx, column[string], `DELETE FROM connector_codes WHERE hash = ? AND expires > ? RETURNING owner`, hash, now.UnixMilli())
}

// RemoveCode ends the owner's code.
func (t Connectors) RemoveCode(owner string) error {
	return t.exec(`DELETE FROM connector_codes WHERE owner = ?`, owner)
}

// Add stores a new connector.
func (t Connectors) Add(c Connector, credentialHash []byte) error {
	return t.exec(`INSERT INTO connectors (id, owner, name, hash, paired, link, seen, tools, offer) VALUES (?1, ?2, ?3, ?4, ?5, '', ?5, 0, '[]')`,
		c.ID, c.Owner, c.Name, credentialHash, c.Paired.UnixMilli())
}

const selectConnectors = `SELECT id, owner, name, paired, link, seen, tools FROM connectors `

func scanConnector(r row) (c Connector, err error) {
	var paired, seen int64
	err = r.Scan(&c.ID, &c.Owner, &c.Name, &paired, &c.Link, &seen, &c.Tools)
	c.Paired, c.Seen = time.UnixMilli(paired), time.UnixMilli(seen)
	return c, err
}

// Get returns the connector of that id.
func (t Connectors) Get(id string) (Connector, error) {
	return one(t.tx, scanConnector, selectConnectors+`WHERE id = ?`, id)
}

// WithCredential returns the connector whose credential has that hash.
func (t Connectors) WithCredential(hash []byte) (Connector, error) {
	return one(t.tx, scanConnector, selectConnectors+`WHERE hash = ?`, hash)
}

// Of returns one account's, oldest first.
func (t Connectors) Of(owner string) ([]Connector, error) {
	t.lock("connectors", owner)
	return all(t.tx, scanConnector, selectConnectors+`WHERE owner = ? ORDER BY paired, id`, owner)
}

// List returns everyone's, oldest first.
func (t Connectors) List() ([]Connector, error) {
	return all(t.tx, scanConnector, selectConnectors+`ORDER BY paired, id`)
}

// Remove unpairs a connector.
func (t Connectors) Remove(id string) error { return t.exec(`DELETE FROM connectors WHERE id = ?`, id) }

// Offer returns the JSON array of tools that SetOffer last stored.
func (t Connectors) Offer(id string) (json.RawMessage, error) {
	offer, err := one(t.tx, column[string], `SELECT offer FROM connectors WHERE id = ?`, id)
	return json.RawMessage(offer), err
}

// SetOffer stores the tools that a connector offers.
func (t Connectors) SetOffer(id string, tools json.RawMessage, count int) error {
	return t.exec(`UPDATE connectors SET offer = ?, tools = ? WHERE id = ?`, string(tools), count, id)
}

// Attach makes link the connector's present one.
func (t Connectors) Attach(id, link string, now time.Time) error {
	return orNotFound(t.change(`UPDATE connectors SET link = ?, seen = ? WHERE id = ?`, link, now.UnixMilli(), id))
}

// Renew says that a link is still up, unless another has replaced it.
func (t Connectors) Renew(id, link string, now time.Time) error {
	return t.exec(`UPDATE connectors SET seen = ? WHERE id = ? AND link = ?`, now.UnixMilli(), id, link)
}

// Detach says that a link is down, unless another has replaced it.
func (t Connectors) Detach(id, link string, now time.Time) error {
	return t.exec(`UPDATE connectors SET link = '', seen = ? WHERE id = ? AND link = ?`, now.UnixMilli(), id, link)
}
