package router

import (
	"context"
	"slices"
	"strings"

	"parley/agents/llm"
	"parley/agents/router/gate"
	"parley/agents/router/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/scope"
)

// theDefault takes a choice back.
const theDefault = "default"

// choose shows a setting of the conversation, or changes it to one of a few values.
func (in *incoming) choose(values []string, get func(state.Conversation) string, set func(*state.Conversation, string)) error {
	choice := strings.ToLower(in.args())
	if choice == theDefault {
		choice = ""
	} else if !slices.Contains(values, choice) {
		current, _, err := in.choices()
		in.showSetting(get(current), values...)
		return err
	}
	if err := in.change(func(c *state.Conversation) { set(c, choice) }); err != nil {
		return err
	}
	current, _, err := in.choices()
	in.confirmSetting(get(current))
	return err
}

// showSetting tells the value of what the command sets, and what may be chosen.
func (in *incoming) showSetting(current string, values ...string) {
	name := in.command.name
	text := in.text(phrases.SettingIs, in.text(phrases.Setting(name)), current, in.prefix()+name+" "+strings.Join(values, " | ")) + "\n"
	for _, value := range values {
		if meaning := in.text(phrases.Meaning(name, value)); meaning != "" {
			text += "\n- `" + value + "`: " + meaning
		}
	}
	in.tellText(text)
}

func (in *incoming) confirmSetting(value string) {
	name := in.command.name
	in.tellText(strings.TrimSpace(in.text(phrases.SettingNow, in.text(phrases.Setting(name)), value) + " " + in.text(phrases.Meaning(name, value))))
}

func (in *incoming) change(change func(*state.Conversation)) error {
	conversation, err := in.conversation()
	if err != nil {
		return err
	}
	if change(&conversation); in.thread != nil {
		in.thread.Options = conversation.Options
		return nil
	}
	return in.tx.Conversations().Put(conversation)
}

func setMode(in *incoming) error {
	return in.choose(scope.AgentMode.Choices(),
		func(c state.Conversation) string { return string(c.Options.Mode) },
		func(c *state.Conversation, mode string) { c.Options.Mode = scope.Mode(mode) })
}

func setThinking(in *incoming) error {
	return in.choose(llm.ThinkingOff.Choices(),
		func(c state.Conversation) string { return string(c.Options.Thinking) },
		func(c *state.Conversation, level string) { c.Options.Thinking = llm.Thinking(level) })
}

func setQueue(in *incoming) error {
	return in.choose(rules.QueueSteer.Choices(),
		func(c state.Conversation) string { return string(c.Queue) },
		func(c *state.Conversation, mode string) { c.Queue = rules.QueueMode(mode) })
}

func setAutoRun(in *incoming) error {
	if choice := strings.ToLower(in.args()); choice == "off" || choice == theDefault {
		if err := in.endAutoRunOfWaiting(choice == "off"); err != nil {
			return err
		}
	}
	return in.choose([]string{"on", "off"},
		func(c state.Conversation) string {
			return map[bool]string{true: "on", false: "off"}[*c.Options.AutoRun]
		},
		func(c *state.Conversation, choice string) {
			if c.Options.AutoRun = nil; choice != "" {
				c.Options.AutoRun = new(choice == "on")
			}
		})
}

// endAutoRunOfWaiting reaches the messages that were given Auto-Run when they arrived.
func (in *incoming) endAutoRunOfWaiting(off bool) error {
	place := in.Message.Place
	items, err := in.tx.Inbox().InChat(place.Account, place.Chat)
	for _, item := range items {
		if item.Unattended || place.Thread != "" && item.ReplyTo.Thread != place.Thread {
			continue
		}
		if item.Input.Options.AutoRun = nil; off {
			item.Input.Options.AutoRun = new(false)
		}
		if err := in.tx.Inbox().Replace(item); err != nil {
			return err
		}
	}
	return err
}

func setModel(ctx context.Context, in *incoming) (write, error) {
	chosen := ""
	if in.args() == "" {
		return nil, in.view(ctx, func() error {
			_, model, err := in.choices()
			in.showSetting(model.Name(), "provider/model", theDefault)
			return err
		})
	} else if !strings.EqualFold(in.args(), theDefault) {
		model, err := in.For.ResolveModel(in.args())
		if err != nil {
			return nil, in.answer(phrases.ModelRefused, err)
		} else if model.Price == nil && in.router.setup.Limits.NeedsPrices() {
			return nil, in.answer(phrases.NoPrice)
		}
		chosen = model.Name()
	}
	return func(in *incoming) error {
		if err := in.change(func(c *state.Conversation) { c.Options.Model = chosen }); err != nil {
			return err
		}
		_, model, err := in.choices()
		in.confirmSetting(model.Name())
		return err
	}, nil
}

func setAgent(_ context.Context, in *incoming) (write, error) {
	var names []string
	choices := append(in.router.setup.Agents.Choosable(), setup.Choice{Name: theDefault})
	for _, choice := range choices {
		names = append(names, choice.Name)
	}
	at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, in.args()) })
	if at < 0 {
		in.showSetting(in.For.ID(), names...)
		return nil, nil
	}
	return func(in *incoming) error {
		in.confirmSetting(strings.ToLower(in.args()))
		return gate.ChangePlace(in.tx, in.Where.Home, func(here *state.PlaceSettings) { here.Agent = choices[at].ID })
	}, nil
}
