package heartbeat

import (
	"regexp"
	"strings"
	"sync"
)

const instruction = "This is a scheduled check, not a message from a person. If nothing needs attention, " +
	"answer HEARTBEAT_OK and nothing else. Otherwise write only the message to send, without that word."

const taskInstruction = "This task was scheduled earlier and is due now; do not schedule it again. Your answer is posted " +
	"in the chat, so write only that message. If the task asks for silence in a case like this, answer HEARTBEAT_OK."

var (
	comment = regexp.MustCompile(`(?s)<!--.*?-->`)
	// scaffolding is the Markdown that a checklist's template has before anyone fills it in.
	scaffolding = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[ \t]*(?:` + strings.Join([]string{
			`#+(?:[ \t].*)?`,                         // a heading
			`.+\n=+`,                                 // an underlined one
			`(?:[-*+]|\d+[.)])[ \t]*(?:\[[ xX]?\])?`, // an empty item
			"(?:```|~~~)\\w*",                        // a fence
		}, "|") + `)[ \t]*$`)
	})
	word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN]`) })
)

// Prompt returns the message that starts a heartbeat's turn, made of the configured prompt and the
// text of HEARTBEAT.md. If neither asks for anything, ok is false and no model should be called.
func Prompt(prompt, checklist string) (message string, ok bool) {
	var parts []string
	if prompt = strings.TrimSpace(prompt); prompt != "" {
		parts = append(parts, prompt)
	}
	checklist = comment.ReplaceAllString(strings.ReplaceAll(checklist, "\r\n", "\n"), "")
	if word().MatchString(scaffolding().ReplaceAllString(checklist, "")) {
		parts = append(parts, "Your checklist, from HEARTBEAT.md:\n"+strings.TrimSpace(checklist))
	}
	if len(parts) == 0 {
		return "", false
	}
	return strings.Join(append(parts, instruction), "\n\n"), true
}

// Task returns the message that starts the turn of a schedule or reminder, from which people expect to hear.
func Task(prompt string) string { return strings.TrimSpace(prompt) + "\n\n" + taskInstruction }
