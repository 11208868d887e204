package telegram_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"parley/channels"
	"parley/channels/channeltest"
)

func textOf(m channels.Message) string { return m.Text }

func refsOf(m channels.Message) (refs []string) {
	for _, attachment := range m.Attachments {
		refs = append(refs, string(attachment.Kind)+" "+attachment.Ref)
	}
	return refs
}

// kinds has a message of each kind that is no file, and what it is to say.
var kinds = map[string]string{
	`"sticker":{"file_id":"x","emoji":"👍"}`:                     "[sticker 👍]",
	`"sticker":{"file_id":"x"}`:                                 "[sticker]",
	`"location":{"latitude":46.5581,"longitude":-0.00001}`:      "[location 46.5581, -0.00001]",
	`"location":{"latitude":1,"longitude":2,"live_period":900}`: "[live location, shared from 1, 2]",
	`"dice":{"emoji":"🎲","value":4}`:                            "[dice 🎲: 4]",
	`"story":{"id":3,"chat":{"id":9,"first_name":"Max"}}`:       "[story that cannot be shown: Max]",
	`"hologram":{"depth":3}`:                                    `[a message of a kind that cannot be shown: "hologram"]`,
	`"video_feed":[{}],"has_protected_content":true`:            `[a message of a kind that cannot be shown: "video_feed"]`,

	`"location":{"latitude":1,"longitude":2},"venue":{"location":{"latitude":1,"longitude":2},"title":"Hut","address":"1 Ridge"}`: "[venue: Hut — 1 Ridge — 1, 2]",

	`"contact":{"phone_number":"+4112","first_name":"Max","last_name":"Roe",
		"vcard":"BEGIN:VCARD\r\nFN:Max Roe\r\nTEL;CELL:+4112\r\nitem1.EMAIL;type=WORK:max@example.test\r\nORG:Huts;\r\nEND:VCARD"}`: "[contact: Max Roe — +4112 — max@example.test — Huts]",

	`"poll":{"type":"regular","question":"Lunch?","options":[{"text":"Pizza"},{"text":"Soup"}]}`: "[poll: Lunch? — Pizza; Soup]",

	`"poll":{"type":"quiz","is_closed":true,"question":"Highest?","correct_option_ids":[1],"description":"Round 2","explanation":"By 191 m",
		"options":[{"text":"Eiger","voter_count":2,"media":{"link":{"url":"https://example.test/"}}},{"text":"Jungfrau"}]}`: "Round 2\n[closed quiz: Highest? — Eiger [link https://example.test/] (votes: 2); Jungfrau (correct)]\nBy 191 m",

	`"checklist":{"title":"Pack","tasks":[{"id":1,"text":"Rope","completion_date":5},{"id":2,"text":"Map"}]}`: "[checklist: Pack]\n- [x] Rope\n- [ ] Map",

	`"game":{"title":"Climb","description":"Go up","photo":[{"file_id":"x"}],"text":"Max leads"}`: "[game: Climb — Go up]\nMax leads",

	`"invoice":{"title":"Bed","description":"One night","currency":"CHF","total_amount":4500}`: "[invoice: Bed — One night — 4500 in the smallest unit of CHF]",

	`"giveaway":{"chats":[{"id":-3,"title":"News"}],"winners_selection_date":1800000000,"winner_count":2,"prize_description":"A rope",
		"premium_subscription_month_count":3}`: "[giveaway: A rope — 3 months of Premium — draw on 2027-01-15 08:00 UTC — winners: 2 — for members of News]",

	`"giveaway_winners":{"winners_selection_date":1800000000,"winner_count":1,"prize_star_count":500,
		"winners":[{"id":9,"first_name":"Max"}]}`: "[giveaway result: 500 Stars — draw on 2027-01-15 08:00 UTC — winners: 1 — Max]",

	`"paid_media":{"star_count":50,"paid_media":[{"type":"preview"}]}`: "[paid media: 1 for 50 Stars]",
}

func TestEachKindReadsAlikeWhereverItStands(t *testing.T) {
	t.Parallel()
	const hidden = `{"type":"hidden_user","date":1,"sender_user_name":"Max"}`
	for fields, want := range kinds {
		b := newBench(t)
		b.Push("message", inRoomWith(fields))
		b.Push("message", inRoomWith(fields+`,"forward_date":1,"forward_origin":`+hidden))
		b.Push("message", inRoomWith(`"text":"why?","reply_to_message":`+inRoomWith(fields)))
		b.Push("message", inRoomWith(`"text":"why?","external_reply":{"origin":`+hidden+`,`+fields+`}`))
		b.supervise(t)
		b.awaitAcknowledgement(t)
		got := b.receiver.Messages()
		if len(got) != 4 || len(got[1].Forwards) != 1 || got[2].Quoted == nil || got[3].Quoted == nil || len(got[0].Attachments) > 0 {
			t.Errorf("%s: reported as %+v", fields, got)
			continue
		}
		for _, text := range []string{got[0].Text, got[1].Forwards[0].Text, got[2].Quoted.Text, got[3].Quoted.Text} {
			if text != want {
				t.Errorf("got %q, want %q", text, want)
			}
		}
	}
}

