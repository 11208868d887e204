package gate

import (
	"regexp"
	"testing"

	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/channels"
	"parley/scope"
)

func TestDecide(t *testing.T) {
	type given = func(*Facts)
	var (
		direct    = func(f *Facts) { f.Message.Place.Direct = true }
		mention   = func(f *Facts) { f.Message.Mentioned = true }
		reply     = func(f *Facts) { f.Message.RepliesToUs = true }
		byName    = func(f *Facts) { f.Message.Text = "Alex, hello" }
		bot       = func(f *Facts) { f.Message.Sender.Bot = true }
		member    = func(f *Facts) { f.Sender.Rank = scope.Member }
		admin     = func(f *Facts) { f.Sender.Rank = scope.Admin }
		unlisted  = func(f *Facts) { f.Place.Listed = false }
		chatty    = func(f *Facts) { f.Place.MentionOptional = true }
		noMention = func(f *Facts) { f.GroupChat.RespondToMentions = false }
		noCommand = func(f *Facts) { f.GroupChat.RespondToBotCommands = false }
		native    = func(f *Facts) { f.Message.Command.Native = true }
		forOther  = func(f *Facts) { f.Message.Command.ForOtherBot = true }
	)
	command := func(name string) given {
		return func(f *Facts) { f.Message.Command, f.KnownCommand = &channels.Command{Name: name}, name != "dance" }
	}
	dms := func(policy rules.DMPolicy) given { return func(f *Facts) { f.Account.DMPolicy = policy } }
	groups := func(policy rules.GroupPolicy) given { return func(f *Facts) { f.Account.GroupPolicy = policy } }

	for name, test := range map[string]struct {
		given []given
		want  Verdict
	}{
		"chatter":                      {nil, Verdict{KeepAsContext, "no-mention"}},
		"mention":                      {[]given{mention}, Verdict{Answer, "mention"}},
		"reply":                        {[]given{reply}, Verdict{Answer, "reply-to-bot"}},
		"pattern":                      {[]given{byName}, Verdict{Answer, "mention-pattern"}},
		"no mention needed":            {[]given{chatty}, Verdict{Answer, "no-mention-needed"}},
		"mentions off":                 {[]given{mention, admin, noMention}, Verdict{KeepAsContext, "mentions-off"}},
		"mentions off, reply":          {[]given{reply, noMention}, Verdict{KeepAsContext, "mentions-off"}},
		"mentions off, command":        {[]given{mention, command("help"), noMention}, Verdict{RunCommand, "command"}},
		"bot":                          {[]given{mention, bot, chatty}, Verdict{KeepAsContext, "bot-author"}},
		"another bot's command":        {[]given{command("help"), forOther, chatty}, Verdict{Ignore, "other-bots-command"}},
		"unknown command":              {[]given{command("dance")}, Verdict{Ignore, "unknown-command"}},
		"unknown command for us":       {[]given{command("dance"), mention}, Verdict{RunCommand, "command"}},
		"commands off":                 {[]given{command("help"), member, noCommand}, Verdict{Ignore, "commands-off"}},
		"commands off, admin":          {[]given{command("help"), admin, noCommand}, Verdict{RunCommand, "command"}},
		"commands off, native":         {[]given{command("help"), native, noCommand}, Verdict{RunCommand, "command"}},
		"commands off, DM":             {[]given{command("help"), direct, member, noCommand}, Verdict{RunCommand, "command"}},
		"unlisted room, chatter":       {[]given{unlisted}, Verdict{Ignore, "room-not-allowed"}},
		"unlisted room, mention":       {[]given{unlisted, mention, admin}, Verdict{HintAllow, "room-not-allowed"}},
		"unlisted room, command":       {[]given{unlisted, command("help")}, Verdict{HintAllow, "room-not-allowed"}},
		"unlisted room, /allow":        {[]given{unlisted, command("allow")}, Verdict{RunCommand, "command"}},
		"unlisted room, open":          {[]given{unlisted, mention, groups(rules.GroupOpen)}, Verdict{Answer, "mention"}},
		"groups off":                   {[]given{command("allow"), admin, groups(rules.GroupDisabled)}, Verdict{Ignore, "groups-disabled"}},
		"groups off, native":           {[]given{command("help"), native, groups(rules.GroupDisabled)}, Verdict{Refuse, "groups-disabled"}},
		"stranger's DM":                {[]given{direct}, Verdict{OfferPairing, "not-paired"}},
		"stranger's command":           {[]given{direct, command("status")}, Verdict{OfferPairing, "not-paired"}},
		"stranger's DM, allowlist":     {[]given{direct, dms(rules.DMAllowlist)}, Verdict{Ignore, "not-on-allowlist"}},
		"stranger's native, allowlist": {[]given{direct, command("help"), native, dms(rules.DMAllowlist)}, Verdict{Refuse, "not-on-allowlist"}},
		"stranger's DM, open":          {[]given{direct, dms(rules.DMOpen)}, Verdict{Answer, "direct-message"}},
		"member's DM, allowlist":       {[]given{direct, member, dms(rules.DMAllowlist)}, Verdict{Answer, "direct-message"}},
		"DMs off":                      {[]given{direct, admin, dms(rules.DMDisabled)}, Verdict{Ignore, "dms-disabled"}},
	} {
		facts := Facts{
			Place: Place{Listed: true}, Account: rules.Account{DMPolicy: rules.DMPairing, GroupPolicy: rules.GroupAllowlist},
			GroupChat: rules.GroupChat{RespondToMentions: true, RespondToBotCommands: true, MentionPatterns: []*regexp.Regexp{regexp.MustCompile("^Alex")}},
		}
		for _, change := range test.given {
			change(&facts)
		}
		if got := Decide(facts); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestDecideAmongManyPeople(t *testing.T) {
	type given = func(*Facts)
	var (
		direct  = func(f *Facts) { f.Message.Place.Direct = true }
		mention = func(f *Facts) { f.Message.Mentioned = true }
		admin   = func(f *Facts) { f.Sender.Rank = scope.Admin }
		blocked = func(f *Facts) { f.Sender.Blocked = true }
		paused  = func(f *Facts) { f.Place.Paused = true }
		own     = func(f *Facts) { f.Place.SendersThread = true }
		toOther = func(f *Facts) { f.Message.AddressesOthers = true }
		album   = func(f *Facts) { f.InAlbum = true }
		bot     = func(f *Facts) { f.Message.Sender.Bot, f.Account.AllowBots = true, true }
		isTurn  = func(f *Facts) { f.CommandIsTurn = true }
	)
	command := func(name string) given {
		return func(f *Facts) { f.Message.Command, f.KnownCommand = &channels.Command{Name: name}, true }
	}
	botTurns := func(n int) given { return func(f *Facts) { f.Place.BotTurns = n } }
	used := func(turns, commands, notices int) given {
		return func(f *Facts) {
			f.Sender.LastMinute = state.Activity{Turns: turns, Commands: commands, SlowDowns: notices}
		}
	}

	for name, test := range map[string]struct {
		given []given
		want  Verdict
	}{
		"blocked":                     {[]given{mention, blocked}, Verdict{Ignore, "blocked"}},
		"blocked, chatter":            {[]given{blocked}, Verdict{Ignore, "blocked"}},
		"blocked, album":              {[]given{blocked, album}, Verdict{Ignore, "blocked"}},
		"paused":                      {[]given{mention, paused, admin}, Verdict{KeepAsContext, "paused"}},
		"paused DM":                   {[]given{direct, paused}, Verdict{Ignore, "paused"}},
		"paused, command":             {[]given{command("resume"), paused}, Verdict{RunCommand, "command"}},
		"own thread":                  {[]given{own}, Verdict{Answer, "own-thread"}},
		"own thread, to another":      {[]given{own, toOther}, Verdict{KeepAsContext, "no-mention"}},
		"own thread, to both":         {[]given{own, toOther, mention}, Verdict{Answer, "mention"}},
		"album, over the limit":       {[]given{album, used(3, 0, 0)}, Verdict{JoinAlbum, "album"}},
		"bot's fifth turn":            {[]given{bot, mention, botTurns(4)}, Verdict{Answer, "mention"}},
		"bot's sixth turn":            {[]given{bot, mention, botTurns(5)}, Verdict{KeepAsContext, "bot-loop"}},
		"person after the bots":       {[]given{mention, botTurns(5)}, Verdict{Answer, "mention"}},
		"bot's DM":                    {[]given{bot, direct}, Verdict{Ignore, "bot-author"}},
		"bot's command":               {[]given{bot, command("new")}, Verdict{KeepAsContext, "bot-author"}},
		"under the limit":             {[]given{mention, used(2, 0, 0)}, Verdict{Answer, "mention"}},
		"over the limit":              {[]given{mention, used(3, 0, 0)}, Verdict{SlowDown, "throttled"}},
		"over the limit, told":        {[]given{mention, used(3, 0, 1)}, Verdict{KeepAsContext, "throttled"}},
		"over the limit, admin":       {[]given{mention, admin, used(3, 0, 0)}, Verdict{Answer, "mention"}},
		"over the limit, bot":         {[]given{mention, bot, used(3, 0, 0)}, Verdict{KeepAsContext, "throttled"}},
		"over the limit, chatter":     {[]given{used(3, 0, 0)}, Verdict{KeepAsContext, "no-mention"}},
		"over the limit, command":     {[]given{command("usage"), used(3, 0, 0)}, Verdict{RunCommand, "command"}},
		"over the limit, /compact":    {[]given{command("compact"), isTurn, used(3, 0, 0)}, Verdict{SlowDown, "throttled"}},
		"too many commands":           {[]given{command("help"), used(0, 20, 0)}, Verdict{SlowDown, "throttled"}},
		"too many commands, /stop":    {[]given{command("stop"), used(0, 20, 1)}, Verdict{RunCommand, "command"}},
		"far too many commands, stop": {[]given{command("stop"), used(0, 41, 1)}, Verdict{Ignore, "throttled"}},
	} {
		facts := Facts{
			Sender: Sender{TurnsPerMinute: 3}, Account: rules.Account{DMPolicy: rules.DMOpen, GroupPolicy: rules.GroupOpen},
			GroupChat: rules.GroupChat{RespondToMentions: true, RespondToBotCommands: true},
		}
		for _, change := range test.given {
			change(&facts)
		}
		if got := Decide(facts); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}
