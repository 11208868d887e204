package router

import (
	"context"
	"slices"
	"strings"

	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/scope"
)

// usableSkills are those that the sender's next turn could load and run, in the conversation's mode.
func (in *incoming) usableSkills(ctx context.Context) ([]scope.Skill, error) {
	var conversation state.Conversation
	err := in.view(ctx, func() (err error) {
		conversation, _, err = in.choices()
		return err
	})
	offers := func(tool string) bool { return in.For.Offers(tool, in.Who.Rank, conversation.Options) }
	if err != nil || !offers("load_skill") {
		return nil, err
	}
	return slices.DeleteFunc(in.For.Scope().UsableSkills(offers("bash")), func(skill scope.Skill) bool { return !skill.UserInvocable }), nil
}

// findSkill makes the skill of that name the message's command, if there is one.
func (in *incoming) findSkill(ctx context.Context, name string) error {
	skills, err := in.usableSkills(ctx)
	if skill, found := scope.FindSkill(skills, name); found {
		in.command.command, in.command.known = command{name: skill.Name, right: starters, isTurn: true, read: runSkill}, true
	}
	return err
}

func listSkills(ctx context.Context, in *incoming) (write, error) {
	const shownBytes = 200
	skills, err := in.usableSkills(ctx)
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, skill := range skills {
		lines = append(lines, in.prefix()+skill.Name+" – "+strings.Join(strings.Fields(session.Clip(skill.Description, shownBytes)), " "))
	}
	if len(lines) == 0 {
		return nil, in.answer(phrases.NoSkills)
	}
	return nil, in.answer(phrases.Skills, phrases.List(lines))
}

func runSkill(_ context.Context, in *incoming) (write, error) {
	body, err := in.For.Scope().LoadSkill(in.command.name)
	if err != nil {
		return nil, in.fail(err)
	}
	return func(in *incoming) error {
		if err := in.ask("Follow the skill " + in.command.name + ":\n\n" + body + "\n\nMy request:\n" + in.args()); err != nil {
			return err
		}
		return in.acknowledge()
	}, nil
}
