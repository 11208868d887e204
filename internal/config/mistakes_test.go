package config_test

import (
	"os"
	"testing"
)

// wantOneEach takes pairs of a file with one mistake, and the only line that it may get.
func wantOneEach(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		wantLines(t, newFolder(t, c[0]).mistakes(nil), "config.yaml:"+c[1])
	}
}

func agent(keys string) string { return "agents: {list: [{id: main, " + keys + "}]}" }

func TestSyntaxMistakes(t *testing.T) {
	t.Parallel()
	wantOneEach(t, [][2]string{
		{"log:\n  level: info\n\tformat: text\n", "3: not valid YAML…spaces, not tabs"},
		{"agents:\n  defaults:\n    name: a\n   model: b\n    mode: c\n", "4: not valid YAML…indentation"},
		{"log: {}\nserver: {listen: ${ADDRESS}}\n", `2: not valid YAML…put "${VAR}" in quotes`},
		{"log: {}\nagents:\n  defaults:\n    heartbeat:\n      cron: */5 * * * *\n", "5: not valid YAML…starts with *"},
		{"log: {}\nstateDir: \"C:\\data\"\n", "2: not valid YAML…single quotes"},
		{"log:\n  level:info\n  format: text\n", "2: not valid YAML…a colon and a space"},
		{"log: {}\nstateDir: a: b\n", "2: not valid YAML…holds a colon in quotes"},
		{"log: {}\nstateDir: \"a\ntimezone: UTC\n", "2: not valid YAML…close the quote"},
		{"access:\n  admins: [a\n  members: []\n", "2: not valid YAML…close the bracket"},
		{"```yaml\nlog: {}\n```\n", "1: not valid YAML…code fence"},
		{"log: {}\n---\nlog: {}\n", "3: a second YAML document"},
		{"log: {}\nstateDir: Zo\xeb\n", "2: this is not UTF-8"},
		{"l\x00o\x00g\x00:\x00", "1: this is not UTF-8"},
		{"stateDir: !env HOME", "1: stateDir: YAML tags are not supported"},
		{"log: {<<: info}", "1: log.<<: only another section"},
	})
}

func TestKeyMistakes(t *testing.T) {
	t.Parallel()
	wantOneEach(t, [][2]string{
		{"agents:\n  list:\n    - id: main\n      groupChat:\n        respondToMention: true\n", "5: agents.list[0].groupChat.respondToMention: unknown key; did you mean respondToMentions?"},
		{agent("moedl: x"), "1: agents.list[0].moedl: unknown key; did you mean model?"},
		{agent("threadMode: auto"), "1: agents.list[0].threadMode: unknown key; it belongs under agents.list[].groupChat"},
		{agent("identity: {perChannelPrefix: {discrod: x}}"), "1: …did you mean discord?"},
		{"model: auto", "1: model: unknown key; it belongs under agents.defaults"},
		{"log:\n  bindings: []", "2: log.bindings: unknown key; it belongs at the top level"},
		{"log: {colour: on}", "1: log.colour: unknown key; the keys here are level, format"},
		{"channels: {telegram: {token: x}}", "1: …did you mean botToken?"},
		{"channels: {discord: {botToken: x}}", "1: …did you mean token?"},
		{"agents: {defaults: {id: x}}", "1: agents.defaults.id: unknown key; it belongs under agents.list[]"},
		{"bindings: [{agnetId: main}]", "1: bindings[0].agnetId: unknown key; did you mean agentId?"},
		{"log: {}\nlog: {}", "2: log: is already set on line 1"},
		{"state_dir: a\n\nstateDir: b", "3: stateDir: is already set on line 1"},
		{"agents:\n  - id: main", `1: agents: expected keys, not a list; put the list under "list:"`},
		{"channels: {slack: {accounts: {work: {botToken: x}}}}", "1: channels.slack.accounts: expected a list"},
		{"access:\n  admins:\n    - telegram: 1001", "3: access.admins[0]: expected a single value, not keys"},
		{"stateDir: [a]", "1: stateDir: expected a single value, not a list"},
		{"log: debug", "1: log: expected keys such as level or format"},
	})
}

