package store

import (
	"time"

	"parley/agents/router/state"
	"parley/agents/session"
)

type approvals struct{ tx }

func (t approvals) Add(a state.Approval) error {
	return t.exec(`INSERT INTO approvals (id, session, expires, data) VALUES (?, ?, ?, ?)`, a.ID, a.Session, a.Expires.UnixMilli(), jsonColumn{a})
}

func (t approvals) List() ([]state.Approval, error) {
	return all(t.tx, document[state.Approval], `SELECT data FROM approvals ORDER BY expires`)
}

func (t approvals) Of(id session.ID) ([]state.Approval, error) {
	t.lockSession(id)
	return all(t.tx, document[state.Approval], `SELECT data FROM approvals WHERE session = ?`, id)
}

// Remove lets only one of those who decide at once use an approval up. The others run again, and find it gone.
func (t approvals) Remove(a state.Approval) error {
	t.lockSession(a.Session)
	return t.require(errOvertaken, `DELETE FROM approvals WHERE id = ?`, a.ID)
}

type standing struct{ tx }

func (t standing) Add(a state.StandingApproval) error {
	// No unique index does this, since Postgres takes no long arguments into one.
	if err := t.exec(`DELETE FROM standing_approvals WHERE id = ? OR agent = ? AND tool = ? AND arguments = ? AND workspace IN (?, '')`,
		a.ID, a.Agent, a.Tool, a.Arguments, a.Workspace); err != nil {
		return err
	}
	return t.exec(`INSERT INTO standing_approvals (id, agent, tool, arguments, workspace, approver, since) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		a.ID, a.Agent, a.Tool, a.Arguments, a.Workspace, a.By, a.Since.UnixMilli())
}

func (t standing) Has(a state.StandingApproval) (bool, error) {
	return one(t.tx, column[bool], `SELECT EXISTS (SELECT 1 FROM standing_approvals WHERE workspace = ? AND agent = ? AND tool = ? AND arguments = ?)`,
		a.Workspace, a.Agent, a.Tool, a.Arguments)
}

func (t standing) HasIn(workspace, except string) (bool, error) {
	return one(t.tx, column[bool], `SELECT EXISTS (SELECT 1 FROM standing_approvals WHERE workspace = ? AND approver != ?)`, workspace, except)
}

func (t standing) Lapse(workspace, except string) error {
	return t.exec(`UPDATE standing_approvals SET workspace = '' WHERE workspace = ? AND approver != ?`, workspace, except)
}

func (t standing) List() ([]state.StandingApproval, error) {
	return all(t.tx, func(r row) (a state.StandingApproval, err error) {
		var since int64
		err = r.Scan(&a.ID, &a.Agent, &a.Tool, &a.Arguments, &a.Workspace, &a.By, &since)
		a.Since = time.UnixMilli(since)
		return a, err
	}, `SELECT id, agent, tool, arguments, workspace, approver, since FROM standing_approvals ORDER BY since`)
}

func (t standing) Remove(id string) error {
	return t.exec(`DELETE FROM standing_approvals WHERE id = ?`, id)
}
