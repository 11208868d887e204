package channels

import (
	"context"
	"slices"
)

// Descriptor is all that the rest of Parley knows of a platform before it has an account there.
// Each adapter's package exports one.
type Descriptor struct {
	// Name is the key under channels in the config, in lower case. Title is for people to read.
	Name  Platform
	Title string
	// APIURL is the platform's own server.
	APIURL string
	// Tokens are all that an account needs. The first is the bot's own.
	Tokens []Token
	// MatchKeys are those of a binding's guildId, teamId and roles that can match here.
	MatchKeys []string
	// RoleKind is its word for a set of people that a rank may name, as in "discord:role:<id>". It is
	// empty if it has no such thing.
	RoleKind string
	// HasEveryone says that its adapter reports the role [Everyone].
	HasEveryone bool
	// SetupSteps tell a newcomer how to make a bot and get its tokens.
	SetupSteps string
	// CommandPrefix is that of the adapter's [Limits], and StartsThreads says that its messages may have
	// [Message.CanStartThread]. The console's playground acts on both.
	CommandPrefix string
	StartsThreads bool
	// SetsAvatar says that Open takes an avatar, so that a new one needs a new connection.
	SetsAvatar bool
	// Links are the forms of a link to a message, for parley why. The first that matches counts.
	Links []Link
	// Open returns one account's adapter, and does no I/O. Doctor and init check it if it is a [Checker].
	Open func(Connection, Options) (Channel, error)
}

// Everyone is the role of the full members of the bot's own workspace: not its guests or bots, nor people of
// other organisations.
const Everyone = "*"

// Token is a secret that an account signs in with.
type Token struct {
	// Name is such as "bot token".
	Name string
	// Key sets it in the config, Variable in the environment, and Flag in parley init.
	Key, Variable, Flag string
	// Prefix is how it starts, if that tells it from the platform's other tokens.
	Prefix string
}

// Label is the token's name, with its prefix if it has one.
func (t Token) Label() string {
	if t.Prefix == "" {
		return t.Name
	}
	return t.Name + " (" + t.Prefix + ")"
}

// Link is a regular expression, and templates such as "$1" for what a match names. Chat is empty if
// the link does not tell it.
type Link struct{ Pattern, Chat, MessageID string }

// Connection is one account's settings.
type Connection struct {
	// Tokens are in the order of [Descriptor.Tokens].
	Tokens []string
	APIURL string
	// AvatarURL is the picture that the bot should have. If it is empty, the bot keeps its own.
	AvatarURL    string
	AvatarRecord AvatarRecord
}

// AvatarRecord keeps one account's note of the avatar that was last set, across restarts.
type AvatarRecord interface {
	// Load returns what was last saved, or "" if nothing was.
	Load(ctx context.Context) (string, error)
	Save(ctx context.Context, note string) error
}

// Platforms are those that a program is built with.
type Platforms []Descriptor

// Find returns the platform of that name.
func (all Platforms) Find(name Platform) (Descriptor, bool) {
	if i := slices.IndexFunc(all, func(d Descriptor) bool { return d.Name == name }); i >= 0 {
		return all[i], true
	}
	return Descriptor{}, false
}

// Names returns each platform's name.
func (all Platforms) Names() (names []string) {
	for _, d := range all {
		names = append(names, string(d.Name))
	}
	return names
}
