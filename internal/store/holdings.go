package store

import (
	"parley/agents/router/state"
	"parley/agents/session"
)

// Upload names a file that a user of the HTTP API has sent.
type Upload struct {
	Folder session.ID
	Name   string
}

// Holdings tell how much each user of the HTTP API has stored.
type Holdings struct{ tx }

// Bytes adds up their logs, artifacts, waiting messages and uploads.
func (t Holdings) Bytes(user string) (int64, error) {
	const own = `platform = 'api' AND account = ?1` // spelled as in the index
	t.lock("holdings", user)
	return one(t.long(), column[int64], `SELECT CAST(
		(SELECT coalesce(sum(bytes), 0) FROM sessions WHERE `+own+`) +
		(SELECT coalesce(sum(octet_length(content)), 0) FROM artifacts WHERE session IN (SELECT id FROM sessions WHERE `+own+`)) +
		(SELECT coalesce(sum(octet_length(data)), 0) FROM inbox WHERE speaker = ?2) +
		(SELECT coalesce(sum(bytes), 0) FROM uploads WHERE owner = ?1) AS BIGINT)`, user, state.APIPerson(user))
}

// AddUpload counts a file against its user.
func (t Holdings) AddUpload(user string, upload Upload, bytes int64) error {
	return t.exec(`INSERT INTO uploads (folder, name, owner, bytes) VALUES (?1, ?2, ?3, ?4)
		ON CONFLICT (folder, name) DO UPDATE SET owner = ?3, bytes = ?4`, upload.Folder, upload.Name, user, bytes)
}

// CopyUploads counts a folder's files once more, in another.
func (t Holdings) CopyUploads(from, to session.ID) error {
	return t.exec(`INSERT INTO uploads (folder, name, owner, bytes) SELECT CAST(?2 AS TEXT), name, owner, bytes FROM uploads WHERE folder = ?1`, from, to)
}

// RemoveUploads takes an empty name for all of a folder's.
func (t Holdings) RemoveUploads(upload Upload) error {
	return t.exec(`DELETE FROM uploads WHERE folder = ?1 AND ?2 IN ('', name)`, upload.Folder, upload.Name)
}
