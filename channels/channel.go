package channels

import (
	"context"
	"log/slog"
	"regexp"
	"time"
)

// Channel is one account's adapter. Making one does no I/O, and its methods are safe for concurrent
// use. Send and Typing work whether or not Listen is running. Adapters are told apart with ==, so use a pointer.
type Channel interface {
	Account() Account
	Limits() Limits
	// Listen connects and feeds the receiver until ctx ends or the connection breaks. It does not
	// reconnect: [Supervise] calls it again, unless the error is a [*FatalError]. When it returns,
	// all its goroutines have ended.
	Listen(ctx context.Context, receiver Receiver) error
	// Send makes one attempt, and returns the new message's id if the platform gives one. A failure
	// whose outcome is known is a [*SendError]; any other leaves it unknown whether the message arrived.
	Send(ctx context.Context, reply Reply) (messageID string, err error)
	// Typing shows that a reply is on its way, for [Limits.TypingLasts].
	Typing(ctx context.Context, to Address) error
}

// Handler takes incoming messages.
type Handler interface {
	// Handle returns nil once the message is stored, and only then may it be acknowledged.
	// Messages of one chat are handled in order, those of different chats side by side.
	Handle(ctx context.Context, message Message) error
}

// Receiver is what a listening [Channel] reports to.
type Receiver interface {
	Handler
	// Connected says that the platform has accepted this connection, and gives the bot's name. It is
	// called once in a Listen, so a gap in what arrives must end the Listen.
	Connected(botName string)
}

// Options are what every adapter needs besides its own settings.
type Options struct {
	AccountID string
	// Proxy is an http, https or socks5 URL. If it is empty, HTTPS_PROXY and NO_PROXY apply.
	Proxy string
	// Commands are offered in the platform's menu.
	Commands []CommandInfo
	// Roles are the Discord roles or Slack user groups that matter to the gateway. Of these,
	// [Sender.Roles] lists all that a sender holds, in a DM too.
	Roles  []string
	Logger *slog.Logger
}

// Markup is a platform's text format.
type Markup int

// The formats that [Render] writes.
const (
	Markdown Markup = iota // left as the model wrote it
	TelegramHTML
	DiscordMarkdown
	SlackMrkdwn
)

// Limits are the facts about a platform that delivery works within.
type Limits struct {
	Markup Markup
	// MaxLength is the longest message in UTF-16 units, or for [SlackMrkdwn] in UTF-8 bytes; 0 is no limit.
	MaxLength int
	// MaxUpload and MaxDownload are the largest files in bytes; 0 if the platform sets no limit of its own.
	MaxUpload, MaxDownload int64
	// TypingLasts is how long one call of Typing shows; 0 if the platform has no such sign.
	TypingLasts time.Duration
	// DeliversOnce says that the platform waits for no acknowledgement, and delivers nothing again to a new process.
	DeliversOnce bool
	// ThreadsAreChats says that a thread has an id like any chat's, by which a config may name it, and a rate of its own.
	ThreadsAreChats bool
	// ThreadsAreTopics says that a thread is a lasting part of its room, where many people ask unrelated things.
	ThreadsAreTopics bool
	// TellsOfThumbs says that the bot hears of reactions.
	TellsOfThumbs bool
	// PersonID matches the ids of its users, if those are not numbers.
	PersonID *regexp.Regexp
	// Transient says that its chats end with the process, so that nothing can be scheduled for them.
	Transient bool
	// CommandPrefix is what a person types before a command's name, if that is not just "/".
	CommandPrefix string
	// DirectRate and RoomRate apply to each chat, AccountRate to all of them together.
	DirectRate, RoomRate, AccountRate Rate
}

// Rate allows one send per Every, and Burst of them at once. The zero Rate is no limit.
type Rate struct {
	Every time.Duration
	Burst int
}
