package channels

import (
	"regexp"
	"strings"
	"sync"
)

// Command is a message in the form "/name arguments".
type Command struct {
	Name string // in lower case, without the slash
	Args string
	// Addressee is the bot's user name in "/name@bot", as typed.
	Addressee string
	// ForOtherBot says that Addressee is not us. If it is us, the message counts as Mentioned.
	ForOtherBot bool
	// Native says that the platform's own command interface sent it and waits for an answer,
	// which goes to [Address.Invocation].
	Native bool
	// Pressed says that it came from a button. The platform shows no error if that goes unanswered.
	Pressed bool
}

// AwaitsAnswer reports whether the platform shows an error unless the command is answered. It may be nil.
func (c *Command) AwaitsAnswer() bool { return c != nil && c.Native && !c.Pressed }

// CommandInfo describes a command for a platform's menu.
type CommandInfo struct {
	Name        string
	Description string
	// Argument names the command's one optional argument, in lower case; "" if it takes none.
	Argument string
	// Advanced keeps it out of the menu that everyone sees, on a platform where it can be typed all the same.
	Advanced bool
}

var commandPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^/([A-Za-z][\w-]{0,63})(?:@(\w+))?(?:[\s\p{Zs}]+(.*))?$`)
})

// ParseCommand returns the command that text spells, or nil. A path such as /etc/hosts is none.
func ParseCommand(text string) *Command {
	match := commandPattern().FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return nil
	}
	return &Command{Name: strings.ToLower(match[1]), Addressee: match[2], Args: match[3]}
}
