package main

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"parley/agents/llm/llmtest"
)

func TestAUserOfTheAPIStoresOnlySoMuch(t *testing.T) {
	w := onTelegram(t).start("limits: {storageMibPerUser: 1}")
	w.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "ok"} })
	ann, bob, operator := w.threadUser("ann", "member"), w.threadUser("bob", "member"), w.threadOperator()
	large := strings.Repeat("x", 600<<10)
	ann.upload(200, "a.txt", large)
	has(t, ann.upload(403, "small.txt", "x", "b.txt", large), "storage limit of 1 MiB")
	has(t, ann.expect(200, "GET", "/threads/t/uploads/list", ""), `"count":1`)
	note := `{"kind": "inject", "text": "` + large + `"}`
	ann.expect(403, "POST", "/threads/t/inbox", note)
	operator.upload(200, "a.txt", large, "b.txt", large)

	ann.expect(200, "DELETE", "/threads/t/uploads/a.txt", "")
	ann.upload(200, "b.txt", large)
	ann.expect(200, "DELETE", "/threads/t", "")
	ann.post("/threads", `{"thread_id": "t"}`)
	ann.upload(200, "c.txt", large)
	ann.expect(200, "DELETE", "/threads/t?keep_files=true", "")
	ann.post("/threads", `{"thread_id": "t"}`)
	ann.upload(403, "d.txt", large)
	w.mustCLI("token", "revoke", "ann")
	w.threadUser("ann", "member").upload(200, "d.txt", large)

	bob.upload(200, "a.bin", large+large[:300<<10])
	bob.run(large[:80<<10])
	bob.expect(403, "POST", "/threads/t/branches", "")
	bob.expect(403, "POST", "/threads/t/runs", runOf(large[:80<<10]))
	equal(t, "threads", len(bob.list("/threads/search", "")), 1)
}

func TestOutsizedAndDeepBodiesAreRefused(t *testing.T) {
	u := onTelegram(t).start("").threadOperator()
	has(t, u.expect(413, "POST", "/threads/t/runs", runOf(strings.Repeat("x", 1<<20))), "detail")
	deep := strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000)
	has(t, u.expect(422, "PATCH", "/threads/t", `{"metadata": {"a": `+deep+`}}`), "depth")
	u.obeyTools()
	has(t, u.run(`ls {"path": `+deep+`}`).said(), "result: ", "JSON")
}

func TestAnAgentsFilesReadTheSameFromAnyEditor(t *testing.T) {
	files := map[string]string{
		"agent/SOUL.md":                "# Zoë\n\nBe kind.\n",
		"work/AGENTS.md":               "# Rules\n\n- Sei höflich 🤖\n  - always\n",
		"agent/skills/tidy/SKILL.md":   "---\nname: tidy\ndescription: >\n  Räumt\n  auf\n---\nSweep.\n",
		"agent/HEARTBEAT.md":           "# Checks\n\n- [ ] the café's disk\n- [ ]\n",
		"state/agents/own/SOUL.md":     "Be Zoë.\nBe brief.\n",
		"state/agents/own/config.yaml": "description: Zoë\nskills:\n  - tidy\n",
	}
	w := onTelegram(t)
	w.configure(`agents: {list: [{id: main, workspace: work, agentDir: agent, heartbeat: {cron: "@yearly", target: none}}]}`)
	w.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "HEARTBEAT_OK"} })
	asked := func(save func(string) string) string {
		for name, text := range files {
			w.write(name, save(text))
		}
		w.mustCLI("schedule", "run", "heartbeat:main")
		beat := w.lastRequest()
		_, checklist, _ := strings.Cut(beat.Messages[0].Text, "Your checklist")
		if output, status := w.cli("hello", "chat", "--agent", "own"); status != 0 {
			t.Fatal(output)
		}
		return beat.System + checklist + w.lastRequest().System
	}
	want := asked(func(text string) string { return text })
	has(t, want, "Be kind", "höflich 🤖", "Räumt auf", "café", "Be Zoë")
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return encoded
	}
	for name, save := range map[string]func(string) string{
		"BOM and CRLF":     func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"CR":               strings.NewReplacer("\n", "\r").Replace,
		"UTF-16 LE":        utf16,
		"no final newline": strings.TrimSpace,
	} {
		equal(t, name, asked(save), want)
	}
	// Within a text that the model reads, blank space stays as it was typed.
	spaced := asked(strings.NewReplacer("\n", " \t\n", "  Räumt", "\tRäumt", "  auf", "\tauf").Replace)
	equal(t, "tabs and trailing spaces", strings.Join(strings.Fields(spaced), " "), strings.Join(strings.Fields(want), " "))
}

func TestEndlessFilesHoldUpNoTurn(t *testing.T) {
	w := onTelegram(t).start("")
	for _, folder := range []string{"agent/skills/a", "agent/skills/b", "state/agents/own"} {
		w.must(os.MkdirAll(w.path(folder), 0o700))
	}
	for _, name := range []string{"agent/SOUL.md", "agent/skills/a/SKILL.md", "work/CLAUDE.md", "state/agents/own/config.yaml"} {
		w.must(syscall.Mkfifo(w.path(name), 0o600))
	}
	for _, name := range []string{"agent/AGENTS.md", "agent/skills/b/SKILL.md"} {
		w.must(os.Symlink("/dev/zero", w.path(name)))
	}
	defer func() { w.must(os.RemoveAll(w.path("state/agents/own"))) }() // or the search for secrets would wait on it
	w.write("work/AGENTS.md", strings.Repeat("the first rule\n", 100_000))
	w.must(os.Truncate(w.path("work/AGENTS.md"), 8<<30))
	has(t, w.ask(saying{From: ada, Text: "hello"}).Text, "hello")
	has(t, w.lastRequest().System, "the first rule")
	lacks(t, w.ask(saying{From: ada, Text: "/agent"}).Text, "own")
}

func TestStartUpNamesAnAgentsFileThatThePromptDoesNotGetWhole(t *testing.T) {
	w := onTelegram(t)
	w.write("agent/SOUL.md", strings.Repeat("Be kind. ", 5000))
	w.write("agent/TOOLS.md/inside", "")
	w.write("agent/WORKFLOW.md", "Test first.")
	w.start("")
	w.awaitOutput("SOUL.md is cut short")
	has(t, w.output.String(), "TOOLS.md is left out: the path is a folder")
	lacks(t, w.output.String(), "WORKFLOW.md", "MEMORY.md")
}
