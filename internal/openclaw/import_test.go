package openclaw_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parley/channels"
	"parley/channels/discord"
	"parley/channels/slack"
	"parley/channels/telegram"
	"parley/internal/config"
	"parley/internal/openclaw"
)

// imported is an import of files in a folder of their own, with an empty environment.
type imported struct {
	openclaw.Report
	t   *testing.T
	dir string
}

func run(t *testing.T, source string, files map[string]string) imported {
	t.Helper()
	i := imported{t: t, dir: t.TempDir()}
	i.write("claw/openclaw.json", source)
	for name, text := range files {
		i.write("claw/"+name, text)
	}
	job := openclaw.Import{Source: i.path("claw/openclaw.json"), Config: i.path("new/config.yaml"), Home: i.dir, Getenv: func(string) string { return "" }}
	var err error
	i.Report, err = job.Run(t.Context())
	i.must(err)
	return i
}

func (i imported) path(name string) string { return filepath.Join(i.dir, name) }

func (i imported) must(err error) {
	i.t.Helper()
	if err != nil {
		i.t.Fatal(err)
	}
}

func (i imported) write(name, text string) {
	i.must(os.MkdirAll(filepath.Dir(i.path(name)), 0o700))
	i.must(os.WriteFile(i.path(name), []byte(text), 0o600))
}

func (i imported) load(env map[string]string) *config.Config {
	i.t.Helper()
	cfg, err := config.Load(i.path("new/config.yaml"), func(name string) (string, bool) {
		value, set := env[name]
		return value, set
	}, channels.Platforms{telegram.Platform, discord.Platform, slack.Platform})
	i.must(err)
	return cfg
}

func subjects(notes []openclaw.Note) (all []string) {
	for _, note := range notes {
		all = append(all, note.Subjects...)
	}
	return all
}

func (i imported) want(got, want string) {
	i.t.Helper()
	if got != want {
		i.t.Errorf("got  %s\nwant %s", got, want)
	}
}

func tokens(cfg *config.Config) (all []string) {
	for _, account := range cfg.Accounts {
		all = append(all, account.Tokens...)
	}
	return all
}

func TestModelsGetTheirProvidersAndKeys(t *testing.T) {
	files := map[string]string{
		".env": "GOOGLE_API_KEY=google\nOPENAI_API_KEY=openai\nAI_GATEWAY_API_KEY=vercel\nMISTRAL_API_KEY=mistral\nKIMI_API_KEY=kimi",
		"agents/main/agent/auth-profiles.json": `{"profiles": {"anthropic:a": {"type": "oauth", "provider": "anthropic", "key": "not this"},
			"anthropic:b": {"type": "api_key", "provider": "anthropic", "key": "stored"}}}`,
	}
	for _, c := range []struct{ model, providers, want string }{
		{`'Google/gemini-2.5-pro'`, "", "gemini/gemini-2.5-pro google"},
		{`'google/g'`, `google: {api: 'google-generative-ai', baseUrl: 'https://generativelanguage.googleapis.com/v1beta', apiKey: 'own'}`, "gemini/g own"},
		{`'google/g'`, `google: {api: 'openai-completions', baseUrl: 'http://127.0.0.1:1/v1', apiKey: '$KIMI_API_KEY'}`, "google/g kimi"},
		{`'openai-codex/gpt-5'`, "", "openai/gpt-5 openai"},
		{`'vercel-ai-gateway/anthropic/claude'`, "", "vercel/anthropic/claude vercel"},
		{`'kimi/k3'`, "", "kimi-coding/k3 kimi"},
		{`'mistral/large'`, "", "mistral/large mistral"},
		{`'fast'`, "", "gemini/flash google"},
		{`'claude-sonnet-4-6'`, "", "anthropic/claude-sonnet-4-6 stored"},
		{`'box/qwen'`, `box: {api: 'ollama', baseUrl: 'http://127.0.0.1:1', apiKey: {source: 'env', id: 'KIMI_API_KEY'}}`, "box/qwen kimi"},
		{`{primary: 'github-copilot/a', fallbacks: ['amazon-bedrock/b', 'google/c', 'google/d']}`, "", "gemini/c google"},
	} {
		i := run(t, `{models: {providers: {`+c.providers+`}}, agents: {defaults: {model: `+c.model+`,
			models: {'google/flash': {alias: 'Fast'}}, heartbeat: {model: 'google/h', target: 'none'}}}}`, files)
		cfg := i.load(nil)
		endpoint, err := cfg.Catalog.Resolve(cfg.Agents[0].Model.Primary)
		i.must(err)
		i.want(fmt.Sprint(endpoint.Spec.Name(), " ", endpoint.APIKey, i.Missing), c.want+"[]")
	}
}

