package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"parley/agents/router/helpdesk"
	"parley/agents/router/history"
	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
)

// greet answers /start, which some apps send by themselves when someone opens a DM.
func greet(in *incoming) error {
	if greeting := in.For.Identity().Greeting; greeting != "" {
		in.tellText(greeting)
		return nil
	}
	return help(in)
}

// human sums up with what its sender writes after it, or else with what they last asked.
func human(ctx context.Context, in *incoming) (write, error) {
	call := helpdesk.Call{Agent: in.For, Asker: in.Who.Speaker, From: in.inPlace(), Summary: in.args()}
	if linker, links := in.Via.Channel.(channels.Linker); links && !in.isNative() {
		call.Link = linker.Link(in.Message.Place, in.Message.Space, in.Message.ID)
	} else if links {
		call.Link = linker.Link(in.Message.Place, in.Message.Space, "")
	}
	err := in.view(ctx, func() error {
		q, err := in.tx.Questions().Latest(in.Message.Place, in.Who.ID)
		if q.ID != 0 && time.Since(q.Time) < 24*time.Hour {
			call.Question, call.Link, call.Summary = q.ID, cmp.Or(q.Link, call.Link), cmp.Or(call.Summary, q.Text)
		} else if err == nil && call.Summary == "" {
			call.Summary, err = in.lastWords()
		}
		return err
	})
	return func(in *incoming) (err error) {
		if call.Ticket, err = in.ticketOf(in.Message.Sender.ID); err != nil {
			return err
		}
		switch refusal, err := in.router.desk.HandOver(in.tx, call); {
		case err != nil:
			return err
		case errors.Is(refusal, helpdesk.ErrNobody):
			return in.answer(phrases.NobodyToCall)
		case refusal != nil:
			in.refuse(in.text(phrases.CalledAlready))
			return nil
		}
		return in.answer(phrases.PersonCalled)
	}, err
}

// lastWords returns the sender's in the conversation.
func (in *incoming) lastWords() (string, error) {
	conversation, err := in.conversation()
	if err != nil {
		return "", err
	}
	events, err := in.tx.Sessions().Tail(conversation.Session)
	for _, event := range slices.Backward(events) {
		if message, is := event.Data.(session.UserMessage); is && message.Speaker.ID == in.Who.ID {
			return message.Text, err
		}
	}
	return "", err
}

// rateAnswer is what the buttons 👍 and 👎 run. A press gets no answer, which would be noise in a room.
func rateAnswer(in *incoming) error {
	number, word, _ := strings.Cut(in.args(), " ")
	id, _ := strconv.ParseInt(number, 10, 64) // no question has the id 0
	q, err := in.tx.Questions().Get(session.InputID(id))
	rating, here := state.Rating(word), in.Message.Place
	if err != nil || q.Place.Account != here.Account || q.Place.Chat != here.Chat || rating != state.Up && rating != state.Down {
		return err
	}
	if !in.Message.Command.Pressed {
		in.tell(phrases.Rated)
	}
	return in.tx.Questions().Rate(q.ID, in.Who.ID, rating)
}

// teach takes its text, or else the answer that it replies to. In a thread, where not every platform can
// reply, that is the last one by a person other than the asker.
func teach(in *incoming) (err error) {
	m := in.Message
	lesson := state.Lesson{Agent: in.For.ID(), AuthorID: in.Who.ID}
	lesson.Text, lesson.Author = in.args(), in.Who.Name
	inThread := m.Place.Thread != "" && !in.Via.Channel.Limits().ThreadsAreTopics && !m.Place.Direct
	var q state.Question
	if inThread {
		q, err = in.tx.Questions().First(m.Place)
	} else if m.Quoted != nil && !m.Place.Direct {
		q, err = in.quotedQuestion()
	}
	if err != nil {
		return err
	} else if lesson.Text == "" || !inThread {
		lesson.Question, lesson.AskerID = q.Text, q.Asker.ID
	}
	if lesson.Text == "" && m.Quoted != nil {
		lesson.Text = m.Quoted.Text
	} else if lesson.Text == "" && inThread {
		lesson.Text, err = history.LastAnswer(in.tx, in.Where.Home, q.Asker.ID)
	}
	if err != nil || lesson.Text == "" {
		return cmp.Or(err, in.answer(phrases.WhatToTeach, in.prefix()))
	}
	if stored, err := in.storeLesson(lesson); !stored {
		return err
	}
	return helpdesk.Close(in.tx, q.ID)
}

