package config_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"parley/agents"
	"parley/agents/router/rules"
	"parley/channels"
	"parley/scope/sandbox"
)

const ownProvider = "providers: {id: own, api: openai, baseUrl: 'http://127.0.0.1:1/v1', models: [{id: free}, {id: paid, price: {input: 1, output: 2}}]}\n"

func TestGatewaySections(t *testing.T) {
	t.Parallel()
	c := newFolder(t, ownProvider+`
limits: {turnsPerMinute: 0, schedulesPerPerson: 3, dailyUsd: {person: 0.5}, daily_tokens: {total: 1_000_000}}
session:
  dmScope: per-peer
  identityLinks: {name: dana, ids: [telegram:1, slack:U1]}
  reset: {idle: 2h, dailyAt: 04:30}
  retention: 30d
queue: {mode: Collect, debounce: 1.5s}
search: {backend: brave, apiKey: search-key}
transcription: {model: own/paid}
access: {members: ["slack:group:S1", "slack:*"]}
agents: {defaults: {model: own/paid}}
`).load(nil)
	equal(t, "limits", c.Limits, rules.Limits{
		MaxConcurrentTurns: 512, MaxSteps: 50, SchedulesPerPerson: 3, StorageMibPerUser: 1024,
		DailyUsd: rules.DollarBudget{Budget: rules.Budget[float64]{Person: 0.5}}, DailyTokens: rules.Budget[int]{Total: 1e6},
	})
	equal(t, "links", c.Sessions.IdentityLinks, []rules.IdentityLink{
		{Name: "dana", IDs: []rules.Principal{{Platform: channels.Telegram, ID: "1"}, {Platform: channels.Slack, ID: "U1"}}},
	})
	equal(t, "texts", []string{string(c.Sessions.DMScope), c.Sessions.Reset.DailyAt.String(), c.Search.APIKey, c.TranscriptionModel},
		[]string{"per-peer", "04:30", "search-key", "own/paid"})
	equal(t, "durations", []time.Duration{c.Sessions.Reset.Idle, c.Sessions.Retention}, []time.Duration{2 * time.Hour, 720 * time.Hour})
	equal(t, "queue", c.Queue, rules.Queue{Mode: rules.QueueCollect, Debounce: 1500 * time.Millisecond})
	equal(t, "members", c.Access.Members, []rules.Principal{{Platform: channels.Slack, ID: "S1", RoleKind: "group"}, {Platform: channels.Slack, ID: "*"}})
}

func TestAgentSectionsMergeWithTheDefaults(t *testing.T) {
	t.Parallel()
	f := newFolder(t, `
agents:
  defaults:
    sandbox: {timeout: 5s, env: {Shared_Name: shared-value, BOTH: old-value}}
    tools: {approvers: "slack:group:S1"}
    knowledge: handbook
  list:
    - {id: a, sandbox: {network: on, readOnlyPaths: handbook, env: {BOTH: "${KEY}"}}, subagents: {allowAgents: b}, tools: {ask: []}}
    - {id: b}
`).with("handbook/a.md", "")
	env := vars{"KEY": "secret-value"}
	c := f.load(env)
	a, b := c.Agents[0], c.Agents[1]
	equal(t, "sandbox", a.Sandbox, sandbox.Settings{
		Mode: sandbox.Auto, Network: true, Timeout: 5 * time.Second, ReadOnlyPaths: []string{f.path("handbook")},
		Env: map[string]string{"Shared_Name": "shared-value", "BOTH": "secret-value"}, Limits: sandbox.Limits{Memory: 4 << 30, Processes: 512, FileSize: 1 << 30},
	})
	equal(t, "inherited env", b.Sandbox.Env, map[string]string{"Shared_Name": "shared-value", "BOTH": "old-value"})
	equal(t, "subagents", a.Subagents, agents.Subagents{AllowAgents: []string{"b"}, MaxConcurrent: 8, MaxSpawnDepth: 1})
	equal(t, "ask", [][]string{a.Tools.Ask, b.Tools.Ask}, [][]string{nil, {"bash"}})
	equal(t, "approvers", a.Tools.Approvers, []rules.Principal{{Platform: channels.Slack, ID: "S1", RoleKind: "group"}})
	equal(t, "knowledge", [][]string{{a.Knowledge[0].Path}, {b.Knowledge[0].Path}}, [][]string{{f.path("handbook")}, {f.path("handbook")}})
	if shown := f.shown(env); strings.Contains(shown, "secret-value") || !strings.Contains(shown, "Shared_Name") {
		t.Errorf("config show must name the variables and mask their values:\n%s", shown)
	}
}

func TestNoSkillsDiffersFromAll(t *testing.T) {
	t.Parallel()
	for text, wantAll := range map[string]bool{
		agent("skills: null"): true,
		agent("skills: []"):   false,
		"agents: {defaults: {skills: []}, list: {id: a, skills: null}}":    false,
		"agents: {defaults: {skills: writing}, list: {id: a, skills: []}}": false,
	} {
		skills := newFolder(t, text).load(nil).Agents[0].Scope.Skills
		if len(skills) > 0 || (skills == nil) != wantAll {
			t.Errorf("%s: got %#v", text, skills)
		}
	}
}

