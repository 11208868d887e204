package discord

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
)

func (s *sender) Edit(ctx context.Context, messageID string, reply channels.Reply) error {
	return s.change(ctx, messageID, reply.To, request{method: http.MethodPatch, body: revisionOf(reply)})
}

func (s *sender) Delete(ctx context.Context, messageID string, sentTo channels.Address) error {
	if err := s.change(ctx, messageID, sentTo, request{method: http.MethodDelete}); !isGone(err) {
		return err
	}
	return nil
}

// change makes a call on a message, wherever Send has put it.
func (s *sender) change(ctx context.Context, messageID string, to channels.Address, call request) error {
	candidates, err := s.channelsOf(ctx, messageID, to)
	if err != nil {
		return err
	}
	var denied error
	for _, channelID := range candidates {
		switch err = s.changeIn(ctx, channelID, messageID, call); {
		case err == nil:
			s.posted.noteChannel(messageID, channelID)
			return nil
		case lacksPermission(err):
			denied = err
		case !isGone(err):
			return err
		}
	}
	if denied != nil { // a slash command can be answered in a channel that is closed to the bot
		if err := s.invocations.change(ctx, to.Invocation, messageID, call); !errors.Is(err, errNotAnswerable) {
			return err
		}
	}
	return cmp.Or(denied, err)
}

// channelsOf returns the channels that may hold a message. An address does not tell whether its
// reply fell back from a new thread to the room.
func (s *sender) channelsOf(ctx context.Context, messageID string, to channels.Address) ([]string, error) {
	at, err := s.intended(ctx, to)
	if err != nil {
		return nil, err
	}
	candidates := []string{at.channel}
	if opensThread(to) {
		candidates = append(candidates, besideThread(to).channel)
	}
	if known := s.posted.channelOf(messageID); slices.Contains(candidates, known) {
		return []string{known}, nil
	}
	return candidates, nil
}

// changeIn reopens an archived thread if need be. Discord does that by itself only for a new message.
func (s *sender) changeIn(ctx context.Context, channelID, messageID string, call request) error {
	call.path = messagePath(channelID, messageID)
	if err := s.api.do(ctx, call); !hasCode(err, discordgo.ErrCodePerformedOperationOnArchivedThread) {
		return err
	}
	reopening := struct {
		Archived bool `json:"archived"`
	}{false}
	if err := s.api.do(ctx, request{method: http.MethodPatch, path: channelPath(channelID), body: reopening}); err != nil {
		return notPosted(err)
	}
	return s.api.do(ctx, call)
}
