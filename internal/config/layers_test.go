package config_test

import (
	"testing"
	"time"

	"parley/agents/llm"
	"parley/agents/router/rules"
	"parley/agents/tools"
	"parley/channels"
	"parley/heartbeat"
	"parley/identity"
	"parley/internal/config"
)

func TestAgentsLieOverTheirDefaults(t *testing.T) {
	t.Parallel()
	agents := newFolder(t, `
providers: {id: p, api: openai, baseUrl: "http://127.0.0.1:1/v1"}
agents:
  defaults:
    workspace: shared
    model: {primary: p/a, fallbacks: p/b}
    systemPrompt: Be brief.
    tools: {allow: [ls, grep], deny: glob}
    identity: {humanDelay: true, perChannelPrefix: {telegram: T, discord: D}}
    groupChat: {mentionPatterns: '(?i)\balex\b'}
  list:
    - id: heir
    - id: own
      default: true
      name: Ops
      workspace: ""
      model: p/c
      systemPrompt: ""
      tools: {allow: []}
      identity: {humanDelay: false, perChannelPrefix: {discord: "", Slack: S}}
      groupChat: {respondToMentions: false}
    - {id: part, name: Ops, model: {primary: p/c}, identity: {name: Sam, humanDelay: {maxMs: 900}}}
`).load(nil).Agents
	heir, own, part := agents[0], agents[1], agents[2]
	equal(t, "defaults", []bool{heir.Default, own.Default, part.Default}, []bool{false, true, false})
	equal(t, "models", []llm.Choice{heir.Model, own.Model, part.Model}, []llm.Choice{
		{Primary: "p/a", Fallbacks: []string{"p/b"}}, {Primary: "p/c"}, {Primary: "p/c", Fallbacks: []string{"p/b"}},
	})
	equal(t, "prompts", []string{heir.SystemPrompt, own.SystemPrompt}, []string{"Be brief.", ""})
	equal(t, "has a workspace", []bool{heir.Scope.Workspace != "", own.Scope.Workspace != ""}, []bool{true, false})
	equal(t, "tools", own.Tools.Policy, tools.Policy{Deny: []string{"glob"}})
	inherited := map[string]string{"telegram": "T", "discord": "D"}
	equal(t, "identities", []identity.Identity{heir.Identity, own.Identity, part.Identity}, []identity.Identity{
		{Name: "heir", HumanDelay: identity.NaturalDelay(), PerChannelPrefix: inherited},
		{Name: "Ops", PerChannelPrefix: map[string]string{"telegram": "T", "discord": "", "slack": "S"}},
		{Name: "Sam", HumanDelay: identity.Delay{MinMs: 800, MaxMs: 900}, PerChannelPrefix: inherited},
	})
	chat := own.GroupChat
	equal(t, "groupChat", []bool{chat.RespondToMentions, chat.RespondToBotCommands, chat.MentionPatterns[0].MatchString("hi ALEX")}, []bool{false, true, true})
}

func TestOwnScheduleReplacesAnInheritedOne(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		base, own string
		want      heartbeat.Settings
	}{
		{"every: 1h", "cron: '@daily'", heartbeat.Settings{Cron: "@daily"}},
		{"cron: '@daily'", "every: 1h", heartbeat.Settings{Every: time.Hour}},
		{"cron: '@daily'", "every: 0", heartbeat.Settings{}},
		{"every: 1h", "cron: ''", heartbeat.Settings{Every: time.Hour}},
		{"every: 1h", "prompt: Hi", heartbeat.Settings{Every: time.Hour, Prompt: "Hi"}},
	} {
		c.want.Target, c.want.CatchUpAge = heartbeat.Owner, time.Hour
		text := "agents: {defaults: {heartbeat: {" + c.base + "}}, list: {id: a, heartbeat: {" + c.own + "}}}"
		equal(t, text, newFolder(t, text).load(nil).Agents[0].Heartbeat, c.want)
	}
}