func TestWhatStandsBesideTheWords(t *testing.T) {
	t.Parallel()
	const (
		buttons = `"reply_markup":{"inline_keyboard":[[{"text":"Ack","callback_data":"a"}],[{"text":"Graph","url":"https://example.test/"}]]}`
		preview = `,"link_preview_options":{"url":"https://example.test/"}`
	)
	wantFacts(t, textOf, map[string]string{
		`"text":"Disk full",` + buttons:                      "Disk full\n[buttons: Ack; Graph (https://example.test/)]",
		text("see this") + preview:                           "see this\n[link https://example.test/]",
		text("example.test", entity("url", 0, 12)) + preview: "example.test",
		`"text":"hi","mood":{"of":"the future"}`:             "hi",
		`"caption":"look","hologram":{}`:                     "look\n" + `[a message of a kind that cannot be shown: "hologram"]`,
		`"dice":{"emoji":"🎲","value":"four"}`:                "[dice 🎲: 0]",
	})
}

func TestFormattingThatCarriesMeaning(t *testing.T) {
	t.Parallel()
	const (
		code = `{"type":"pre","offset":10,"length":6,"language":"sh"}`
		date = `{"type":"date_time","offset":3,"length":4,"unix_time":1800000000}`
		link = `{"type":"text_link","offset":0,"length":3,"url":"https://example.test/"}`
	)
	wantFacts(t, textOf, map[string]string{
		text("@demo_bot ls ``` fails", entity("mention", 0, 9), code):        "````sh\nls ```\n````\n fails",
		text("at 9 10", entity("strikethrough", 3, 1), entity("bold", 5, 2)): "at ~~9~~ 10",
		text("🌧 a\nb\nc", entity("blockquote", 0, 6)):                        "> 🌧 a\n> b\nc",
		text("at noon", date): "at noon (2027-01-15 08:00 UTC)",
		text("old new", link, entity("strikethrough", 0, 7), entity("code", 4, 3)):    "~~old (https://example.test/) `new`~~",
		text("@demo_bot no", entity("mention", 0, 9), entity("strikethrough", 0, 12)): "~~no~~",
	})
	wantFacts(t, func(m channels.Message) *channels.Command { return m.Command }, map[string]*channels.Command{
		text("/model x/y", entity("code", 7, 3)) + `,"link_preview_options":{"url":"https://example.test/"}`: {Name: "model", Args: "x/y"},
	})
}

func TestMentionsInPollsAndChecklists(t *testing.T) {
	t.Parallel()
	named := `[` + entity("mention", 3, 9) + `]`
	wantFacts(t, func(m channels.Message) bool { return m.Mentioned }, map[string]bool{
		`"poll":{"question":"Lunch?","description":"🌧 @demo_bot","description_entities":` + named + `}`: true,
		`"checklist":{"title":"🌧","tasks":[{"text":"🌧 @demo_bot","text_entities":` + named + `}]}`:      true,
		`"checklist":{"title":"🌧 @demo_bot","title_entities":` + named + `}`:                            true,
		`"venue":{"title":"@demo_bot"}`: false,
	})
}

func TestFilesInsideOtherKinds(t *testing.T) {
	t.Parallel()
	wantFacts(t, refsOf, map[string][]string{
		`"live_photo":{"file_id":"film","photo":[{"file_id":"a"}]},"photo":[{"file_id":"a"}]`:                      {"image a"},
		`"poll":{"options":[{"media":{"photo":[{"file_id":"a"}]}}],"media":{"document":{"file_id":"b"}}}`:          {"image a", "document b"},
		`"paid_media":{"paid_media":[{"live_photo":{"photo":[{"file_id":"a"}]}},{"video":{"file_id":"b"}}]}`:       {"image a", "other b"},
		`"forward_origin":{"type":"hidden_user","sender_user_name":"Max"},"document":{"file_id":"a"},"caption":""`: {"document a"},
	})
}

func TestNoticesAreNoUnknownKind(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	for field := range strings.FieldsSeq(`new_chat_members left_chat_member chat_owner_left chat_owner_changed new_chat_photo
		message_auto_delete_timer_changed pinned_message successful_payment refunded_payment users_shared chat_shared gift unique_gift
		gift_upgrade_sent write_access_allowed passport_data proximity_alert_triggered boost_added chat_background_set checklist_tasks_done
		checklist_tasks_added direct_message_price_changed forum_topic_created forum_topic_edited forum_topic_closed forum_topic_reopened
		general_forum_topic_hidden general_forum_topic_unhidden giveaway_created giveaway_completed managed_bot_created
		paid_message_price_changed poll_option_added poll_option_deleted suggested_post_approved suggested_post_approval_failed
		suggested_post_declined suggested_post_paid suggested_post_refunded video_chat_scheduled video_chat_started video_chat_ended
		video_chat_participants_invited web_app_data hologram_unplugged`) {
		b.Push("message", inRoomWith(fmt.Sprintf(`"mood":{},%q:{}`, field)))
	}
	for _, fields := range []string{
		`"new_chat_title":"Ops"`, `"delete_chat_photo":true`, `"group_chat_created":true`, `"connected_website":"example.test"`,
		`"sender_tag":"Boss","sender_chat":{"id":-100},"reply_to_message":{"text":"hi"}`,
	} {
		b.Push("message", inRoomWith(fields))
	}
	b.supervise(t)
	b.awaitAcknowledgement(t)
	if got := texts(b.receiver.Messages()); len(got) > 0 {
		t.Errorf("reported %q", got)
	}
}

