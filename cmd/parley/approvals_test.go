package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"parley/channels/channeltest"
)

const (
	countedCommand = "echo ran | tee -a runs"
	bashCall       = `bash {"command":"` + countedCommand + `"}`
	commandResult  = "Exit status 0"
	// The sandboxes have tests of their own, and these must not depend on which the machine has.
	shellConfig = "agents: {defaults: {sandbox: {mode: 'off'}}}\n"
)

// startWithTools starts a gateway whose every post is final, with a model that obeys tool calls.
func (w *world) startWithTools(overrides string) *world {
	w.t.Helper()
	w.obeyTools()
	return w.start(overrides)
}

// askInDM says something in a person's DM, and returns the text of the next post.
func (w *world) askInDM(from channeltest.Person, text string) string {
	w.t.Helper()
	return w.ask(saying{From: from, Text: text}).Text
}

func (w *world) askInRoom(from channeltest.Person, text string) string {
	w.t.Helper()
	return w.ask(saying{From: from, Room: 1, Thread: w.thread, Mention: true, Text: text}).Text
}

func (w *world) awaitPostsWith(text string, n int) {
	w.t.Helper()
	w.until(fmt.Sprint(n, " posts say ", text), func() bool { return len(w.postsWith(text)) >= n })
}

// commandRuns counts how often countedCommand has run.
func (w *world) commandRuns() int { return strings.Count(w.read("work/runs"), "ran") }

func approvalIDIn(t *testing.T, request string) string {
	t.Helper()
	found := regexp.MustCompile(`approve (\w{6}) or`).FindStringSubmatch(request)
	if found == nil {
		t.Fatalf("%q is no request for approval", request)
	}
	return found[1]
}

func TestOnlyAnAdminsButtonApprovesAndOnlyOnce(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.startWithTools(shellConfig)
		request := w.ask(saying{From: mia, Room: 1, Mention: true, Text: bashCall})
		has(t, request.Text, countedCommand, w.person(mia))
		for _, person := range []channeltest.Person{gus, mia} {
			has(t, w.next(func() { w.Press(person, request, "Approve") }).Text, "Only an admin")
		}
		equal(t, "runs before the decision", w.commandRuns(), 0)

		w.Press(ada, request, "Approve")
		equal(t, "the answer's thread", w.await(commandResult).Thread, request.Thread)
		w.until("the buttons are gone", func() bool { return len(w.await("Approval needed").Buttons) == 0 })
		w.Invoke(ada, 1, "approve "+approvalIDIn(t, request.Text))
		w.await("No such request")
		equal(t, "runs", w.commandRuns(), 1)
		has(t, w.mustCLI("sessions", "show", w.lastSession()), `decided by "Ada"`)
	})
}

func TestTheDenyButtonTellsTheModelAndRunsNothing(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.startWithTools(shellConfig)
		w.Press(ada, w.ask(saying{From: ada, Text: bashCall}), "Deny")
		has(t, w.await("result: ").Text, "Not run", "denied")
		equal(t, "runs", w.commandRuns(), 0)
	})
}

func TestARequestFromSomeoneElsesDMGoesToTheAdmins(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.startWithTools(shellConfig)
		w.Say(saying{From: mia, Text: bashCall})
		own, forwarded := w.await("asked the admins"), w.await("decides with")
		equal(t, "buttons for Mia", len(own.Buttons), 0)
		equal(t, "where the request went", forwarded.Chat, w.DirectID(ada))
		has(t, forwarded.Text, countedCommand, w.person(mia))
		has(t, w.askInDM(mia, "/approve"), "Only an admin")

		w.Press(ada, forwarded, "Approve")
		equal(t, "where the answer went", w.await(commandResult).Chat, w.DirectID(mia))
	})
}

func TestAListedApproverDecides(t *testing.T) {
	w := onTelegram(t)
	w.startWithTools(fmt.Sprintf("agents: {defaults: {sandbox: {mode: 'off'}, tools: {approvers: [%q]}}}", w.person(gil)))
	w.askInRoom(mia, bashCall)
	has(t, w.askInRoom(gus, "/approve"), "Only an admin")
	w.askInRoom(gil, "/approve")
	w.await(commandResult)
}

