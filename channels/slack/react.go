package slack

import (
	"context"

	slackapi "github.com/slack-go/slack"

	"parley/channels"
	"parley/channels/internal/emoji"
)

func (a *adapter) React(ctx context.Context, place channels.Place, messageID, reaction string) error {
	unknown := &channels.SendError{Refusal: channels.Rejected, Err: emoji.Unknown(reaction)}
	name := emoji.Name(reaction)
	if name == "" {
		return unknown
	}
	switch err := a.api.AddReactionContext(ctx, name, slackapi.NewRefToMessage(place.Chat, messageID)); {
	case err == nil, hasCode(err, "already_reacted"):
		return nil
	case hasCode(err, "invalid_name"):
		return unknown
	default:
		return a.classify("reacting in "+place.Chat, err)
	}
}
