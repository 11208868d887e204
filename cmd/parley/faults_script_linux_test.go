package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
)

// dice are a seeded source of chance for several goroutines.
type dice struct {
	mu     sync.Mutex
	source *rand.Rand
}

func newDice(seed, stream uint64) *dice { return &dice{source: rand.New(rand.NewPCG(seed, stream))} }

func (d *dice) roll(sides int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.source.IntN(sides)
}

func (d *dice) oneIn(n int) bool { return d.roll(n) == 0 }

func (d *dice) upTo(longest time.Duration) time.Duration {
	return time.Duration(d.roll(int(longest/time.Microsecond))) * time.Microsecond
}

func pick[T any](d *dice, choices ...T) T { return choices[d.roll(len(choices))] }

// query is a question of the fault run, such as "tool17". Its letters say how the model treats it.
type query string

const (
	plainQuestion = "plain"
	longQuestion  = "long" // is answered in several chunks
	slowQuestion  = "slow" // takes long enough for a preview
	toolQuestion  = "tool" // adds a line to the ledger
	fileQuestion  = "file" // has a file sent
	downQuestion  = "down" // is refused for as long as an outage lasts
	heldQuestion  = "held" // gets its answer only after the next kill
	lateQuestion  = "late" // mentions the bot only after an edit
	goneQuestion  = "gone" // is deleted at once, which may be too late
	taskQuestion  = "task" // starts a background task
	guestQuestion = "guest"
	// These two reach the model as quotations: a task's result, and a hook's text.
	foundQuestion = "found"
	hookQuestion  = "hook"
	// A command is answered by the gateway itself.
	commandQuestion = "command"

	ledger   = "ledger"
	taskTime = 200 * time.Millisecond
)

var (
	questionLine = regexp.MustCompile(`(?m)^(plain|long|slow|tool|file|down|held|late|gone|task|guest)\d+$|"(found|hook)\d+"`)
	// A mark is a word that only one part of one answer holds.
	markWord = regexp.MustCompile(`(plain|long|slow|tool|file|down|held|late|gone|task|guest|found|hook|command)\d+part\d+z`)
)

func (q query) is(kind string) bool { return strings.HasPrefix(string(q), kind) }

func (q query) mark(part int) string { return fmt.Sprintf("%spart%dz", q, part) }

// marks are those of the answer's text, in order. Part 0 is its tool call's.
func (q query) marks() []string {
	if q.is(longQuestion) {
		return []string{q.mark(1), q.mark(2), q.mark(3), q.mark(4)}
	}
	return []string{q.mark(1)}
}

// commandLine is refused in words that repeat the mark.
func (q query) commandLine() string { return "model " + q.mark(1) + "/any" }

// result is what the task of this question finds.
func (q query) result() query { return foundQuestion + q[len(taskQuestion):] }

func (q query) fileName() string { return q.mark(0) + ".txt" }

func (q query) call() (call llm.ToolCall, has bool) {
	if q.is(taskQuestion) {
		return llm.ToolCall{Name: "spawn_agent", Arguments: fmt.Sprintf(`{"task":%q,"background":true}`, q.mark(0))}, true
	}
	if q.is(fileQuestion) {
		return llm.ToolCall{Name: "send_file", Arguments: fmt.Sprintf(`{"path":%q}`, q.fileName())}, true
	}
	// The command lingers, so that a kill can come between its effect and its result.
	return llm.ToolCall{Name: "bash", Arguments: fmt.Sprintf(`{"command":"echo %s >> %s && sleep 0.1"}`, q.mark(0), ledger)}, q.is(toolQuestion)
}

func questionsIn(text string) (found []query) {
	for _, line := range questionLine.FindAllString(text, -1) {
		found = append(found, query(strings.Trim(line, `"`)))
	}
	return found
}

// openQuestions returns those that came after the model's last answer.
func openQuestions(request llmtest.Request) (open []query) {
	for _, message := range request.Messages {
		if message.Role == llm.User {
			open = append(open, questionsIn(message.Text)...)
		} else if message.Role == llm.Assistant && len(message.Calls) == 0 {
			open = nil
		}
	}
	return open
}

// taskOf returns the question whose task a sub-agent's request is about.
func taskOf(request llmtest.Request) (q query, isTask bool) {
	name, isTask := strings.CutSuffix(request.LastLine(), q.mark(0))
	return query(name), isTask
}

// soundReply goes by the request alone. So if the gateway forgets a call, the model makes it again.
func soundReply(request llmtest.Request) (reply llmtest.Reply) {
	if task, isTask := taskOf(request); isTask {
		return llmtest.Reply{Text: string(task.result()), Pause: taskTime}
	}
	open := openQuestions(request)
	for _, q := range open {
		call, has := q.call()
		if has && !slices.ContainsFunc(request.Messages, func(m llm.Message) bool {
			return slices.ContainsFunc(m.Calls, func(made llm.ToolCall) bool { return strings.Contains(made.Arguments, q.mark(0)) })
		}) {
			reply.Calls = append(reply.Calls, call)
		}
	}
	if len(reply.Calls) > 0 {
		return reply
	}
	for _, q := range open {
		reply.Text += strings.Join(q.marks(), strings.Repeat(" and so on", 150)+"\n\n") + "\n\n"
		if q.is(slowQuestion) {
			reply.Pause = 900 * time.Millisecond
		}
	}
	return reply
}

// spoiled returns a reply as a provider in trouble gives it.
func spoiled(reply llmtest.Reply, d *dice) llmtest.Reply {
	cut := reply
	cut.Text, cut.Cut = reply.Text[:len(reply.Text)/2], true
	return pick(d, cut, cut,
		llmtest.Reply{Raw: "data: {\"choices\":[{\"index\":0,\"del"},
		llmtest.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"1"}}},
		llmtest.Reply{Status: pick(d, http.StatusInternalServerError, http.StatusServiceUnavailable)})
}
