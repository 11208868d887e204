package helpdesk

import (
	"crypto/rand"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"parley/agents/router/state"
)

// The bounds of what an agent is taught. More belongs in its documents.
const (
	MaxLessons          = 2000
	MaxLessonCharacters = 2000
	maxLessonQuestion   = 300
)

// Why a lesson is refused.
var (
	ErrLessonLength   = errors.New("a lesson has 1 to 2000 characters")
	ErrTooManyLessons = errors.New("the agent has 2000 lessons already; remove some, or move them into its documents")
)

// Teach stores a lesson, or changes the one with its ID, and returns it as it is stored.
func Teach(tx Tx, lesson state.Lesson) (state.Lesson, error) {
	lesson.Text, lesson.Time = strings.TrimSpace(lesson.Text), time.Now()
	question := []rune(strings.Join(strings.Fields(lesson.Question), " "))
	lesson.Question = string(question[:min(len(question), maxLessonQuestion)])
	if length := utf8.RuneCountInString(lesson.Text); length == 0 || length > MaxLessonCharacters {
		return lesson, ErrLessonLength
	}
	if lesson.ID == "" {
		if count, _, err := tx.Lessons().Revision(lesson.Agent); err != nil {
			return lesson, err
		} else if count >= MaxLessons {
			return lesson, ErrTooManyLessons
		}
		lesson.ID = rand.Text()[:8]
	}
	return lesson, tx.Lessons().Put(lesson)
}

// Forget removes a person's questions and ratings. Lessons are the team's, and only lose the person's name and question.
func Forget(tx Tx, person string) error {
	lessons, err := tx.Lessons().Naming(person)
	for i := 0; i < len(lessons) && err == nil; i++ {
		lesson := lessons[i]
		if lesson.AuthorID == person {
			lesson.Author, lesson.AuthorID = "", ""
		}
		if lesson.AskerID == person {
			lesson.Question, lesson.AskerID = "", ""
		}
		err = tx.Lessons().Put(lesson)
	}
	return errors.Join(err, tx.Questions().RemoveFrom(person))
}
