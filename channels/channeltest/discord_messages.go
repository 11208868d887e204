package channeltest

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

var discordArchived = discordRefusal(http.StatusBadRequest, 50083, "Thread is archived")

// HasPreview reports whether a link in one of the bot's messages has a preview.
func (d *Discord) HasPreview(post Post) (has bool) {
	d.withMessage(Said{ID: post.ID}, func(message *discordMessage) { has = len(message.Embeds) > 0 })
	return has
}

func (d *Discord) getMessage(call discordCall) discordAnswer {
	if message := d.find(call.PathValue("channel"), call.PathValue("id")); message != nil {
		return discordAnswer{http.StatusOK, d.served(message, d.app.WithoutMessageContent)}
	}
	return discordUnknownMessage
}

// listMessages gives the messages that directly follow or precede an id, newest first.
func (d *Discord) listMessages(call discordCall) discordAnswer {
	query := call.URL.Query()
	after, badAfter := strconv.ParseInt(cmp.Or(query.Get("after"), "0"), 10, 64)
	before, badBefore := strconv.ParseInt(cmp.Or(query.Get("before"), strconv.FormatInt(math.MaxInt64, 10)), 10, 64)
	limit, badLimit := strconv.Atoi(cmp.Or(query.Get("limit"), "50"))
	if cmp.Or(badAfter, badBefore, badLimit) != nil || limit < 1 || limit > 100 || query.Has("after") && query.Has("before") {
		return d.malformed(call)
	}
	page := []discordMessage{}
	if d.channels[call.PathValue("channel")].GuildID != "" && d.botPermissions()&(DiscordReadHistory|DiscordAdministrator) == 0 {
		return discordAnswer{http.StatusOK, page}
	}
	for _, message := range d.history[call.PathValue("channel")] {
		if id, _ := strconv.ParseInt(message.ID, 10, 64); after < id && id < before {
			page = append(page, d.served(message, d.app.WithoutMessageContent))
		}
	}
	if limit = min(limit, len(page)); query.Has("after") {
		page = page[:limit]
	}
	slices.Reverse(page)
	return discordAnswer{http.StatusOK, page[:limit]}
}

func (d *Discord) createMessage(call discordCall) discordAnswer {
	channel := call.PathValue("channel")
	return d.send(call, func(draft discordDraft) discordAnswer {
		if earlier := d.nonces[draft.Nonce]; earlier != nil && draft.EnforceNonce {
			return discordAnswer{http.StatusOK, *earlier}
		}
		message := d.newMessage(channel, discordBot)
		quoted := d.quote(message, draft.Reference.MessageID)
		strict := draft.Reference.FailIfNotExists == nil || *draft.Reference.FailIfNotExists
		if draft.Reference.MessageID != "" && quoted == nil && strict {
			return d.malformed(call)
		}
		if draft.Nonce != "" {
			d.nonces[draft.Nonce] = message
		}
		d.fill(message, draft)
		d.publish(message, draft.Nonce)
		return d.show(message, draft)
	})
}

// send checks a draft, and lets the next mishap befall its posting.
func (d *Discord) send(call discordCall, post func(discordDraft) discordAnswer) discordAnswer {
	draft := discordDraft{file: call.file}
	if !call.decodes(&draft) || !draft.valid() {
		return d.malformed(call)
	}
	if call.file != nil && len(call.file.content) > discordLargestUpload {
		return discordRefusal(http.StatusRequestEntityTooLarge, 40005, "Request entity too large")
	}
	switch d.takeMishap() {
	case RateLimited:
		return discordRateLimited
	case RequestLost:
		return discordAnswer{status: http.StatusBadGateway}
	case Forbidden:
		return discordNoPermission
	case AnswerLost:
		post(draft)
		panic(http.ErrAbortHandler)
	default:
		return post(draft)
	}
}

// fill leaves a message's buttons alone if the draft says nothing of them.
func (d *Discord) fill(message *discordMessage, draft discordDraft) {
	if message.Content = draft.Content; draft.Components != nil {
		message.Components = draft.Components
	}
	if draft.Flags != nil {
		message.Flags = *draft.Flags
	}
	if message.Embeds = nil; message.Flags&discordSuppressEmbeds == 0 && strings.Contains(draft.Content, "https://") {
		message.Embeds = []discordEmbed{{Type: "link", Title: "A page"}}
	}
	if draft.file != nil {
		d.attach(message, *draft.file)
	}
}

func (d *Discord) show(message *discordMessage, draft discordDraft) discordAnswer {
	post := Post{
		ID: message.ID, Text: message.visibleText(), Buttons: message.buttons(), ReplyTo: message.Reference.MessageID,
		Native: message.Interaction.ID != "", PingsAll: draft.pingsAll(), Pings: draft.pings(),
	}
	if draft.file != nil {
		post.FileName, post.FileContent = draft.file.name, draft.file.content
	}
	post.Chat, post.Thread = d.placeOf(message.ChannelID)
	d.addPost(post)
	return discordAnswer{http.StatusOK, *message}
}

// changing runs a change on one of the bot's messages, if the service would allow it.
func (d *Discord) changing(change func(discordCall, *discordMessage) discordAnswer) func(discordCall) discordAnswer {
	return func(call discordCall) discordAnswer {
		channel := call.PathValue("channel")
		if token := call.PathValue("token"); token != "" {
			if d.invocations[token] == nil {
				return discordUnknownWebhook
			}
			channel = d.invocations[token].channel
		}
		switch message := d.find(channel, call.PathValue("id")); {
		case message == nil:
			return discordUnknownMessage
		case message.Author.ID != DiscordBotID:
			return discordRefusal(http.StatusForbidden, 50005, "Cannot edit a message authored by another user")
		case d.channels[channel].Thread.Archived:
			return discordArchived
		default:
			return change(call, message)
		}
	}
}

func (d *Discord) editMessage(call discordCall, message *discordMessage) discordAnswer {
	var draft discordDraft
	if !call.decodes(&draft) || !draft.valid() {
		return d.malformed(call)
	}
	return d.revise(message, draft)
}

func (d *Discord) revise(message *discordMessage, draft discordDraft) discordAnswer {
	text, buttons := message.visibleText(), message.buttons()
	d.fill(message, draft)
	message.EditedAt = time.Now()
	if text != message.visibleText() || !slices.Equal(buttons, message.buttons()) {
		d.editPost(message.ID, func(post *Post) {
			post.Text, post.Buttons, post.PingsAll = message.visibleText(), message.buttons(), post.PingsAll || draft.pingsAll()
		})
	}
	d.announce("MESSAGE_UPDATE", message, "")
	return discordAnswer{http.StatusOK, *message}
}

func (d *Discord) deleteMessage(_ discordCall, message *discordMessage) discordAnswer {
	d.remove(message)
	return discordNoContent
}
