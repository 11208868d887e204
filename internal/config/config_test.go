package config_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"parley/agents"
	"parley/agents/llm"
	"parley/agents/router/rules"
	"parley/agents/tools"
	"parley/channels"
	"parley/heartbeat"
	"parley/identity"
	"parley/internal/config"
	"parley/scope"
	"parley/scope/sandbox"
)

func TestShippedFileRunsWithNoTokenAndNoKey(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("../../config.yaml")
	if err != nil {
		t.Fatal(err)
	}
	c := newFolder(t, string(text)).load(nil) // a copy, away from any .env of the checkout
	equal(t, "warnings", c.Warnings, nil)
	equal(t, "accounts", c.Accounts, nil)
	equal(t, "identity", c.Agents[0].Identity, identity.Identity{
		Name: "Alex", PerChannelPrefix: map[string]string{"telegram": "🤖", "discord": "**Alex**"},
	})
	if endpoint, err := c.Catalog.Resolve(c.Agents[0].Model.Primary); err != nil || endpoint.Spec.API != llm.EchoAPI {
		t.Errorf("the model is %+v, %v; want echo", endpoint, err)
	}
}

func TestDefaults(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"", "# nothing yet\n", "---\n", "{}", "\uFEFF",
		"log:\nchannels:\n  telegram:\nagents:\n  defaults: ~\n  list: []\nbindings:\n",
		`{stateDir: "", timezone: "", server: {listen: ""}, agents: {defaults: {model: ""}}, limits: {maxSteps: "${STEPS:-}"}}`,
	} {
		f := newFolder(t, text)
		c := f.load(nil)
		equal(t, "file", c.File, f.path("config.yaml"))
		equal(t, "stateDir", c.StateDir, f.path(".parley"))
		equal(t, "local zone", c.Timezone == time.Local, true)
		equal(t, "log", c.Log, config.Log{Level: slog.LevelInfo, Format: config.LogText})
		equal(t, "listen", c.Server.Listen, "127.0.0.1:8001")
		equal(t, "database", c.Database, config.Database{Path: f.path(".parley/parley.db")})
		equal(t, "limits", c.Limits, rules.Limits{
			TurnsPerMinute: 20, MaxConcurrentTurns: 512, MaxSteps: 50, SchedulesPerPerson: 20, StorageMibPerUser: 1024,
			DailyUsd: rules.DollarBudget{Guest: 1, Guests: 10, Jobs: 10},
		})
		equal(t, "queue", c.Queue.Mode, rules.QueueSteer)
		equal(t, "rank tools", c.Access.Tools, rules.RankTools{
			Member: tools.Policy{Allow: []string{"*"}},
			Guest:  tools.Policy{Allow: []string{"group:memory", "search_docs", "read_doc", "hand_over", "read_chat", "ask_choice", "load_skill", "write_todos"}},
			Hook:   tools.Policy{Allow: []string{"group:read", "memory_search", "search_docs", "read_doc", "load_skill", "write_todos"}},
		})
		equal(t, "agents", c.Agents, []config.Agent{{
			ID: "main", Default: true, Model: llm.Choice{Primary: llm.Auto}, ThinkingDefault: llm.ThinkingOff,
			Tools: config.AgentTools{Policy: tools.Policy{Allow: []string{"*"}}, Approval: tools.Approval{Ask: []string{"bash"}, ApprovalTimeout: 24 * time.Hour}},
			Mode:  "agent", Sandbox: sandbox.Settings{Mode: sandbox.Auto, Timeout: 2 * time.Minute, Limits: sandbox.Limits{Memory: 4 << 30, Processes: 512, FileSize: 1 << 30}},
			Subagents: agents.Subagents{MaxConcurrent: 8, MaxSpawnDepth: 1},
			Identity:  identity.Identity{Name: "main"},
			GroupChat: rules.GroupChat{RespondToMentions: true, RespondToBotCommands: true, ThreadMode: rules.ThreadAuto, HistoryLimit: 50, Keep: 7 * 24 * time.Hour},
			Heartbeat: heartbeat.Settings{Target: heartbeat.Owner, CatchUpAge: time.Hour},
		}})
	}
}

func TestSearchOrder(t *testing.T) {
	work, home := folder{t, t.TempDir()}, folder{t, t.TempDir()}
	t.Chdir(work.dir)
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, home.dir)
	}
	userDir, err := os.UserConfigDir()
	if err != nil {
		t.Fatal(err)
	}
	load := func() *config.Config {
		c, err := config.Load("", vars{}.lookup, config.Shipped)
		if err != nil {
			t.Fatal(err)
		}
		return c
	}

	work.with(".env", "PARLEY_LISTEN=:9\n")
	none := load()
	equal(t, "with no file", []string{none.File, none.StateDir, none.Server.Listen}, []string{"", work.path(".parley"), ":9"})
	user := folder{t, filepath.Join(userDir, "parley")}.with("config.yaml", "")
	equal(t, "with the user's file", load().File, user.path("config.yaml"))
	work.with("config.yaml", "")
	equal(t, "with both", load().File, work.path("config.yaml"))
}

func TestNamedFileMustBeReadable(t *testing.T) {
	t.Parallel()
	f := folder{t, t.TempDir()}
	wantLines(t, f.mistakes(nil), "config.yaml: there is no such file")
	wantLines(t, f.with("config.yaml/inner", "").mistakes(nil), "config.yaml: cannot be read")
}

