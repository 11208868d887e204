package discord

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"parley/channels"
)

// botMentions are the ways to mention the bot. Autocomplete offers its role beside its user, under
// the same name.
type botMentions []string

func newBotMentions(userID, roleID string) botMentions {
	forms := botMentions{"<@" + userID + ">", "<@!" + userID + ">"}
	if roleID != "" {
		forms = append(forms, "<@&"+roleID+">")
	}
	return forms
}

func (forms botMentions) occurIn(text string) bool {
	return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) })
}

func (forms botMentions) trimLeading(text string) string {
	text = strings.TrimSpace(text)
	for _, form := range forms {
		if rest, leads := strings.CutPrefix(text, form); leads {
			return forms.trimLeading(strings.TrimLeft(rest, ",:"))
		}
	}
	return text
}

var (
	mentionTag = regexp.MustCompile(`<(@[!&]?|#)(\d+)>`)
	personTag  = regexp.MustCompile(`<@!?(\d+)>`)
	timeTag    = regexp.MustCompile(`<t:(-?\d{1,12})(?::[A-Za-z])?>`)
	// A custom emoji or a link to a command, both of which hold their own name.
	namedTag = regexp.MustCompile(`<(?:a?(:\w+:)|(/[-_' \pL\pM\pN]+):)\d+>`)
)

// readable writes Discord's tags as people see them. A tag whose name is not known stays as it is.
func (d *directory) readable(text string, in body) string {
	text = namedTag.ReplaceAllString(text, "$1$2")
	text = timeTag.ReplaceAllStringFunc(text, func(tag string) string {
		unix, _ := strconv.ParseInt(timeTag.FindStringSubmatch(tag)[1], 10, 64) // the pattern admits only what fits
		return time.Unix(unix, 0).UTC().Format("2006-01-02 15:04 MST")
	})
	return strings.TrimSpace(mentionTag.ReplaceAllStringFunc(text, func(tag string) string {
		parts := mentionTag.FindStringSubmatch(tag)
		if name := d.nameOf(parts[1], parts[2], in); name != "" {
			return parts[1][:1] + name
		}
		return tag
	}))
}

// named returns the rooms, and the people other than the bot, whose names readable writes.
func (d *directory) named(text string, in body, botID string) (all []channels.Mention) {
	for _, tag := range mentionTag.FindAllStringSubmatch(text, -1) {
		named := channels.Mention{Kind: channels.OfPerson, ID: tag[2], Name: d.nameOf(tag[1], tag[2], in)}
		if tag[1] == "#" {
			named.Kind = channels.OfRoom
		}
		if tag[1] != "@&" && named.ID != botID && named.Name != "" && !slices.Contains(all, named) {
			all = append(all, named)
		}
	}
	return all
}

// arguments is readable too, except that it has people by id: two may share a name.
func (d *directory) arguments(text string) string {
	return d.readable(personTag.ReplaceAllString(text, "@$1"), body{})
}

func (d *directory) nameOf(sigil, id string, in body) string {
	switch sigil {
	case "#":
		if i := slices.IndexFunc(in.Channels, func(c channel) bool { return c.ID == id }); i >= 0 {
			return in.Channels[i].Name
		}
		known, _ := d.channels.Get(id)
		return known.Name
	case "@&":
		name, _ := d.roleNames.Get(id)
		return name
	}
	if i := slices.IndexFunc(in.Mentions, func(u user) bool { return u.ID == id }); i >= 0 {
		return in.Mentions[i].displayName()
	}
	if self := d.self.Load(); self != nil && self.ID == id { // a mention in an embed is not listed
		return self.displayName()
	}
	return ""
}
