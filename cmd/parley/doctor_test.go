package main

import (
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
	"parley/channels/channeltest"
	"parley/internal/doctor"
)

// Whether a sandbox works depends on the machine, so most of these tests do without one.
const withoutBash = "agents: {defaults: {tools: {deny: [bash]}}}\n"

// examine runs doctor, and holds it to what every report must keep.
func (w *world) examine(wantStatus int) (report doctor.Report) {
	w.t.Helper()
	command := w.command("doctor", "--json")
	var complaints strings.Builder
	command.Stderr = &complaints
	printed, _ := command.Output() // the status says how it ended
	if status := command.ProcessState.ExitCode(); status != wantStatus {
		w.t.Errorf("doctor ended with %d, not %d: %s%s", status, wantStatus, printed, &complaints)
	}
	w.must(json.Unmarshal(printed, &report))
	lacks(w.t, string(printed)+complaints.String(), append(w.Tokens(), modelKey)...)
	for _, finding := range report {
		equal(w.t, "has a remedy: "+finding.Detail, finding.Remedy != "", finding.Status != doctor.OK)
	}
	return report
}

func finds(t *testing.T, report doctor.Report, status doctor.Status, detail, remedy string) {
	t.Helper()
	if !slices.ContainsFunc(report, func(f doctor.Finding) bool {
		return f.Status == status && strings.Contains(f.Detail, detail) && strings.Contains(f.Remedy, remedy)
	}) {
		t.Errorf("no finding is %s with %q and the remedy %q:\n%s", status, detail, remedy, report)
	}
}

func TestDoctorLeavesARunningGatewayAlone(t *testing.T) {
	needsSQLite(t)
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.start(withoutBash)
		w.model.Script(callsTheTool)
		report := w.examine(0)
		equal(t, "sound findings in\n"+report.String(), report.Count(doctor.OK), len(report))
		finds(t, report, doctor.OK, "signed in as", "")
		w.billEachCall(llm.Usage{})
		has(t, w.ask(saying{From: ada, Text: "still there?"}).Text, "re: still there?")
		lacks(t, w.output.String(), "not connected")
		equal(t, "connections", strings.Count(w.output.String(), "account connected"), 1)
	})
}

func TestDoctorTakesNoMessageAndMakesNoFile(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.configure(withoutBash)
		w.Say(saying{From: ada, Text: "waiting"})
		w.model.Script(callsTheTool)
		waiting := w.Unacknowledged()
		has(t, w.mustCLI("doctor"), "ok       model test/one: it answers")
		equal(t, "waiting messages", w.Unacknowledged(), waiting)
		if discord, ok := w.Service.(*channeltest.Discord); ok {
			equal(t, "identifies", discord.Identifies(), 0)
		}
		files, err := os.ReadDir(w.dir)
		w.must(err)
		equal(t, "files", len(files), 1)
	})
}

func TestDoctorFindsARefusedToken(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.configure(withoutBash)
		w.RevokeTokens()
		finds(t, w.examine(1), doctor.Failed, "", strings.ToUpper(string(w.Platform()))+"_BOT_TOKEN")
	})
}

