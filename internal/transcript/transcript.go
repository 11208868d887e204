// Package transcript writes a session's log for a person to read.
package transcript

import (
	"fmt"
	"io"
	"strings"
	"time"

	"parley/agents/session"
	"parley/internal/terminal"
)

const resultBytesShown = 600

// Write prints each event that says something to a reader, under its sequence number.
func Write(out io.Writer, events []session.Event) error {
	for _, event := range events {
		title, body := describe(event.Data)
		if title == "" {
			continue
		}
		// Indented, nobody's text can pass for an entry of its own.
		entry := fmt.Sprintf("%4d %s %s\n", event.Seq, event.Time.UTC().Format(time.RFC3339), title)
		for line := range strings.Lines(strings.TrimSpace(body)) {
			entry += "       " + strings.TrimSuffix(line, "\n") + "\n"
		}
		if _, err := io.WriteString(out, terminal.Printable(entry)); err != nil {
			return err
		}
	}
	return nil
}

func describe(payload session.Payload) (title, body string) {
	switch e := payload.(type) {
	case session.UserMessage:
		return fmt.Sprintf("%s from %s", e.Kind, person(e.Speaker)), e.Text
	case session.AssistantMessage:
		for _, call := range e.Calls {
			body += "\ncalls " + call.Name + " " + call.Arguments
		}
		return "assistant", e.Text + body
	case session.AssistantPartial:
		return "assistant, cut off", e.Text
	case session.ToolResult:
		return "tool result", session.Clip(e.Text, resultBytesShown)
	case session.ApprovalAsked:
		if e.Consent != nil {
			return "approval " + e.ID + " asked for connecting " + e.Consent.Service, ""
		}
		return "approval " + e.ID + " asked for " + e.Call.Name, e.Call.Arguments
	case session.ApprovalDecided:
		return fmt.Sprintf("approval %s decided by %s: approved is %v", e.ID, person(e.By), e.Approved), ""
	case session.Compaction:
		return fmt.Sprint("summary of all before event ", e.KeepFrom), e.Summary
	case session.ModeSet:
		return "mode " + string(e.Mode), ""
	case session.StepEnd:
		if e.Failure != "" {
			return "request failed: " + string(e.Failure), ""
		}
	case session.TurnEnd:
		return "turn ended: " + string(e.Reason), ""
	}
	return "", ""
}

func person(speaker session.Speaker) string {
	return fmt.Sprintf("%q (%s, %s)", speaker.Name, speaker.ID, speaker.Rank)
}
