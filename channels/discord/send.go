package discord

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/bwmarrin/discordgo"
	lru "github.com/hashicorp/golang-lru/v2"

	"parley/channels"
)

var errNoChat = errors.New("the address names neither a chat nor a user")

// sender posts replies. It needs no gateway connection.
type sender struct {
	api         *rest
	directory   *directory
	threads     *threads
	invocations *invocations
	posted      sentMessages
}

func newSender(api *rest, known *directory, threads *threads, commands *invocations) *sender {
	return &sender{api: api, directory: known, threads: threads, invocations: commands, posted: newSentMessages()}
}

// target is the channel that a message goes to, and the message there that it quotes, if any.
type target struct {
	channel, quoting string
}

func opensThread(to channels.Address) bool { return to.NewThread != "" && to.Thread != "" }

// besideThread is where a reply goes whose thread cannot be used.
func besideThread(to channels.Address) target { return target{channel: to.Chat, quoting: to.Thread} }

func (s *sender) Send(ctx context.Context, reply channels.Reply) (string, error) {
	id, err := s.invocations.answer(ctx, reply)
	if errors.Is(err, errNotAnswerable) {
		id, err = s.sendOrdinary(ctx, reply)
	}
	if err != nil {
		return "", err
	}
	s.posted.note(id, reply.Key)
	return id, nil
}

func (s *sender) sendOrdinary(ctx context.Context, reply channels.Reply) (string, error) {
	at, err := s.prepare(ctx, reply.To)
	if err != nil {
		return "", err
	}
	id, err := s.post(ctx, at, reply)
	// Writing in a thread takes another permission than starting it, and it may have been deleted.
	unusable := lacksPermission(err) || hasCode(err, discordgo.ErrCodeUnknownChannel)
	if to := reply.To; unusable && opensThread(to) && at.channel == to.Thread {
		s.threads.refuse(ctx, to.Chat, to.Thread, err)
		return s.post(ctx, besideThread(to), reply)
	}
	return id, err
}

func (s *sender) post(ctx context.Context, at target, reply channels.Reply) (string, error) {
	text := draftOf(reply)
	text.Nonce, text.EnforceNonce, text.Reference = reply.Key, reply.Key != "", reference{MessageID: at.quoting}
	var made identified
	err := s.api.do(ctx, request{method: http.MethodPost, path: channelPath(at.channel) + "/messages", body: text, file: reply.File, answer: &made})
	if at.quoting != "" && hasCode(err, discordgo.ErrCodeCannotReplyWithoutPermissionToReadMessageHistory) {
		return s.post(ctx, target{channel: at.channel}, reply)
	}
	s.posted.noteChannel(made.ID, at.channel)
	return made.ID, err
}

func (s *sender) Typing(ctx context.Context, to channels.Address) error {
	at, err := s.prepare(ctx, to)
	if err != nil {
		return err
	}
	return s.api.do(ctx, request{method: http.MethodPost, path: channelPath(at.channel) + "/typing"})
}

// prepare returns the spot for an address, having opened its DM or thread.
func (s *sender) prepare(ctx context.Context, to channels.Address) (target, error) {
	if !opensThread(to) {
		return s.intended(ctx, to)
	}
	usable, err := s.threads.open(ctx, to.Chat, to.Thread, to.NewThread)
	switch {
	case err != nil:
		return target{}, notPosted(err)
	case !usable:
		return besideThread(to), nil
	default:
		return s.intended(ctx, to)
	}
}

// intended returns the spot that an address names, whether or not its thread exists.
func (s *sender) intended(ctx context.Context, to channels.Address) (target, error) {
	switch {
	case opensThread(to) && to.ReplyTo == to.Thread: // that message is in the room, and heads the thread anyway
		return target{channel: to.Thread}, nil
	case to.Thread != "" || to.Chat != "":
		return target{channel: channelOf(to.Place), quoting: to.ReplyTo}, nil
	case to.User != "":
		direct, err := s.directory.direct(ctx, to.User)
		return target{channel: direct, quoting: to.ReplyTo}, notPosted(err)
	default:
		return target{}, rejected(errNoChat)
	}
}

const rememberedPosts = 10_000

// sentMessages knows of each recent message of the bot's what its id does not tell.
type sentMessages struct {
	keys, channels *lru.Cache[string, string] // by message id
}

func newSentMessages() sentMessages {
	return sentMessages{keys: newCache[string](rememberedPosts), channels: newCache[string](rememberedPosts)}
}

func (l sentMessages) note(id, key string) {
	if id != "" && key != "" {
		l.keys.Add(id, key)
	}
}

func (l sentMessages) has(id string) bool { return l.keys.Contains(id) || l.channels.Contains(id) }

func (l sentMessages) keyOf(post message) string {
	key, _ := l.keys.Get(post.ID)
	return cmp.Or(string(post.Nonce), key)
}

func (l sentMessages) noteChannel(id, channelID string) {
	if id != "" {
		l.channels.Add(id, channelID)
	}
}

func (l sentMessages) channelOf(id string) string {
	channelID, _ := l.channels.Get(id)
	return channelID
}
