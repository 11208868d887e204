package router

import (
	"slices"
	"strconv"
	"strings"

	"parley/agents/router/approvals"
	"parley/agents/router/phrases"
	"parley/agents/router/state"
)

// choose is what the buttons of a choice run.
func choose(in *incoming) error {
	id, number, _ := strings.Cut(in.args(), " ")
	open, err := in.tx.Approvals().List()
	approval, found := in.choiceAmong(open, func(a state.Approval) bool { return a.ID == id })
	n, _ := strconv.Atoi(number) // no option has the number 0
	switch {
	case err != nil:
		return err
	case !found || n < 1 || n > len(approval.Choice.Options):
		in.refuse(in.text(phrases.ChoiceIsOver))
		return nil
	case !in.Who.Is(approval.Item.Input.Speaker.ID):
		in.refuse(in.text(phrases.NotYourChoice))
		return nil
	case in.Where.Paused():
		return in.answer(phrases.IsPaused, in.prefix())
	}
	option := approval.Choice.Options[n-1]
	in.tell(phrases.Chosen, phrases.Inline(in.Who.Name), phrases.Inline(option))
	return approvals.Answer(in.tx, approval, in.Who.Speaker, option)
}

func (in *incoming) choiceAmong(open []state.Approval, matches func(state.Approval) bool) (approval state.Approval, found bool) {
	at := slices.IndexFunc(open, func(a state.Approval) bool { return a.Choice != nil && a.Expires.After(in.Now) && matches(a) })
	if at < 0 {
		return approval, false
	}
	return open[at], true
}

// answerChoice takes plain words for the answer to a question that is open for their sender, if there is one.
func (in *incoming) answerChoice(e *entry) (taken bool, err error) {
	if m := in.Message; m.Command != nil || e.Input.Text == "" || len(e.Attachments)+len(m.Forwards) > 0 || m.Album != "" {
		return false, nil
	}
	approval, found := in.choiceAmong(e.approvals, func(a state.Approval) bool {
		return a.Item.Input.Speaker.ID == in.Who.ID && a.Item.ReplyTo.Place == e.ReplyTo.Place
	})
	if !found {
		return false, nil
	}
	answer := e.Input.Text
	if n, _ := strconv.Atoi(strings.TrimSuffix(answer, ".")); n >= 1 && n <= len(approval.Choice.Options) {
		answer += " (" + approval.Choice.Options[n-1] + ")"
	}
	return true, approvals.Answer(in.tx, approval, in.Who.Speaker, answer)
}
