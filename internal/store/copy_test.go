package store

import (
	"errors"
	"fmt"
	"testing"

	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
)

func TestBothSchemasHaveTheSameColumns(t *testing.T) {
	inSQLite, err := all(tx{sql: open(t, newPath(t)).readers}, column[string], `SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite_%' AND t.name NOT LIKE 'goose_%' ORDER BY 1`)
	must(t, err)
	got(all(tx{sql: postgresOpener(t).must(t).readers}, column[string], `SELECT table_name || '.' || column_name FROM information_schema.columns
		WHERE table_schema = 'public' AND table_name !~ '^(river|goose|node)_|session_owners' ORDER BY 1`)).is(checker{t: t}, inSQLite)
}

const copiedEvents = rowsAtOnce + 1

func filledSQLite(t *testing.T) (path string) {
	path = newPath(t)
	source := open(t, path)
	must(t, source.Update(t.Context(), func(tx Tx) error {
		var events []session.Event
		for seq := range int64(copiedEvents) {
			events = append(events, session.Event{Seq: seq + 1, Time: noon, Data: session.UserMessage{Text: fmt.Sprint("\x00é", seq)}})
		}
		return errors.Join(
			tx.Sessions().Add(state.Session{ID: "s", Place: channels.Place{Account: bot, Chat: "D1", Direct: true}}), tx.Sessions().Append("s", events),
			tx.Inbox().Add(state.Item{Session: "s"}), tx.Inbox().Remove(1), addPerson("p")(tx),
			tx.Outbox().Add(state.Outgoing{Reply: channels.Reply{Key: "k", File: &channels.File{Content: []byte{0, 255}}}}),
			tx.Outbox().Add(state.Outgoing{Reply: channels.Reply{Key: "empty", File: &channels.File{Content: []byte{}}}}),
			tx.Spending().Charge(state.Payer{}, state.Amount{USD: 0.1}, 0), tx.Jobs().Put(state.Job{ID: "j"}), tx.Runs().Add(state.Run{Job: "j"}))
	}))
	return path
}

func connectTo(t *testing.T, url string) *Store {
	return opener(func() (*Store, error) { return OpenPostgres(t.Context(), url) }).must(t)
}

func TestACopyGoesOnWhereSQLiteEnded(t *testing.T) {
	path, url, c := filledSQLite(t), newPostgres(t), checker{t: t}
	var reports []Progress
	must(t, Copy{Path: path, URL: url, Report: func(p Progress) {
		if p.Table == "events" {
			reports = append(reports, p)
		}
	}}.Run(t.Context()))
	source, target := open(t, path), connectTo(t, url)
	got(reports, nil).is(c, []Progress{{"events", rowsAtOnce, copiedEvents, false}, {"events", copiedEvents, copiedEvents, true}})
	events, err := Read(t.Context(), source, func(tx Tx) ([]session.Event, error) { return tx.Sessions().Events("s") })
	must(t, err)
	must(t, target.Update(t.Context(), func(tx Tx) error {
		got(tx.Sessions().Events("s")).is(c, events)
		c.do(tx.Inbox().Add(state.Item{Session: "s"}), addPerson("q")(tx), tx.Sessions().Add(state.Session{ID: "t", Place: room}))
		known(checker{tx, t}, noon).is(c, []string{"D1", "C1"})
		pluck(got(tx.Inbox().Of("s")), func(item state.Item) session.InputID { return item.Input.ID }).is(c, []session.InputID{2})
		pluck(got(tx.People().List()), func(p state.Person) string { return p.ID }).is(c, []string{"p", "q"})
		return nil
	}))
}

func TestACopyThatFailsLeavesNothing(t *testing.T) {
	for name, damage := range map[string]string{
		"the target is in use": `INSERT INTO jobs (id, origin, maker, data) VALUES ('x', '', '', '{}')`,
		"a row is changed on its way": `CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.usd = 0.2; RETURN NEW; END';
			CREATE TRIGGER spoil BEFORE INSERT ON spending FOR EACH ROW EXECUTE FUNCTION spoil()`,
	} {
		url := newPostgres(t)
		target := connectTo(t, url)
		_, err := target.postgres.pool.Exec(t.Context(), damage)
		must(t, err)
		if (Copy{Path: filledSQLite(t), URL: url}).Run(t.Context()) == nil || countPeople(t, target) > 0 {
			t.Errorf("%s: the copy passed, or left %d people", name, countPeople(t, target))
		}
	}
}
