package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"parley/channels"
)

const (
	slackbotID = "USLACKBOT"
	// longestContent is in UTF-16 units, and more than twice what a person can type.
	longestContent = 100_000
)

// translator turns Slack's messages into the gateway's. Once a method's context has ended, it makes
// do with what is cached.
type translator struct {
	*adapter
	self bot
}

// message reads only what message events, app_mention events and history have in common, so that
// all give the same result.
func (t translator) message(ctx context.Context, team, chat string, p post) channels.Message {
	if p.isJoin() {
		return channels.Message{ID: p.TS, BotID: t.self.userID, Place: t.place(chat, ""), Space: team, Sender: channels.Sender{ID: p.User}, Time: timeOf(p.TS), Joined: true}
	}
	// Roles come first, since they are missed most if the time for lookups runs out.
	roles := t.rolesOf(ctx, p.User)
	content := p.content()
	// The text beside blocks may be left out, but its mentions notify.
	ours, others := t.addressees(ctx, p.Text+content.text)
	place := t.place(chat, p.thread())
	message := channels.Message{
		ID:              p.TS,
		BotID:           t.self.userID,
		Place:           place,
		Space:           team,
		Time:            timeOf(p.TS),
		Edited:          p.editedAt(),
		Mentioned:       len(ours) > 0,
		AddressesOthers: others,
		RepliesToUs:     t.inOurThread(ctx, chat, p),
		CanStartThread:  !place.Direct && place.Thread == "",
		Attachments:     t.attachments(ctx, content),
		Sender:          t.sender(ctx, p),
		Forwards:        t.forwards(ctx, content),
	}
	message.Sender.Roles = roles

	text := trimMention(content.text, ours)
	message.Text = readable(text, byID)
	message.Command = channels.ParseCommand(message.Text)
	name := byID
	if command := message.Command; command == nil {
		message.Text, name = t.withNames(ctx, text), t.byName(ctx)
	} else if command.Addressee != "" {
		command.ForOtherBot = !strings.EqualFold(command.Addressee, t.self.name)
		message.Mentioned = message.Mentioned || !command.ForOtherBot
	}
	message.Names, message.RoomName = t.named(text, name), t.roomName(ctx, place)
	return message
}

// named returns the channels, and the people other than the bot, that a text mentions.
func (t translator) named(text string, name namer) (all []channels.Mention) {
	kinds := map[byte]channels.MentionKind{'@': channels.OfPerson, '#': channels.OfRoom}
	for _, entity := range entityPattern.FindAllStringSubmatch(text, -1) {
		sigil, id := entity[1][0], entity[1][1:]
		if kinds[sigil] == "" || id == "" || t.self.is(id) {
			continue
		}
		named := channels.Mention{Kind: kinds[sigil], ID: id, Name: unescaper.Replace(name(sigil, id, entity[2]))}
		if !slices.Contains(all, named) {
			all = append(all, named)
		}
	}
	return all
}

// roomName is missed least, so it gets only a part of the time for lookups.
func (t translator) roomName(ctx context.Context, place channels.Place) string {
	if place.Direct {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, t.timeouts.lookups/4)
	defer cancel()
	return t.directory.channel(ctx, place.Chat).name
}

func (t translator) quote(ctx context.Context, p post) channels.Quote {
	content := p.content()
	return channels.Quote{
		ID:          p.TS,
		Sender:      t.sender(ctx, p),
		ByUs:        t.self.wrote(p),
		Text:        t.withNames(ctx, trimMention(content.text, []string{"@" + t.self.userID})),
		Forwards:    t.forwards(ctx, content),
		Attachments: t.attachments(ctx, content),
	}
}

func (t translator) forwards(ctx context.Context, of content) (all []channels.Forward) {
	for _, f := range of.forwards {
		all = append(all, channels.Forward{Origin: t.withNames(ctx, f.origin), Text: t.withNames(ctx, f.text)})
	}
	return all
}

// addressees returns the mentions in a text that mean the bot, and whether any means someone else.
func (t translator) addressees(ctx context.Context, text string) (ours []string, others bool) {
	for _, target := range mentions(text) {
		group, isGroup := strings.CutPrefix(target, "!subteam^")
		if t.self.is(strings.TrimPrefix(target, "@")) || isGroup && t.groups.mentionReaches(ctx, group, t.self.userID) {
			ours = append(ours, target)
		} else {
			others = true
		}
	}
	return ours, others
}

// rolesOf leaves out the groups that cannot be read, which have been reported.
func (t translator) rolesOf(ctx context.Context, user string) []string {
	everyone, err := t.everyoneRole(ctx, user)
	if err != nil {
		t.logger.Warn("a person cannot be looked up, and does not count as a member of the workspace", "user", user, "error", t.explain(err))
	}
	held, _ := t.groups.rolesOf(ctx, user)
	return append(held, everyone...)
}

// place tells a DM by its id, since only message events have a channel_type. A group DM's id starts
// with C or G, which makes it a room.
func (t translator) place(chat, thread string) channels.Place {
	return channels.Place{Account: t.account, Chat: chat, Thread: thread, Direct: strings.HasPrefix(chat, "D")}
}

func (t translator) sender(ctx context.Context, p post) channels.Sender {
	sender := channels.Sender{ID: p.author(), Bot: p.byApp() || t.self.wrote(p)}
	sender.Name = cmp.Or(p.BotUsername, p.BotProfile.Name)
	if sender.Name == "" {
		sender.Name = cmp.Or(t.nameOf(ctx, p.User, ""), sender.ID)
	}
	if !sender.Bot {
		sender.Language = t.directory.person(ctx, p.User).language
	}
	return sender
}

func (t translator) byName(ctx context.Context) namer {
	return func(kind byte, id, label string) string {
		switch {
		case kind == '@':
			return t.nameOf(ctx, id, label)
		case label != "":
			return label
		case kind == '#':
			return cmp.Or(t.directory.channelName(ctx, id), id)
		}
		return cmp.Or(t.directory.groupHandle(ctx, id), id)
	}
}

func (t translator) withNames(ctx context.Context, text string) string {
	text = readable(text, t.byName(ctx))
	if kept := clip(text, longestContent); kept != text {
		return kept + "\n[the rest is left out]"
	}
	return text
}

func (t translator) nameOf(ctx context.Context, user, fallback string) string {
	switch {
	case user == "":
		return fallback
	case t.self.is(user):
		return t.self.name
	}
	return cmp.Or(t.directory.person(ctx, user).name, fallback, user)
}

func (t translator) attachments(ctx context.Context, of content) (all []channels.Attachment) {
	for _, file := range of.files {
		all = append(all, t.directory.complete(ctx, file).attachment())
	}
	return all
}

func (t translator) inOurThread(ctx context.Context, chat string, p post) bool {
	switch {
	case p.thread() == "":
		return false
	case p.ParentUser != "":
		return p.ParentUser == t.self.userID
	}
	// A root that was posted under a persona's name has no user.
	return t.directory.rootIsBy(ctx, t.self, chat, p.ThreadTS)
}
