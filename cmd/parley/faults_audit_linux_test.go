package main

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/agents"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/channels/channeltest"
	"parley/internal/models"
	"parley/internal/store"
)

// modelAttempts is how often a call must fail before its turn may.
const modelAttempts = 3

// logbook is what a round's session logs say.
type logbook struct {
	requests map[string]bool // by hash
	// failed holds the questions of the turns whose model gave out, and failedTurns counts those turns by chat.
	failed      map[query]bool
	failedTurns map[string]int
	// succeeded holds the marks of the calls that the model was told had worked.
	succeeded map[string]bool
	// commands counts, by chat, those that the gateway took and whose answer the audit has yet to see.
	commands map[string]int
}

// showing is one appearance of a mark: the post, and how many marks the platform had shown before it.
type showing struct {
	channeltest.Post
	position int
}

// audit compares what people got, and what the tools did, with what was asked.
func (r *faultRun) audit() {
	logs := r.readLogs()
	for _, request := range r.model.Requests() {
		if !logs.requests[fmt.Sprintf("%x", sha256.Sum256(request.Body))] {
			r.t.Errorf("NOT LOGGED: the model's request for %s", openQuestions(request))
		}
	}
	shown := map[string][]showing{}
	for _, service := range r.services {
		r.auditPosts(service, logs, shown)
	}
	for q := range logs.failed {
		if refused := r.refused.of(string(q)); refused < modelAttempts {
			r.t.Errorf("GAVE UP: the turn of %s failed after %d refusals", q, refused)
		}
	}
	for _, a := range r.asked {
		r.total.add("messages", 1)
		r.auditAnswer(a, logs, shown)
		r.auditEffect(a, logs, shown)
	}
	for chat, unanswered := range logs.commands {
		// Without the bot in the channel, only a secret that a kill takes from memory can answer.
		if unanswered != 0 && chat != r.slack.RoomID(unjoinedRoom) {
			r.t.Errorf("UNANSWERED: %d commands that were taken in %s", unanswered, chat)
		}
	}
}

func (r *faultRun) readLogs() logbook {
	logs := logbook{
		requests: map[string]bool{}, failed: map[query]bool{}, failedTurns: map[string]int{},
		succeeded: map[string]bool{}, commands: map[string]int{},
	}
	db, err := store.Open(r.t.Context(), r.path("state/parley.db"))
	r.must(err)
	defer func() { r.must(db.Close()) }()
	r.must(db.View(r.t.Context(), func(tx store.Tx) error {
		decisions, err := tx.Receipts().Recent(state.ReceiptFilter{Limit: len(r.asked) * 2})
		if err != nil {
			return err
		}
		for _, decision := range decisions {
			if decision.Outcome == state.RanCommand {
				logs.commands[decision.Place.Chat]++
			}
		}
		sessions, err := tx.Sessions().List(state.SessionFilter{})
		for _, record := range sessions {
			events, err := tx.Sessions().Events(record.ID)
			if err != nil {
				return err
			}
			r.replay(record.ID, events)
			logs.read(record.Place.Chat, events)
		}
		return err
	}))
	return logs
}

func (r *faultRun) replay(id session.ID, events []session.Event) {
	for _, err := range agents.Replay(events, models.Encoder) {
		if r.total.add("model requests replayed", 1); err != nil {
			r.t.Errorf("NO REPLAY: session %s: %v", id, err)
		}
	}
	if _, open := session.Rebuild(events).Turn(); open {
		r.t.Errorf("UNANSWERED: session %s has an open turn", id)
	}
}

func (l logbook) read(chat string, events []session.Event) {
	var inTurn []query
	marks := map[string]string{}
	for _, event := range events {
		switch data := event.Data.(type) {
		case session.StepStart:
			l.requests[data.Hash] = true
		case session.UserMessage:
			inTurn = append(inTurn, questionsIn(data.Text)...)
		case session.AssistantMessage:
			for _, call := range data.Calls {
				marks[call.ID] = markWord.FindString(call.Arguments)
			}
			if len(data.Calls) == 0 {
				inTurn = nil
			}
		case session.ToolResult:
			if data.Text == "The file is on its way." || strings.HasPrefix(data.Text, "[Exit status 0]") {
				l.succeeded[marks[data.CallID]] = true
			}
		case session.TurnEnd:
			if data.Reason == session.ModelFailed {
				l.failedTurns[chat]++
				for _, q := range inTurn {
					l.failed[q] = true
				}
			}
			inTurn = nil
		}
	}
}

