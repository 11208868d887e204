package telegram

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"parley/channels"
)

// content is all that a message holds, of whatever kind: its words, then a note on each thing that is
// neither words nor a file.
type content struct {
	body
	// words is the body without the notes.
	words       body
	attachments []channels.Attachment
}

func (c *content) isEmpty() bool { return len(c.units) == 0 && len(c.attachments) == 0 }

// content is empty for a service message. If there is an excerpt, it stands in for the words.
func (m *message) content(only excerpt) *content {
	c := &content{}
	if c.addRich(m.raw.Get("rich_message")); c.isEmpty() { // a text beside it would say the same
		c.add(m.Text, m.Entities...)
	}
	hasText := !c.isEmpty()
	c.addLine(m.Caption, m.CaptionEntities...)
	if only.Text != "" {
		c.body = body{}
		c.add(only.Text, only.Entities...)
	}
	c.words = c.body
	c.addMedia(&m.media)
	if hasMedia := len(c.units) > len(c.words.units) || len(c.attachments) > 0; !hasText && !hasMedia {
		c.addUnknown(m.raw)
	}
	if m.Preview.URL != "" && only.Text == "" && !c.hasLink() { // the link can be deleted once its preview shows
		c.note("link " + m.Preview.URL)
	}
	var labels []string
	for _, b := range slices.Concat(m.Keyboard.Rows...) {
		labels = append(labels, b.String())
	}
	if len(labels) > 0 {
		c.note("buttons", strings.Join(labels, "; "))
	}
	return c
}

// note adds a line such as "[venue: Town hall — 1 Main Street]".
func (c *content) note(kind string, details ...string) {
	if joined := joinPresent(" — ", details...); joined != "" {
		kind += ": " + joined
	}
	c.addLine("[" + strings.TrimSpace(kind) + "]")
}

func joinPresent(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func (c *content) addMedia(m *media) {
	c.attachments = append(c.attachments, m.attachments()...)
	switch {
	case m.Sticker != nil:
		c.note("sticker " + m.Sticker.Emoji)
	case m.Venue != nil: // it fills in Location too
		c.note("venue", m.Venue.Title, m.Venue.Address, m.Venue.Location.String())
	case m.Location != nil && m.Location.LivePeriod != 0:
		c.note("live location, shared from " + m.Location.String())
	case m.Location != nil:
		c.note("location " + m.Location.String())
	case m.Contact != nil:
		c.note("contact", m.Contact.details()...)
	case m.Dice != nil:
		c.note("dice "+m.Dice.Emoji, fmt.Sprint(m.Dice.Value))
	case m.Poll != nil:
		c.addPoll(m.Poll)
	case m.Checklist != nil:
		c.addChecklist(m.Checklist)
	case m.Story != nil:
		c.note("story that cannot be shown", m.Story.Chat.name())
	case m.Game != nil:
		c.note("game", m.Game.Title, m.Game.Description)
		c.addLine(m.Game.Text, m.Game.Entities...)
	case m.Invoice != nil: // how many of them make a unit is not in the message
		c.note("invoice", m.Invoice.Title, m.Invoice.Description, fmt.Sprintf("%d in the smallest unit of %s", m.Invoice.Amount, m.Invoice.Currency))
	case m.Giveaway != nil:
		c.note("giveaway", m.Giveaway.details()...)
	case m.GiveawayWinners != nil:
		c.note("giveaway result", m.GiveawayWinners.details()...)
	case m.PaidMedia != nil:
		c.note("paid media", fmt.Sprintf("%d for %d Stars", len(m.PaidMedia.Items), m.PaidMedia.Stars))
		for _, item := range m.PaidMedia.Items {
			c.attachments = append(c.attachments, item.attachments()...)
		}
	case m.Link != nil:
		c.note("link " + m.Link.URL)
	}
}

func (c *content) addPoll(p *poll) {
	c.addLine(p.Description, p.DescriptionEntities...)
	options := make([]string, len(p.Options))
	for i, option := range p.Options {
		var facts []string
		if option.Votes > 0 {
			facts = append(facts, fmt.Sprint("votes: ", option.Votes))
		}
		if slices.Contains(p.Correct, i) {
			facts = append(facts, "correct")
		}
		var shown content
		shown.addMedia(&option.Media)
		c.attachments = append(c.attachments, shown.attachments...)
		if options[i] = joinPresent(" ", option.Text, shown.readable(0)); len(facts) > 0 {
			options[i] += " (" + strings.Join(facts, ", ") + ")"
		}
	}
	kind := "poll"
	if p.Type == "quiz" {
		kind = "quiz"
	}
	if p.Closed {
		kind = "closed " + kind
	}
	c.note(kind, p.Question, strings.Join(options, "; "))
	c.addMedia(&p.Media)
	c.addLine(p.Explanation, p.ExplanationEntities...)
	c.addMedia(&p.ExplanationMedia)
}

func (c *content) addChecklist(list *checklist) {
	c.addLine("[checklist: ")
	c.add(list.Title, list.Entities...)
	c.add("]")
	for _, task := range list.Tasks {
		c.addLine("- " + checkbox(task.Completed != 0))
		c.add(task.Text, task.Entities...)
	}
}

func checkbox(checked bool) string {
	if checked {
		return "[x] "
	}
	return "[ ] "
}

// pickedOut returns the task or the poll's option that m replies to, if it replies to just one.
func (m *message) pickedOut(earlier *message) string {
	if earlier.Checklist != nil {
		for _, task := range earlier.Checklist.Tasks {
			if task.ID == m.ReplyToTask && task.ID != 0 {
				return task.Text
			}
		}
	}
	if earlier.Poll != nil {
		for _, option := range earlier.Poll.Options {
			if option.ID == m.ReplyToOption && option.ID != "" {
				return option.Text
			}
		}
	}
	return ""
}

// No flag tells a notice from a post, so the fields must. Each kind of post but text is an object or
// a list under a field of its own.
var (
	// envelope matches the objects and lists that any kind of message may have.
	envelope = sync.OnceValue(func() *regexp.Regexp {
		return fieldPattern(`from chat origin \w*sender_\w+ receiver_\w+ via_bot guest_bot_\w+ direct_messages_topic forward_\w+
		reply_\w+ external_reply quote \w*entities link_preview_options suggested_post_info`)
	})
	// notice matches the fields of service messages. A post is named for a thing and a notice mostly for
	// what has happened, as "boost_added" is, so the first pattern also knows those of later releases.
	notice = sync.OnceValue(func() *regexp.Regexp {
		return fieldPattern(`\w+_\w*[^e]ed \w+_(left|sent|set|done|paid|hidden|unhidden) (new|left)_chat_\w+ pinned_message
		\w+_payment gift unique_gift passport_data web_app_data`)
	})
)

func fieldPattern(names string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(strings.Fields(names), "|") + `)$`)
}

// addUnknown names the kind of a message in which nothing was recognised, unless it is a notice.
func (c *content) addUnknown(raw gjson.Result) {
	var kind string
	raw.ForEach(func(field, value gjson.Result) bool {
		switch {
		case value.Type != gjson.JSON || envelope().MatchString(field.Str):
		case notice().MatchString(field.Str):
			kind = ""
			return false
		default:
			kind = cmp.Or(kind, field.Str)
		}
		return true
	})
	if kind != "" {
		c.note("a message of a kind that cannot be shown", fmt.Sprintf("%.64q", kind))
	}
}