func TestSecretsAreFollowedToTheirSources(t *testing.T) {
	i := run(t, `{
		secrets: {defaults: {file: 'all'}, providers: {all: {source: 'file', path: 'keys.json'}, one: {source: 'file', path: '~/claw/one', mode: 'singleValue'}}},
		channels: {
			telegram: {accounts: {a: {botToken: '$FIRST'}, b: {botToken: {source: 'file', provider: 'one', id: 'value'}}}},
			slack: {botToken: {source: 'env', provider: 'default', id: 'SLACK'}, appToken: {source: 'file', id: '/a.b/c~1d'}},
		},
		mcp: {servers: {notes: {command: 'x', env: {KEY: {source: 'env', id: 'FIRST'}}}}},
		tools: {web: {search: {apiKey: {source: 'file', id: '/brave'}}}},
	}`, map[string]string{".env": "FIRST=1:a\nSLACK=xoxb-c", "one": "2:b\n", "keys.json": `{"a.b": {"c/d": "xapp-d"}, "brave": "e"}`})
	cfg := i.load(nil)
	i.want(fmt.Sprintln(tokens(cfg), cfg.MCPServers[0].Env["KEY"], cfg.Search.APIKey, i.Missing), "[1:a 2:b xoxb-c xapp-d] 1:a e []\n")
}

func TestWhatIsMissingIsNamedAndWorksOnceSupplied(t *testing.T) {
	i := run(t, `{
		channels: {
			discord: {token: {source: 'exec', provider: 'vault', id: 'bot'}},
			slack: {botToken: {source: 'env', id: 'SLACK'}, signingSecret: 's'},
			telegram: {tokenFile: 'gone', accounts: {bare: {}, lost: {botToken: {source: 'file', id: '/gone'}}, off: {enabled: false}}},
		},
		agents: {$include: './agents.json5'},
	}`, nil)
	i.want(fmt.Sprint(subjects(i.Missing)),
		"[DISCORD_BOT_TOKEN SLACK SLACK_APP_TOKEN TELEGRAM_BOT_TOKEN TELEGRAM_BARE_BOT_TOKEN TELEGRAM_LOST_BOT_TOKEN agents.$include]")
	env := map[string]string{}
	for n, name := range subjects(i.Missing) {
		env[name] = fmt.Sprint(n)
	}
	i.want(fmt.Sprint(tokens(i.load(env))), "[3 4 5 0 1 2]")
}

func TestAListedDefaultAccountHasTheChannelsToken(t *testing.T) {
	i := run(t, `{channels: {telegram: {botToken: '1:a', accounts: {default: {allowFrom: [7.0]}}}}}`, nil)
	cfg := i.load(nil)
	i.want(fmt.Sprint(tokens(cfg), cfg.Accounts[0].Rules.AllowFrom, i.Missing), "[1:a] [7] []")
}

func TestExtraPathsBecomeKnowledgeUnlessTheyArePrivate(t *testing.T) {
	i := run(t, `{agents: {
		defaults: {memorySearch: {extraPaths: ['../docs', '.', 'memory/people', '~']}},
		entries: {main: {}, ops: {memory: {search: {extraPaths: [{path: '~/runbooks', pattern: 'live/**'}, '../docs']}}}, mute: {memorySearch: {enabled: false}}},
	}}`, map[string]string{"workspace/memory/people/ada.md": "private"})
	var got []string
	for _, agent := range i.load(nil).Agents {
		for _, source := range agent.Knowledge {
			got = append(got, fmt.Sprint(agent.ID, " ", strings.TrimPrefix(source.Path, i.dir), source.Include))
		}
	}
	i.want(strings.Join(got, ", "), "main /claw/docs[/**/*.md], ops /runbooks[/live/**/*.md], ops /claw/docs[/**/*.md], "+
		"ops /claw/workspace-ops[/**/*.md], ops /claw/workspace-ops/memory/people[/**/*.md]")
}

func TestOnlyWhatChangesBehaviourIsExplained(t *testing.T) {
	i := run(t, `{
		meta: {lastTouchedAt: 'today', 'a\nb': 1}, browser: {enabled: false}, plugins: {entries: {voice: {enabled: true}}},
		session: {dmScope: 'main'}, agents: {defaults: {heartbeat: {target: 'none'}}},
		channels: {signal: {account: '1'}, irc: {enabled: false}, telegram: {enabled: true, botToken: '1:a', groups: {'-5': {allowFrom: [1], tools: {deny: ['exec']}}}}},
	}`, nil)
	i.want(fmt.Sprint(subjects(i.Changes)), "[channels.signal channels.telegram.groups.-5.allowFrom channels.telegram.groups.-5.tools plugins.entries Commands]")
	i.want(fmt.Sprint(i.Unused), "[browser channels.irc meta.a\nb meta.lastTouchedAt]")
	i.load(nil)
}