func TestAnApprovalCoversOneCall(t *testing.T) {
	w := onTelegram(t).startWithTools(shellConfig)
	first := approvalIDIn(t, w.askInDM(ada, bashCall))
	w.askInDM(ada, "/approve")
	w.awaitPostsWith(commandResult, 1)
	w.await("approved " + first)
	approvalIDIn(t, w.askInDM(ada, bashCall))
	has(t, w.askInDM(ada, "/approve "+first), "No such request")
	equal(t, "runs", w.commandRuns(), 1)
}

func TestAnApprovalExpires(t *testing.T) {
	w := onTelegram(t).startWithTools("agents: {defaults: {sandbox: {mode: 'off'}, tools: {approvalTimeout: 200ms}}}")
	id := approvalIDIn(t, w.askInDM(ada, bashCall))
	w.await("Nobody decided")
	has(t, w.askInDM(ada, "/approve "+id), "No such request")
	has(t, w.askInDM(ada, "hello"), "re: hello")
	equal(t, "runs", w.commandRuns(), 0)
}

func TestAlwaysCoversTheExactCommandUntilRevoked(t *testing.T) {
	w := onTelegram(t).startWithTools(shellConfig)
	id := approvalIDIn(t, w.askInDM(ada, bashCall))
	w.askInDM(ada, "/approve "+id+" always")
	w.await(commandResult)
	w.await("from now on")
	has(t, w.askInDM(mia, bashCall), commandResult)
	has(t, w.askInDM(ada, `bash {"command":"`+countedCommand+` more"}`), "Approval needed")
	w.askInDM(ada, "/stop")

	has(t, w.askInDM(mia, "/approvals revoke "+id), "Only an admin")
	has(t, w.askInDM(ada, "/approvals"), id, countedCommand)
	has(t, w.askInDM(ada, "/approvals revoke "+id), "needs approval again")
	has(t, w.askInDM(ada, bashCall), "Approval needed")
	equal(t, "runs", w.commandRuns(), 2)
}

func TestACommandFromADMIsNotListedInARoom(t *testing.T) {
	w := onTelegram(t).startWithTools(shellConfig)
	w.Say(saying{From: mia, Text: `bash {"command":"echo plum"}`})
	w.await("asked the admins")
	w.Say(saying{From: ada, Text: "/approve " + approvalIDIn(t, w.await("decides with").Text) + " always"})
	w.await(commandResult)
	w.awaitPostsWith("Ada approved", 2)
	lacks(t, w.askInRoom(ada, "/approvals"), "plum")
}

func TestAnApprovalSurvivesAKillWithItsPromptAndTools(t *testing.T) {
	w := onTelegram(t)
	w.write("agent/SOUL.md", "Speak softly.")
	w.startWithTools(shellConfig)
	request := w.ask(saying{From: ada, Text: bashCall})
	before := w.lastRequest()
	w.killOnceSent()
	w.write("agent/SOUL.md", "Shout.")
	w.restart()
	w.Press(ada, request, "Approve")
	w.await(commandResult)
	equal(t, "the prompt", w.lastRequest().System, before.System)
	equal(t, "the tools", fmt.Sprint(w.lastRequest().Tools), fmt.Sprint(before.Tools))
	equal(t, "runs", w.commandRuns(), 1)
}

func TestAWaitingTurnLosesTheRightsThatItsOwnerHasLost(t *testing.T) {
	w := onTelegram(t).startWithTools(shellConfig)
	id := approvalIDIn(t, w.askInRoom(mia, bashCall))
	w.stop()
	w.startWithTools(shellConfig + "access: {members: []}")
	w.askInRoom(ada, "/approve "+id)
	w.await("result: ")
	equal(t, "runs for someone who is now a guest", w.commandRuns(), 0)
}

