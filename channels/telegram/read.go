package telegram

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
	lru "github.com/hashicorp/golang-lru/v2"

	"parley/channels"
)

// generalTopic is the id of a forum's first topic, which the Bot API treats as no topic at all.
const generalTopic = "1"

// reader turns Telegram's messages into facts, as one bot sees them.
type reader struct {
	account channels.Account
	bot     tgbotapi.User
	people  directory
	groups  groups
	pastes  pastes
}

// read returns nil for what adapters do not report. For a new message, edited is the zero time.
func (r reader) read(m *message, edited time.Time) *channels.Message {
	switch {
	case m == nil || m.Chat.ID == 0:
		return nil
	case m.MigratedTo != 0:
		return r.migration(m.Chat.ID, m.MigratedTo, m.Date)
	case m.MigratedFrom != 0:
		return r.migration(m.MigratedFrom, m.Chat.ID, m.Date)
	case len(m.Joined) > 0 && m.Joined[0].ID != r.bot.ID:
		return &channels.Message{ID: formatID(m.ID), BotID: formatID(r.bot.ID), Place: r.place(m), Sender: person(m.Joined[0]), Time: time.Unix(m.Date, 0), Joined: true}
	case m.From.ID == r.bot.ID || (m.From.ID == 0 && m.SenderChat == nil):
		return nil
	}
	r.people.note(m.From)
	r.groups.note(formatID(m.Chat.ID), m.Chat)
	content := m.content(excerpt{})
	if content.isEmpty() {
		return nil
	}
	report := &channels.Message{
		ID:          formatID(m.ID),
		BotID:       formatID(r.bot.ID),
		Place:       r.place(m),
		RoomName:    m.Chat.Title,
		Sender:      m.sender(),
		Attachments: content.attachments,
		Album:       m.Album,
		Time:        time.Unix(m.Date, 0),
		Edited:      edited,
	}
	report.Text, report.Forwards = r.attribute(m, &content.body)
	if !m.isForward() {
		report.Mentioned, report.AddressesOthers = content.mentions(r.bot), content.mentionsOthers(r.bot)
		report.Names = content.names(r.bot, r.people)
	}
	if m.Forwarded == nil && !m.AutomaticForward {
		report.Command = channels.ParseCommand(content.words.commandLine(r.bot, r.people))
	}
	r.pastes.join(report, m)
	if command := report.Command; command != nil && command.Addressee != "" {
		command.ForOtherBot = !strings.EqualFold(command.Addressee, r.bot.UserName)
		report.Mentioned = report.Mentioned || !command.ForOtherBot
	}
	r.addQuote(report, m)
	return report
}

// readEdit ignores a live location, which is edited each time it moves. No other place can be edited.
func (r reader) readEdit(m *message) *channels.Message {
	if m.Location != nil {
		return nil
	}
	return r.read(m, time.Unix(max(m.EditDate, m.Date), 0))
}

// attribute returns what m says as its sender's text, or else as a forward.
func (r reader) attribute(m *message, says *body) (string, []channels.Forward) {
	if m.isForward() {
		return "", []channels.Forward{{Origin: m.Forwarded.author().Name, Text: says.readable(0)}}
	}
	return says.readable(says.afterMention(r.bot)), nil
}

// isForward does not count a channel's own post in its discussion group, where the channel is the sender.
func (m *message) isForward() bool {
	if m.Forwarded == nil {
		return false
	}
	return !m.AutomaticForward || m.SenderChat == nil || m.SenderChat.ID != m.Forwarded.Channel.ID
}

// migration reports the notices in the old chat and in the new one as the same message. The old
// chat's number for it would later be given to some message of the new chat.
func (r reader) migration(from, to, date int64) *channels.Message {
	return &channels.Message{
		ID:         "migration:" + formatID(from),
		BotID:      formatID(r.bot.ID),
		Place:      channels.Place{Account: r.account, Chat: formatID(to)},
		Time:       time.Unix(date, 0),
		FormerChat: formatID(from),
	}
}

