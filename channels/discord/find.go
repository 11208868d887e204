package discord

import (
	"context"
	"slices"
	"strings"
	"time"

	"parley/channels"
)

// Discord promises to honour a nonce for "a few minutes".
const nonceHolds = 2 * time.Minute

// search is the hunt for one reply in one channel.
type search struct {
	reply channels.Reply
	botID string
	at    target
	// after is below the id of any message made since the reply was.
	after uint64
}

// Find trusts a message's key where it is known. Without one, the same text could be another
// reply's, so it asks the nonce while that holds, and goes by the text only when nothing else is left.
func (s *sender) Find(ctx context.Context, reply channels.Reply) (string, bool, error) {
	searches, err := s.searchesFor(ctx, reply)
	if err != nil {
		return "", false, err
	}
	for _, hunt := range searches {
		id, certain, err := s.scan(ctx, hunt)
		if err == nil && id != "" && !certain && resendIsSafe(reply) {
			// Discord answers with the earlier message if there is one, and else posts the reply now.
			id, err = s.post(ctx, hunt.at, reply)
		}
		if err != nil {
			return "", false, err
		}
		if id != "" {
			s.posted.note(id, reply.Key)
			s.posted.noteChannel(id, hunt.at.channel)
			return id, true, nil
		}
	}
	return "", false, nil
}

// resendIsSafe says that Discord would recognise the reply. Answers to commands carry no nonce,
// and a file that is sought by its name alone cannot be sent.
func resendIsSafe(reply channels.Reply) bool {
	whole := reply.File == nil || len(reply.File.Content) > 0
	return whole && reply.To.Invocation == "" && time.Since(reply.Created) < nonceHolds
}

func (s *sender) searchesFor(ctx context.Context, reply channels.Reply) ([]search, error) {
	self, err := s.directory.bot(ctx)
	if err != nil {
		return nil, err
	}
	at, err := s.intended(ctx, reply.To)
	if err != nil {
		return nil, err
	}
	since := reply.Created
	if !resendIsSafe(reply) { // a message missed through a difference of clocks would be doubled
		since = since.Add(time.Duration(s.api.clockLead.Load()))
	}
	searches := []search{{reply: reply, botID: self.ID, at: at, after: idBefore(since)}}
	if opensThread(reply.To) {
		searches = append(searches, search{reply: reply, botID: self.ID, at: besideThread(reply.To), after: idBefore(since)})
	}
	return searches, nil
}

// scan returns the message with the reply's key, or else the first that resembles the reply.
func (s *sender) scan(ctx context.Context, hunt search) (id string, certain bool, err error) {
	cursor := hunt.after
	if invocation := idNumber(hunt.reply.To.Invocation); invocation != 0 {
		cursor = min(cursor, invocation) // the first answer is an edit of a message that precedes the reply
	}
	for range historyPages {
		page, err := s.history(ctx, hunt.at.channel, cursor)
		if err != nil {
			return "", false, err
		}
		for _, post := range page {
			cursor = idNumber(post.ID)
			switch key := s.posted.keyOf(post); {
			case post.Author.ID != hunt.botID:
			case key != "" && key == hunt.reply.Key:
				return post.ID, true, nil
			case key == "" && id == "" && hunt.resembles(post):
				id = post.ID
			}
		}
		if len(page) < historyPage {
			break
		}
	}
	return id, false, nil
}

// history returns the messages that follow an id, oldest first. A channel that is missing or may not
// be read has none, and the next send finds out whether it can be written.
func (s *sender) history(ctx context.Context, channelID string, after uint64) ([]message, error) {
	page, err := s.api.messages(ctx, channelID, following(after, historyPage))
	if isRejected(err) {
		return nil, nil
	}
	return page, err
}

func (hunt search) resembles(post message) bool {
	if strings.TrimSpace(post.Content) != strings.TrimSpace(textOf(hunt.reply)) || !post.carries(hunt.reply.File) {
		return false
	}
	if post.Interaction.ID != "" {
		return post.Interaction.ID == hunt.reply.To.Invocation
	}
	if post.EditedAt != "" { // whoever edited it knew its id
		return false
	}
	// Discord drops the quote of a deleted message, so a missing one proves nothing.
	quoted := post.Reference.MessageID
	return idNumber(post.ID) > hunt.after && (quoted == "" || quoted == hunt.at.quoting)
}

// carries goes by name or size, because Discord rewrites some names and strips some pictures.
func (m message) carries(file *channels.File) bool {
	if file == nil {
		return len(m.Attachments) == 0
	}
	return slices.ContainsFunc(m.Attachments, func(sent attachment) bool {
		return sent.Filename == strings.ReplaceAll(uploadName(file), " ", "_") || sent.Size == int64(len(file.Content))
	})
}
