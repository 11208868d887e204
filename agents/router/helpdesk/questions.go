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
		// "Can you help with this?" has its subject in the message that it replies to.
		if pointedTo := source.Use == state.RepliedTo || source.Use == state.BeginsThread; pointedTo && !source.ByUs && len(words.Keywords(item.Input.Text)) < 3 {
			parts = append(parts, source.Text)
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

// NewQuestion returns the zero Question for small talk, and for a DM that the operator is not to see.
func NewQuestion(agent setup.Agent, via channels.Channel, item state.Item, text string) (q state.Question) {
	direct := item.ReplyTo.Direct || item.ReplyTo.Chat == ""
	if direct && !agent.Questions.IncludeDirect || len(words.Keywords(text)) == 0 {
		return q
	}
	q = state.Question{
		ID: item.Input.ID, Agent: agent.ID(), Session: item.Session, Asker: item.Input.Speaker, Time: item.Input.Time,
		Place: item.ReplyTo.Place, Space: item.Space, Text: session.Clip(text, maxQuestionBytes), Outcome: state.Unfinished,
	}
	q.MessageID, q.Link = firstMessage(item), LinkTo(via, item)
	return q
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
		q.Sources = append([]knowledge.Page{}, q.Sources...)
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

// overlap takes sorted keywords.
func overlap(a, b []string) bool {
	shared, fewer, more := 0, min(len(a), len(b)), max(len(a), len(b))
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
	return 2*shared > fewer && 4*shared >= more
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
