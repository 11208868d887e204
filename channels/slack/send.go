package slack

import (
	"context"
	"errors"
	"time"

	slackapi "github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"

	"parley/channels"
)

// Each post carries its reply's key as metadata, by which Find knows it.
const metadataType, metadataKey = "parley_reply", "key"

func (a *adapter) Send(ctx context.Context, reply channels.Reply) (string, error) {
	defer a.sessions.end(reply.To)
	if reply.File != nil {
		return "", a.upload(ctx, reply)
	}
	// An answer through a response URL has no id to edit it by. So a press, which may start a turn, and
	// buttons, which must go once they are used, get one only where the bot cannot post.
	asked := a.invocations.open(reply.To.Invocation, time.Now())
	postFirst := asked != nil && (asked.pressed || len(reply.Buttons) > 0)
	if asked != nil && !postFirst {
		if done, err := a.respond(ctx, asked, reply); done {
			return "", err
		}
	}
	chat, err := a.chatOf(ctx, reply.To)
	if err != nil {
		return "", err
	}
	if id, done, err := a.startStream(ctx, chat, reply); done {
		return id, err
	}
	id, err := a.post(ctx, chat, reply.To.Thread, reply)
	switch {
	case reply.To.NewThread != "" && hasCode(err, noThreadCodes...):
		id, err = a.post(ctx, chat, "", reply)
	case postFirst && hasCode(err, outsiderCodes...):
		if done, err := a.respond(ctx, asked, reply); done {
			return "", err
		}
	}
	if err != nil {
		return "", a.classify("posting in "+chat, err)
	}
	return id, nil
}

func (a *adapter) post(ctx context.Context, chat, thread string, reply channels.Reply) (string, error) {
	options := []slackapi.MsgOption{
		slackapi.MsgOptionText(textOf(reply), false),
		slackapi.MsgOptionMetadata(metadataOf(reply)),
		// For a preview, Slack would fetch any URL that a model was talked into writing.
		slackapi.MsgOptionDisableLinkUnfurl(),
		slackapi.MsgOptionDisableMediaUnfurl(),
	}
	if reply.AsPlain {
		options = append(options, slackapi.MsgOptionDisableMarkdown())
	}
	if len(reply.Buttons) > 0 {
		options = append(options, slackapi.MsgOptionBlocks(blocksOf(reply)...))
	}
	_, id, err := a.api.PostMessageContext(ctx, chat, append(options, placing(thread, reply.Persona)...)...)
	return id, confirmed(id, err)
}

// placing says where a new message goes, and under whose name.
func placing(thread string, persona channels.Persona) (options []slackapi.MsgOption) {
	if thread != "" {
		options = append(options, slackapi.MsgOptionTS(thread))
	}
	if persona.Name != "" {
		options = append(options, slackapi.MsgOptionUsername(persona.Name))
	}
	if persona.AvatarURL != "" {
		options = append(options, slackapi.MsgOptionIconURL(persona.AvatarURL))
	}
	return options
}

// confirmed wants a message's id, since the library takes any JSON without an error code for a success.
func confirmed(id string, err error) error {
	if err == nil && id == "" {
		return errors.New("the answer names no message")
	}
	return err
}

// textOf escapes plain text too: Slack reads <!channel> even with mrkdwn off.
func textOf(reply channels.Reply) string {
	if reply.AsPlain {
		return slackutilsx.EscapeMessage(reply.Chunk.Plain)
	}
	return reply.Chunk.Text
}

func metadataOf(reply channels.Reply) slackapi.SlackMetadata {
	return slackapi.SlackMetadata{EventType: metadataType, EventPayload: map[string]any{metadataKey: reply.Key}}
}

// chatOf returns the conversation that an address means. It posts nothing, so its every failure is
// a refusal.
func (a *adapter) chatOf(ctx context.Context, to channels.Address) (string, error) {
	if to.Chat != "" {
		return to.Chat, nil
	}
	if to.User == "" {
		return "", &channels.SendError{Refusal: channels.Rejected, Err: errors.New("the address names no chat and no person")}
	}
	direct, _, _, err := a.api.OpenConversationContext(ctx, &slackapi.OpenConversationParameters{Users: []string{to.User}})
	if err == nil && direct != nil {
		return direct.ID, nil
	}
	if err == nil {
		err = errors.New("the answer names no conversation")
	}
	return "", a.unposted("opening the DM with "+to.User, err)
}
