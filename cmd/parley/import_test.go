package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const openClawConfig = "\uFEFF" + `// comments, bare keys and trailing commas are JSON5
{
  models: {providers: {test: {baseUrl: '%s/v1', apiKey: %q, api: 'openai-completions', models: [{id: 'one', contextWindow: 100000}]}}},
  agents: {
    defaults: {model: {primary: 'test/one'}, thinkingDefault: 'xhigh', heartbeat: {every: '2h', target: 'last'}},
    %s,
  },
  tools: {deny: ['exec', 'browser']},
  bindings: [{agentId: 'ops', match: {channel: 'discord', guildId: 900000000000000007}}, {agentId: 'ops', match: {channel: 'whatsapp'}}],
  channels: {
    telegram: {botToken: %q, allowFrom: [%s, '@someone'], groups: {'-1001234567890': {requireMention: false, topics: {'42': {}}}}},
    discord: {guilds: {'900000000000000007': {requireMention: false, channels: {'920000000000000001': {}, general: {}}}}},
    whatsapp: {sessionKey: 'not-to-be-printed'},
  },
  session: {identityLinks: {ada: ['slack:U01', 'telegram:%[5]s']}, reset: {mode: 'daily'}},
  messages: {responsePrefix: '🦞', queue: {mode: 'collect'}},
}`

func (w *world) writeOpenClaw(agents string) {
	w.write("home/.openclaw/openclaw.json", fmt.Sprintf(openClawConfig, w.model.URL(), modelKey, agents, w.Tokens()[0], w.UserID(ada)))
	for name, text := range map[string]string{
		"SOUL.md": "soul text", "IDENTITY.md": "identity text", "AGENTS.md": "agents text", "MEMORY.md": "likes quinces",
		"memory/2026-01-01.md": "bought quinces", "skills/greet/SKILL.md": "---\nname: greet\ndescription: greeting skill\n---\nSay hello.",
	} {
		w.write("home/.openclaw/workspace/"+name, text)
	}
}

func (w *world) snapshot(folder string) (all string) {
	w.must(filepath.WalkDir(w.path(folder), func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // folders hold nothing
		all += path + "\n" + string(content)
		return err
	}))
	return all
}

