package channels

import "context"

// MenuSetter is a [Channel] on which a DM can have a command menu of its own.
type MenuSetter interface {
	// SetMenu shows these commands in a chat, in place of the general menu.
	SetMenu(ctx context.Context, chat string, commands []CommandInfo) error
}
