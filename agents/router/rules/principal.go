package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"parley/channels"
)

// Principal is a person, written "<channel>:<id>", or those who hold a role, written "<channel>:<kind>:<id>".
// "<channel>:*" is the role [channels.Everyone].
type Principal struct {
	Platform channels.Platform
	ID       string
	// RoleKind is empty for a person and for everyone: see [channels.Descriptor.RoleKind].
	RoleKind string
}

// IsRole reports whether it stands for the holders of a role.
func (p Principal) IsRole() bool { return p.RoleKind != "" || p.ID == channels.Everyone }

func (p Principal) String() string {
	if p.RoleKind != "" {
		return string(p.Platform) + ":" + p.RoleKind + ":" + p.ID
	}
	return string(p.Platform) + ":" + p.ID
}

// MarshalText writes the form that UnmarshalText reads.
func (p Principal) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads a person or a role, of any platform. What people have typed goes through [ParsePrincipal].
func (p *Principal) UnmarshalText(text []byte) error {
	name, id, _ := strings.Cut(strings.TrimSpace(string(text)), ":")
	read := Principal{Platform: channels.Platform(strings.ToLower(name)), ID: strings.TrimSpace(id)}
	if kind, id, isRole := strings.Cut(read.ID, ":"); isRole {
		read.RoleKind, read.ID = cmp.Or(kind, "?"), id
	}
	switch {
	case read.Platform == "" || read.ID == "":
		return fmt.Errorf(`%q is not a person: write "<channel>:<id>", as /whoami shows it`, text)
	case strings.HasPrefix(read.ID, "@"):
		return fmt.Errorf("%q is a user name, which can change hands: write the id that /whoami shows", text)
	}
	*p = read
	return nil
}

// ParsePrincipal reads a person or a role of one of the platforms, but not everyone.
func ParsePrincipal(text string, platforms channels.Platforms) (Principal, error) {
	p, err := ParseMember(text, platforms)
	if err == nil && p.ID == channels.Everyone {
		return Principal{}, fmt.Errorf("%q is a whole workspace, which only access.members may name: write the people or the group that you mean", text)
	}
	return p, err
}

// ParseMember is [ParsePrincipal] that also reads everyone, on a platform that tells who they are.
func ParseMember(text string, platforms channels.Platforms) (p Principal, err error) {
	if err := p.UnmarshalText([]byte(text)); err != nil && strings.Contains(text, ":") {
		return p, err
	}
	platform, known := platforms.Find(p.Platform)
	if !known {
		return Principal{}, fmt.Errorf(`%q is not a person: write "<channel>:<id>", such as "%s:1001"; the channels are %s`,
			text, platforms[0].Name, strings.Join(platforms.Names(), ", "))
	} else if p.RoleKind == "" && p.ID == channels.Everyone && !platform.HasEveryone {
		return Principal{}, fmt.Errorf("%q would be anyone who finds the bot, since %s has no workspace whose members it vouches for: write whom you mean",
			text, platform.Title)
	} else if p.RoleKind == "" || p.RoleKind == platform.RoleKind && !strings.ContainsAny(p.ID, ":"+channels.Everyone) {
		return p, nil
	}
	var forms []string
	for _, other := range platforms {
		if other.RoleKind != "" {
			forms = append(forms, strconv.Quote(Principal{other.Name, "<id>", other.RoleKind}.String()))
		}
	}
	return Principal{}, fmt.Errorf("%q is no group that Parley knows: write %s", text, strings.Join(forms, " or "))
}

// Includes reports whether the sender of a message is this person, or holds this role.
func (p Principal) Includes(platform channels.Platform, sender channels.Sender) bool {
	if p.Platform != platform {
		return false
	}
	if p.IsRole() {
		return slices.Contains(sender.Roles, p.ID)
	}
	return p.ID == sender.ID
}
