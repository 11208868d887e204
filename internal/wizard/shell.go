package wizard

import (
	"context"
	"slices"

	"parley/agents/tools"
	"parley/internal/config"
	"parley/scope/sandbox"
)

// shellChoice is what becomes of bash. The zero value leaves it to the sandbox.
type shellChoice int

const (
	withoutShell shellChoice = iota + 1
	unconfinedShell
)

func (s shellChoice) configText() string {
	switch s {
	case withoutShell:
		return "    # This system has no sandbox. To allow bash without one, with an admin's approval, replace the next line\n" +
			"    # with: sandbox: {mode: \"off\"}\n" +
			"    tools: {deny: [bash]}\n"
	case unconfinedShell:
		return "    sandbox: {mode: \"off\"} # an approved command can do all that you can\n" +
			"    tools: {ask: [bash]} # so each one waits for an admin\n"
	default:
		return ""
	}
}

// chooseShell offers bash behind approvals alone on a system that has no sandbox.
func (w *Wizard) chooseShell(context.Context) error {
	if w.System == "linux" {
		return nil
	}
	cfg, err := w.preview(w.plan)
	if err != nil || !slices.ContainsFunc(cfg.Agents, needsSandbox) {
		return err
	}
	w.say("\nParley's sandbox needs Linux. On this system, agents can run commands only without a sandbox:\n" +
		"each command waits for an admin, and can then do all that you can, such as read .env.")
	w.plan.shell = withoutShell
	switch {
	case w.keepsConfig:
		w.say("For that, set agents.defaults.sandbox.mode to \"off\" in %s.", w.Path)
	case w.Terminal == nil:
		w.say("It is left out; a comment in %s says how to allow it.", w.Path)
	default:
		const allow = "yes, without a sandbox, once an admin approves"
		choice, err := w.Terminal.choose("May agents run commands?", "no", allow)
		if choice == allow {
			w.plan.shell = unconfinedShell
		}
		return err
	}
	return nil
}

func needsSandbox(agent config.Agent) bool {
	bash := tools.Bash(nil)
	return agent.Sandbox.Mode != sandbox.Off && tools.NewSet(bash).Narrow(agent.Tools.Policy).Has(bash.Name)
}
