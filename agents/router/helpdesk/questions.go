package helpdesk

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"parley/agents/knowledge"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/internal/words"
)

const maxQuestionBytes, maxAnswerBytes = 4 << 10, 8 << 10

// Query returns what an item asks about: its own words, and the message of someone else's that it points to.
func Query(item state.Item) string {
	parts := []string{item.Input.Text}
	for _, source := range item.Sources {
		if isSubject(item, source) {
			parts = append(parts, source.Text)
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

// isSubject holds for the message that one such as "Can you help with this?" replies to.
func isSubject(item state.Item, source state.Remark) bool {
	return (source.Use == state.RepliedTo || source.Use == state.BeginsThread) && !source.ByUs && len(words.Keywords(item.Input.Text)) < 3
}

// NewQuestion returns the zero Question for small talk, and for a DM that the operator is not to see.
// It keeps only the asker's own words, since nobody else could erase theirs from it.
func NewQuestion(agent setup.Agent, via channels.Channel, item state.Item, query string) (q state.Question) {
	direct := item.ReplyTo.Direct || item.ReplyTo.Chat == ""
	if direct && !agent.Questions.IncludeDirect || len(words.Keywords(query)) == 0 {
		return q
	}
	q = state.Question{
		ID: item.Input.ID, Agent: agent.ID(), Session: item.Session, Asker: item.Input.Speaker, Time: item.Input.Time,
		Place: item.ReplyTo.Place, Space: item.Space, Text: session.Clip(item.Input.Text, maxQuestionBytes), Outcome: state.Unfinished,
	}
	q.MessageID, q.Link = firstMessage(item), LinkTo(via, item)
	for _, source := range item.Sources {
		if source.Use == state.Asks || isSubject(item, source) && source.Sender.ID == q.Asker.ID {
			q.Lines = append(q.Lines, state.Remark{MessageID: source.MessageID, Edited: source.Edited, Lead: source.Lead, Text: session.Clip(source.Text, maxQuestionBytes)})
			q.Text = textOf(q.Lines)
		}
	}
	if q.Text == "" {
		return state.Question{}
	}
	return q
}

func textOf(lines []state.Remark) string {
	var texts []string
	for _, line := range lines {
		texts = append(texts, line.Lead+line.Text)
	}
	return session.Clip(strings.TrimSpace(strings.Join(texts, "\n")), maxQuestionBytes)
}

// Revise gives questions the new text of an edited message, and removes those of which a line is deleted.
func Revise(tx Tx, m channels.Message) error {
	questions, err := tx.Questions().Holding(m.Place, m.ID)
	for i := 0; i < len(questions) && err == nil; i++ {
		q := questions[i]
		for j, line := range q.Lines {
			if line.MessageID == m.ID && !m.Edited.Before(line.Edited) { // an older version may be delivered late
				q.Lines[j] = state.Remark{MessageID: m.ID, Edited: m.Edited, Text: session.Clip(m.Text, maxQuestionBytes)}
			}
		}
		if q.Text = textOf(q.Lines); m.Deleted || q.Text == "" {
			err = tx.Questions().Remove(q.ID)
		} else {
			err = tx.Questions().Put(q)
		}
	}
	return err
}

// AnsweredIn returns the question that a message outside a thread answers, or the zero Question if that is not clear.
// What a message replies to is not kept, so it is the one of the day before that shares the most keywords with it,
// or else the only one of the hour before.
func AnsweredIn(tx Tx, place channels.Place, answer state.Line) (best state.Question, err error) {
	const lookedAt, clocksDiffer = 50, 2 * time.Second
	questions, err := tx.Questions().Between(place, answer.Time.Add(-24*time.Hour), answer.Time.Add(clocksDiffer), lookedAt)
	keywords, most := words.Keywords(answer.Text), 0
	for _, q := range questions {
		if q.Closed || q.Asker.ID == answer.Sender.ID || q.Place.Thread != place.Thread && q.Place.Thread != q.MessageID {
			continue
		}
		score := 2 * countShared(keywords, words.Keywords(q.Text))
		if answer.Time.Sub(q.Time) < time.Hour {
			score++
		}
		if score > most {
			best, most = q, score
		} else if score == most {
			best = state.Question{}
		}
	}
	return best, err
}

func firstMessage(item state.Item) string {
	if at := slices.IndexFunc(item.Sources, func(source state.Remark) bool { return source.Use == state.Asks }); at >= 0 {
		return item.Sources[at].MessageID
	}
	return ""
}

// LinkTo returns the address of an item's message, or "".
func LinkTo(via channels.Channel, item state.Item) string {
	linker, links := via.(channels.Linker)
	if !links {
		return ""
	}
	place := item.ReplyTo.Place
	place.Thread = item.Room.Place.Thread
	return linker.Link(place, item.Space, firstMessage(item))
}

// Ending is how a question's turn has ended.
type Ending struct {
	// Answer is empty if the model chose to say nothing, or Failed.
	Answer  string
	Failed  bool
	Sources []knowledge.Page
	Cost    state.Amount
}

// End records that, and reports whether the question is listed.
func End(tx Tx, id session.InputID, e Ending) (listed bool, err error) {
	q, err := tx.Questions().Get(id)
	if err != nil || q.ID == 0 {
		return false, err
	}
	q.Answer = session.Clip(strings.TrimSpace(q.Answer+"\n\n"+e.Answer), maxAnswerBytes)
	q.Sources, q.Cost = withPages(q.Sources, e.Sources...), q.Cost.Plus(e.Cost)
	switch {
	case q.Outcome == state.HandedOver, e.Failed:
	case q.Answer == "" && !words.IsQuestion(q.Text):
		return false, tx.Questions().Remove(id)
	case q.Answer == "" || len(q.Sources) == 0:
		q.Outcome = state.NothingFound
	default:
		q.Outcome = state.Answered
	}
	return true, tx.Questions().Put(q)
}

// PassOver lists a message for which nothing was found, if it seems to have asked for something.
func PassOver(tx Tx, q state.Question, opensPost bool) error {
	if q.ID == 0 || !opensPost && !words.IsQuestion(q.Text) {
		return nil
	}
	q.Session, q.Outcome = "", state.NothingFound
	return tx.Questions().Put(q)
}

// Entry is a question as the operator reviews it.
type Entry struct {
	state.Question
	// Open says that it needs a person's attention.
	Open bool `json:"open"`
	// Group is the same for open questions that are alike, and lower for a larger group. It is 0 for the others.
	Group int `json:"group,omitempty"`
}

// MaxReviewed is how many of the newest questions a review has.
const MaxReviewed = 5000

// Review returns the questions since a moment, the newest first.
func Review(tx Tx, since time.Time) ([]Entry, error) {
	questions, err := tx.Questions().Since(since, MaxReviewed)
	entries := make([]Entry, len(questions))
	for i, q := range questions {
		q.Sources, q.Lines = append([]knowledge.Page{}, q.Sources...), nil
		entries[i] = Entry{Question: q, Open: !q.Closed && (q.Outcome == state.NothingFound || q.Outcome == state.HandedOver || q.Rating == state.Down)}
	}
	group(entries)
	return entries, err
}

// group puts each open question with the first that shares most of its keywords.
func group(entries []Entry) {
	type alike struct {
		agent    string
		keywords []string
		members  []*Entry
	}
	var groups []*alike
	for i := range entries {
		if !entries[i].Open {
			continue
		}
		next := &alike{agent: entries[i].Agent, keywords: words.Keywords(entries[i].Text)}
		at := slices.IndexFunc(groups, func(g *alike) bool { return g.agent == next.agent && overlap(g.keywords, next.keywords) })
		if at < 0 {
			at, groups = len(groups), append(groups, next)
		}
		groups[at].members = append(groups[at].members, &entries[i])
	}
	slices.SortStableFunc(groups, func(a, b *alike) int { return cmp.Compare(len(b.members), len(a.members)) })
	for i, g := range groups {
		for _, member := range g.members {
			member.Group = i + 1
		}
	}
}

func overlap(a, b []string) bool {
	shared := countShared(a, b)
	return 2*shared > min(len(a), len(b)) && 4*shared >= max(len(a), len(b))
}

// countShared takes sorted keywords.
func countShared(a, b []string) (shared int) {
	for len(a) > 0 && len(b) > 0 {
		switch order := strings.Compare(a[0], b[0]); {
		case order < 0:
			a = a[1:]
		case order > 0:
			b = b[1:]
		default:
			shared, a, b = shared+1, a[1:], b[1:]
		}
	}
	return shared
}

// Close takes questions off the open list.
func Close(tx Tx, ids ...session.InputID) error {
	for _, id := range ids {
		q, err := tx.Questions().Get(id)
		if q.Closed = true; q.ID != 0 {
			err = tx.Questions().Put(q)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
