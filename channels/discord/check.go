package discord

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
)

const (
	// An application has the first flag once it is verified, and the second until then.
	messageContentFlags = 1<<18 | 1<<19

	permissions = discordgo.PermissionViewChannel | discordgo.PermissionSendMessages |
		discordgo.PermissionAttachFiles | discordgo.PermissionReadMessageHistory |
		discordgo.PermissionCreatePublicThreads | discordgo.PermissionSendMessagesInThreads | discordgo.PermissionAddReactions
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
	var servers []server
	if err := a.api.get(ctx, fmt.Sprint("/users/@me/guilds?limit=", guildPage), &servers); err != nil {
		return checkup, connectError(err, a.api.token)
	}
	if len(servers) == 0 {
		checkup.Faults = append(checkup.Faults, channels.Fault{
			Problem: "the bot is in no server, so nobody can write to it", Remedy: "invite it: " + checkup.Invite, Minor: true,
		})
	}
	checkup.Faults = slices.Concat(checkup.Faults,
		lacking(servers, discordgo.PermissionReadMessageHistory, "Read Message History", checkup.Invite),
		lacking(servers, discordgo.PermissionAddReactions, "Add Reactions", checkup.Invite))
	return checkup, nil
}

// server is a guild with the bot's permissions there, before any channel's overwrites.
type server struct {
	Name        string      `json:"name"`
	Permissions *permission `json:"permissions,string"`
}

func lacking(servers []server, wanted permission, name, invite string) []channels.Fault {
	const mostNamed = 5
	var without []string
	for _, each := range servers {
		if held := each.Permissions; held != nil && *held&(wanted|discordgo.PermissionAdministrator) == 0 {
			without = append(without, strconv.Quote(each.Name))
		}
	}
	if len(without) == 0 {
		return nil
	} else if more := len(without) - mostNamed; more > 0 {
		without = append(without[:mostNamed], fmt.Sprint("and ", more, " more"))
	}
	return []channels.Fault{{
		Problem: "the bot lacks the permission " + name + " in " + strings.Join(without, ", "), Minor: true,
		Remedy: "give it to the bot's role under Server Settings > Roles, or invite the bot again: " + invite,
	}}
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
