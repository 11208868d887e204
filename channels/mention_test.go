package channels_test

import (
	"testing"

	"parley/channels"
)

func TestAModelNotifiesOnlyThoseItMay(t *testing.T) {
	known := []channels.Mention{
		{Kind: channels.OfPerson, ID: "U1", Name: "Ada"}, {Kind: channels.OfPerson, ID: "U2", Name: "Ada Lovelace"},
		{Kind: channels.OfPerson, ID: "U3", Name: "Sam"}, {Kind: channels.OfPerson, ID: "U4", Name: "sam"}, {Kind: channels.OfRoom, ID: "C1", Name: "dev"},
	}
	for _, c := range []struct {
		markup           channels.Markup
		only, text, want string
	}{
		{channels.SlackMrkdwn, "", "<@U9> <@slack:U8|x> @ada, @Ada Lovelace in #dev or <#C2>", "<@U9> <@U8> <@U1>, <@U2> in <#C1> or <#C2>"},
		{channels.SlackMrkdwn, "", "@Sam @Adam ada@Ada #devops `<@U1>`", "@Sam @Adam ada@Ada #devops `&lt;@U1&gt;`"},
		{channels.SlackMrkdwn, "", "<!channel> <@here> <@S1> <!subteam^S1> <@discord:12>", "&lt;!channel&gt; &lt;@here&gt; &lt;@S1&gt; &lt;!subteam^S1&gt; &lt;@discord:12&gt;"},
		{channels.SlackMrkdwn, "", "<@U1> <@U1> <@U2> <@U3> <@U4> <@U5> <@U6>", "<@U1> <@U1> <@U2> <@U3> <@U4> <@U5> &lt;@U6&gt;"},
		{channels.SlackMrkdwn, "U1", "<@U1> <@U2> #dev", "<@U1> &lt;@U2&gt; #dev"},
		{channels.TelegramHTML, "", "[Bo](tg://user?id=7) @some_one", `<a href="tg://user?id=7">7</a> @some_one`},
		{channels.TelegramHTML, "1", "ask @some_one at a@b.example", "ask <code>@some_one</code> at a@b.example"},
	} {
		marked, mentions := channels.Addressees{Known: known, Only: c.only}.Mark(c.text, channels.Slack, c.markup)
		if got := channels.Render(marked, "", channels.Limits{Markup: c.markup}, mentions...)[0].Text; got != c.want {
			t.Errorf("%q became %q, want %q", c.text, got, c.want)
		}
	}
}
