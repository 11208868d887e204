package store

import (
	"crypto/sha256"
	"encoding/hex"
	"time"

	"parley/agents/router/state"
	"parley/agents/session"
)

type artifacts struct{ tx }

func (t artifacts) Add(owner session.ID, artifact session.Artifact) error {
	return t.exec(`INSERT INTO artifacts (session, path, expires, content) VALUES (?, ?, 0, ?)`, owner, artifact.Path, artifact.Content)
}

func (t artifacts) Copy(to session.ID, path string) error {
	return t.exec(`INSERT INTO artifacts (session, path, expires, content)
		SELECT CAST(? AS TEXT), path, 0, content FROM artifacts WHERE path = ? LIMIT 1`, to, path)
}

func (t artifacts) Content(owner session.ID, path string) ([]byte, error) {
	return one(t.long(), column[[]byte], `SELECT content FROM artifacts WHERE session = ? AND path = ?`, owner, path)
}

func (t artifacts) SetLink(owner session.ID, path string, link state.Link) error {
	return t.exec(`UPDATE artifacts SET link = ?, expires = ? WHERE session = ? AND path = ?`, linkHash(link.Secret), link.Expires.UnixMilli(), owner, path)
}

func (t artifacts) Linked(secret string, now time.Time) ([]byte, error) {
	return one(t.long(), column[[]byte], `SELECT content FROM artifacts WHERE link = ? AND expires > ?`, linkHash(secret), now.UnixMilli())
}

func linkHash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