// auditPosts notes where each mark shows. Any other post must be the notice of a failed turn.
func (r *faultRun) auditPosts(service channeltest.Service, logs logbook, shown map[string][]showing) {
	onTelegram, position := service.Platform() == channels.Telegram, 0
	notices, placeholders, cutOff := map[string]int{}, map[string]int{}, map[string]int{}
	posts := service.Posts()
	for i, post := range posts {
		marks := markWord.FindAllString(post.Text+" "+post.FileName, -1)
		for _, mark := range marks {
			position++
			shown[mark] = append(shown[mark], showing{post, position})
		}
		if len(post.Versions) > 1 {
			r.total.add("replies that were previewed", 1)
		}
		if len(marks) == 0 && r.lastBeforeRestart(post, posts[i+1:]) {
			cutOff[post.Chat]++
		}
		switch {
		case len(marks) > 0:
		case strings.Contains(post.Text, "so please try again"):
			notices[post.Chat]++
		case onTelegram && isPlaceholder(post):
			placeholders[post.Chat]++
		default:
			r.t.Errorf("STRAY: %s shows %+v", service.Platform(), post)
		}
	}
	chats := map[string]bool{}
	for _, a := range r.asked {
		chats[a.chat] = chats[a.chat] || a.service == service
	}
	for chat, here := range chats {
		failed := logs.failedTurns[chat]
		switch extra, doubts := notices[chat]-failed, r.lostAnswers.of(chat)+cutOff[chat]; {
		case !here:
		case extra < 0, extra > 0 && (!onTelegram || failed == 0):
			r.t.Errorf("NOTICES: %s has %d for %d failed turns", chat, notices[chat], failed)
		case extra+placeholders[chat] > doubts:
			r.t.Errorf("TWICE: %s has %d notices and %d placeholders too many, after %d doubts", chat, extra, placeholders[chat], doubts)
		default:
			r.total.add("twice: Telegram messages", extra)
			r.total.add("twice: Telegram placeholders", placeholders[chat])
		}
	}
}

// lastBeforeRestart reports whether a kill can have left a post in doubt. A place's sends go out one at a time.
func (r *faultRun) lastBeforeRestart(post channeltest.Post, later []channeltest.Post) bool {
	next := slices.IndexFunc(later, func(other channeltest.Post) bool { return other.Chat == post.Chat && other.Thread == post.Thread })
	return next >= 0 && r.startsBetween(post.At, later[next].At) > 0
}

func (r *faultRun) startsBetween(from, to time.Time) int {
	return len(slices.DeleteFunc(slices.Clone(r.starts), func(start time.Time) bool { return start.Before(from) || start.After(to) }))
}

func (r *faultRun) auditAnswer(a asking, logs logbook, shown map[string][]showing) {
	var missing []string
	marks, last := a.marks(), 0
	for _, mark := range marks {
		copies := shown[mark]
		if len(copies) == 0 {
			missing = append(missing, mark)
			continue
		}
		if copies[0].Chat != a.chat || copies[0].position < last {
			r.t.Errorf("MISPLACED: %s, asked in %s, is out of order or in %s", mark, a.chat, copies[0].Chat)
		}
		last = copies[0].position
		r.auditCopies(a, mark, copies)
	}
	switch {
	case len(missing) == 0:
		if r.total.add("messages answered in full", 1); a.is(commandQuestion) {
			logs.commands[a.chat]--
		}
	case len(missing) == len(marks) && logs.failed[a.query]:
		r.total.add("messages answered by a notice, the model's retries being spent", 1)
	case r.slack.Acknowledged(a.commandLine()) && a.chat == r.slack.RoomID(unjoinedRoom):
		r.total.add("slash commands lost: in a Slack channel without the bot, and killed before their answer", 1)
	case a.is(commandQuestion) && a.service.Platform() != channels.Telegram && !r.slack.Acknowledged(a.commandLine()) && !r.discord.Acknowledged(a.commandLine()):
		r.total.add("slash commands lost: never acknowledged, and not offered again", 1)
	default:
		r.t.Errorf("UNANSWERED: %s in %s on %s lacks %s", a.query, a.chat, a.service.Platform(), missing)
	}
}

// auditCopies allows a further copy only where the platform cannot be asked, and only one for each doubt.
func (r *faultRun) auditCopies(a asking, mark string, copies []showing) {
	extra := len(copies) - 1
	if extra < 1 {
		return
	}
	doubts := r.lostAnswers.of(mark) + r.startsBetween(copies[0].At, copies[extra].At)
	switch {
	case extra <= doubts && a.service.Platform() == channels.Telegram:
		if firstMark := markWord.FindString(copies[extra].Text + copies[extra].FileName); mark == firstMark {
			r.total.add("twice: Telegram messages", extra)
		}
	case extra <= doubts && a.chat == r.slack.RoomID(unjoinedRoom):
		r.total.add("twice: Slack commands' answers in a channel without the bot", extra)
	default:
		r.t.Errorf("TWICE: %s shows %d times in %s on %s, after %d doubts", mark, len(copies), a.chat, a.service.Platform(), doubts)
	}
}

func (r *faultRun) auditEffect(a asking, logs logbook, shown map[string][]showing) {
	if _, has := a.call(); !has {
		return
	}
	effects := strings.Count(r.read("work/"+ledger), a.mark(0))
	if a.is(fileQuestion) {
		r.auditCopies(a, a.mark(0), shown[a.mark(0)])
		effects = min(len(shown[a.mark(0)]), 1)
	}
	switch {
	case effects > 1:
		r.t.Errorf("TOOL TWICE: the call of %s ran %d times", a.query, effects)
	case effects == 0 && logs.succeeded[a.mark(0)]:
		r.t.Errorf("NO EFFECT: the call of %s in %s is logged as done", a.query, a.chat)
	case effects == 0:
		r.total.add("tool calls without an effect, and not reported as done", 1)
	default:
		r.total.add("tool calls with one effect", 1)
	}
}