// quotedQuestion returns the one that /teach TEXT replies to, or that the message answers which a bare /teach replies to.
func (in *incoming) quotedQuestion() (state.Question, error) {
	m := in.Message
	if in.args() != "" {
		questions, err := in.tx.Questions().Holding(m.Place, m.Quoted.ID)
		return append(questions, state.Question{})[0], err
	} else if q, err := in.tx.Questions().AnsweredBy(m.Place, m.Quoted.ID); err != nil || q.ID != 0 {
		return q, err
	}
	answer, err := in.tx.History().Of(in.Where.Home, m.Quoted.ID)
	if err != nil || answer.ID == 0 { // then nothing tells when it was written
		return state.Question{}, err
	}
	return helpdesk.AnsweredIn(in.tx, m.Place, answer)
}

func (in *incoming) storeLesson(lesson state.Lesson) (stored bool, err error) {
	switch lesson, err = helpdesk.Teach(in.tx, lesson); {
	case errors.Is(err, helpdesk.ErrLessonLength):
		return false, in.answer(phrases.LessonTooLong, helpdesk.MaxLessonCharacters)
	case errors.Is(err, helpdesk.ErrTooManyLessons):
		return false, in.answer(phrases.TooManyTaught, helpdesk.MaxLessons)
	}
	shown, _ := phrases.Block(strings.TrimSpace(lesson.Question + "\n\n" + lesson.Text))
	in.tell(phrases.Taught, shown, in.prefix(), lesson.ID)
	return err == nil, err
}

func taught(ctx context.Context, in *incoming) (write, error) {
	fields := append(strings.Fields(in.args()), "", "")
	verb, id := strings.ToLower(fields[0]), fields[1]
	if verb != "remove" && verb != "edit" {
		return nil, in.view(ctx, func() error { return in.listLessons(strings.ToLower(in.args())) })
	}
	return func(in *incoming) error {
		lesson, err := in.tx.Lessons().Get(strings.ToUpper(strings.Trim(id, "`")))
		switch {
		case errors.Is(err, state.ErrNotFound), err == nil && lesson.Agent != in.For.ID():
			return in.answer(phrases.NoSuchLesson, in.prefix())
		case err != nil:
			return err
		case verb == "remove":
			in.tell(phrases.LessonRemoved)
			return in.tx.Lessons().Remove(lesson.ID)
		}
		_, lesson.Text, _ = strings.Cut(in.args()[len(verb):], id)
		if lesson.Author, lesson.AuthorID = in.Who.Name, in.Who.ID; strings.TrimSpace(lesson.Text) == "" {
			return in.tellUsage()
		}
		_, err = in.storeLesson(lesson)
		return err
	}, nil
}

func (in *incoming) listLessons(wanted string) error {
	const shown = 15
	lessons, err := in.tx.Lessons().Of(in.For.ID())
	lessons = slices.DeleteFunc(lessons, func(l state.Lesson) bool { return !strings.Contains(strings.ToLower(l.Question+" "+l.Text), wanted) })
	if err != nil || len(lessons) == 0 {
		return cmp.Or(err, in.answer(phrases.NothingTaught, in.prefix()))
	}
	var lines []string
	for _, l := range lessons[:min(len(lessons), shown)] {
		lines = append(lines, fmt.Sprintf("`%s` %s, %s: %s", l.ID, l.Time.In(in.router.setup.Timezone).Format(time.DateOnly), phrases.Inline(l.Author), phrases.Inline(l.Text)))
	}
	return in.answer(phrases.Lessons, len(lines), len(lessons), phrases.List(lines), in.prefix())
}