func (r reader) place(m *message) channels.Place {
	return channels.Place{Account: r.account, Chat: formatID(m.Chat.ID), Thread: m.topic(), Direct: m.Chat.Type == "private"}
}

// addQuote adds the message that m replies to, and whom m addresses by replying to it.
func (r reader) addQuote(report *channels.Message, m *message) {
	var quote channels.Quote
	earlier := m.repliedTo()
	switch {
	case earlier != nil:
		quote = channels.Quote{ID: formatID(earlier.ID), Sender: earlier.sender(), ByUs: earlier.From.ID == r.bot.ID}
		report.RepliesToUs = quote.ByUs
		if author := quote.Sender.ID; !quote.ByUs && author != "" && author != report.Sender.ID {
			report.AddressesOthers = true
		}
	case m.ReplyElsewhere != nil:
		origin := m.ReplyElsewhere.Origin
		quote, earlier = channels.Quote{Sender: origin.author(), ByUs: origin.User.ID == r.bot.ID}, &m.ReplyElsewhere.message
	case m.ReplyToStory != nil:
		quote.Sender, earlier = channels.Sender{Name: m.ReplyToStory.Chat.name()}, &message{media: media{Story: m.ReplyToStory}}
	default:
		return
	}
	content := earlier.content(m.Excerpt)
	if picked := m.pickedOut(earlier); picked != "" {
		content.note("the reply is to", picked)
	}
	if !content.isEmpty() {
		quote.Text, quote.Forwards = r.attribute(earlier, &content.body)
		quote.Attachments, report.Quoted = content.attachments, &quote
	}
}

// topic ignores the thread id that a plain chain of replies has too.
func (m *message) topic() string {
	if id := formatID(m.ThreadID); m.InTopic && m.ThreadID != 0 && id != generalTopic {
		return id
	}
	return ""
}

// sender names the chat when a message was sent in a chat's name. From then holds a stand-in that
// all such senders share, whereas a chat's id is its own and, being negative, never a person's.
func (m *message) sender() channels.Sender {
	if m.SenderChat != nil {
		return channels.Sender{
			ID: formatID(m.SenderChat.ID), Name: cmp.Or(m.Signature, m.SenderChat.Title),
			// Nobody typed it here, and it may be the echo of our own post in the linked channel.
			Bot: m.AutomaticForward,
		}
	}
	return person(m.From)
}

func person(user tgbotapi.User) channels.Sender {
	if user.ID == 0 {
		return channels.Sender{}
	}
	name := joinPresent(" ", user.FirstName, user.LastName)
	return channels.Sender{ID: formatID(user.ID), Name: cmp.Or(name, user.UserName), Bot: user.IsBot, Language: user.LanguageCode}
}

// repliedTo ignores the reply to its root that Telegram gives every other message of a topic.
func (m *message) repliedTo() *message {
	if m.ReplyTo == nil || m.ReplyTo.TopicCreated != nil || (m.InTopic && m.ReplyTo.ID == m.ThreadID) {
		return nil
	}
	return m.ReplyTo
}

func formatID(id int64) string { return strconv.FormatInt(id, 10) }

const mostKnownNames = 10000

// directory knows the user names of those who wrote lately. A mention by user name carries no id,
// and the Bot API cannot look one up.
type directory struct {
	ids *lru.Cache[string, int64]
}

func newDirectory() directory {
	ids, _ := lru.New[string, int64](mostKnownNames) // fails only for a size below 1
	return directory{ids: ids}
}

func (d directory) note(user tgbotapi.User) {
	if user.UserName != "" {
		d.ids.Add(strings.ToLower(user.UserName), user.ID)
	}
}

// lookUp returns 0 for a name that it does not know.
func (d directory) lookUp(userName string) int64 {
	id, _ := d.ids.Get(strings.ToLower(userName))
	return id
}