func TestValueMistakes(t *testing.T) {
	t.Parallel()
	wantOneEach(t, [][2]string{
		{agent("groupChat: {threadMode: sometimes}"), `1: …"sometimes" is not allowed; write auto or off`},
		{agent("groupChat: {respondToMentions: maybe}"), "1: …neither true nor false"},
		{agent("groupChat: {mentionPatterns: [ok, '(a']}"), "1: agents.list[0].groupChat.mentionPatterns[1]: …missing closing )"},
		{agent(`groupChat: {mentionPatterns: "\balex\b"}`), "1: …backspace"},
		{agent("heartbeat: {every: 30}"), `1: agents.list[0].heartbeat.every: "30" has no unit`},
		{agent("heartbeat: {every: -1h}"), "1: …not a length of time"},
		{agent("contextWindow: 32k"), "1: …not a number"},
		{agent("contextWindow: 32.000"), "1: …not a whole number"},
		{agent("contextWindow: 1e30"), "1: …too large"},
		{agent("contextWindow: -1"), "1: …negative"},
		{agent("tools: {deny: 'group:wrte'}"), "1: agents.list[0].tools.deny[0]: …wrte"},
		{agent("identity: {humanDelay: 3s}"), "1: …not a delay"},
		{agent("identity: {humanDelay: {minMs: 9, maxMs: 1}}"), "1: …minMs (9) is above maxMs (1)"},
		{agent("identity: {avatarUrl: me.png}"), "1: …not a web address"},
		{"limits: {maxSteps: 0}", "1: limits.maxSteps: 0 would let nothing run"},
		{"timezone: Mars/Olympus", "1: timezone: …not a time zone"},
		{"server: {listen: 'http://localhost:80'}", "1: server.listen: …not a host and port"},
		{"stateDir: ~sam/x", "1: stateDir: only ~/"},
		{"access: {admins: [1001]}", `1: access.admins[0]: "1001" is not a person`},
		{"channels: {telegram: {rooms: [-1.00123e+12]}}", "1: …floating-point"},
		{"channels: {discord: {allowFrom: 1001.0}}", "1: …floating-point"},
		{"channels: {discord: {allowFrom: '1001,1002'}}", "1: …or a comma"},
		{"channels: {discord: {allowFrom: '*'}}", "1: …dmPolicy: open"},
		{"channels: {discord: {allowFrom: '@sam'}}", "1: …not a user id"},
		{"channels: {discord: {rooms: '*'}}", "1: …groupPolicy: open"},
		{"channels: {discord: {token: “abc”}}", "1: channels.discord.token: …curly quote"},
		{"channels: {slack: {proxy: 'host:3128'}}", "1: channels.slack.proxy: is not a proxy's address"},
		{"channels: {slack: {apiUrl: slack.com}}", "1: channels.slack.apiUrl: is not a web address"},
		{"channels:\n  slack:\n    appToken: xapp-1\n    botToken: ${NOT_SET}", "4: channels.slack.botToken: the variable NOT_SET is not set"},
		{"stateDir: $NOT_SET", "1: stateDir: the variable NOT_SET is not set"},
		{"stateDir: ${HOME", "1: stateDir: a ${ starts no variable"},
		{"checkpointer: {connection_string: a.db}", "1: checkpointer.type: is missing"},
		{"checkpointer: {type: sqlite, connection_string: 'file:a.db?x'}", "1: checkpointer.connectionString: is not a file's path"},
	})
}

