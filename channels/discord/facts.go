package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
)

// facts turns events into messages.
type facts struct {
	account   channels.Account
	api       *rest
	directory *directory
	threads   *threads
	roles     *roles
}

func (f *facts) ofMessage(ctx context.Context, self user, event message) (channels.Message, error) {
	place, found, err := f.place(ctx, event.GuildID, event.ChannelID)
	if err != nil {
		return channels.Message{}, err
	} else if event.isJoin() {
		return channels.Message{ID: event.ID, BotID: self.ID, Place: place, Space: event.GuildID, Sender: event.author(), Time: idTime(event.ID), Joined: true}, nil
	}
	shown, err := f.read(ctx, self, event)
	if err != nil {
		return channels.Message{}, err
	}
	botRole, _ := f.directory.botRoles.Get(event.GuildID)
	us := f.mentionsOf(self, event)
	edited, _ := time.Parse(time.RFC3339, event.EditedAt) // it is empty until an edit
	report := channels.Message{
		ID:             event.ID,
		BotID:          self.ID,
		Place:          place,
		Space:          event.GuildID,
		RoomName:       f.roomName(place),
		Sender:         shown.Sender,
		Text:           shown.Text,
		Names:          f.directory.named(event.transcripts()[0].text(), event.body, self.ID),
		Forwards:       shown.Forwards,
		Attachments:    shown.Attachments,
		Quoted:         f.quoted(ctx, self, event),
		Time:           idTime(event.ID),
		Edited:         edited,
		Command:        channels.ParseCommand(us.trimLeading(event.Content)),
		PrivateThread:  found.isPrivateThread(),
		CanStartThread: found.holdsThreads() && !f.threads.barred(ctx, place.Chat),
	}
	if event.WebhookID == "" { // a webhook is no member of anything
		report.Sender = f.sender(ctx, event.Author, event.GuildID, event.Member)
	}
	report.RepliesToUs = report.Quoted != nil && report.Quoted.ByUs
	report.AddressesOthers = event.addressesOthers(self.ID, botRole, report.Quoted)
	// Discord also lists the author of a quoted message as mentioned.
	listed := !report.RepliesToUs && slices.ContainsFunc(event.Mentions, func(u user) bool { return u.ID == self.ID })
	report.Mentioned = listed || us.occurIn(event.transcripts()[0].text()) || slices.Contains(event.MentionRoles, botRole)
	if (report.Mentioned || report.RepliesToUs) && f.isWithheld(event) {
		report.Text = joined("\n", report.Text, withheldNote)
	}
	if command := report.Command; command != nil {
		command.Args = f.directory.arguments(command.Args)
		command.ForOtherBot = command.Addressee != "" && !strings.EqualFold(command.Addressee, self.Username)
		report.Mentioned = report.Mentioned || command.Addressee != "" && !command.ForOtherBot
	}
	return report, nil
}

func (f *facts) ofInteraction(ctx context.Context, self user, event interaction, command channels.Command) (channels.Message, error) {
	place, found, err := f.place(ctx, event.GuildID, event.ChannelID)
	if err != nil {
		return channels.Message{}, err
	}
	person := event.User
	if event.Member != nil {
		person = event.Member.User
	}
	command.Args = f.directory.arguments(command.Args)
	sender := f.sender(ctx, person, event.GuildID, event.Member)
	sender.Language = event.Locale
	return channels.Message{
		ID:            event.ID,
		BotID:         self.ID,
		Place:         place,
		Space:         event.GuildID,
		RoomName:      f.roomName(place),
		Sender:        sender,
		Text:          strings.TrimSpace("/" + command.Name + " " + command.Args),
		Time:          idTime(event.ID),
		Command:       &command,
		PrivateThread: found.isPrivateThread(),
	}, nil
}

// place says where a channel is. It returns the channel too, or one that passes for a DM if it cannot be had.
func (f *facts) place(ctx context.Context, guildID, channelID string) (channels.Place, channel, error) {
	place := channels.Place{Account: f.account, Chat: channelID, Direct: guildID == ""}
	threadless := channel{Type: discordgo.ChannelTypeDM}
	if place.Direct {
		return place, threadless, nil
	}
	found, err := f.directory.channel(ctx, channelID)
	switch {
	case isRejected(err): // deleted or hidden since: asking again would hold its messages up for good
		return place, threadless, nil
	case found.isThread():
		place.Chat, place.Thread = found.ParentID, channelID
	}
	return place, found, err
}

func (f *facts) roomName(place channels.Place) string {
	room, _ := f.directory.channels.Get(place.Chat)
	return room.Name
}

func (f *facts) sender(ctx context.Context, person user, guildID string, told *member) channels.Sender {
	nick, held := f.roles.ofSender(ctx, person.ID, guildID, told)
	return channels.Sender{ID: person.ID, Name: cmp.Or(nick, person.displayName()), Roles: held, Bot: person.Bot}
}

// quoted returns the message that another replies to, or nil.
func (f *facts) quoted(ctx context.Context, self user, event message) *channels.Quote {
	var quoted message
	var err error
	switch {
	case len(event.Forwarded) > 0:
	case event.Quoted != nil:
		err = json.Unmarshal(event.Quoted, &quoted)
	case event.Type == discordgo.MessageTypeReply && event.Reference.MessageID != "":
		err = f.api.get(ctx, messagePath(event.ChannelID, event.Reference.MessageID), &quoted)
	}
	if err != nil || quoted.Author.ID == "" { // not worth holding the message up
		return nil
	}
	quoted.GuildID = event.GuildID
	quote, err := f.read(ctx, self, quoted)
	if err != nil {
		return nil
	}
	if f.isWithheld(quoted) {
		quote.Text = joined("\n", quote.Text, withheldNote)
	}
	return &quote
}

// author is the sender as far as the message itself tells.
func (m message) author() channels.Sender {
	return channels.Sender{ID: m.Author.ID, Name: m.Author.displayName(), Bot: m.Author.Bot || m.WebhookID != ""}
}

// addressesOthers does not count the author: people reply to their own messages to add to them.
func (m message) addressesOthers(botID, botRole string, quoted *channels.Quote) bool {
	isOther := func(id string) bool { return id != botID && id != m.Author.ID }
	return m.MentionsAll || quoted != nil && isOther(quoted.Sender.ID) ||
		slices.ContainsFunc(m.Mentions, func(u user) bool { return isOther(u.ID) }) ||
		slices.ContainsFunc(m.MentionRoles, func(id string) bool { return id != botRole })
}
