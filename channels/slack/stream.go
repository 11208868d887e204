package slack

import (
	"context"
	"crypto/sha256"
	"strings"
	"time"
	"unicode"

	lru "github.com/hashicorp/golang-lru/v2"
	slackapi "github.com/slack-go/slack"

	"parley/channels"
)

const (
	// Slack allows about 20 starts, 20 stops and 100 appends a minute.
	startsPerMinute, appendsPerMinute = 12, 80
	// longestStream is in UTF-16 units, and leaves room for the mark within Slack's 12,000.
	longestStream = 11_900
	// After a start that Slack refuses, or one that breaks, replies are posted and edited for this long.
	streamingOffLasts, streamingDownLasts = 15 * time.Minute, time.Minute
)

// streams is what the adapter knows of Slack's own streaming. A stream only ever shows a preview: it
// is stopped before any edit, and so the finished reply is rendered as every other is.
type streams struct {
	starts, appends *quota
	open            *lru.Cache[messageRef, stream]
}

type stream struct {
	sent string
	// doubtful says that an append may or may not have arrived, so that no other can follow it.
	doubtful bool
}

func newStreams() *streams {
	return &streams{starts: newQuota(startsPerMinute, quotaBurst), appends: newQuota(appendsPerMinute, quotaBurst), open: newCache[messageRef, stream]()}
}

// streamable reports whether Slack would stream a reply: only in a thread, and in a room only to someone.
func streamable(reply channels.Reply) bool {
	preview := reply.Preview
	return preview != nil && strings.TrimSpace(preview.Markdown) != "" && len(reply.Buttons) == 0 && !reply.AsPlain &&
		reply.To.Thread != "" && (reply.To.Direct || preview.For != "" && preview.Space != "")
}

// startStream sends a preview as a stream. If it is not done, nothing was posted.
func (a *adapter) startStream(ctx context.Context, chat string, reply channels.Reply) (id string, done bool, err error) {
	if !streamable(reply) || a.streams.starts.take() != nil {
		return "", false, nil
	}
	text := escapeStream(reply.Preview.Markdown)
	options := append(placing(reply.To.Thread, reply.Persona), slackapi.MsgOptionMarkdownText(text+markOf(reply.Key)))
	if !reply.To.Direct {
		options = append(options, slackapi.MsgOptionRecipientUserID(reply.Preview.For), slackapi.MsgOptionRecipientTeamID(reply.Preview.Space))
	}
	_, id, err = a.api.StartStreamContext(ctx, chat, options...)
	switch err = confirmed(id, err); {
	case err == nil:
		a.streams.open.Add(messageRef{chat, id}, stream{sent: text})
		return id, true, nil
	case refusal(err) == nil:
		a.streams.starts.pause(streamingDownLasts)
		return "", true, a.classify("starting a stream in "+chat, err)
	case rejected(err) && !concernsThePlace(err):
		a.streams.starts.pause(streamingOffLasts)
	}
	a.streams.starts.pauseIfLimited(err)
	a.logger.Debug("a reply is not streamed, but posted and edited", "error", a.explain(err))
	return "", false, nil
}

// extendStream appends what is new in a preview. If it is not done, the preview needs an edit: the
// message is no stream, or no longer, or the preview does not go on from what was sent.
func (a *adapter) extendStream(ctx context.Context, message messageRef, reply channels.Reply) (done bool, err error) {
	before, open := a.streams.open.Get(message)
	if !open || before.doubtful || !streamable(reply) {
		return false, nil
	}
	more, extends := strings.CutPrefix(escapeStream(reply.Preview.Markdown), before.sent)
	if !extends || more == "" {
		return extends, nil
	}
	if err := a.streams.appends.take(); err != nil {
		return true, err
	}
	_, id, err := a.api.AppendStreamContext(ctx, message.chat, message.ts, slackapi.MsgOptionMarkdownText(more))
	switch err = confirmed(id, err); {
	case err == nil:
		a.streams.open.Add(message, stream{sent: before.sent + more})
	case refusal(err) == nil || rejected(err):
		a.streams.open.Add(message, stream{doubtful: true})
	}
	a.streams.appends.pauseIfLimited(err)
	return !rejected(err), err
}

// afterStream makes a request that a streaming message would refuse. After a restart, that refusal is
// the only sign of a stream.
func (a *adapter) afterStream(ctx context.Context, message messageRef, request func() error) error {
	const conflict = "streaming_state_conflict"
	if !a.streams.open.Remove(message) {
		if err := request(); !hasCode(err, conflict) {
			return err
		}
	}
	// The stream may have ended by itself, so a failure to stop it counts only if the request fails too.
	_, _, unstopped := a.api.StopStreamContext(ctx, message.chat, message.ts)
	a.streams.starts.pauseIfLimited(unstopped)
	err := request()
	if hasCode(err, conflict) && unstopped != nil {
		return unstopped
	}
	return err
}

// escapeStream breaks all that Slack could take for a mention or a link, since a stream has no setting that
// turns off pings or link previews. What it makes of a text begins with what it makes of the text's start.
func escapeStream(markdown string) string {
	var safe strings.Builder
	var last rune
	for _, char := range clip(markdown, longestStream) {
		if last == '@' || last == '.' && !unicode.IsSpace(char) && !unicode.IsDigit(char) || last == ':' && (char == '/' || char == '\\') ||
			last == ']' && (char == '(' || char == ':') || last == '&' && (char == '#' || unicode.IsLetter(char)) {
			safe.WriteRune('\u200b')
		}
		if last = char; char == '<' {
			safe.WriteString("&lt;")
		} else {
			safe.WriteRune(char)
		}
	}
	return clip(safe.String(), longestStream)
}

// markOf spells a reply's key in characters that do not show. A stream takes no metadata at its start,
// and its words alone could be another reply's. The first edit removes the mark.
func markOf(key string) string {
	const firstInvisibleOperator = '\u2061' // of four
	digest := sha256.Sum256([]byte(key))
	mark := make([]rune, 24)
	for i := range mark {
		mark[i] = firstInvisibleOperator + rune(digest[i]%4)
	}
	return string(mark)
}
