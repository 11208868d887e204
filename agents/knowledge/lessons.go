package knowledge

import (
	"cmp"
	"time"

	"parley/agents/knowledge/internal/index"
)

// Lesson is something that a person has taught an agent. It ranks above the sources.
type Lesson struct {
	ID string `json:"id"`
	// Question is the one that Text answers, if that is known.
	Question string    `json:"question,omitempty"`
	Text     string    `json:"text"`
	Author   string    `json:"author"`
	Time     time.Time `json:"time"`
}

// Lessons are an agent's. The zero value is none.
type Lessons struct {
	// Revision is another whenever they are, and Load is called only then.
	Revision string
	Load     func() ([]Lesson, error)
}

func (l Lesson) whole() string {
	if l.Question == "" {
		return l.Text
	}
	return "Question: " + l.Question + "\nAnswer: " + l.Text
}

func (l Lesson) credit() string {
	return cmp.Or(l.Author, "a member") + " on " + l.Time.Format(time.DateOnly)
}

// taught is the index of one revision, with the lessons under their paths.
type taught struct {
	revision string
	segment  *index.Segment
	lessons  map[string]Lesson
}

func (b *Base) learn(lessons Lessons) (*taught, error) {
	if lessons.Revision == "" {
		return nil, nil
	} else if known := b.taught.Load(); known != nil && known.revision == lessons.Revision {
		return known, nil
	}
	all, err := lessons.Load()
	if err != nil {
		return nil, err
	}
	t := &taught{revision: lessons.Revision, lessons: map[string]Lesson{}}
	if t.segment, err = index.InMemory(func(builder *index.Builder) error {
		for _, lesson := range all {
			page := index.Page{Path: "lesson-" + lesson.ID, Title: lesson.Question}
			t.lessons[page.Path] = lesson
			if err := builder.Add(page, []index.Passage{{Text: lesson.Text}}); err != nil {
				return err
			}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	b.taught.Store(t)
	return t, nil
}