func TestPaths(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	f := newFolder(t, "{stateDir: ./state/, agents: {list: {id: a, workspace: ~/work, agentDir: x/../agents/a}}}")
	c := f.load(vars{"HOME": home})
	equal(t, "stateDir", c.StateDir, f.path("state"))
	equal(t, "scope", c.Agents[0].Scope, scope.Settings{Workspace: filepath.Join(home, "work"), AgentDir: f.path("agents/a")})

	equal(t, "PARLEY_HOME in .env", f.with(".env", "PARLEY_HOME=kept").load(vars{"HOME": home}).StateDir, f.path("kept"))
	fromShell, err := filepath.Abs("here")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "PARLEY_HOME in the environment", f.load(vars{"HOME": home, "PARLEY_HOME": "here"}).StateDir, fromShell)
}

func TestDatabase(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"database: {backend: sqlite, sqlite_dir: data}\nrun_events: {backend: db}":                  "data/parley.db",
		"database: {backend: memory}\ncheckpointer: {type: sqlite, connection_string: data/own.db}": "data/own.db",
		"checkpointer: {type: sqlite, connection_string: 'sqlite:///own.db'}":                       "own.db",
		"checkpointer: {type: sqlite}":                                ".parley/parley.db",
		"database: {backend: memory}":                                 "",
		"checkpointer: {type: memory}":                                "",
		"checkpointer: {type: sqlite, connection_string: ':memory:'}": "",
	} {
		f := newFolder(t, text)
		c := f.load(nil)
		equal(t, text, config.Database{InMemory: c.Database.InMemory, Path: f.relative(c.Database.Path)}, config.Database{InMemory: want == "", Path: want})
		equal(t, text, c.Warnings, nil)
	}
}

func TestPostgres(t *testing.T) {
	t.Parallel()
	const url = "postgresql://parley:p%40ssword@db/parley?sslmode=require"
	for _, text := range []string{
		"database: {backend: postgres, postgres_url: '" + url + "'}",
		"database: {backend: memory}\ncheckpointer: {type: Postgres, connection_string: '" + url + "'}",
		"checkpointer: {type: postgres, connection_string: '" + strings.Replace(url, ":", "+asyncpg:", 1) + "'}",
	} {
		c := newFolder(t, text).load(nil)
		equal(t, text, config.Database{OnPostgres: c.Database.OnPostgres, PostgresURL: c.Database.PostgresURL}, config.Database{OnPostgres: true, PostgresURL: url})
		equal(t, text, c.Secrets(), []string{"p%40ssword", "p@ssword"})
	}
	wantOneEach(t, [][2]string{
		{"database: {backend: postgres}", "1: database.postgresUrl: is missing"},
		{"database: {backend: postgres, postgresUrl: 'host=db'}", "1: database.postgresUrl: is not a URL"},
	})
	wantLines(t, newFolder(t, "{database: {backend: postgres, postgresUrl: 'postgres://db'}, agentsApi: {enabled: true}}").warnings(),
		"…agentStorage.backend: keeps custom agents", "…drive.backend: keeps", "…server.token: is empty")
}

func TestIDsAndNamesKeepDigitsAndCase(t *testing.T) {
	t.Parallel()
	c := newFolder(t, `
providers: {id: Own, api: openai, baseUrl: "http://127.0.0.1:1/v1", models: {id: Model-4.1, contextWindow: 9000}}
channels:
  telegram: {botToken: "1:a", allowFrom: 0012, rooms: [-1001234567890, {id: -100123:45, requireMention: no}]}
access: {admins: slack:U0Demo}
bindings:
  - {agentId: Ops, match: {guildId: 123456789012345678901, roles: 18446744073709551615, peer: {id: C0DEMO}}}
agents: {list: {id: Ops, model: Own/Model-4.1}}
`).load(nil)
	equal(t, "allowFrom", c.Accounts[0].Rules.AllowFrom, []string{"0012"})
	equal(t, "rooms", c.Accounts[0].Rules.Rooms, []rules.Room{{ID: "-1001234567890"}, {ID: "-100123:45", RequireMention: new(false)}})
	equal(t, "admins", c.Access.Admins, []rules.Principal{{Platform: channels.Slack, ID: "U0Demo"}})
	equal(t, "bindings", c.Bindings, []rules.Binding{{AgentID: "Ops", Match: rules.Match{Channel: channels.Discord,
		GuildID: "123456789012345678901", Roles: []string{"18446744073709551615"}, Peer: rules.Peer{ID: "C0DEMO"},
	}}})
	if endpoint, err := c.Catalog.Resolve(c.Agents[0].Model.Primary); err != nil || endpoint.Spec.ContextWindow != 9000 {
		t.Errorf("the model is %+v, %v", endpoint, err)
	}
}

func TestDurations(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]time.Duration{
		"45s": 45 * time.Second, `"30 m"`: 30 * time.Minute, "2d": 48 * time.Hour, "1.5D": 36 * time.Hour, "1d2h30m": 26*time.Hour + 30*time.Minute, "0": 0,
	} {
		equal(t, text, newFolder(t, "agents: {defaults: {heartbeat: {every: "+text+"}}}").load(nil).Agents[0].Heartbeat.Every, want)
	}
}
