package slack

import (
	"context"

	slackapi "github.com/slack-go/slack"

	"parley/channels"
)

const (
	// Slack allows a workspace about 50 edits a minute. The rest are for finished answers.
	previewEditsPerMinute = 30
	longestEdit           = 4000 // bytes

	errEditTooLong finalError = "the text is longer than the 4,000 bytes that an edit may have"
)

func (a *adapter) Edit(ctx context.Context, messageID string, reply channels.Reply) error {
	chat, err := a.chatOf(ctx, reply.To)
	if err != nil {
		return err
	}
	message := messageRef{chat, messageID}
	if reply.Preview == nil {
		defer a.sessions.end(reply.To)
		err = a.update(ctx, message, reply)
	} else {
		err = a.showPreview(ctx, message, reply)
	}
	if err != nil {
		return a.classify("editing a message in "+chat, err)
	}
	return nil
}

func (a *adapter) showPreview(ctx context.Context, message messageRef, reply channels.Reply) error {
	if done, err := a.extendStream(ctx, message, reply); done {
		return err
	}
	if err := a.previewEdits.take(); err != nil {
		return err
	}
	return a.update(ctx, message, reply)
}

// update gives no metadata, so that Slack keeps the key by which Find knows the message.
func (a *adapter) update(ctx context.Context, message messageRef, reply channels.Reply) error {
	text := textOf(reply)
	if len(text) > longestEdit {
		return errEditTooLong
	}
	// An empty list drops the blocks that the message had. An edit can turn mrkdwn off only in a block.
	var blocks []slackapi.Block
	if len(reply.Buttons) > 0 || reply.AsPlain {
		blocks = blocksOf(reply)
	}
	err := a.afterStream(ctx, message, func() error {
		_, edited, _, err := a.api.UpdateMessageContext(ctx, message.chat, message.ts,
			slackapi.MsgOptionText(text, false),
			slackapi.MsgOptionBlocks(blocks...),
			slackapi.MsgOptionParse(false), // which is the default only for a new message
		)
		return confirmed(edited, err)
	})
	a.previewEdits.pauseIfLimited(err)
	return err
}

func (a *adapter) Delete(ctx context.Context, messageID string, sentTo channels.Address) error {
	chat, err := a.chatOf(ctx, sentTo)
	if err != nil {
		return err
	}
	defer a.sessions.end(sentTo)
	err = a.afterStream(ctx, messageRef{chat, messageID}, func() error {
		_, _, err := a.api.DeleteMessageContext(ctx, chat, messageID)
		return err
	})
	if err != nil && !hasCode(err, "message_not_found") {
		return a.classify("deleting a message in "+chat, err)
	}
	return nil
}