func TestMistakesBetweenKeys(t *testing.T) {
	t.Parallel()
	wantOneEach(t, [][2]string{
		{"agents:\n  list:\n    - id: a\n    - id: A", `4: agents.list[1].id: "A" is already the id on line 3`},
		{"agents:\n  list:\n    - name: a\nbindings: {agentId: a}", "3: agents.list[0].id: is missing"},
		{"agents: {list: {id: ../up}}", "1: agents.list[0].id: …cannot be an id"},
		{"agents: {list: [{id: a, default: yes}, {id: b, default: yes}]}", `1: agents.list[1].default: the agent "a" is the default already`},
		{"bindings:\n  - {agentId: nobody, match: {channel: slack}}", `2: bindings[0].agentId: there is no agent "nobody"; write main`},
		{"bindings: {match: {channel: slack}}", "1: bindings[0].agentId: is missing"},
		{"bindings: {agentId: main, match: {accountId: work}}", `1: …there is no account "work"`},
		{"bindings: {agentId: main, match: {channel: slack, guildId: 1}}", "1: …exists only on discord"},
		{"channels: {slack: {botToken: xoxb-1}}", "1: channels.slack.botToken: …set SLACK_APP_TOKEN"},
		{"channels: {slack: {accounts: {id: a, appToken: xapp-1}}}", "1: …set this account's botToken"},
		{"channels: {slack: {botToken: xapp-1, appToken: xoxb-1}}", "1: channels.slack.botToken: is the app token; the bot token (xoxb-) belongs here"},
		{"channels: {slack: {botToken: b, appToken: a, accounts: {id: x, botToken: c, appToken: a}}}", "1: …appToken: is also the app token of slack/default"},
		{"channels: {slack: {tokens: {botToken: b}}}", "1: channels.slack.tokens: unknown key"},
		{"channels: {discord: {token: t, accounts: {id: a, token: t}}}", "1: channels.discord.accounts[0].token: is also the token of discord/default"},
		{"channels: {discord: {token: t, accounts: {id: default, token: u}}}", "1: channels.discord.accounts[0].id: …already the id"},
		{"channels: {discord: {rooms: [1, 1], accounts: {id: a, token: t}}}", `1: channels.discord.rooms[1]: "1" is already the id`},
		{agent("model: gpt"), "1: agents.list[0].model: …provider/model"},
		{agent("model: openai/any"), "1: agents.list[0].model: …OPENAI_API_KEY"},
		{agent("model: {fallbacks: [echo, antropic/any]}"), "1: agents.list[0].model.fallbacks[1]: …anthropic"},
		{"providers: {id: own, api: openai}\n" + agent("model: own/m"), "1: providers[0]: …baseUrl"},
		{"providers: {id: openai, apiKey: $NOT_SET}\n" + agent("model: openai/any"), "1: providers[0].apiKey: the variable NOT_SET"},
		{"agents:\n  defaults:\n    heartbeat: {cron: TZ=UTC}\n  list: [{id: a}, {id: b}]", "3: agents.defaults.heartbeat.cron: "},
		{agent("heartbeat: {every: 1h, cron: '@daily'}"), "1: agents.list[0].heartbeat.cron: "},
		{agent("heartbeat: {every: 1h, activeHours: {start: '25:00', end: '10:00'}}"), "1: agents.list[0].heartbeat.activeHours.start: "},
		{agent("heartbeat: {every: 1h, target: slack}"), "1: agents.list[0].heartbeat.target: slack needs a chat"},
		{agent("heartbeat: {every: 1h, target: slack, to: C1, accountId: work}"), `1: …there is no account "work"`},
		{agent("heartbeat: {every: 1h, model: gpt}"), "1: agents.list[0].heartbeat.model: "},
		{agent("workspace: ."), "1: agents.list[0].workspace: contains the config file"},
		{"stateDir: w/state\n" + agent("workspace: w"), "2: …contains the state folder"},
		{"database: {sqliteDir: w}\n" + agent("workspace: w"), "2: …contains the database"},
		{agent("workspace: .parley/agents"), "1: …contains the agentDir of main"},
		{"agents: {list: [{id: a, workspace: w}, {id: b, agentDir: w/b}]}", "1: agents.list[0].workspace: contains the agentDir of b"},
	})
}

func TestWorkspaceMayNotHoldTheTargetOfALinkedDotEnv(t *testing.T) {
	t.Parallel()
	f := newFolder(t, agent("workspace: w")).with("w/secrets", "")
	if err := os.Symlink(f.path("w/secrets"), f.path(".env")); err != nil {
		t.Fatal(err)
	}
	wantLines(t, f.mistakes(nil), "config.yaml:1: agents.list[0].workspace: contains the .env file")
}

func TestAllMistakesComeTogetherInOrder(t *testing.T) {
	t.Parallel()
	wantLines(t, newFolder(t, "bindings: {agentId: x}\nlgo: {}\nlog: {level: loud}\n"+agent("model: y")).mistakes(nil),
		"config.yaml:1: bindings[0].agentId", "config.yaml:2: lgo", "config.yaml:3: log.level", "config.yaml:4: agents.list[0].model")
}

func TestRunawayAliasesAreCutOff(t *testing.T) {
	t.Parallel()
	wantLines(t, newFolder(t, "log: &a {<<: [*a, *a, *a]}").mistakes(nil), "config.yaml:1: the YAML aliases")
}

func TestWarnings(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"channels: {discord: {accounts: {id: idle}}}":          "channels.discord.accounts[0]: has no token",
		agent("model: {fallbacks: openai/any}"):                "agents.list[0].model.fallbacks[0]: this fallback is skipped…OPENAI_API_KEY",
		agent("heartbeat: {prompt: Hi}"):                       "agents.list[0].heartbeat: never runs",
		agent("heartbeat: {every: 1h, to: C1}"):                "agents.list[0].heartbeat.to: has no effect with the target owner",
		agent("heartbeat: {every: 1h, target: slack, to: C1}"): "agents.list[0].heartbeat.target: its slack account has no token",
	} {
		wantLines(t, newFolder(t, text).warnings(), "config.yaml:1: "+want)
	}
}

func TestRunEventsAreAlwaysInTheDatabase(t *testing.T) {
	t.Parallel()
	wantLines(t, newFolder(t, "run_events: {backend: db}").warnings())
	wantOneEach(t, [][2]string{
		{"run_events: {backend: jsonl}", "1: runEvents.backend: …db"},
		{"database: {backend: sqllite}", "1: …did you mean sqlite?"},
	})
}
