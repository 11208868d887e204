package operator

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"parley/agents/knowledge"
	"parley/agents/router/helpdesk"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/internal/store"
	"parley/internal/web/route"
)

const reviewedDays, mostReviewedDays = 30, 3650

type review struct {
	Week      weekOfQuestions  `json:"week"`
	Questions []helpdesk.Entry `json:"questions"`
	// More counts the older ones that are left out. No open one is.
	More int `json:"more"`
}

type weekOfQuestions struct {
	Asked int `json:"asked"`
	// Answered leaves out those with a 👎.
	Answered int          `json:"answered"`
	Cost     state.Amount `json:"cost"`
}

func (a api) review(r *http.Request) ([]helpdesk.Entry, error) {
	days, err := count(r, "days", reviewedDays, mostReviewedDays)
	if err != nil {
		return nil, err
	}
	return store.Read(r.Context(), a.Store, func(tx store.Tx) ([]helpdesk.Entry, error) {
		return helpdesk.Review(tx, time.Now().AddDate(0, 0, -days))
	})
}

func (a api) questions(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	limit, err := count(r, "limit", usualRows, helpdesk.MaxReviewed)
	if err != nil {
		return err
	}
	entries, err := a.review(r)
	if err != nil {
		return err
	}
	answer := review{Questions: []helpdesk.Entry{}}
	for i, e := range entries {
		if week := &answer.Week; time.Since(e.Time) < 7*24*time.Hour {
			if week.Asked, week.Cost = week.Asked+1, week.Cost.Plus(e.Cost); e.Outcome == state.Answered && e.Rating != state.Down {
				week.Answered++
			}
		}
		if i < limit || e.Open {
			answer.Questions = append(answer.Questions, e)
		}
	}
	answer.More = len(entries) - len(answer.Questions)
	return route.Respond(w, http.StatusOK, answer)
}

func (a api) exportQuestions(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	entries, err := a.review(r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="questions.csv"`)
	_ = helpdesk.Export(w, entries, a.Config().Timezone) // the client has left
	return nil
}

type lessonRequest struct {
	Agent string `json:"agent"`
	// Question and Text stay as they are if they are left out.
	Question *string `json:"question"`
	Text     *string `json:"text"`
	// Closes are the questions that it answers.
	Closes []session.InputID `json:"closes"`
}

func (a api) closeQuestions(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	var body lessonRequest
	if err := route.Decode(r, &body); err != nil {
		return err
	}
	if err := a.Store.Update(r.Context(), func(tx store.Tx) error { return helpdesk.Close(tx, body.closes()...) }); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (l lessonRequest) closes() []session.InputID { return l.Closes[:min(len(l.Closes), maxRows)] }

type taught struct {
	Sources []knowledge.Status `json:"sources"`
	Lessons []state.Lesson     `json:"lessons"`
}

func (a api) knowledge(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	sources, err := a.Knowledge.All(a.Config()).Status(r.Context())
	if err != nil {
		return err
	}
	lessons, err := store.Read(r.Context(), a.Store, func(tx store.Tx) ([]state.Lesson, error) { return tx.Lessons().All() })
	if err != nil {
		return err
	}
	return route.Respond(w, http.StatusOK, taught{append([]knowledge.Status{}, sources...), append([]state.Lesson{}, lessons...)})
}

// teach adds a lesson, or changes the one that the path names.
func (a api) teach(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	var body lessonRequest
	if err := route.Decode(r, &body); err != nil {
		return err
	}
	agents := a.Setup().Agents
	lesson := state.Lesson{Agent: cmp.Or(body.Agent, agents.Default)}
	if _, known := agents.Load(lesson.Agent); !known && r.PathValue("id") == "" {
		return route.Error(http.StatusUnprocessableEntity, "there is no such agent")
	}
	err := a.Store.Update(r.Context(), func(tx store.Tx) (err error) {
		if id := r.PathValue("id"); id != "" {
			lesson, err = tx.Lessons().Get(id)
		} else if len(body.Closes) > 0 {
			var first state.Question
			first, err = tx.Questions().Get(body.Closes[0])
			lesson.AskerID = first.Asker.ID
		}
		lesson.Question, lesson.Text = *cmp.Or(body.Question, &lesson.Question), *cmp.Or(body.Text, &lesson.Text)
		if lesson.Author, lesson.AuthorID = "the operator", ""; err == nil {
			lesson, err = helpdesk.Teach(tx, lesson)
		}
		return cmp.Or(err, helpdesk.Close(tx, body.closes()...))
	})
	if err != nil {
		return lessonError(err)
	}
	return route.Respond(w, http.StatusOK, lesson)
}

func (a api) removeLesson(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	if err := a.Store.Update(r.Context(), func(tx store.Tx) error { return tx.Lessons().Remove(r.PathValue("id")) }); err != nil {
		return lessonError(err)
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func lessonError(err error) error {
	switch {
	case errors.Is(err, state.ErrNotFound):
		return route.Error(http.StatusNotFound, "there is no such lesson")
	case errors.Is(err, helpdesk.ErrLessonLength), errors.Is(err, helpdesk.ErrTooManyLessons):
		return route.Error(http.StatusUnprocessableEntity, "%v", err)
	}
	return err
}
