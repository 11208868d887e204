package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// A question ends in its number, as "@7?", and its answer is "Answer 7".
	questionMark  = "@"
	answerOpening = "Answer "

	updatesPerPoll = 100

	mention = "@bench_bot"
	// roomMembers is how many people take turns to write in a group.
	roomMembers = 200
)

// telegram is as much of the Bot API as a plain conversation needs. The double in channeltest checks
// and records every request, which would cost more than what is measured.
type telegram struct {
	// fail is told of an answer that comes twice, or in the wrong chat.
	fail func(error)
	// polled gets the time of a poll, if it has room.
	polled chan time.Time

	mu sync.Mutex
	// questions are all that were asked. The first has the update id 1.
	questions []question
	confirmed int
	arrived   chan struct{}
}

type question struct {
	chat     int
	batch    *batch
	answered bool
	// isChatter marks a message that is not for the bot, and so must get no answer.
	isChatter bool
}

func (q question) waitsIn(chat int) bool { return q.chat == chat && !q.answered && !q.isChatter }

// update returns the question as Telegram delivers it.
func (q question) update(id int) string {
	text, from, kind, entities := fmt.Sprintf("What about %s%d?", q.batch.subject+questionMark, id), q.chat, "private", ""
	if q.chat < 0 {
		from, kind = firstChat+id%roomMembers, "supergroup"
	}
	if q.isChatter {
		text = fmt.Sprintf("Remark %d, which is meant for the others in this room.", id)
	} else if q.chat < 0 {
		text, entities = mention+" "+text, fmt.Sprintf(`"entities":[{"type":"mention","offset":0,"length":%d}],`, len(mention))
	}
	return fmt.Sprintf(`{"update_id":%[1]d,"message":{"message_id":%[1]d,"date":%d,"text":%q,%s`+
		`"from":{"id":%d,"first_name":"Guest"},"chat":{"id":%d,"type":%q}}}`, id, q.batch.began.Unix(), text, entities, from, q.chat, kind)
}

// batch is questions that arrive together.
type batch struct {
	subject string
	began   time.Time
	open    int
	// ended gets the time of the last answer.
	ended chan time.Time
}

func newTelegram(fail func(error)) *telegram {
	return &telegram{fail: fail, polled: make(chan time.Time, 1), arrived: make(chan struct{})}
}

// ask puts a question in each of count chats, from the chat first onwards.
func (t *telegram) ask(subject string, first, count int) *batch {
	t.mu.Lock()
	defer t.mu.Unlock()
	b := &batch{subject: subject, began: time.Now(), open: count, ended: make(chan time.Time, 1)}
	for i := range count {
		t.questions = append(t.questions, question{chat: first + i, batch: b})
	}
	t.endPolls()
	return b
}

// chatter puts count messages that are not for the bot in a group.
func (t *telegram) chatter(chat, count int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	remark := question{chat: chat, batch: &batch{began: time.Now()}, isChatter: true}
	t.questions = append(t.questions, slices.Repeat([]question{remark}, count)...)
	t.endPolls()
}

func (t *telegram) endPolls() {
	close(t.arrived)
	t.arrived = make(chan struct{})
}

// parameters come as JSON from the relay, and as a form from Parley.
type parameters struct {
	Offset, Timeout int
	Chat            int `json:"chat_id"`
	Text            string
}

func parametersOf(r *http.Request) (p parameters) {
	if r.Header.Get("Content-Type") == "application/json" {
		_ = json.NewDecoder(r.Body).Decode(&p) // what is unreadable stays unanswered
		return p
	}
	number := func(name string) int {
		n, _ := strconv.Atoi(r.FormValue(name)) // absent is 0
		return n
	}
	return parameters{Offset: number("offset"), Timeout: number("timeout"), Chat: number("chat_id"), Text: r.FormValue("text")}
}

func (t *telegram) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	result, p := "true", parametersOf(r)
	switch path.Base(r.URL.Path) {
	case "getMe":
		result = `{"id":1,"is_bot":true,"first_name":"Bench","username":"bench_bot","can_read_all_group_messages":true}`
	case "getMyCommands":
		result = "[]"
	case "getUpdates":
		result = "[" + strings.Join(t.poll(r.Context(), p), ",") + "]"
	case "sendMessage", "editMessageText":
		t.receive(p)
		result = fmt.Sprintf(`{"message_id":1,"chat":{"id":%d,"type":"private"}}`, p.Chat)
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"ok":true,"result":%s}`, result)
}

func (t *telegram) poll(ctx context.Context, p parameters) []string {
	select {
	case t.polled <- time.Now():
	default:
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(p.Timeout)*time.Second)
	defer cancel()
	for {
		updates, arrived := t.updatesFrom(p.Offset)
		if len(updates) > 0 {
			return updates
		}
		select {
		case <-arrived:
		case <-ctx.Done():
			return nil
		}
	}
}

func (t *telegram) updatesFrom(offset int) (updates []string, arrived <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.confirmed = max(t.confirmed, offset-1)
	for i := t.confirmed; i < len(t.questions) && len(updates) < updatesPerPoll; i++ {
		updates = append(updates, t.questions[i].update(i+1))
	}
	return updates, t.arrived
}

func (t *telegram) receive(p parameters) {
	digits, isAnswer := strings.CutPrefix(p.Text, answerOpening)
	if !isAnswer {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	id, err := strconv.Atoi(digits)
	if err != nil || id < 1 || id > len(t.questions) || !t.questions[id-1].waitsIn(p.Chat) {
		t.fail(fmt.Errorf("chat %d got %q, which it was not waiting for", p.Chat, p.Text))
		return
	}
	asked := &t.questions[id-1]
	asked.answered = true
	if asked.batch.open--; asked.batch.open == 0 {
		asked.batch.ended <- time.Now()
	}
}

// unconfirmed counts the messages that have not been taken yet.
func (t *telegram) unconfirmed() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.questions) - t.confirmed
}