func TestStopEndsAWaitingApproval(t *testing.T) {
	w := onTelegram(t).startWithTools(shellConfig)
	id := approvalIDIn(t, w.askInRoom(mia, bashCall))
	has(t, w.askInRoom(mia, "/status"), "waiting for an approval")
	has(t, w.askInRoom(mia, "/stop"), "Stopped")
	has(t, w.askInRoom(ada, "/approve "+id), "No such request")
	has(t, w.askInRoom(mia, "hello"), "re: hello")
	equal(t, "runs", w.commandRuns(), 0)
}

func TestAWaitingApprovalBlocksNobodyAndIsDecidedLater(t *testing.T) {
	w := inSharedThread(t).startWithTools(shellConfig)
	id := approvalIDIn(t, w.askInRoom(mia, bashCall))
	has(t, w.askInRoom(gus, "hello"), "re: hello")
	lacks(t, string(w.lastRequest().Body), "tool_calls")
	has(t, w.askInRoom(mia, "and?"), "re: and?")
	has(t, string(w.lastRequest().Body), "awaiting approval")

	w.askInRoom(ada, "/approve "+id)
	w.await(commandResult)
	equal(t, "runs", w.commandRuns(), 1)
	w.checkReplay(w.lastSession())
}

func TestALateDenialReachesTheModel(t *testing.T) {
	w := onTelegram(t).startWithTools(shellConfig)
	w.askInDM(ada, bashCall)
	w.askInDM(ada, "hello")
	w.askInDM(ada, "/deny")
	w.await("is denied")
	equal(t, "runs", w.commandRuns(), 0)
}

func TestInterruptingOneTurnKeepsTheDecisionOnAnother(t *testing.T) {
	w := onTelegram(t).startWithTools(shellConfig)
	w.askInDM(ada, bashCall)
	w.askInDM(ada, "hello")
	w.askInDM(ada, "/queue interrupt")
	w.sayAndHold(saying{From: ada, Text: "slow"})
	has(t, w.askInDM(ada, "/approve"), "approved")
	w.Say(saying{From: ada, Text: "quick"})
	w.await("re: quick")
	w.stop()
	equal(t, "runs of the approved command", w.commandRuns(), 1)
}

func TestAutoRunIsForAdminsToSwitch(t *testing.T) {
	w := onTelegram(t).startWithTools(shellConfig)
	has(t, w.askInRoom(mia, "/autorun on"), "Only an admin")
	w.askInRoom(ada, "/autorun on")
	has(t, w.askInRoom(mia, bashCall), commandResult)
	has(t, w.askInRoom(gus, bashCall), "not available")
	has(t, w.askInDM(ada, bashCall), "Approval needed")
	w.askInRoom(ada, "/autorun off")
	has(t, w.askInRoom(mia, bashCall), "Approval needed")
	equal(t, "runs", w.commandRuns(), 1)
}

func TestAutoRunOffHoldsForMessagesThatWait(t *testing.T) {
	w := inSharedThread(t).startWithTools(shellConfig)
	w.askInRoom(ada, "/autorun on")
	release := w.sayAndHold(saying{From: gus, Room: 1, Thread: w.thread, Mention: true, Text: "slow"})
	w.Say(saying{From: mia, Room: 1, Thread: w.thread, Mention: true, Text: bashCall})
	has(t, w.askInRoom(ada, "/autorun off"), "off")
	release()
	w.stop()
	equal(t, "runs without approval", w.commandRuns(), 0)
}

func TestACommandCutOffByAKillIsNotRunAgain(t *testing.T) {
	w := onTelegram(t).startWithTools(shellConfig)
	w.askInDM(ada, `bash {"command":"`+countedCommand+`; while test -e runs; do sleep 0.1; done"}`)
	w.askInDM(ada, "/approve")
	w.until("the command runs", func() bool { return w.commandRuns() == 1 })
	w.kill()
	w.restart()
	w.await("outcome unknown")
	equal(t, "runs", w.commandRuns(), 1)
}
