package channeltest

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"parley/channels"
)

const (
	discordCommandInteraction, discordPressInteraction = 2, 3
	discordDeferredAnswer, discordDeferredUpdate       = 5, 6
	discordStringOption                                = 3
)

var (
	discordCommandName    = regexp.MustCompile(`^[-_a-z0-9]{1,32}$`)
	discordUnknownWebhook = discordRefusal(http.StatusNotFound, 10015, "Unknown Webhook")
)

type discordInvocation struct {
	id, channel string
	// line is a slash command as it was given to Invoke.
	line string
	// pressed is the message whose button it came from.
	pressed *discordMessage
	// original exists once the command is acknowledged. It is the pressed message, or one that says "thinking…".
	original *discordMessage
	thinking bool
}

type discordCommand struct {
	Type        int              `json:"type,omitempty"`
	Name        string           `json:"name"`
	Description string           `json:"description,omitempty"`
	Value       string           `json:"value,omitempty"`
	Options     []discordCommand `json:"options,omitempty"`

	// These two describe a press instead.
	CustomID      string `json:"custom_id,omitempty"`
	ComponentType int    `json:"component_type,omitempty"`
}

func (c discordCommand) valid() bool {
	return discordCommandName.MatchString(c.Name) && discordFits(c.Description, 1, 100) &&
		!slices.ContainsFunc(c.Options, func(option discordCommand) bool { return !option.valid() })
}

type discordInteraction struct {
	ID            string          `json:"id"`
	Type          int             `json:"type"`
	Token         string          `json:"token"`
	ApplicationID string          `json:"application_id"`
	GuildID       string          `json:"guild_id,omitempty"`
	ChannelID     string          `json:"channel_id"`
	Channel       discordChannel  `json:"channel"`
	Locale        string          `json:"locale,omitempty"`
	Member        *discordMember  `json:"member,omitempty"`
	User          discordUser     `json:"user,omitzero"`
	Data          discordCommand  `json:"data"`
	Message       *discordMessage `json:"message,omitempty"`
}

// Invoke runs a slash command, such as "model x/y", in a room or in the person's DM.
func (d *Discord) Invoke(from Person, room int, line string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	name, argument, _ := strings.Cut(line, " ")
	event := discordInteraction{Type: discordCommandInteraction, ChannelID: d.chatOf(from, room), Data: discordCommand{Type: 1, Name: name}}
	if argument != "" {
		event.Data.Options = []discordCommand{{Type: discordStringOption, Name: "argument", Value: argument}}
	}
	d.interact(from, event).line = line
}

// Acknowledged reports whether the bot has acknowledged a slash command with this line.
func (d *Discord) Acknowledged(line string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, invocation := range d.invocations {
		if invocation.line == line && invocation.original != nil {
			return true
		}
	}
	return false
}

// Press presses a button of a post as it was shown, even if an edit has taken the button away since.
func (d *Discord) Press(from Person, post Post, label string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	message := d.find(cmp.Or(post.Thread, post.Chat), post.ID)
	index := slices.IndexFunc(post.Buttons, func(button channels.Button) bool { return button.Label == label })
	if message == nil || index < 0 {
		d.t.Errorf("discord: no button %q on post %+v", label, post)
		return
	}
	d.interact(from, discordInteraction{
		Type: discordPressInteraction, ChannelID: message.ChannelID, Message: message,
		Data: discordCommand{CustomID: post.Buttons[index].Command, ComponentType: discordButton},
	})
}

func (d *Discord) interact(from Person, event discordInteraction) *discordInvocation {
	event.ID, event.Token, event.ApplicationID = d.newID(), "interaction-secret-"+d.newID(), discordApplication
	event.Channel, event.Locale = d.channels[event.ChannelID], d.languageOf(strconv.Itoa(from.Number))
	if event.GuildID = event.Channel.GuildID; event.GuildID == "" {
		event.User = d.userOf(from)
	} else {
		event.Member = &discordMember{User: d.userOf(from), Roles: d.rolesIn(event.GuildID, d.UserID(from))}
	}
	d.invocations[event.Token] = &discordInvocation{id: event.ID, channel: event.ChannelID, pressed: event.Message}
	d.dispatch("INTERACTION_CREATE", event)
	return d.invocations[event.Token]
}

// Commands returns the slash commands that the bot has registered.
func (d *Discord) Commands() []channels.CommandInfo {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.commands)
}

// MenusSet counts how often the bot has registered its slash commands.
func (d *Discord) MenusSet() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.menusSet
}

// Thinking counts the slash commands that are acknowledged and not yet answered.
func (d *Discord) Thinking() (count int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, invocation := range d.invocations {
		if invocation.thinking {
			count++
		}
	}
	return count
}

// ExpireInvocations makes the tokens of all slash commands so far void.
func (d *Discord) ExpireInvocations() {
	d.mu.Lock()
	defer d.mu.Unlock()
	clear(d.invocations)
}

func (d *Discord) setCommands(call discordCall) discordAnswer {
	var list []discordCommand
	if !call.decodes(&list) || len(list) > 100 || slices.ContainsFunc(list, func(c discordCommand) bool { return !c.valid() }) {
		return d.malformed(call)
	}
	d.commands = nil
	d.menusSet++
	for _, command := range list {
		info := channels.CommandInfo{Name: command.Name, Description: command.Description}
		if len(command.Options) > 0 {
			info.Argument = command.Options[0].Name
		}
		d.commands = append(d.commands, info)
	}
	return discordAnswer{http.StatusOK, list}
}

// acknowledge sets no deadline, so that a loaded machine fails no test.
func (d *Discord) acknowledge(call discordCall) discordAnswer {
	var response struct {
		Type int `json:"type"`
	}
	invocation := d.invocations[call.PathValue("token")]
	switch {
	case !call.decodes(&response) || response.Type != discordDeferredAnswer && response.Type != discordDeferredUpdate:
		return d.malformed(call)
	case invocation == nil || invocation.id != call.PathValue("id"):
		return discordRefusal(http.StatusNotFound, 10062, "Unknown interaction")
	case invocation.original != nil:
		return discordRefusal(http.StatusBadRequest, 40060, "Interaction has already been acknowledged.")
	case response.Type == discordDeferredAnswer:
		invocation.original, invocation.thinking = d.publishAnswer(invocation, discordDraft{}), true
	case invocation.pressed == nil:
		return d.malformed(call)
	default:
		invocation.original = invocation.pressed
	}
	return discordNoContent
}

func (d *Discord) publishAnswer(invocation *discordInvocation, draft discordDraft) *discordMessage {
	message := d.newMessage(invocation.channel, discordBot)
	d.fill(message, draft)
	message.Type, message.Interaction.ID = discordCommandAnswer, invocation.id
	d.publish(message, "")
	return message
}

// editOriginal counts as a post when it replaces "thinking…".
func (d *Discord) editOriginal(call discordCall) discordAnswer {
	invocation := d.invocations[call.PathValue("token")]
	if invocation == nil || invocation.original == nil {
		return discordUnknownWebhook
	}
	return d.send(call, func(draft discordDraft) discordAnswer {
		if !invocation.thinking {
			return d.revise(invocation.original, draft)
		}
		invocation.thinking = false
		d.fill(invocation.original, draft)
		return d.show(invocation.original, draft)
	})
}

func (d *Discord) followUp(call discordCall) discordAnswer {
	invocation := d.invocations[call.PathValue("token")]
	if invocation == nil || invocation.original == nil {
		return discordUnknownWebhook
	}
	return d.send(call, func(draft discordDraft) discordAnswer {
		return d.show(d.publishAnswer(invocation, draft), draft)
	})
}
