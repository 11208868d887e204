package session

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"parley/agents/llm"
)

// Answer is what a turn has to say.
type Answer struct {
	// To is the input that it answers.
	To InputID
	// Text is the model's last message, with internal text still in it. It is empty unless Reason is [Answered].
	Text string
	// Asides are what the model wrote before that, beside its tool calls. Its real answer may be among them.
	Asides  []string
	Finish  llm.Finish
	Reason  Reason
	Failure llm.Failure
	// Postponed, in place of all else, says that the turn stays open for the models to come back.
	Postponed bool
	// BlamesHistory says that a model has refused a session in which it had answered before.
	BlamesHistory bool
	// Shown says that the turn has made artifacts, which are an answer even with no Text.
	Shown bool
	// Holds is the conversation's exposure at its end.
	Holds Exposure
	// Plan is the plan that a turn in plan mode has made.
	Plan Plan
	// Approval, in place of all the above but Asides, is a call that waits for a decision.
	Approval *ApprovalAsked
}

// maxRemarkBytes is about two sentences, in any script. A longer text is more than a passing remark.
const maxRemarkBytes = 240

// announcement matches one sentence that only says what the model is about to do. It is a closed list,
// because a stray "let me look" costs a glance, while a dropped answer is lost.
var announcement = sync.OnceValue(func() *regexp.Regexp {
	const (
		assent = `(?:(?:ok|okay|sure|alright|got it|of course|good question|great|好的?)\pP*\s*)?(?:(?:now|first|next),? )?`
		intent = `(?:let me|let['’]s|I['’]ll|I will|I['’]m going to|I need to) (?:(?:first|now|just|quickly) )?` +
			`(?:look|check|search|read|see|find|fetch|run|open|try|take a|have a|get|list|verify|start|save|note|remember|write|create|update)\b`
		activity = `(?:checking|looking|searching|reading|fetching|running)(?: (?:the|your|that|this|it|for|into|up|at|now)\b|\pP)|` +
			`(?:one|just a) (?:moment|sec|second)\b|hold on\pP|(?:让我|我来|我先)先?[查看找搜试]|稍等`
		// A full stop ends a sentence only before a space, so that a file's name does not.
		words = `(?:[^.!?:。！？：]|[.:]\S)*`
	)
	return regexp.MustCompile(`(?i)^` + assent + `(?:(?:` + intent + `|` + activity + `)` + words + `\pP*|` + words + `(?:[:：…]|\.\.\.))$`)
})

// Visible returns all that people are to read of the answer: the asides that say something, and the last
// message. Silent says that the model chose to say nothing.
func (a Answer) Visible() (text string, silent bool) {
	last, silent := Visible(a.Text)
	var kept []string
	for _, aside := range a.Asides {
		aside, quiet := Visible(aside)
		silent = silent || quiet && last == ""
		isRemark := len(aside) <= maxRemarkBytes && !strings.Contains(aside, "\n")
		passing := isRemark && announcement().MatchString(aside)
		repeated := strings.HasPrefix(last, aside) || !isRemark && strings.Contains(last, aside) || slices.Contains(kept, aside)
		if !passing && !repeated {
			kept = append(kept, aside)
		}
	}
	text = strings.TrimSpace(strings.Join(append(kept, last), "\n\n"))
	return text, silent && text == ""
}