func TestMistakesInSections(t *testing.T) {
	t.Parallel()
	wantOneEach(t, [][2]string{
		{agent("sandbox: {env: [A]}"), "1: agents.list[0].sandbox.env: expected names with values"},
		{agent("sandbox: {env: {a-b: c}}"), "1: agents.list[0].sandbox.env.a-b: is not a variable's name"},
		{agent("sandbox: {env: {A: $NOT_SET}}"), "1: agents.list[0].sandbox.env.A: the variable NOT_SET"},
		{agent("subagents: {allowAgents: nobody}"), `1: agents.list[0].subagents.allowAgents[0]: there is no agent "nobody"`},
		{agent("tools: {approvalTimeout: 0}"), "1: …no time to decide"},
		{agent("tools: {approvers: 'telegram:group:1'}"), "1: …no group that Parley knows"},
		{agent("tools: {approvers: 'slack:*'}"), "1: …only access.members"},
		{agent("handoff: {to: 'slack:*'}"), "1: …only access.members"},
		{"access: {admins: 'slack:*'}", "1: access.admins[0]: …only access.members"},
		{"access: {moderators: 'slack:*'}", "1: access.moderators[0]: …only access.members"},
		{"session: {identityLinks: {ids: 'slack:*'}}", "1: …only access.members"},
		{"access: {admins: 'slack:group:*'}", "1: …no group that Parley knows"},
		{"access: {members: 'discord:*'}", "1: access.members[0]: …Discord has no workspace"},
		{"access: {members: 'telegram:*'}", "1: access.members[0]: …Telegram has no workspace"},
		{agent("mode: agnet"), "1: …did you mean agent?"},
		{"limits: {dailyTokens: 9000}", "1: limits.dailyTokens: expected keys such as person"},
		{"session: {reset: {dailyAt: 4am}}", "1: session.reset.dailyAt: …not a time of day"},
		{"session: {identityLinks: {ids: 'slack:group:S1'}}", "1: session.identityLinks[0].ids[0]: is a group"},
		{"session: {identityLinks: [{ids: 'slack:U1'}, {ids: 'slack:U1'}]}", "1: session.identityLinks[1].ids[0]: is linked already"},
		{"search: {backend: brave}", "1: search: …apiKey"},
		{"search:\n  apiKey: $NOT_SET", "2: search.apiKey: the variable NOT_SET"},
		{"transcription: {model: whisper}", "1: transcription.model: …provider/model"},
		{ownProvider + "limits: {dailyUsd: {total: 1}}\n" + agent("model: own/free"), "3: agents.list[0].model: its price is not known"},
		{ownProvider + "limits: {dailyUsd: {total: 1}}\n" + agent("model: {primary: own/paid, fallbacks: own/free}"), "3: …fallbacks[0]: its price is not known"},
		{agent("agentDir: a, workspace: a/work"), "1: agents.list[0].workspace: lies in the agentDir of main"},
		{agent("workspace: .parley/users/x"), "1: agents.list[0].workspace: lies in the people's own folders"},
		{agent("knowledge: ."), "1: agents.list[0].knowledge[0]: contains the state folder"},
	})
}

func TestWarningsInSections(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		agent("tools: {ask: [bash, write_fiel]}"):  `agents.list[0].tools.ask[1]: there is no tool "write_fiel"`,
		"access: {tools: {member: {deny: shell}}}": `access.tools.member.deny[0]: there is no tool "shell"`,
		agent("knowledge: missing"):                "agents.list[0].knowledge[0]: missing does not exist",
	} {
		wantLines(t, newFolder(t, text).warnings(), "config.yaml:1: "+want)
	}
}

func TestASourceWhoseLoginWouldShowIsRefused(t *testing.T) {
	t.Parallel()
	for _, source := range []string{
		`"https://x:hunter/2@example.org/a.git"`, `{git: "https://x:hunter#2@example.org/a"}`, `{git: "https://x:hunter%zz@example.org/a"}`,
		`{git: "https://hunter/2@example.org/a"}`, `{git: "x:hunter@example.org/a"}`, `{site: "https://x:12/hunter@example.org/"}`,
	} {
		mistakes := newFolder(t, "agents: {defaults: {knowledge: ["+source+"]}}").mistakes(nil)
		if said := fmt.Sprint(mistakes); !strings.Contains(said, "# % or further @") || strings.Contains(said, "hunter") {
			t.Errorf("%s: %s", source, said)
		}
	}
	cfg := newFolder(t, `agents: {defaults: {knowledge: ["https://x:a%2Fb@example.org/a.git", "git@example.org:a/b.git", "https://example.org/@docs/"]}}`).load(nil)
	equal(t, "the name", cfg.Agents[0].Knowledge[0].Name(), "https://example.org/a.git")
}
