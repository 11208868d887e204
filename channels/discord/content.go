package discord

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
)

const (
	// Discord's own limits keep a message well below this many UTF-16 units.
	longestText = 64_000
	// Up to here, every type of message that is not a person's or an app's is a service notice.
	lastKnownType discordgo.MessageType = 55

	withheldNote = "[Discord hides what this says, because the bot lacks the Message Content intent and is not mentioned by name]"
)

func (m message) isNotice() bool {
	switch m.Type {
	case discordgo.MessageTypeDefault, discordgo.MessageTypeReply,
		discordgo.MessageTypeChatInputCommand, discordgo.MessageTypeContextMenuCommand:
		return m.Author.System
	default:
		return m.Author.System || m.Type <= lastKnownType
	}
}

func (m message) isJoin() bool { return m.Type == discordgo.MessageTypeGuildMemberJoin }

// transcripts returns what a message shows: its own body, then those that it forwards.
func (m message) transcripts() []transcript {
	all := []transcript{transcribe(m.body, m.author().Bot)}
	for _, forwarded := range m.Forwarded {
		all = append(all, transcribe(forwarded.Message, true))
	}
	return all
}

func (m message) isBlank() bool {
	return !slices.ContainsFunc(m.transcripts(), func(shown transcript) bool { return !shown.isEmpty() })
}

// isSpoken tells what someone wrote from a service notice, and from a message with nothing to read.
func (m message) isSpoken() bool { return !m.isNotice() && !m.isBlank() }

// isWithheld says that a message is blank because the bot lacks the Message Content intent.
func (f *facts) isWithheld(post message) bool {
	return post.GuildID != "" && !f.directory.readsContent.Load() && post.isBlank()
}

// isEmptied says that a message is blank for a reason other than being of an unknown kind, such as
// that an app is still thinking, or that its embeds were removed.
func (f *facts) isEmptied(post message) bool {
	return f.isWithheld(post) || post.Flags&(discordgo.MessageFlagsLoading|discordgo.MessageFlagsSuppressEmbeds) != 0 && post.isBlank()
}

// isWorthReporting includes a withheld message that is meant for the bot, so that it can say why it
// cannot read it. That is one to its role, or a reply that does not ping.
func (f *facts) isWorthReporting(self user, post message) bool {
	if post.isNotice() {
		return post.isJoin()
	} else if !f.isWithheld(post) {
		return !f.isEmptied(post)
	}
	var quoted message
	_ = json.Unmarshal(post.Quoted, &quoted) // most messages have none
	botRole, _ := f.directory.botRoles.Get(post.GuildID)
	return quoted.Author.ID == self.ID || slices.Contains(post.MentionRoles, botRole)
}

// read turns any message into text, forwards and attachments. It fails only if a forum post's
// title cannot be had just now.
func (f *facts) read(ctx context.Context, self user, post message) (channels.Quote, error) {
	title, err := f.title(ctx, post)
	if err != nil {
		return channels.Quote{}, err
	}
	quote := channels.Quote{ID: post.ID, Sender: post.author(), ByUs: post.Author.ID == self.ID}
	for i, shown := range post.transcripts() {
		if i == 0 {
			text := f.directory.readable(f.mentionsOf(self, post).trimLeading(shown.text()), post.body)
			quote.Text = clip(joined("\n", title, f.preface(self, post), text), longestText)
		} else if !shown.isEmpty() { // Discord does not tell who wrote it
			origin, _ := f.directory.channels.Get(post.Reference.ChannelID)
			text := f.directory.readable(shown.text(), post.Forwarded[i-1].Message)
			quote.Forwards = append(quote.Forwards, channels.Forward{Origin: origin.label(), Text: text})
		}
		quote.Forwards = append(quote.Forwards, shown.previews...)
		for _, file := range shown.files {
			quote.Attachments = append(quote.Attachments, file.describe(post))
		}
	}
	for i := range quote.Forwards {
		quote.Forwards[i].Text = clip(quote.Forwards[i].Text, longestText)
	}
	return quote, nil
}

func (f *facts) mentionsOf(self user, post message) botMentions {
	botRole, _ := f.directory.botRoles.Get(post.GuildID)
	return newBotMentions(self.ID, botRole)
}

// preface says what sort of message this is, unless it is an ordinary one.
func (f *facts) preface(self user, post message) string {
	switch {
	case post.isNotice():
		return note("a notice from Discord", "")
	case f.isEmptied(post):
		return ""
	case post.Type > lastKnownType:
		return note(unknownKind, fmt.Sprint("type ", int(post.Type)))
	case post.isBlank():
		return note(unknownKind, "")
	case post.Invoked.Name == "" || post.Author.ID == self.ID:
		return ""
	case post.Type == discordgo.MessageTypeChatInputCommand:
		return note("answer to "+post.Invoked.User.displayName()+"'s command", "/"+post.Invoked.Name)
	default:
		return note("answer to "+post.Invoked.User.displayName()+"'s command", post.Invoked.Name)
	}
}

// title returns the title and tags of the forum post that a message opens. Only such a message
// has the id of its own channel.
func (f *facts) title(ctx context.Context, post message) (string, error) {
	if post.ID == "" || post.ID != post.ChannelID {
		return "", nil
	}
	thread, err := f.directory.channel(ctx, post.ChannelID)
	var forum channel
	if len(thread.AppliedTags) > 0 {
		forum, err = f.directory.channel(ctx, thread.ParentID)
	}
	if err != nil && !isRejected(err) {
		return "", err
	}
	if thread.Name == "" {
		return "", nil
	}
	var tags []string
	for _, tag := range forum.Tags {
		if slices.Contains(thread.AppliedTags, tag.ID) {
			tags = append(tags, tag.Name)
		}
	}
	title := note("forum post", thread.Name)
	if len(tags) > 0 {
		title += " " + note("tags", strings.Join(tags, ", "))
	}
	return title, nil
}
