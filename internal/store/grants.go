package store

import "parley/agents/router/state"

const linksPerPerson = 10

type grants struct{ tx }

func (t grants) Get(person, service string) (state.Grant, error) {
	return one(t.tx, document[state.Grant], `SELECT data FROM oauth_grants WHERE person = ? AND service = ?`, person, service)
}

func (t grants) List(person string) ([]state.Grant, error) {
	if person == "" {
		return all(t.tx, document[state.Grant], `SELECT data FROM oauth_grants ORDER BY person, service`)
	}
	return all(t.tx, document[state.Grant], `SELECT data FROM oauth_grants WHERE person = ? ORDER BY service`, person)
}

func (t grants) Put(g state.Grant) error {
	return t.exec(`INSERT INTO oauth_grants (person, service, version, data) VALUES (?, ?, ?, ?)
		ON CONFLICT (person, service) DO UPDATE SET version = excluded.version, data = excluded.data`, g.Person, g.Service, g.Version, jsonColumn{g})
}

func (t grants) Swap(version string, g state.Grant) error {
	return orNotFound(t.change(`UPDATE oauth_grants SET version = ?, data = ? WHERE person = ? AND service = ? AND version = ?`,
		g.Version, jsonColumn{g}, g.Person, g.Service, version))
}

func (t grants) Drop(g state.Grant) error {
	return t.exec(`DELETE FROM oauth_grants WHERE person = ? AND service = ? AND version = ?`, g.Person, g.Service, g.Version)
}

func (t grants) End(person, service string) ([]state.Grant, error) {
	// The links go first, so that a sign-in which is just using one up ends before its grant is looked for.
	if err := consentLinks(t).RemoveAll(person, service); err != nil {
		return nil, err
	}
	ended, err := all(t.tx, document[state.Grant], `DELETE FROM oauth_grants WHERE person = ?1 AND ?2 IN (service, '') RETURNING data`, person, service)
	if err != nil {
		return nil, err
	}
	for _, grant := range ended {
		if err := revocations(t).Put(state.Revocation{Grant: grant}); err != nil {
			return nil, err
		}
	}
	return ended, nil
}

func (t grants) Client(service string) ([]byte, error) {
	return orZero(one(t.tx, document[[]byte], `SELECT data FROM oauth_clients WHERE service = ?`, service))
}

func (t grants) PutClient(service string, sealed []byte) error {
	return t.exec(`INSERT INTO oauth_clients (service, data) VALUES (?, ?) ON CONFLICT (service) DO UPDATE SET data = excluded.data`,
		service, jsonColumn{sealed})
}

type revocations struct{ tx }

func (t revocations) Put(r state.Revocation) error {
	return t.exec(`INSERT INTO oauth_revocations (version, due, data) VALUES (?, ?, ?)
		ON CONFLICT (version) DO UPDATE SET due = excluded.due, data = excluded.data`, r.Version, r.Due.UnixMilli(), jsonColumn{r})
}

func (t revocations) List() ([]state.Revocation, error) {
	return all(t.tx, document[state.Revocation], `SELECT data FROM oauth_revocations ORDER BY due`)
}

func (t revocations) Remove(r state.Revocation) error {
	return t.exec(`DELETE FROM oauth_revocations WHERE version = ?`, r.Version)
}

type consentLinks struct{ tx }

func (t consentLinks) Add(l state.ConsentLink) error {
	if err := t.exec(`DELETE FROM oauth_links WHERE person = ?1 AND id NOT IN
		(SELECT id FROM oauth_links WHERE person = ?1 ORDER BY expires DESC LIMIT ?2)`, l.Person.ID, linksPerPerson-1); err != nil {
		return err
	}
	return t.exec(`INSERT INTO oauth_links (id, person, service, expires, browser, state, data) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		l.ID, l.Person.ID, l.Service, l.Expires.UnixMilli(), l.Browser, l.State, jsonColumn{l})
}

func (t consentLinks) Get(id string) (state.ConsentLink, error) {
	return one(t.tx, document[state.ConsentLink], `SELECT data FROM oauth_links WHERE id = ?`, id)
}

func (t consentLinks) WithState(hash string) (state.ConsentLink, error) {
	return one(t.tx, document[state.ConsentLink], `SELECT data FROM oauth_links WHERE state = ?`, hash)
}

func (t consentLinks) Swap(was, l state.ConsentLink) error {
	return orNotFound(t.change(`UPDATE oauth_links SET expires = ?, browser = ?, state = ?, data = ? WHERE id = ? AND browser = ? AND state = ?`,
		l.Expires.UnixMilli(), l.Browser, l.State, jsonColumn{l}, was.ID, was.Browser, was.State))
}

func (t consentLinks) Remove(id string) error {
	return orNotFound(t.change(`DELETE FROM oauth_links WHERE id = ?`, id))
}

func (t consentLinks) RemoveAll(person, service string) error {
	return t.exec(`DELETE FROM oauth_links WHERE person = ?1 AND ?2 IN (service, '')`, person, service)
}
