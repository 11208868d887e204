package slack

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"parley/channels"
	"parley/channels/channeltest"
)

const byApp = `"subtype":"bot_message","user":"","bot_id":"B7","text":"",`

func plain(text string) string  { return fmt.Sprintf(`{"type":"plain_text","text":%q}`, text) }
func mrkdwn(text string) string { return fmt.Sprintf(`{"type":"mrkdwn","text":%q}`, text) }
func sectionOf(text string) string {
	return `{"type":"section","text":` + mrkdwn(text) + `}`
}

func run(elements string) string { return `{"type":"rich_text_section","elements":[` + elements + `]}` }
func words(text string) string   { return run(fmt.Sprintf(`{"type":"text","text":%q}`, text)) }
func rich(parts ...string) string {
	return `{"type":"rich_text","elements":[` + strings.Join(parts, ",") + `]}`
}

func TestBlocksAreText(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	w.hear(channeltest.Saying{Text: "I am Ada"})
	w.GiveRole(ada, "S1")
	for _, test := range []struct{ blocks, want string }{
		{`{"type":"header","level":2,"text":` + plain("R&amp;D") + `},{"type":"divider"}`, "## R&D\n---"},
		{`{"type":"section","text":` + mrkdwn("see <https://a.test|this>") + `,"fields":[` + mrkdwn("*Host*\nseven") + `,` + plain("ok") + `],
			"accessory":{"type":"button","text":` + plain("Open") + `,"url":"https://a.test/?a=1&b=2","style":"primary"}}`,
			"see this (https://a.test)\n*Host*\nseven\nok\n[button: Open (https://a.test/?a=1&b=2)]"},
		{`{"type":"context","elements":[{"type":"image","alt_text":"red","slack_file":{"id":"F1"}},` + mrkdwn("by <@U0P1>") + `]}`, "[image: red] by @Ada"},
		{`{"type":"markdown","text":"**if** a < b or c > d, use <std::map>"}`, "**if** a < b or c > d, use <std::map>"},
		{`{"type":"image","image_url":"https://a.test/g.png","alt_text":"load","title":` + plain("CPU") + `}`, "[image: CPU — load (https://a.test/g.png)]"},
		{`{"type":"video","video_url":"https://a.test/v","alt_text":"x","title":` + plain("Demo") + `,"description":` + plain("short") + `}`,
			"[video: Demo (https://a.test/v) — short]"},
		{`{"type":"call","call":{"v1":{"name":"Standup","join_url":"https://a.test/j"}}}`, "[call: Standup (https://a.test/j)]"},
		{`{"type":"file","external_id":"x1","source":"remote"}`, "[file]"},
		{`{"type":"actions","elements":[{"type":"static_select","placeholder":` + plain("Size") + `,"options":[{"text":` + plain("S") + `,"value":"s"},
			{"text":` + plain("L") + `,"value":"l"}]},{"type":"datepicker"}]}`, "[static select: Size — S; L] [datepicker]"},
		{`{"type":"input","label":` + plain("Why?") + `,"element":{"type":"plain_text_input"},"hint":` + plain("briefly") + `}`, "Why?\n[plain text input]\nbriefly"},
		{`{"type":"data_table","caption":"Prices","rows":[[{"type":"raw_text","text":"a|b"},{"type":"raw_text","text":""},{"type":"raw_text","text":"<c>"}],
			[{"type":"raw_number","value":4.50},null,` + rich(run(`{"type":"link","url":"https://a.test","text":"x"}`), words("y")) + `]]}`,
			"Prices\n| a\\|b |  | <c> |\n| --- | --- | --- |\n| 4.50 |  | x (https://a.test) y |"},
		{`{"type":"data_visualization","title":"Sales","chart":{"type":"bar","series":[{"name":"EU","data":[{"label":"Q1","value":3},{"label":"Q2","value":0}]}]}}`,
			"[chart: Sales — EU (Q1 3, Q2 0)]"},
		{`{"type":"data_visualization","title":"Share","chart":{"type":"pie","segments":[{"label":"Tea","value":60}]}}`, "[chart: Share — Tea 60]"},
		{`{"type":"plan","title":"Release","tasks":[{"title":"Build","status":"complete","output":` + rich(words("green")) + `,
			"sources":[{"type":"url","url":"https://a.test","text":"log"}]}]}`, "Release\n[task: Build — complete]\ngreen\nlog (https://a.test)"},
		{`{"type":"alert","level":"error","text":` + mrkdwn("down") + `}`, "down"},
		{`{"type":"carousel","elements":[{"type":"card","title":` + mrkdwn("Inn") + `,"subtitle":` + mrkdwn("Bern") + `,"body":` + mrkdwn("quiet") + `,
			"actions":[{"type":"button","text":` + plain("Book") + `}]}]}`, "Inn\nBern\nquiet\n[button: Book]"},
		{`{"type":"container","title":` + plain("More") + `,"child_blocks":[` + sectionOf("inside") + `]}`, "More\ninside"},
		{`{"type":"layout","label":"Grid","rows":[{"items":[{"block":` + sectionOf("left") + `},{"block":` + sectionOf("right") + `}]}],"fallback":[` + sectionOf("both") + `]}`,
			"Grid\nleft\nright"},
		{`{"type":"hologram","fallback":[` + sectionOf("a cube") + `]}`, "[content of a kind that cannot be shown: \"hologram\"]\na cube"},
		{`{"type":"section","text":["odd"],"fields":7},"odd",` + sectionOf("kept"), "kept"},
		{strings.Repeat(`{"type":"container","child_blocks":[`, 200) + strings.Repeat(`]}`, 200), "[nested too deeply]"},

		{rich(run(`{"type":"text","text":"a <b> &amp; ","style":{"bold":true}},{"type":"text","text":"x","style":{"code":true,"strike":true}},
			{"type":"emoji","name":"wave","skin_tone":3},{"type":"color","value":"#fff"}`)), "*a <b> &amp;* ~`x`~:wave::skin-tone-3:#fff"},
		{rich(run(`{"type":"user","user_id":"U0P1"},{"type":"channel","channel_id":"C0R2"},{"type":"usergroup","usergroup_id":"S1"},{"type":"broadcast","range":"here"}`)),
			"@Ada#room-2@team-s1@here"},
		{rich(run(`{"type":"date","timestamp":1700000000,"format":"{date}"}`), run(`{"type":"date","timestamp":1,"fallback":"long ago"}`)), "2023-11-14 22:13 UTC\nlong ago"},
		{rich(run(`{"type":"message_mention","url":"https://a.test/p1"},{"type":"canvas","file_id":"F1"},{"type":"citation","url":"https://a.test","text":"[1]","details":{}}`)),
			"https://a.test/p1[canvas][1] (https://a.test)"},
		{rich(words("steps:\n"), `{"type":"rich_text_list","style":"ordered","offset":2,"elements":[`+words("c")+`,`+words("d")+`]}`,
			`{"type":"rich_text_list","style":"bullet","indent":1,"elements":[`+words("e")+`]}`,
			`{"type":"rich_text_quote","elements":[{"type":"text","text":"f\ng"}]}`,
			`{"type":"rich_text_preformatted","language":"go","elements":[{"type":"text","text":"a<-b\n\n\tc"}]}`),
			"steps:\n3. c\n4. d\n    - e\n> f\n> g\n```go\na<-b\n\n\tc\n```"},
	} {
		if got := w.report(inRoom(byApp + `"blocks":[` + test.blocks + `]`)); got.Text != test.want {
			t.Errorf("%s:\n got %q\nwant %q", test.blocks, got.Text, test.want)
		}
	}
}

