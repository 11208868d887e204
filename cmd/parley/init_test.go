package main

import (
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"parley/agents/llm/llmtest"
	"parley/channels"
	"parley/channels/channeltest"
)

func (w *world) apiURLFlag() string { return "--api-url=" + string(w.Platform()) + "=" + w.URL() }

func (w *world) initFlags(more ...string) []string {
	args := []string{"init", w.apiURLFlag(), "--model=local/one:8b", "--model-url=" + w.model.URL() + "/v1", "--model-key=" + modelKey}
	for i, flag := range map[channels.Platform][]string{
		channels.Telegram: {"--telegram-token"}, channels.Discord: {"--discord-token"}, channels.Slack: {"--slack-bot-token", "--slack-app-token"},
	}[w.Platform()] {
		args = append(args, flag, w.Tokens()[i])
	}
	return append(args, more...)
}

func (w *world) mode(name string) fs.FileMode {
	w.t.Helper()
	info, err := os.Stat(w.path(name))
	w.must(err)
	return info.Mode().Perm()
}

func (w *world) wroteNothing() {
	w.t.Helper()
	files, err := os.ReadDir(w.dir)
	w.must(err)
	if len(files) > 0 {
		w.t.Errorf("the folder holds %v", files)
	}
}

func TestInitFromFlagsLeadsToAnAnsweringBot(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		output := w.mustCLI(w.initFlags("--admin", w.person(ada))...)
		secrets := append(w.Tokens(), modelKey)
		lacks(t, output+w.read("config.yaml"), secrets...)
		has(t, w.read(".env"), secrets...)
		equal(t, "the mode of .env", w.mode(".env"), 0o600)
		if w.Platform() == channels.Discord {
			has(t, output, "oauth2/authorize?client_id=8100", "&scope=bot+applications.commands&permissions=309237746752")
		}
		written := w.read("config.yaml") + w.read(".env")
		w.mustCLI(w.initFlags("--admin", w.person(ada))...)
		equal(t, "the files after a second run", w.read("config.yaml")+w.read(".env"), written)

		w.restart()
		w.Say(saying{From: ada, Text: "hello"})
		w.await("re: hello")
		has(t, w.mustCLI("pair", "list"), w.person(ada), "admin")
	})
}

func TestInitWithNothingShowsHowToMakeEachBot(t *testing.T) {
	w := onTelegram(t)
	output := w.mustCLI("init", "--config", "new/parley.yaml")
	has(t, output, "/newbot", "/setprivacy", "Message Content Intent", "socket_mode_enabled: true", "parley --config new/parley.yaml")
	has(t, w.mustCLI("config", "check", "--config", "new/parley.yaml"), "ok")
}

func TestInitWritesNothingAfterAFailedCheck(t *testing.T) {
	w := onTelegram(t)
	w.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Status: http.StatusUnauthorized} })
	for flag, says := range map[string]string{"--telegram-token=1:mistyped": "@BotFather", "--no-input": "key was refused"} {
		output, status := w.cli("", w.initFlags(flag)...)
		equal(t, "status", status, 1)
		has(t, output, says, "nothing was written")
		w.wroteNothing()
	}
	asked := len(w.model.Requests())
	has(t, w.mustCLI(w.initFlags("--skip-checks")...), "pair approve CODE --admin")
	equal(t, "requests", len(w.model.Requests()), asked)
}

func TestInitRefusesAnswersThatCannotWork(t *testing.T) {
	w := onTelegram(t)
	for says, flags := range map[string][]string{
		"copy it again":        {"--telegram-token", "1:a\nOTHER=secret"},
		`nearest is "openai"`:  {"--model=opnai/x"},
		"OPENAI_API_KEY":       {"--model=openai"},
		"write ollama/NAME":    {"--model=ollama"},
		"need --model":         {"--model-key=secret"},
		"no password":          {"--model=local/x", "--model-url=http://me:secret@127.0.0.1/v1"},
		"app token (xapp-) to": {"--slack-bot-token=xoxb-secret"},
		"PLATFORM=URL":         {"--api-url=irc=x"},
		"is not a person":      {"--admin=ada"},
	} {
		output, status := w.cli("", slices.Concat([]string{"init", "--skip-checks"}, flags)...)
		equal(t, "status of "+flags[0], status, 2)
		has(t, output, says)
		lacks(t, output, "=secret", ":secret", "-secret")
		w.wroteNothing()
	}
}

func TestInitKeepsWhatIsThere(t *testing.T) {
	w := onTelegram(t)
	const oldEnv = "# mine\nTELEGRAM_BOT_TOKEN=1:old\nOTHER=thing"
	oldConfig := "# mine\nchannels: {telegram: {apiUrl: " + w.URL() + "}}\n"
	w.write("config.yaml", oldConfig)
	w.write(".env", oldEnv)
	w.must(os.Chmod(w.path(".env"), 0o644))

	output, status := w.cli("", w.initFlags()...)
	equal(t, "status for a model that the config lacks", status, 2)
	has(t, output, "does not change it")
	equal(t, "requests", len(w.model.Requests()), 0)

	output, status = w.cli("", "init", "--api-url=telegram="+w.URL()+"/other")
	equal(t, "status for a server that the config lacks", status, 2)
	has(t, output, "channels.telegram.apiUrl")

	has(t, w.mustCLI("init", "--telegram-token", w.Tokens()[0]), "stays as it is", "the last one counts")
	equal(t, "config", w.read("config.yaml"), oldConfig)
	equal(t, ".env", w.read(".env"), oldEnv+"\nTELEGRAM_BOT_TOKEN='"+w.Tokens()[0]+"'\n")
	equal(t, "the mode of .env", w.mode(".env"), 0o600)
	w.restart()
}

func TestInitStoresTheVariablesThatItUses(t *testing.T) {
	t.Parallel()
	w := newWorld(t, channeltest.NewSlack(t))
	const key = `sk-$HOME#"${x}`
	w.env = append(w.env, "SLACK_BOT_TOKEN="+w.Tokens()[0], "SLACK_APP_TOKEN="+w.Tokens()[1], "ANTHROPIC_API_KEY="+key, "OPENAI_API_KEY=unused")
	w.mustCLI("init", w.apiURLFlag(), "--model=anthropic", "--model-url="+w.model.URL())
	lacks(t, w.read(".env"), "unused")

	w.env = w.env[:len(w.env)-4]
	output, _ := w.cli("", "doctor") // which fails where no sandbox works
	has(t, output, "signed in as parley", "it answers")
	equal(t, "the key sent", w.lastRequest().Header.Get("X-Api-Key"), key)
	equal(t, "models", strings.Count(output, "model anthropic/claude"), 1)
}

func TestInitUsesChatCompletionsAtACompatibleServerNamedOpenAI(t *testing.T) {
	w := onTelegram(t)
	w.mustCLI(w.initFlags("--model=openai/one")...)
	has(t, w.read("config.yaml"), "api: openai\n")
	has(t, string(w.lastRequest().Body), `"messages":`)
}
