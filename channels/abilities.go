package channels

import (
	"context"
	"io"
	"time"
)

// A [Channel] has these abilities if its platform does. Each call makes one attempt, works whether or
// not Listen is running, and classifies its errors as Send does.

// Finder can settle a send of unknown outcome.
type Finder interface {
	// Find looks for the message that an earlier Send of reply may have made.
	Find(ctx context.Context, reply Reply) (messageID string, found bool, err error)
}

// Editor can change the bot's own messages. Both calls are safe to repeat.
type Editor interface {
	// Edit gives a message that was sent to reply.To the reply's text and buttons, or none if it has
	// none. A message that is gone is [Rejected].
	Edit(ctx context.Context, messageID string, reply Reply) error
	// Delete succeeds too if the message is gone already.
	Delete(ctx context.Context, messageID string, sentTo Address) error
}

// Drafter can show an unfinished reply in a DM without posting a message, so that nobody is notified
// before the reply is whole.
type Drafter interface {
	// Draft shows the reply's text until the next message is sent there, or for [DraftLasts]. Calls with
	// the same Key continue one draft. It is [Rejected] where there are no drafts.
	Draft(ctx context.Context, reply Reply) error
}

// DraftLasts is how long a draft shows at least.
const DraftLasts = 30 * time.Second

// Downloader can fetch attachments.
type Downloader interface {
	// Download returns the content, which the caller bounds and closes. No error holds a token.
	Download(ctx context.Context, attachment Attachment) (io.ReadCloser, error)
}

// Historian can read what was written earlier.
type Historian interface {
	// Missed hands over what was written in a place after a moment, and who joined it, oldest first, each
	// just as Listen would have reported it. For a room it includes the threads in which that can be found
	// out cheaply. It waits out rate limits between pages, and stops at the handler's first error.
	Missed(ctx context.Context, place Place, since time.Time, handler Handler) error
	// Earlier returns the last messages of a thread before the given one, at most limit and oldest
	// first. The message that the thread began with is always among them.
	Earlier(ctx context.Context, thread Place, beforeID string, limit int) ([]Quote, error)
}

// RoleReader can tell a person's roles without a message from them.
type RoleReader interface {
	// Roles returns those of [Options.Roles] that a person holds now.
	Roles(ctx context.Context, userID string) ([]string, error)
}

// Linker knows the addresses of messages.
type Linker interface {
	// Link returns "" for a message that has none. It makes no call.
	Link(place Place, space, messageID string) string
}