func TestForwards(t *testing.T) {
	t.Parallel()
	type facts struct {
		Text      string
		Forwards  []channels.Forward
		Addressed bool
	}
	const words = "@demo_bot /allow @max"
	from := func(origin string) string {
		return text(words, entity("mention", 0, 9), entity("mention", 17, 4)) + `,"forward_origin":{"date":1,` + origin + `}`
	}
	of := func(origin string) facts { return facts{Forwards: []channels.Forward{{Origin: origin, Text: words}}} }
	const (
		news   = `"type":"channel","message_id":3,"chat":{"id":-200,"type":"channel","title":"News"}`
		linked = `,"is_automatic_forward":true,"sender_chat":{"id":%d}`
	)
	wantFacts(t, func(m channels.Message) facts {
		return facts{m.Text, m.Forwards, m.Mentioned || m.AddressesOthers || m.Command != nil}
	}, map[string]facts{
		from(`"type":"user","sender_user":{"id":9,"first_name":"Max","last_name":"Roe"}`):     of("Max Roe"),
		from(`"type":"hidden_user","sender_user_name":"Max"`):                                 of("Max"),
		from(`"type":"chat","sender_chat":{"id":-3,"title":"Ops"},"author_signature":"Boss"`): of("Boss in Ops"),
		from(news):                             of("News"),
		from(`"type":"of the future"`):         of(""),
		from(news) + fmt.Sprintf(linked, -300): of("News"),
		from(news) + fmt.Sprintf(linked, -200): {Text: "/allow @max", Addressed: true},
		text(words) + `,"forward_origin":"?"`:  of(""),
	})
}

func TestRepliesToPartsOfThings(t *testing.T) {
	t.Parallel()
	const (
		replyTo = `"text":"why?","reply_to_message":{"message_id":3,`
		forward = `"forward_origin":{"type":"hidden_user","sender_user_name":"Max"},"text":"one two"}`
	)
	wantFacts(t, func(m channels.Message) *channels.Quote { return m.Quoted }, map[string]*channels.Quote{
		replyTo + forward: {ID: "3", Forwards: []channels.Forward{{Origin: "Max", Text: "one two"}}},
		replyTo + forward + `,"quote":{"text":"two"}`: {ID: "3", Forwards: []channels.Forward{{Origin: "Max", Text: "two"}}},
		replyTo + `"checklist":{"title":"Pack","tasks":[{"id":2,"text":"Map"}]}},"reply_to_checklist_task_id":2`: {
			ID: "3", Text: "[checklist: Pack]\n- [ ] Map\n[the reply is to: Map]",
		},
		replyTo + `"poll":{"question":"Lunch?","options":[{"persistent_id":"s","text":"Soup"}]}},"reply_to_poll_option_id":"s"`: {
			ID: "3", Text: "[poll: Lunch? — Soup]\n[the reply is to: Soup]",
		},
		`"text":"why?","reply_to_story":{"id":1,"chat":{"id":9,"first_name":"Max"}}`: {
			Sender: channels.Sender{Name: "Max"}, Text: "[story that cannot be shown: Max]",
		},
		`"text":"why?","quote":{"text":"two"},"external_reply":{"origin":{"type":"channel","chat":{"id":-200,"title":"News"}},"message_id":4}`: {
			Sender: channels.Sender{ID: "-200", Name: "News"}, Text: "two",
		},
	})
}

func TestAnEditIsTheWholeMessageAgain(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.supervise(t)
	said := b.Say(channeltest.Saying{From: ada, Room: 1, Thread: "42", Text: "before", File: "plan.pdf"})
	want := b.receiver.AwaitSaid(t, said)
	b.Edit(said, channeltest.Saying{Mention: true, Text: "after"})
	got := b.receiver.Await(t, "after")
	if !want.Edited.IsZero() || got.Edited.Before(got.Time) {
		t.Errorf("first edited at %v, then at %v", want.Edited, got.Edited)
	}
	want.Text, want.Mentioned, want.Edited = "after", true, got.Edited
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAMessageThatWasEditedBeforeItsDeliveryIsNew(t *testing.T) {
	t.Parallel()
	wantFacts(t, func(m channels.Message) time.Time { return m.Edited }, map[string]time.Time{`"text":"hi","edit_date":1800000005`: {}})
}
