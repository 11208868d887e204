package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"regexp"
	"strconv"
	"sync"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"parley/channels"
)

// Send ignores Address.Invocation: the answer to a press is an ordinary message.
func (a *adapter) Send(ctx context.Context, reply channels.Reply) (string, error) {
	to := withoutNewThread(reply.To)
	params := destination(to)
	if id, err := strconv.ParseInt(to.ReplyTo, 10, 64); err == nil {
		params["reply_parameters"] = fmt.Sprintf(`{"message_id":%d,"allow_sending_without_reply":true}`, id)
	}
	addButtons(params, reply.Buttons)
	if reply.File != nil {
		result, err := a.upload(ctx, params, *reply.File)
		return sentID(result), classify(err, false)
	}
	addText(params, reply)
	result, err := a.api.call(ctx, "sendMessage", params, requestTimeout)
	return sentID(result), classify(err, !reply.AsPlain)
}

func addText(params tgbotapi.Params, reply channels.Reply) {
	// For a preview Telegram would fetch any address that the model was talked into writing.
	params["link_preview_options"] = `{"is_disabled":true}`
	if reply.AsPlain {
		params["text"] = reply.Chunk.Plain
	} else {
		params["text"], params["parse_mode"] = reply.Chunk.Text, tgbotapi.ModeHTML
	}
}

// Draft is rejected in a group, and by a server that is older than the method.
func (a *adapter) Draft(ctx context.Context, reply channels.Reply) error {
	if isGroup(chatOf(reply.To)) {
		return rejected(errors.New("telegram: only a private chat shows drafts"))
	}
	params := destination(withoutNewThread(reply.To))
	params["draft_id"] = formatID(int64(crc32.ChecksumIEEE([]byte(reply.Key))>>1 | 1)) // positive in 32 bits
	addText(params, reply)
	delete(params, "link_preview_options") // the method has none
	_, err := a.api.call(ctx, "sendMessageDraft", params, requestTimeout)
	if failure, ok := errors.AsType[*callError](err); ok && failure.status == http.StatusNotFound {
		return rejected(err) // it says nothing of the token
	}
	return classify(err, !reply.AsPlain)
}

// withoutNewThread quotes the message instead, since no topic can be opened on one.
func withoutNewThread(to channels.Address) channels.Address {
	if to.NewThread != "" {
		to.ReplyTo, to.Thread, to.NewThread = to.Thread, "", ""
	}
	return to
}

func destination(to channels.Address) tgbotapi.Params {
	params := tgbotapi.Params{"chat_id": chatOf(to)}
	if to.Thread != generalTopic {
		params.AddNonEmpty("message_thread_id", to.Thread)
	}
	return params
}

// chatOf relies on a DM having the person's id.
func chatOf(to channels.Address) string { return cmp.Or(to.Chat, to.User) }

// sentID returns "" for a result that names no id: the message has arrived all the same.
func sentID(result json.RawMessage) string {
	var sent struct {
		ID int64 `json:"message_id"`
	}
	if json.Unmarshal(result, &sent) != nil || sent.ID == 0 {
		return ""
	}
	return formatID(sent.ID)
}

// markupComplaint matches the refusals that plain text may get past.
var markupComplaint = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)entit(y|ies)|\burl\b|too[ _]long|(text|message).*empty`)
})

// classify makes a [*channels.SendError] of each failure that certainly posted nothing.
func classify(err error, hadMarkup bool) error {
	failure, ok := errors.AsType[*callError](err)
	if !ok {
		return err
	}
	refused := &channels.SendError{Refusal: channels.Rejected, Err: err}
	switch {
	case failure.neverSent:
		refused.Refusal = channels.Unavailable
	case failure.status < http.StatusBadRequest:
		return err
	case failure.status >= http.StatusInternalServerError:
		return fmt.Errorf("%w: %w", channels.ErrServerFailed, err)
	case failure.status == http.StatusRequestEntityTooLarge: // final, whoever says it
	case failure.status == http.StatusTooManyRequests || !failure.fromTelegram:
		refused.Refusal, refused.RetryAfter = channels.Unavailable, failure.retryAfter
	case failure.refusesToken():
		refused.Refusal = channels.Unauthorized
	case failure.movedTo != 0:
		refused.Refusal, refused.MovedTo = channels.Moved, formatID(failure.movedTo)
	case hadMarkup && says(err, markupComplaint()):
		refused.Refusal = channels.BadMarkup
	}
	return refused
}

func rejected(err error) error { return &channels.SendError{Refusal: channels.Rejected, Err: err} }

const (
	// Telegram's limits are 50 and 10 MB. Read as decimal, they leave room for the rest of the request.
	largestUpload = 50_000_000
	largestPhoto  = 10_000_000
)

var (
	photoName      = regexp.MustCompile(`(?i)\.(png|jpe?g|webp)$`)
	photoComplaint = regexp.MustCompile(`(?i)\bphoto|\bimage`)
)

// upload sends a picture as a photo. One that Telegram will not take as such, for its shape or its
// content, has not been posted, and goes as a document.
func (a *adapter) upload(ctx context.Context, params tgbotapi.Params, file channels.File) (json.RawMessage, error) {
	data := tgbotapi.FileBytes{Name: cmp.Or(file.Name, "file"), Bytes: file.Content}
	if photoName.MatchString(file.Name) && len(file.Content) <= largestPhoto {
		result, err := a.api.call(ctx, "sendPhoto", params, transferTimeout, tgbotapi.RequestFile{Name: "photo", Data: data})
		if !says(err, photoComplaint) {
			return result, err
		}
	}
	return a.api.call(ctx, "sendDocument", params, transferTimeout, tgbotapi.RequestFile{Name: "document", Data: data})
}

var (
	notModified = regexp.MustCompile(`(?i)not[ _]modified`)
	alreadyGone = regexp.MustCompile(`(?i)message to delete not found|MESSAGE_ID_INVALID`)
)

// Edit takes the buttons away by naming none.
func (a *adapter) Edit(ctx context.Context, messageID string, reply channels.Reply) error {
	params := tgbotapi.Params{"chat_id": chatOf(reply.To), "message_id": messageID}
	addText(params, reply)
	addButtons(params, reply.Buttons)
	_, err := a.api.call(ctx, "editMessageText", params, requestTimeout)
	if says(err, notModified) {
		return nil
	}
	return classifyChange(err, !reply.AsPlain)
}

func (a *adapter) Delete(ctx context.Context, messageID string, sentTo channels.Address) error {
	params := tgbotapi.Params{"chat_id": chatOf(sentTo), "message_id": messageID}
	_, err := a.api.call(ctx, "deleteMessage", params, requestTimeout)
	if says(err, alreadyGone) {
		return nil
	}
	return classifyChange(err, false)
}

// classifyChange never points to a chat's new id, where the same number is another message's.
func classifyChange(err error, hadMarkup bool) error {
	err = classify(err, hadMarkup)
	if refused, ok := errors.AsType[*channels.SendError](err); ok && refused.Refusal == channels.Moved {
		return rejected(refused.Err)
	}
	return err
}