func TestAccountsInheritAllButTokens(t *testing.T) {
	t.Parallel()
	c := newFolder(t, `
channels:
  discord: {token: Bot d1}
  slack:
    botToken: xoxb-1
    appToken: xapp-1
    apiUrl: http://127.0.0.1:1/
    proxy: socks5://127.0.0.1:2
    dmPolicy: open
    allowFrom: [U1]
    rooms: [C1]
    accounts:
      - {id: idle}
      - {id: work, botToken: xoxb-2, appToken: xapp-2, apiUrl: "", proxy: "", allowFrom: U2, pacing: false}
`).load(nil)
	rooms := []rules.Room{{ID: "C1"}}
	equal(t, "accounts", c.Accounts, []config.Account{
		{
			ID: channels.Account{Platform: channels.Discord, ID: "default"}, Tokens: []string{"d1"}, APIURL: "https://discord.com",
			Rules: rules.Account{DMPolicy: rules.DMPairing, GroupPolicy: rules.GroupAllowlist, Pacing: true, Streaming: true, CatchUpAge: 24 * time.Hour},
		},
		{
			ID: channels.Account{Platform: channels.Slack, ID: "default"}, Tokens: []string{"xoxb-1", "xapp-1"},
			APIURL: "http://127.0.0.1:1", Proxy: "socks5://127.0.0.1:2",
			Rules: rules.Account{DMPolicy: rules.DMOpen, GroupPolicy: rules.GroupAllowlist, AllowFrom: []string{"U1"}, Rooms: rooms, Pacing: true, Streaming: true, CatchUpAge: 24 * time.Hour},
		},
		{
			ID: channels.Account{Platform: channels.Slack, ID: "work"}, Tokens: []string{"xoxb-2", "xapp-2"}, APIURL: "http://127.0.0.1:1",
			Rules: rules.Account{DMPolicy: rules.DMOpen, GroupPolicy: rules.GroupAllowlist, AllowFrom: []string{"U2"}, Rooms: rooms, Streaming: true, CatchUpAge: 24 * time.Hour},
		},
	})
}

func TestWhichTokenWins(t *testing.T) {
	t.Parallel()
	shell := vars{"TELEGRAM_BOT_TOKEN": " 1:shell\n"}
	for _, c := range []struct {
		telegram string
		env      vars
		want     []string
	}{
		{"{}", nil, []string{"default 1:dotenv"}},
		{"{}", vars{"TELEGRAM_BOT_TOKEN": ""}, []string{"default 1:dotenv"}},
		{"{}", shell, []string{"default 1:shell"}},
		{"{botToken: ''}", shell, []string{"default 1:shell"}},
		{"{botToken: '1:file'}", shell, []string{"default 1:file"}},
		{"{botToken: '1:file'}", vars{"TELEGRAM_BOT_TOKEN": "not a token"}, []string{"default 1:file"}},
		{"{accounts: {id: a, botToken: '1:file'}}", shell, []string{"default 1:shell", "a 1:file"}},
		{"{accounts: {id: a, botToken: $TELEGRAM_BOT_TOKEN}}", shell, []string{"a 1:shell"}},
	} {
		var got []string
		for _, account := range newFolder(t, "channels: {telegram: "+c.telegram+"}").with(".env", "TELEGRAM_BOT_TOKEN=1:dotenv").load(c.env).Accounts {
			got = append(got, account.ID.ID+" "+account.Tokens[0])
		}
		equal(t, c.telegram, got, c.want)
	}
}

func TestMachineVariablesWinOverTheFile(t *testing.T) {
	t.Parallel()
	f, home := newFolder(t, "{stateDir: a, server: {listen: ':1'}}"), t.TempDir()
	c := f.load(vars{"PARLEY_HOME": home, "PARLEY_LISTEN": "[::1]:2"})
	equal(t, "settings", []string{c.StateDir, c.Server.Listen}, []string{home, "[::1]:2"})
	wantLines(t, f.mistakes(vars{"PARLEY_LISTEN": "8001"}), `PARLEY_LISTEN: "8001" is not a host and port`)
	wantLines(t, f.with(".env", "\nPARLEY_LISTEN=8001").mistakes(nil), `.env:2: PARLEY_LISTEN: "8001" is not a host and port`)
}

func TestAnchorsAndMergeKeys(t *testing.T) {
	t.Parallel()
	equal(t, "settings", newFolder(t, `
x-quiet: &quiet {thinking_default: low, systemPrompt: Hush.}
x-loud: &loud {thinkingDefault: high, contextWindow: 9000}
agents:
  list:
    - &first {id: a, <<: [*quiet, *loud], tools: {deny: &no [ls]}}
    - {<<: *first, id: b, system-prompt: Speak., tools: {allow: *no}}
`).shown(nil), newFolder(t, `
agents:
  list:
    - {id: a, thinkingDefault: low, systemPrompt: Hush., contextWindow: 9000, tools: {deny: [ls]}}
    - {id: b, thinkingDefault: low, systemPrompt: Speak., contextWindow: 9000, tools: {allow: [ls]}}
`).shown(nil))
}