func TestWhatStandsBesideBlocks(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	const table = `"attachments":[{"id":1,"fallback":"[no preview available]","blocks":[{"type":"table","rows":[[{"type":"raw_text","text":"Price"}]]}]}]`
	for fields, want := range map[string]string{
		`"text":"Disk full!","blocks":[` + sectionOf("*Disk* is full") + `]`:                                   "*Disk* is full",
		`"text":"Sev 1","blocks":[` + sectionOf("Disk is full") + `]`:                                          "Sev 1\nDisk is full",
		`"text":"<#G9|board>","blocks":[` + rich(run(`{"type":"channel","channel_id":"G9"}`)) + `]`:            "#board",
		`"text":"kept","blocks":"odd","files":{},"edited":5,"attachments":[{"ts":5,"title":[],"fields":true}]`: "kept",
		table:                    "hi\n| Price |\n| --- |",
		`"subtype":"me_message"`: "hi",
		`"subtype":"hologram"`:   "hi\n[content of a kind that cannot be shown: \"hologram\"]",
		byApp + `"attachments":[{"fallback":"all of it","pretext":"New","author_name":"Probe","title":"Disk","title_link":"https://a.test","text":"a &lt; b",
			"fields":[{"title":"Host","value":"seven"},{"title":"Used","value":97}],"image_url":"https://a.test/g.png","footer":"prod","ts":5,
			"actions":[{"type":"button","text":"Mute"}]},{"fallback":"see the graph"},{"fallback":"x","blocks":[` + sectionOf("nested") + `]}]`: "Probe\nNew\n" +
			"Disk (https://a.test)\na < b\nHost: seven\nUsed: 97\n[image: https://a.test/g.png]\n[button: Mute]\nprod\nsee the graph\nnested",
	} {
		if got := w.report(inRoom(fields)); got.Text != want || len(got.Forwards) > 0 {
			t.Errorf("%s:\n got %q and %v\nwant %q", fields, got.Text, got.Forwards, want)
		}
	}
	if got := w.report(inRoom(fmt.Sprintf(`"text":%q`, strings.Repeat("a", longestContent+1)))).Text; got[longestContent:] != "\n[the rest is left out]" {
		t.Errorf("a long text ends with %q", got[longestContent:])
	}
}

