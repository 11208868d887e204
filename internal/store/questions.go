package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
)

type questions struct{ tx }

// A tie counts as a 👎, which deserves a look.
const selectQuestions = `SELECT data, coalesce(
	(SELECT rating FROM ratings WHERE question = questions.id AND person = questions.asker),
	(SELECT rating FROM ratings WHERE question = questions.id GROUP BY rating ORDER BY count(*) DESC, rating LIMIT 1), '') FROM questions `

func scanQuestion(r row) (q state.Question, err error) {
	var rating state.Rating
	err = r.Scan(jsonColumn{&q}, &rating)
	q.Rating = rating
	return q, err
}

// chatKey names a chat among all accounts'.
func chatKey(p channels.Place) string { return p.Account.String() + " " + p.Chat }

func (t questions) Put(q state.Question) error {
	err := t.exec(`INSERT INTO questions (id, session, asker, chat, thread, at, data) VALUES (?, nullif(?, ''), ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET data = excluded.data`,
		q.ID, q.Session, q.Asker.ID, chatKey(q.Place), q.Place.Thread, q.Time.UnixMilli(), jsonColumn{q})
	for i := 0; i < len(q.Lines) && err == nil; i++ {
		err = t.exec(`INSERT INTO question_lines (chat, message, question) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, chatKey(q.Place), q.Lines[i].MessageID, q.ID)
	}
	return err
}

func (t questions) lockQuestion(q state.Question) bool { return lockRow(t.tx, "questions", q.ID) }

// find locks what it finds.
func (t questions) find(query string, args ...any) ([]state.Question, error) {
	return allLocked(t.tx, t.lockQuestion, scanQuestion, query, args...)
}

func (t questions) Get(id session.InputID) (state.Question, error) {
	t.lockQuestion(state.Question{ID: id})
	return orZero(first(t.find(selectQuestions+`WHERE id = ?`, id)))
}

func (t questions) First(thread channels.Place) (state.Question, error) {
	return orZero(first(t.find(selectQuestions+`WHERE chat = ? AND thread = ? ORDER BY at, id LIMIT 1`, chatKey(thread), thread.Thread)))
}

func (t questions) Latest(place channels.Place, asker string) (state.Question, error) {
	return orZero(first(t.find(selectQuestions+`WHERE asker = ? AND chat = ? AND ?3 IN ('', thread) ORDER BY at DESC, id DESC LIMIT 1`, asker, chatKey(place), place.Thread)))
}

func (t questions) AnsweredBy(chat channels.Place, messageID string) (state.Question, error) {
	return orZero(first(t.find(selectQuestions+`WHERE id = (SELECT question FROM answers WHERE chat = ? AND message = ?)`, chatKey(chat), messageID)))
}

func (t questions) Holding(chat channels.Place, messageID string) ([]state.Question, error) {
	return t.find(selectQuestions+`WHERE id IN (SELECT question FROM question_lines WHERE chat = ? AND message = ?) ORDER BY id`, chatKey(chat), messageID)
}

func (t questions) Between(chat channels.Place, since, until time.Time, limit int) ([]state.Question, error) {
	return all(t.long(), scanQuestion, selectQuestions+`WHERE chat = ? AND at >= ? AND at <= ? ORDER BY at DESC, id DESC LIMIT ?`, chatKey(chat), since.UnixMilli(), until.UnixMilli(), limit)
}

func (t questions) Since(since time.Time, limit int) ([]state.Question, error) {
	return all(t.long(), scanQuestion, selectQuestions+`WHERE at >= ? ORDER BY at DESC, id DESC LIMIT ?`, since.UnixMilli(), limit)
}

func (t questions) Rate(id session.InputID, person string, rating state.Rating) error {
	return t.exec(`INSERT INTO ratings (question, person, rating) SELECT id, CAST(? AS TEXT), CAST(? AS TEXT) FROM questions WHERE id = ?
		ON CONFLICT (question, person) DO UPDATE SET rating = excluded.rating`, person, rating, id)
}

func (t questions) Unrate(id session.InputID, person string, rating state.Rating) error {
	return t.exec(`DELETE FROM ratings WHERE question = ? AND person = ? AND rating = ?`, id, person, rating)
}

func (t questions) Remove(id session.InputID) error {
	return t.exec(`DELETE FROM questions WHERE id = ?`, id)
}

func (t questions) RemoveFrom(person string) error {
	t.after.erased = true
	return errors.Join(t.exec(`DELETE FROM questions WHERE asker = ?`, person), t.exec(`DELETE FROM ratings WHERE person = ?`, person))
}

func (t questions) RemoveBefore(before time.Time) (bool, error) {
	removed, err := t.change(`DELETE FROM questions WHERE id IN (SELECT id FROM questions WHERE at < ? LIMIT ?)`, before.UnixMilli(), pruneStep)
	t.after.erased = t.after.erased || removed
	return removed, err
}

type lessons struct{ tx }

func (t lessons) Put(l state.Lesson) error {
	return t.exec(`INSERT INTO lessons (id, agent, author, asker, at, changed, data) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
		ON CONFLICT (id) DO UPDATE SET author = ?3, asker = ?4, at = ?5, changed = ?6, data = ?7`,
		l.ID, l.Agent, l.AuthorID, l.AskerID, l.Time.UnixMilli(), time.Now().UnixMicro()%(1<<40), jsonColumn{l})
}

func (t lessons) Get(id string) (state.Lesson, error) {
	lockRow(t.tx, "lessons", id)
	return one(t.tx, document[state.Lesson], `SELECT data FROM lessons WHERE id = ?`, id)
}

func (t lessons) Of(agent string) ([]state.Lesson, error) {
	return all(t.long(), document[state.Lesson], `SELECT data FROM lessons WHERE agent = ? ORDER BY at DESC, id`, agent)
}

func (t lessons) All() ([]state.Lesson, error) {
	return all(t.long(), document[state.Lesson], `SELECT data FROM lessons ORDER BY at DESC, id`)
}

func (t lessons) Naming(person string) ([]state.Lesson, error) {
	return allLocked(t.tx, func(l state.Lesson) bool { return lockRow(t.tx, "lessons", l.ID) }, document[state.Lesson],
		`SELECT data FROM lessons WHERE author = ?1 UNION SELECT data FROM lessons WHERE asker = ?1`, person)
}

// Revision sums the moments of the last changes, so it needs no clocks that agree.
func (t lessons) Revision(agent string) (count int, revision string, err error) {
	t.lock("lessons", agent)
	sum, err := one(t.tx, func(r row) (sum int64, err error) {
		err = r.Scan(&count, &sum)
		return sum, err
	}, `SELECT count(*), CAST(coalesce(sum(changed), 0) AS BIGINT) FROM lessons WHERE agent = ?`, agent)
	if count > 0 {
		revision = fmt.Sprint(count, " ", sum)
	}
	return count, revision, err
}

func (t lessons) Remove(id string) error {
	return orNotFound(t.change(`DELETE FROM lessons WHERE id = ?`, id))
}

// CopyLessons gives a trial's store what the real agents have been taught.
func (s *Store) CopyLessons(ctx context.Context, from *Store) error {
	taught, err := Read(ctx, from, func(tx Tx) ([]state.Lesson, error) { return tx.Lessons().All() })
	if err != nil {
		return err
	}
	return s.Update(ctx, func(tx Tx) (err error) {
		for _, lesson := range taught {
			err = errors.Join(err, tx.Lessons().Put(lesson))
		}
		return err
	})
}
