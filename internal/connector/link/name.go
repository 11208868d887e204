package link

import (
	"fmt"
	"regexp"
)

// MaxNameLength leaves most of a tool's name to the tool.
const MaxNameLength = 20

// ErrBadName is for the user.
var ErrBadName = fmt.Errorf("a connector's name is up to %d small letters, digits and -, and starts with a letter", MaxNameLength)

// With no underscore in it, a name is all that stands before the "__" of its tools.
var namePattern = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

// CheckName returns [ErrBadName] for a name that no connector can have.
func CheckName(name string) error {
	if len(name) > MaxNameLength || !namePattern.MatchString(name) {
		return ErrBadName
	}
	return nil
}
