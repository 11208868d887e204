package discord

import (
	"context"
	"fmt"
	"net/url"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
)

const (
	// An application has the first flag once it is verified, and the second until then.
	messageContentFlags = 1<<18 | 1<<19

	permissions = discordgo.PermissionViewChannel | discordgo.PermissionSendMessages |
		discordgo.PermissionAttachFiles | discordgo.PermissionReadMessageHistory |
		discordgo.PermissionCreatePublicThreads | discordgo.PermissionSendMessagesInThreads
)

var _ channels.Checker = (*adapter)(nil)

type application struct {
	ID              string `json:"id"`
	Flags           uint64 `json:"flags"`
	InteractionsURL string `json:"interactions_endpoint_url"`
}

// Check reads the intent from the application's flags, and so spends none of the day's identifies.
func (a *adapter) Check(ctx context.Context) (channels.Checkup, error) {
	defer a.api.transport.CloseIdleConnections()
	var self user
	if err := a.api.get(ctx, "/users/@me", &self); err != nil {
		return channels.Checkup{}, connectError(err, a.api.token)
	}
	var app application
	if err := a.api.get(ctx, "/applications/@me", &app); err != nil {
		return channels.Checkup{}, connectError(err, a.api.token)
	}
	checkup := channels.Checkup{Bot: self.Username, Invite: app.invite(), Faults: app.faults()}
	var servers []identified
	if err := a.api.get(ctx, "/users/@me/guilds?limit=1", &servers); err != nil {
		return checkup, connectError(err, a.api.token)
	}
	if len(servers) == 0 {
		checkup.Faults = append(checkup.Faults, channels.Fault{
			Problem: "the bot is in no server, so nobody can write to it", Remedy: "invite it: " + checkup.Invite, Minor: true,
		})
	}
	return checkup, nil
}

func (app application) invite() string {
	return fmt.Sprintf("%s/oauth2/authorize?client_id=%s&scope=bot+applications.commands&permissions=%d",
		publicAPI, url.QueryEscape(app.ID), int64(permissions))
}

func (app application) hasContent() bool { return app.Flags&messageContentFlags != 0 }

func (app application) faults() (faults []channels.Fault) {
	if !app.hasContent() {
		faults = append(faults, channels.Fault{Problem: intentProblem, Remedy: intentRemedy, Minor: true})
	}
	if app.InteractionsURL != "" {
		faults = append(faults, channels.Fault{
			Problem: "slash commands and buttons go to another program", Minor: true,
			Remedy: "open https://discord.com/developers/applications, and clear Interactions Endpoint URL under General Information",
		})
	}
	return faults
}
