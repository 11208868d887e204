package discord

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
)

const (
	longestLabel    = 80
	longestMessage  = 2000
	watermarkDigits = 16
	// placeholder is what a streamed reply shows while it has no text.
	placeholder = "…"
)

// draft is a message to post, or an edit.
type draft struct {
	Content         string          `json:"content"`
	AllowedMentions allowedMentions `json:"allowed_mentions"`
	// Flags keep links from getting previews. Uploaded pictures show all the same.
	Flags discordgo.MessageFlags `json:"flags"`
	// Components that are empty but not nil take a message's buttons away.
	Components   []buttonRow `json:"components,omitzero"`
	Attachments  []fileSlot  `json:"attachments,omitempty"`
	Nonce        string      `json:"nonce,omitempty"`
	EnforceNonce bool        `json:"enforce_nonce,omitempty"`
	Reference    reference   `json:"message_reference,omitzero"`
}

// allowedMentions has Discord parse none by itself, so @everyone never notifies.
type allowedMentions struct {
	Parse [0]string `json:"parse"`
	Users []string  `json:"users,omitempty"`
	Roles []string  `json:"roles,omitempty"`
}

type buttonRow struct {
	Type    discordgo.ComponentType `json:"type"`
	Buttons []button                `json:"components"`
}

type button struct {
	Type  discordgo.ComponentType `json:"type"`
	Style discordgo.ButtonStyle   `json:"style"`
	Label string                  `json:"label"`
	// Command comes back with each press, so a button needs no memory of ours.
	Command string `json:"custom_id"`
}

// fileSlot ties a part of the upload to the message.
type fileSlot struct {
	Part     int    `json:"id"`
	Filename string `json:"filename"`
}

func draftOf(reply channels.Reply) draft {
	made := draft{Content: textOf(reply), Flags: discordgo.MessageFlagsSuppressEmbeds}
	for i, mention := range reply.Mentions {
		if slices.ContainsFunc(reply.Mentions[:i], func(earlier channels.Mention) bool { return earlier.ID == mention.ID }) {
			continue // Discord refuses a list with repeats
		}
		switch allowed := &made.AllowedMentions; mention.Kind {
		case channels.OfPerson:
			allowed.Users = append(allowed.Users, mention.ID)
		case channels.OfRole:
			allowed.Roles = append(allowed.Roles, mention.ID)
		}
	}
	if len(reply.Buttons) > 0 {
		made.Components = []buttonRow{rowOf(reply.Buttons)}
	}
	if reply.File != nil {
		made.Attachments = []fileSlot{{Filename: uploadName(reply.File)}}
	}
	return made
}

func revisionOf(reply channels.Reply) draft {
	reply.File, reply.Preview = nil, nil
	made := draftOf(reply)
	if made.Components == nil {
		made.Components = []buttonRow{}
	}
	return made
}

func rowOf(buttons []channels.Button) buttonRow {
	row := buttonRow{Type: discordgo.ActionsRowComponent}
	for _, each := range buttons {
		style := discordgo.SecondaryButton
		switch {
		case each.Danger:
			style = discordgo.DangerButton
		case each.Primary:
			style = discordgo.PrimaryButton
		}
		label := clip(cmp.Or(each.Label, each.Command), longestLabel)
		row.Buttons = append(row.Buttons, button{Type: discordgo.ButtonComponent, Style: style, Label: label, Command: each.Command})
	}
	return row
}

func textOf(reply channels.Reply) string {
	text := reply.Chunk.Text
	if reply.AsPlain {
		text = reply.Chunk.Plain
	}
	switch {
	case reply.File != nil:
		return ""
	case strings.TrimSpace(text) == placeholder, reply.Preview != nil && clip(text, longestMessage-watermarkDigits) == text:
		return text + watermark(reply.Key)
	default:
		return text
	}
}

var invisibleDigits = []rune("\u2061\u2062\u2063\u2064")

// watermark spells a key in characters that do not show. Streamed replies often begin alike and history
// has no nonces, so without it Find could pick another reply's, whose text an edit would then destroy.
func watermark(key string) string {
	var mark strings.Builder
	sum := crc32.ChecksumIEEE([]byte(key))
	for range watermarkDigits {
		mark.WriteRune(invisibleDigits[sum%4])
		sum /= 4
	}
	return mark.String()
}

func withoutWatermark(text string) string { return strings.TrimRight(text, string(invisibleDigits)) }
