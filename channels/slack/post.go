package slack

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"
)

// post is a message as events and history both give it. The library has a different type for each,
// and fails on the whole for one block that it does not expect.
type post struct {
	Subtype     string                 `json:"subtype"`
	TS          string                 `json:"ts"`
	ThreadTS    string                 `json:"thread_ts"`
	ParentUser  string                 `json:"parent_user_id"`
	LatestReply string                 `json:"latest_reply"`
	User        string                 `json:"user"`
	BotID       string                 `json:"bot_id"`
	BotUsername string                 `json:"username"`
	BotProfile  struct{ Name string }  `json:"bot_profile"`
	AppID       string                 `json:"app_id"`
	ReplyCount  int                    `json:"reply_count"`
	Hidden      bool                   `json:"hidden"`
	Edited      struct{ TS string }    `json:"edited"`
	Blocks      json.RawMessage        `json:"blocks"`
	Text        string                 `json:"text"`
	Files       []sharedFile           `json:"files"`
	Cards       []card                 `json:"attachments"`
	Metadata    slackapi.SlackMetadata `json:"metadata"`
}

var (
	// writtenSubtypes are the known kinds of message that a person or an app posts.
	writtenSubtypes = []string{
		"", "bot_message", "document_comment_root", "document_mention", "file_comment", "file_mention", "file_share",
		"me_message", "reply_broadcast", "slackbot_response", "thread_broadcast",
	}
	// noticePrefixes begin the subtypes by which Slack tells that something happened.
	noticePrefixes = []string{
		"app_conversation_", "assistant_app_thread", "bot_add", "bot_disable", "bot_enable", "bot_remove", "channel_", "ekm_", "group_",
		"huddle_", "joiner_notification", "message_", "mpdm_", "pinned_", "reminder_", "retention_", "sh_room_", "tabbed_canvas_",
		"tombstone", "unpinned_",
	}
)

func (p post) notice() bool {
	return p.Hidden || slices.ContainsFunc(noticePrefixes, func(prefix string) bool { return strings.HasPrefix(p.Subtype, prefix) })
}

// written reports whether somebody posted it, be it of a kind that is not known.
func (p post) written() bool { return !p.notice() && p.TS != "" && p.author() != "" }

func (p post) isJoin() bool { return p.Subtype == "channel_join" }

func (p post) author() string { return cmp.Or(p.User, p.BotID, p.AppID, p.BotUsername) }

func (p post) byApp() bool { return p.BotID != "" || p.User == "" || p.User == slackbotID }

func (p post) holds(file sharedFile) bool {
	return slices.ContainsFunc(p.Files, func(held sharedFile) bool { return held.ID == file.ID && held.Mode != "tombstone" })
}

// editedAt is zero for a message that is as it was posted. Slack may give only the second of an edit,
// which can lie before the message.
func (p post) editedAt() time.Time {
	if p.Edited.TS == "" {
		return time.Time{}
	}
	return slices.MaxFunc([]time.Time{timeOf(p.Edited.TS), timeOf(p.TS).Add(time.Microsecond)}, time.Time.Compare)
}

// thread is "" for a top-level message, even one that is a thread's root by now.
func (p post) thread() string {
	if p.ThreadTS == p.TS {
		return ""
	}
	return p.ThreadTS
}

// timeOf reads a message's id, which is Unix seconds with six decimals.
func timeOf(ts string) time.Time {
	seconds, err := strconv.ParseFloat(ts, 64)
	if err != nil {
		return time.Now()
	}
	return time.Unix(0, int64(seconds*float64(time.Second))).Round(time.Microsecond)
}

// timestamp is the id that a message of that moment would have.
func timestamp(moment time.Time) string {
	micros := max(moment.UnixMicro(), 0)
	return fmt.Sprintf("%d.%06d", micros/1e6, micros%1e6)
}

// inOrder sorts posts oldest first and drops repeats, such as a reply that was also sent to the channel.
func inOrder(posts []post) []post {
	slices.SortStableFunc(posts, func(a, b post) int { return timeOf(a.TS).Compare(timeOf(b.TS)) })
	return slices.CompactFunc(posts, func(a, b post) bool { return a.TS == b.TS })
}