func TestDoctorOnTelegram(t *testing.T) {
	t.Parallel()
	telegram := channeltest.NewTelegram(t)
	w := newWorld(t, telegram)
	w.configure(withoutBash)
	telegram.ReportPrivacyMode()
	finds(t, w.examine(0), doctor.Warning, "privacy mode", "/setprivacy")

	telegram.ReportWebhook("https://user:password@hooks.example/secret-path")
	report := w.examine(1)
	finds(t, report, doctor.Failed, "webhook at hooks.example", "deleteWebhook")
	lacks(t, report.String(), "password", "secret-path")

	telegram.Intercept("getMe", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	finds(t, w.examine(1), doctor.Failed, "502", "network")
}

func TestDoctorOnDiscord(t *testing.T) {
	t.Parallel()
	discord := channeltest.NewDiscord(t)
	w := newWorld(t, discord)
	w.configure(withoutBash)
	discord.Configure(channeltest.DiscordApp{WithoutMessageContent: true, InteractionsURL: "https://other.example"})
	report := w.examine(0)
	finds(t, report, doctor.Warning, "Message Content intent", "Privileged Gateway Intents")
	finds(t, report, doctor.Warning, "slash commands", "Interactions Endpoint URL")
}

func TestDoctorOnSlack(t *testing.T) {
	t.Parallel()
	slack := channeltest.NewSlack(t)
	w := newWorld(t, slack)
	w.configure(withoutBash)
	essential := strings.Fields("chat:write app_mentions:read channels:history commands groups:history im:history im:write mpim:history")
	slack.Install(channeltest.SlackApp{Scopes: essential})
	finds(t, w.examine(0), doctor.Warning, "files:read, files:write", "reinstall")

	slack.Install(channeltest.SlackApp{Scopes: essential[1:]})
	slack.TurnOffSocketMode()
	report := w.examine(1)
	finds(t, report, doctor.Failed, "scopes: channels:read, chat:write,", "reinstall")
	finds(t, report, doctor.Failed, "Socket Mode", "Enable Socket Mode")

	w.configure(withoutBash + "channels: {slack: {appToken: xapp-mistyped}}")
	finds(t, w.examine(1), doctor.Failed, "app token", "connections:write")
}

// callsTheTool is a model that does as doctor asks.
func callsTheTool(r llmtest.Request) llmtest.Reply {
	if len(r.Tools) == 0 {
		return llmtest.Reply{Text: "re: " + r.LastLine()}
	}
	return llmtest.Reply{Calls: []llm.ToolCall{{Name: r.Tools[0], Arguments: `{"status":"OK"}`}}, Usage: llm.Usage{Input: 10, Output: 1}}
}

func TestDoctorCallsEachModelOnceAndSaysWhatItCost(t *testing.T) {
	w := onTelegram(t)
	w.configure(`agents: {defaults: {tools: {deny: [bash]}, model: {primary: test/one, fallbacks: [other/three]}}, list: [{id: a}, {id: b, model: auto}]}`)
	w.model.Script(callsTheTool)
	report := w.examine(0)
	finds(t, report, doctor.OK, "calls tools; the call took 11 tokens and cost $0.000028", "")
	finds(t, report, doctor.OK, "calls tools; the call took 11 tokens, price unknown", "")
	equal(t, "findings of test/one", strings.Count(report.String(), "model test/one"), 1)
	equal(t, "requests", len(w.model.Requests()), 2)
	for _, request := range w.model.Requests() {
		has(t, string(request.Body), `"max_tokens":1024`)
	}
}

func TestDoctorWarnsOfAModelThatCallsNoTool(t *testing.T) {
	w := onTelegram(t)
	w.configure(withoutBash)
	for want, reply := range map[string]llmtest.Reply{
		"did not call the tool, so it may be unable to use files": {Text: "OK"},
		"used up the trial's tokens":                              {Text: "Let me see", Finish: llm.Truncated},
	} {
		w.model.Script(func(llmtest.Request) llmtest.Reply { return reply })
		finds(t, w.examine(0), doctor.Warning, want, "tools")
	}
}

func TestDoctorTellsModelFailuresApart(t *testing.T) {
	w := onTelegram(t)
	w.configure(withoutBash)
	for status, want := range map[int]doctor.Finding{
		http.StatusUnauthorized:    {Status: doctor.Failed, Detail: "key was refused", Remedy: "new key"},
		http.StatusNotFound:        {Status: doctor.Failed, Detail: "no such model", Remedy: "name a model"},
		http.StatusPaymentRequired: {Status: doctor.Failed, Detail: "no credit", Remedy: "add credit"},
		http.StatusBadGateway:      {Status: doctor.Failed, Detail: "no answer", Remedy: "network"},
		http.StatusTooManyRequests: {Status: doctor.Warning, Detail: "rate", Remedy: "try again"},
	} {
		w.model.Script(func(llmtest.Request) llmtest.Reply {
			return llmtest.Reply{Status: status, Text: "\x1b[2Jno: " + modelKey + " " + w.Tokens()[0]}
		})
		report := w.examine(map[doctor.Status]int{doctor.Failed: 1}[want.Status])
		finds(t, report, want.Status, want.Detail, want.Remedy)
		lacks(t, report.String(), "\x1b")
	}
}

func TestDoctorOnTheMachine(t *testing.T) {
	needsSQLite(t)
	w := onTelegram(t)
	w.env = append(w.env, "PATH="+w.path("no-programs"))
	w.configure(`{access: {admins: []}, agents: {list: [{id: a, sandbox: {mode: bubblewrap}}, {id: b, sandbox: {mode: "off"}}]}}`)
	w.write(".env", "")
	w.must(os.Chmod(w.path(".env"), 0o644))
	report := w.examine(1)
	finds(t, report, doctor.Failed, "bash is withheld", "bubblewrap")
	finds(t, report, doctor.Warning, "it is off", "sandbox.mode")
	finds(t, report, doctor.Warning, "there is none", "pair approve CODE --admin")
	finds(t, report, doctor.Warning, ".env", "chmod 600")

	w.mustCLI("pair", "approve", w.person(ada), "--admin")
	finds(t, w.examine(1), doctor.OK, "there is one", "")

	w.write("state/parley.db", strings.Repeat("no database", 100))
	finds(t, w.examine(1), doctor.Failed, "parley.db", "backup")

	w.configure(withoutBash + "stateDir: .env/state") // root can write anywhere but inside a file
	finds(t, w.examine(1), doctor.Failed, "cannot be written", "stateDir")

	w.configure("stateDri: state")
	finds(t, w.examine(2), doctor.Failed, "config.yaml:", "stateDir")
}
