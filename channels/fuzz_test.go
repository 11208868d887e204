package channels

import (
	"slices"
	"strings"
	"testing"
)

func FuzzACommandLosesNoArgument(f *testing.F) {
	f.Add(" /Model@a_bot \u00a0one\ntwo ")
	f.Add("/etc/hosts")
	f.Fuzz(func(t *testing.T, text string) {
		command := ParseCommand(text)
		if command == nil {
			return
		}
		spelled := strings.TrimSuffix("/"+command.Name+"@"+command.Addressee, "@")
		text = strings.TrimSpace(text)
		if !strings.EqualFold(text[:len(spelled)], spelled) || strings.TrimSpace(text[len(spelled):]) != strings.TrimSpace(command.Args) {
			t.Fatalf("it reads as %+v", command)
		}
	})
}

func FuzzAReplyNotifiesOnlyThoseItMay(f *testing.F) {
	f.Add("@Ada <@2> `<@3>` <#4|a> <@slack:U5> [b](tg://user?id=6) @some_one #ops <@7> <@8> <@9>", uint8(1))
	known := []Mention{{Kind: OfPerson, ID: "1", Name: "Ada"}, {Kind: OfRoom, ID: "4", Name: "ops"}}
	f.Fuzz(func(t *testing.T, markdown string, kind uint8) {
		markup := []Markup{Markdown, TelegramHTML, DiscordMarkdown, SlackMrkdwn}[kind%4]
		marked, mentions := Addressees{Known: known}.Mark(markdown, Slack, markup)
		people := map[Mention]bool{}
		for i, m := range mentions {
			if !strings.Contains(marked, MentionMark(i)) || m.Kind == OfRole {
				t.Fatalf("%q has %+v", marked, mentions)
			} else if m.Kind == OfPerson {
				people[m] = true
			}
		}
		if len(people) > maxNotified || len(mentions) > MaxMentions || len(mentions) == 0 && marked != markdown {
			t.Fatalf("%q has %+v", marked, mentions)
		}
		_, mentions = Addressees{Known: known, Only: "1"}.Mark(markdown, Slack, markup)
		if slices.ContainsFunc(mentions, func(m Mention) bool { return m != known[0] }) {
			t.Fatalf("a guest's reply has %+v", mentions)
		}
	})
}

// Searching the rest of the line again for each opening would take these many minutes.
func TestAFloodOfOpeningsHidesNoMention(t *testing.T) {
	for _, flood := range []string{"[@", "<@1|"} {
		if _, mentions := (Addressees{}).Mark(strings.Repeat(flood, 50_000)+" <@2>", Discord, DiscordMarkdown); len(mentions) != 1 || mentions[0].ID != "2" {
			t.Errorf("after %q it finds %+v", flood, mentions)
		}
	}
}
