package main

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"parley/agents/llm/llmtest"
)

const planCall = `write_todos {"todos":[{"content":"Wash the plums"},{"content":"Make jam"}]}`

func TestEachModeOffersItsTools(t *testing.T) {
	w := onTelegram(t).startWithTools(shellConfig)
	for mode, want := range map[string]string{
		"ask":  "glob grep load_skill ls read_chat read_file web_fetch write_todos",
		"plan": "glob grep load_skill ls memory_search read_chat read_file web_fetch write_todos",
		"agent": "ask_choice bash create_artifact edit_file glob grep load_skill ls memory_search memory_write post_message react read_chat read_file " +
			"schedule send_file spawn_agent web_fetch write_file write_todos",
	} {
		w.askInDM(ada, "/mode "+mode)
		w.askInDM(ada, "hello")
		equal(t, mode, strings.Join(w.lastRequest().Tools, " "), want)
	}
}

func TestAskAndPlanNeitherActNorRaiseAnApproval(t *testing.T) {
	w := onTelegram(t).startWithTools("agents: {defaults: {sandbox: {mode: 'off'}, tools: {ask: [bash, ls]}}}")
	for _, mode := range []string{"ask", "plan"} {
		w.askInDM(ada, "/mode "+mode)
		for _, call := range []string{bashCall, "ls {}", `write_file {"path":"runs","content":"ran"}`} {
			has(t, w.askInDM(ada, call), "not available")
		}
	}
	equal(t, "runs", w.commandRuns(), 0)
}

func TestAskGetsNoMemoryOfAnyKind(t *testing.T) {
	w := onTelegram(t)
	w.write("agent/MEMORY.md", "The team likes quince.")
	w.startWithTools("")
	w.askInDM(mia, `memory_write {"text":"Mia likes plum"}`)
	w.askInDM(mia, "/new")
	w.scriptCalls(toolCall("memory_search", `{"query":"likes"}`))
	w.askInDM(mia, "what do I like?")
	has(t, string(w.lastRequest().Body), "plum", "quince")

	w.obeyTools()
	w.askInDM(mia, "/mode ask")
	w.askInDM(mia, "and now?")
	lacks(t, string(w.lastRequest().Body), "plum", "quince")
	has(t, w.lastRequest().System, "/mode agent")
}

func TestConfirmingAPlanSwitchesToAgentAndCarriesItOut(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.startWithTools("agents: {defaults: {mode: plan}}")
		plan := w.ask(saying{From: mia, Room: 1, Mention: true, Text: planCall})
		has(t, plan.Text, "Wash the plums", "Make jam")
		w.next(func() { w.Press(gus, plan, "Carry it out") })
		equal(t, "requests after a guest's press", len(w.model.Requests()), 2)

		w.Press(mia, plan, "Carry it out")
		equal(t, "the answer's thread", w.await("re: I confirm").Thread, plan.Thread)
		has(t, strings.Join(w.lastRequest().Tools, " "), "write_file")
		has(t, string(w.lastRequest().Body), "tool_calls", "Make jam")
		lacks(t, w.lastRequest().System, "Plan mode")
	})
}

func TestThereIsNothingToConfirmWithoutAPlan(t *testing.T) {
	w := onTelegram(t).startWithTools("agents: {defaults: {mode: plan}}")
	has(t, w.askInDM(mia, "/confirm"), "no plan")
	w.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Status: http.StatusBadRequest} })
	has(t, w.askInDM(mia, "delete what is unused"), "refused")
	has(t, w.askInDM(mia, "/confirm"), "no plan")
}

func TestAPlansButtonDoesNotConfirmALaterPlan(t *testing.T) {
	w := onTelegram(t).startWithTools("agents: {defaults: {mode: plan}}")
	own := w.ask(saying{From: ada, Room: 1, Mention: true, Text: planCall})
	has(t, w.askInRoom(gus, `write_todos {"todos":[{"content":"Delete the repository"}]}`), "Delete the repository")
	w.next(func() { w.Press(ada, own, "Carry it out") })
	w.stop()
	if last := w.lastRequest(); strings.Contains(strings.Join(last.Tools, " "), "write_file") {
		// Going on is right only if the model is told which plan is meant.
		has(t, last.Messages[len(last.Messages)-1].Text, "Wash the plums")
	}
}

func TestAPlanIsNotConfirmedIntoAnEmptySession(t *testing.T) {
	w := onTelegram(t).startWithTools("agents: {defaults: {mode: plan}}\nsession: {reset: {idle: 300ms}}")
	plan := w.ask(saying{From: mia, Text: planCall})
	w.until("the session has been idle", func() bool { return time.Since(plan.At) > 400*time.Millisecond })
	w.askInDM(mia, "/confirm")
	w.stop()
	has(t, string(w.lastRequest().Body), "Make jam")
}
