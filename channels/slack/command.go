package slack

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"parley/channels"
)

// takeCommand reads the app's one slash command, whatever its name: "/parley model x" is "/model x".
func (l *listener) takeCommand(ctx context.Context, request socketmode.Request, acknowledge func()) {
	var slash slackapi.SlashCommand
	if err := json.Unmarshal(request.Payload, &slash); err != nil || slash.ChannelID == "" || slash.UserID == "" {
		l.logger.Debug("slash command skipped", "error", err)
		acknowledge()
		return
	}
	l.deliverNative(ctx, nativeCall{
		trigger: cmp.Or(slash.TriggerID, request.EnvelopeID), responseURL: slash.ResponseURL,
		team: slash.TeamID, place: l.place(slash.ChannelID, ""), user: slash.UserID, handle: slash.UserName,
		command: nativeCommand(slash.Text),
	}, acknowledge)
}

// nativeCall is a slash command, or the press of a button.
type nativeCall struct {
	// trigger tells it from every other call.
	trigger, responseURL string
	team                 string
	place                channels.Place
	user, handle         string
	command              *channels.Command
	pressed              bool
}

func (l *listener) deliverNative(ctx context.Context, call nativeCall, acknowledge func()) {
	// The id is stored, and a trigger is a short-lived credential.
	digest := sha256.Sum256([]byte(call.trigger))
	id := fmt.Sprintf("command-%x", digest[:12])
	l.invocations.add(id, call, time.Now())

	l.deliver(ctx, call.place.Chat, func(ctx context.Context) channels.Message {
		sender := channels.Sender{ID: call.user, Roles: l.rolesOf(ctx, call.user)}
		sender.Name, sender.Language = l.nameOf(ctx, call.user, call.handle), l.directory.person(ctx, call.user).language
		return channels.Message{
			ID:       id,
			BotID:    l.self.userID,
			Place:    call.place,
			Space:    call.team,
			Sender:   sender,
			RoomName: l.roomName(ctx, call.place),
			Text:     strings.TrimSpace("/" + call.command.Name + " " + call.command.Args),
			Time:     time.Now(),
			Command:  call.command,
		}
	}, acknowledge)
}

// nativeCommand makes a request for help of whatever spells no command, since Slack awaits an answer.
func nativeCommand(text string) *channels.Command {
	line := strings.TrimPrefix(strings.TrimSpace(readable(text, byID)), "/")
	if typed := channels.ParseCommand("/" + line); typed != nil {
		return &channels.Command{Name: typed.Name, Args: typed.Args, Native: true}
	}
	return &channels.Command{Name: "help", Native: true}
}