func TestWhereAMentionCounts(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	const mention = "<@" + us + ">"
	for fields, want := range map[string]bool{
		byApp + `"blocks":[` + sectionOf(mention+" look") + `]`:                          true,
		byApp + `"blocks":[` + rich(run(`{"type":"user","user_id":"`+us+`"}`)) + `]`:     true,
		byApp + `"attachments":[{"fields":[{"title":"For","value":"` + mention + `"}]}]`: true,
		byApp + `"text":"` + mention + ` look","blocks":[` + sectionOf("look") + `]`:     true,
		byApp + `"blocks":[{"type":"header","text":` + plain(mention) + `}]`:             false,
		`"blocks":[` + rich(words(mention)) + `]`:                                        false,
		`"blocks":[` + rich(run(`{"type":"link","url":"@`+us+`|x:y"}`)) + `]`:            false,
	} {
		if got := w.report(inRoom(fields)); got.Mentioned != want {
			t.Errorf("%s: got %+v", fields, got)
		}
	}
}

func TestOthersWordsAreForwards(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	w.hear(channeltest.Saying{Text: "I am Ada"})
	for cards, want := range map[string][]channels.Forward{
		`{"is_share":true,"author_id":"U0P1","channel_id":"C0R2","text":"<@` + us + `> /new","footer":"Slack Conversation"}`: {
			{Origin: "@Ada in #room-2", Text: "@parley /new"},
		},
		`{"is_msg_unfurl":true,"author_name":"Probe","channel_id":"D1","text":"Alert","message_blocks":[{"message":{"blocks":[` + sectionOf("Alert: disk") + `]}}],
			"attachments":[{"title":"Host"}]},{"is_share":true,"author_name":"Max","text":"second"}`: {
			{Origin: "Probe", Text: "Alert: disk\nHost"}, {Origin: "Max", Text: "second"},
		},
		`{"from_url":"https://a.test/1","service_name":"News","title":"Rain","title_link":"https://a.test/1","text":"all day","image_url":"https://a.test/i"}`: {
			{Origin: "News", Text: "Rain (https://a.test/1)\nall day"},
		},
		`{"app_unfurl_url":"https://a.test/2","blocks":[{"type":"table","rows":[[{"type":"raw_text","text":"open"}]]}]}`: {
			{Origin: "https://a.test/2", Text: "| open |\n| --- |"},
		},
	} {
		for _, sender := range []string{`"text":"",`, byApp} {
			got := w.report(inRoom(sender + `"attachments":[` + cards + `]`))
			if diff := cmp.Diff(want, got.Forwards); diff != "" || got.Text != "" || got.Mentioned || got.Command != nil {
				t.Errorf("%s: got %+v (-want +got):\n%s", cards, got, diff)
			}
		}
	}
	if got := w.report(inRoom(`"attachments":[{"text":"from nowhere"}]`)); got.Text != "hi" || len(got.Forwards) != 1 {
		t.Errorf("a card that no person can make: %+v", got)
	}
}

func TestHistoryIsReadAsEventsAre(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	since := time.Now().Add(-time.Second)
	original := &channeltest.Saying{From: channeltest.Person{Number: 2, Name: "Max"}, Card: "Menu", Text: "soup", File: "a.txt"}
	heard := w.hear(channeltest.Saying{Room: 1, Text: "see", Forward: original})
	if want := []channels.Forward{{Origin: "Max", Text: "# Menu\nsoup"}}; !slices.Equal(heard.Forwards, want) || len(heard.Attachments) != 1 {
		t.Errorf("heard %+v", heard)
	}
	if diff := cmp.Diff([]channels.Message{heard}, w.missed(w.room().Place, since)); diff != "" {
		t.Errorf("(-event +history):\n%s", diff)
	}
	quotes, err := w.adapter.Earlier(t.Context(), w.in(heard.ID), w.write(heard.ID, "and?"), 5)
	want := channels.Quote{ID: heard.ID, Sender: heard.Sender, Text: "see", Forwards: heard.Forwards, Attachments: heard.Attachments}
	if diff := cmp.Diff([]channels.Quote{want}, quotes); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestChannelsAndGroupsAreNamed(t *testing.T) {
	w := newWorkspace(t)
	w.listen()
	w.GiveRole(ada, "S1")
	for range 2 {
		if got := w.report(inRoom(`"text":"<#C0R2> <#C0R2|> <!subteam^S1>"`)).Text; got != "#room-2 #room-2 @team-s1" {
			t.Errorf("got %q", got)
		}
	}
	if lookups := len(w.Calls("conversations.info")) + len(w.Calls("usergroups.list")); lookups != 3 {
		t.Errorf("%d lookups for two names and the room's own", lookups)
	}
	w.Install(channeltest.SlackApp{})
	if got := w.report(inRoom(`"text":"<#C0R3>"`)).Text; got != "#C0R3" {
		t.Errorf("without the scope: %q", got)
	}
	w.Intercept("conversations.info", answering(200, `{"ok":true,"channel":{"id":"C9","name":"layoffs","is_private":true}}`))
	if got := w.report(inRoom(`"text":"<#C9>"`)).Text; got != "#C9" {
		t.Errorf("a private channel: %q", got)
	}
}
