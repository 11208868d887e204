package telegram_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"parley/channels"
	"parley/channels/channeltest"
)

func rich(blocks ...string) string {
	return `"rich_message":{"blocks":[` + strings.Join(blocks, ",") + `]}`
}

func paragraph(spans ...string) string {
	return `{"type":"paragraph","text":[` + strings.Join(spans, ",") + `]}`
}

func TestRichBlocks(t *testing.T) {
	t.Parallel()
	got := reports(t, "message", inRoomWith(`"text":"a fallback",`+rich(
		`{"type":"anchor","name":"top"}`,
		`{"type":"heading","size":2,"text":"Packing"}`,
		`{"type":"list","items":[
			{"label":"•","has_checkbox":true,"is_checked":true,"blocks":[{"type":"paragraph","text":"Rope"},
				{"type":"list","items":[{"label":"a.","type":"a","value":1,"blocks":[{"type":"paragraph","text":"long\nand dry"}]}]}]},
			{"label":"•","blocks":[{"type":"pre","language":"sh","text":"if x\n  y"}]}]}`,
		`{"type":"divider"}`,
		`{"type":"blockquote","credit":"Max","blocks":[{"type":"paragraph","text":"Go"},{"type":"paragraph","text":"early"}]}`,
		`{"type":"pullquote","text":"Up"}`,
		`{"type":"table","caption":"Huts","cells":[
			[{"text":"Hut","is_header":true},{"text":"Beds","is_header":true,"colspan":2}],
			[{"text":"A|B","rowspan":2},{"text":"1\n2"},{}],
			[{"text":"3"},{"text":{"type":"bold","text":"4"}}]]}`,
		`{"type":"details","summary":"More","blocks":[{"type":"mathematical_expression","expression":"x^2"}]}`,
		`{"type":"map","location":{"latitude":46.5,"longitude":8},"zoom":13,"caption":{"text":"Start"}}`,
		`{"type":"collage","caption":{"text":"Views","credit":"Ada"},"blocks":[
			{"type":"photo","photo":[{"file_id":"p"}],"caption":{"text":"North"}},{"type":"video","video":{"file_id":"v"}}]}`,
		`{"type":"slideshow","blocks":[{"type":"animation","animation":{"file_id":"g"}}]}`,
		`{"type":"audio","audio":{"file_id":"a"}}`,
		`{"type":"voice_note","voice_note":{"file_id":"n"}}`,
		`{"type":"buttons","buttons":[{"text":"Book","url":"https://example.test/"}]}`,
		`{"type":"hologram","text":"still words"}`,
		`{"type":"footer","text":"End"}`,
	)))
	want := strings.Join([]string{
		"## Packing",
		"- [x] Rope\n  a. long\n    and dry\n- ```sh\n  if x\n    y\n  ```",
		"---",
		"> Go\n> early\n> — Max",
		"> Up",
		"Huts\n| Hut | Beds | |\n| --- | --- | --- |\n| A\\|B | 1 2 |  |\n| | 3 | 4 |",
		"More\n$$x^2$$",
		"[map 46.5, 8]\nStart",
		"[photo]\nNorth\n[video]\nViews\n— Ada",
		"[animation]", "[audio]", "[voice note]",
		"[button: Book (https://example.test/)]",
		"[a block of a kind that cannot be shown: \"hologram\"]\nstill words",
		"End",
	}, "\n\n")
	if len(got) != 1 {
		t.Fatalf("reported as %+v", got)
	}
	if diff := cmp.Diff(want, got[0].Text); diff != "" {
		t.Errorf("the text (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff([]string{"image p", "other v", "other g", "audio a", "audio n"}, refsOf(got[0])); diff != "" {
		t.Errorf("the files (-want +got):\n%s", diff)
	}
}

func TestRichText(t *testing.T) {
	t.Parallel()
	tests := map[string]string{}
	for spans, want := range map[string]string{
		`{"type":"bold","text":["a",{"type":"italic","text":{"type":"spoiler","text":"b"}}]},["c",["d"]]`:    "abcd",
		`{"type":"underline","text":"a"},{"type":"marked","text":"b"},{"type":"of the future","text":"c"}`:   "abc",
		`{"type":"strikethrough","text":"9"},{"type":"code","text":"x_y"}`:                                   "~~9~~`x_y`",
		`"H",{"type":"subscript","text":"2"},"O 10",{"type":"superscript","text":"3"}`:                       "H_(2)O 10^(3)",
		`{"type":"custom_emoji","alternative_text":"🌧"},{"type":"mathematical_expression","expression":"x"}`: "🌧$x$",
		`{"type":"url","text":"here","url":"https://example.test/"}`:                                         "here (https://example.test/)",
		`{"type":"email_address","text":"a@example.test","email_address":"a@example.test"}`:                  "a@example.test",
		`{"type":"phone_number","text":"call","phone_number":"+4112"}`:                                       "call (+4112)",
		`{"type":"bank_card_number","text":"card","bank_card_number":"4242"}`:                                "card (4242)",
		`{"type":"hashtag","text":"#a","hashtag":"a"},{"type":"cashtag","text":"$B","cashtag":"B"}`:          "#a$B",
		`{"type":"date_time","text":"noon","unix_time":1800000000}`:                                          "noon (2027-01-15 08:00 UTC)",
		`{"type":"anchor","name":"a"},{"type":"anchor_link","text":"up","anchor_name":"a"}`:                  "up",
		`{"type":"reference_link","text":"so","reference_name":"n"}`:                                         "so[^n]",
		`{"type":"reference","text":"a source","name":"n"}`:                                                  "[^n]: a source",
		`null,7,{"type":7},{"type":"bold"}," left"`:                                                          "7 left",
	} {
		tests[rich(paragraph(spans))] = want
	}
	wantFacts(t, textOf, tests)
}

func TestMentionsAndCommandsInRichText(t *testing.T) {
	t.Parallel()
	type facts struct {
		Text              string
		Mentioned, Others bool
		Command           *channels.Command
	}
	const (
		us   = `{"type":"mention","text":"@Demo_Bot","username":"Demo_Bot"}`
		dora = `{"type":"text_mention","text":"Dora","user":{"id":1003}}`
	)
	wantFacts(t, func(m channels.Message) facts { return facts{m.Text, m.Mentioned, m.AddressesOthers, m.Command} }, map[string]facts{
		rich(paragraph(us, `", hi"`)):                                                         {Text: "hi", Mentioned: true},
		rich(paragraph(`{"type":"bold","text":`+us+`}`), paragraph(`"hi"`)):                   {Text: "hi", Mentioned: true},
		rich(paragraph(`"🌧"`), `{"type":"table","cells":[[{"text":`+us+`}]]}`):                {Text: "🌧\n\n| @Demo_Bot |", Mentioned: true},
		rich(paragraph(`"ask "`, `{"type":"text_mention","text":"Demo","user":{"id":4200}}`)): {Text: "ask Demo", Mentioned: true},
		rich(paragraph(`{"type":"code","text":"@demo_bot"}`)):                                 {Text: "`@demo_bot`"},
		rich(paragraph(`{"type":"bot_command","text":"/block@demo_bot","bot_command":"block@demo_bot"}`, `" "`, dora)): {
			"/block@demo_bot Dora", true, true, &channels.Command{Name: "block", Addressee: "demo_bot", Args: "@1003"},
		},
	})
}

func TestARichMessageIsBounded(t *testing.T) {
	t.Parallel()
	for name, block := range map[string]string{
		"deep blocks": strings.Repeat(`{"type":"blockquote","blocks":[`, 2000) + strings.Repeat(`]}`, 2000),
		"deep text":   paragraph(strings.Repeat(`[`, 4000) + `"x"` + strings.Repeat(`]`, 4000)),
		"wide cells":  `{"type":"table","cells":[` + strings.Repeat(`[{"colspan":9999999999,"rowspan":9999999999}],`, 5000) + `[]]}`,
	} {
		got := reports(t, "message", inRoomWith(rich(paragraph(`"start"`), block)))
		if len(got) != 1 || len(got[0].Text) > 200_000 || !strings.HasPrefix(got[0].Text, "start") || !strings.Contains(got[0].Text, "left out") {
			t.Errorf("%s: reported as %.200v", name, texts(got))
		}
	}
}

func TestACardOfTheDoubleMentionsTheBot(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.supervise(t)
	got := b.receiver.AwaitSaid(t, b.Say(channeltest.Saying{From: ada, Room: 1, Mention: true, Card: "Alert", Text: "why?"}))
	if got.Text != "## Alert\n\n@demo_bot why?" || !got.Mentioned {
		t.Errorf("reported as %+v", got)
	}
}
