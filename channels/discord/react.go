package discord

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
	"parley/channels/internal/emoji"
)

const reactionRemedy = "give the bot's role Add Reactions and Read Message History in this channel"

func (a *adapter) React(ctx context.Context, place channels.Place, messageID, reaction string) error {
	glyph := emoji.Glyph(reaction)
	if glyph == "" {
		return rejected(emoji.Unknown(reaction))
	}
	put := func(channelID string) error {
		return a.api.do(ctx, request{method: http.MethodPut, path: messagePath(channelID, messageID) + "/reactions/" + url.PathEscape(glyph) + "/@me"})
	}
	err := put(channelOf(place))
	if isGone(err) && messageID == place.Thread { // outside a forum, a thread's first message stands in the room
		err = put(place.Chat)
	}
	switch {
	case hasCode(err, discordgo.ErrCodeUnknownEmoji):
		return rejected(emoji.Unknown(reaction))
	case lacksPermission(err):
		return fmt.Errorf("%w: %s", err, reactionRemedy)
	}
	return err
}
