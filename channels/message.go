// Package channels is the boundary between Parley and a chat platform. An adapter reports what
// happened as a [Message] and sends what it is given as a [Reply]; it decides nothing.
package channels

import "time"

// Platform names a chat service.
type Platform string

// The platforms that have an adapter.
const (
	Telegram Platform = "telegram"
	Discord  Platform = "discord"
	Slack    Platform = "slack"
)

// DefaultAccount is the id of the account whose token stands directly under its channel's settings.
const DefaultAccount = "default"

// Account is one bot on one platform.
type Account struct {
	Platform Platform `json:"platform"`
	ID       string   `json:"id"`
}

func (a Account) String() string { return string(a.Platform) + "/" + a.ID }

// Place is a DM, a room, or a thread or topic inside one.
type Place struct {
	Account Account `json:"account"`
	// Chat is the DM or room. For a thread it is the parent, on Discord too.
	Chat   string `json:"chat,omitempty"`
	Thread string `json:"thread,omitempty"`
	Direct bool   `json:"direct,omitempty"`
}

// Message is something that a person or another bot wrote, changed or deleted. Adapters never report
// the bot's own messages, and only those service notices that have a field here.
type Message struct {
	// ID is unique within the chat, and the same each time the platform delivers the message.
	ID string
	// BotID is the receiving bot's user id. Telegram numbers DMs per bot, so an account that is
	// given another bot's token would otherwise see its new messages as repeats.
	BotID string
	Place Place
	// Space is the Discord guild or the Slack team.
	Space string
	// RoomName is that of a room's chat, without "#", if the platform has told it.
	RoomName string
	Sender   Sender
	// Text is all that the sender put into the message but for files, as readable text: platform escapes
	// are undone, a mention of the bot that leads it is removed, and a poll, sticker or card is described.
	Text        string
	Forwards    []Forward
	Attachments []Attachment
	// Names are the other people and the rooms that Text mentions, as "@" or "#" and the Name.
	Names []Mention
	// Album is shared by the messages that a person sent as one: a set of pictures or files, or a long
	// text that their app has cut into parts.
	Album string
	// Quoted is the message that this one replies to, where the platform tells.
	Quoted *Quote
	// Time is when it was first posted, and Edited when it was last changed, if it was. An edit is
	// reported as the whole message once more.
	Time, Edited time.Time
	// Deleted makes the message a notice that says only this: the one of this ID, BotID and Place is gone.
	Deleted bool
	// Joined makes it a notice that says only this: its Sender has joined the room.
	Joined bool
	// Thumb makes it a notice that says only this: its Sender has reacted so to the message of this ID.
	Thumb *Thumb

	Mentioned   bool
	RepliesToUs bool
	// AddressesOthers says that it mentions someone else, or replies to someone else.
	AddressesOthers bool
	Command         *Command
	// PrivateThread says that not everyone in the room can read the thread.
	PrivateThread bool
	// FormerChat makes the message a notice that says only this: the chat had that id until now.
	FormerChat string
	// CanStartThread says that a reply may open a thread on this message. The thread's id is then
	// the message's.
	CanStartThread bool
}

// Thumb is a reaction of 👍 or 👎, in any skin tone.
type Thumb struct{ Up, Removed bool }

// Sender is the author of a message.
type Sender struct {
	ID    string
	Name  string
	Roles []string // Discord role ids, or Slack user group ids
	Bot   bool
	// Language is that of their app, such as "de" or "pt-BR", if the platform tells it.
	Language string `json:",omitempty"`
}

// Quote is an earlier message, shown to a model as context.
type Quote struct {
	ID     string
	Sender Sender
	// ByUs says that the bot wrote it.
	ByUs        bool
	Text        string
	Forwards    []Forward
	Attachments []Attachment
	// Skipped is how many of a thread's messages [Historian.Earlier] has left out after this one.
	Skipped int
}

// Forward is words in a message that are not its sender's: a forwarded or shared message, or the
// preview of a link. They never mention the bot, and are never a command.
type Forward struct {
	// Origin names the author, or else the channel or site, as far as the platform tells. It proves nothing.
	Origin string `json:"origin,omitempty"`
	Text   string `json:"text"`
}

// Attachment describes a file, picture or recording that came with a message. It is stored,
// so it never holds a token.
type Attachment struct {
	// Name is the file's name as the sender gave it, or else one made from its kind, such as "photo.jpg".
	Name string         `json:"name"`
	Kind AttachmentKind `json:"kind"`
	// MediaType and Size are empty where the platform does not tell.
	MediaType string `json:"mediaType,omitempty"`
	Size      int64  `json:"size,omitempty"`
	// Ref is what a [Downloader] needs to fetch it, also after a restart. It is empty for a file
	// that the platform does not hand out.
	Ref string `json:"ref,omitempty"`
	// Author is set by the router, on a file that is forwarded or replied to.
	Author string `json:"author,omitempty"`
}

// AttachmentKind is the sort of thing that an [Attachment] is.
type AttachmentKind string

// The kinds of attachment.
const (
	Image    AttachmentKind = "image"
	Audio    AttachmentKind = "audio" // a voice note too
	Document AttachmentKind = "document"
	Other    AttachmentKind = "other" // video and the like
)