func TestAnImportedOpenClawRunsAsItDid(t *testing.T) {
	for name, agents := range map[string]string{
		"list":    `list: [{id: 'main', default: true, identity: {name: 'Molty'}}, {id: 'ops', tools: {deny: ['write']}}]`,
		"entries": `entries: {ops: {tools: {deny: ['write']}}, main: {default: true, identity: {name: 'Molty'}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			w := onTelegram(t)
			w.writeOpenClaw(agents)
			before := w.snapshot("home/.openclaw")
			report := w.mustCLI("import", "openclaw", "home/.openclaw/openclaw.json")
			has(t, report, "channels.whatsapp", "thinkingDefault", "allowFrom[1]", "channels.general", "bindings[1]", "does not use: 1.")
			has(t, report, "channels.discord has no bot token", "not ready")
			lacks(t, report, "not-to-be-printed", "TELEGRAM_BOT_TOKEN", "tools.deny", "identityLinks", "Then start Parley")
			has(t, w.read("config.yaml"), "#   tools.deny[1]")
			equal(t, "OpenClaw's files", w.snapshot("home/.openclaw"), before)
			lacks(t, w.read("config.yaml"), modelKey, w.Tokens()[0])
			has(t, w.mustCLI("config", "show"), "900000000000000007", "920000000000000001", "-1001234567890:42", "[bash, write_file]", "04:00", "collect")

			w.write("config.yaml", replaceOnce(t, w.read("config.yaml"), "    botToken:", "    apiUrl: "+w.URL()+"\n    botToken:"))
			w.obeyTools()
			w.restart()
			has(t, w.ask(saying{From: ada, Text: `memory_search {"query": "quinces"}`}).Text, "🦞", "likes quinces", "bought quinces")
			has(t, w.lastRequest().System, "Molty", "soul text", "identity text", "agents text", "greeting skill")
			lacks(t, w.lastRequest().System, "quinces")
			has(t, w.ask(saying{From: ada, Text: "/whoami"}).Text, "admin")
		})
	}
}

func replaceOnce(t *testing.T, text, old, replacement string) string {
	t.Helper()
	before, after, found := strings.Cut(text, old)
	if !found {
		t.Fatalf("%q is not in %q", old, text)
	}
	return before + replacement + after
}

func TestAnImportLosesNothingAndDoesNotGuessTheOwner(t *testing.T) {
	w := onTelegram(t)
	w.write("broken.json", "{\n  agents: {\n  list: [,],\n}}")
	w.write("two.json", `{channels: {telegram: {allowFrom: [1, 2]}}}`)
	w.write("workspace/MEMORY.md", "private")
	w.write("taken.yaml", "locale: zh")
	for _, args := range [][]string{{"line 3", "broken.json"}, {"exists already", "two.json", "--config", "taken.yaml"}, {"no such file", "missing.json"}} {
		output, status := w.cli("", append([]string{"import", "openclaw"}, args[1:]...)...)
		has(t, output, args[0])
		equal(t, "exit status", status, exitFailure)
	}
	equal(t, "files", w.read("taken.yaml")+w.read("config.yaml"), "locale: zh")

	has(t, w.mustCLI("import", "openclaw", "two.json"), "MEMORY.md\n      This private memory was not copied", "no admin yet")
	lacks(t, w.snapshot(".parley"), "private")
	w.mustCLI("import", "openclaw", "two.json", "--owner", "telegram:2", "--config", "second/config.yaml")
	has(t, w.read("second/config.yaml"), "admins: ['telegram:2']")
	has(t, w.snapshot("second/.parley/users"), "private")
}

func TestAnImportWidensNoRightsAndKeepsItsRoutes(t *testing.T) {
	w := onTelegram(t)
	w.write(".env", "OTHER=1")
	w.must(os.Chmod(w.path(".env"), 0o644))
	w.write("home/.openclaw-work/openclaw.json", `{
  agents: {entries: {main: {}, aide: {tools: {allow: ['group:fs', 'exec']}}}},
  tools: {allow: ['read', 'group:web'], deny: ['Web_*']},
  session: {reset: {mode: 'none', idleMinutes: 5}},
  bindings: [
    {agentId: 'aide', match: {channel: 'telegram', accountId: 'old'}},
    {agentId: 'aide', match: {channel: 'discord', peer: {kind: 'direct', id: 'user:900000000000000009'}}},
  ],
  channels: {
    telegram: {botToken: '1:not-a-real-token', groups: {'*': {}, '-1005': {enabled: false}}, accounts: {old: {enabled: false}}},
    discord: {dm: {enabled: false}},
  },
}`)
	output, _ := w.cli("", "import", "openclaw", "home/.openclaw-work/openclaw.json", "--config", "home/.openclaw-work/config.yaml")
	has(t, output, "OpenClaw's own folder")
	report := w.mustCLI("import", "openclaw", "home/.openclaw-work/openclaw.json")
	has(t, report, "because its account is switched off", "-1005\n      OpenClaw kept the bot out", "A model for the agent aide")
	w.mustCLI("config", "check")
	written := strings.Join(strings.Fields(w.read("config.yaml")), " ")
	has(t, written, "deny: [web_fetch, web_search]", "- id: main - id: aide tools: allow: ['group:read']", `id: "900000000000000009"`, "dmPolicy: disabled")
	lacks(t, written, "idle")
	info, err := os.Stat(w.path(".env"))
	w.must(err)
	equal(t, "the mode of .env", info.Mode().Perm(), 0o600)
}

func TestAnImportSaysReadyOnlyWhenNothingIsMissing(t *testing.T) {
	w := onTelegram(t)
	w.write("claw/openclaw.json", `{
  agents: {defaults: {model: 'google/gemini-2.5-pro'}},
  channels: {telegram: {botToken: {source: 'env', provider: 'default', id: 'MY_BOT'}}},
}`)
	report := w.mustCLI("import", "openclaw", "claw/openclaw.json", "--config", "first/config.yaml")
	has(t, report, "Add the line MY_BOT=", "GEMINI_API_KEY", "not ready")
	lacks(t, report, "Then start Parley", "${MY_BOT:-")

	w.write("claw/.env", "MY_BOT=1:not-a-real-token\nGOOGLE_API_KEY=not-a-real-key")
	report = w.mustCLI("import", "openclaw", "claw/openclaw.json")
	has(t, report, "Then start Parley")
	lacks(t, report, "Before Parley can start")
	has(t, w.mustCLI("config", "show"), "gemini/gemini-2.5-pro")
}
