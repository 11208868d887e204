package main

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"

	"parley/agents/llm"
	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/internal/config"
	"parley/scope/sandbox"
)

// overview is what the gateway prints at start: what is set up, and what to do next.
type overview struct {
	cfg      *config.Config
	settings setup.Gateway
	address  net.Addr
	console  string
	hasAdmin bool
	// inService says that this goes to the packaged service's log.
	inService bool
}

func (o overview) String() string {
	database := o.cfg.Database.Path
	if o.cfg.Database.InMemory {
		database = "in memory: nothing outlasts this run"
	} else if o.cfg.Database.OnPostgres {
		database = "Postgres, as a node of its cluster"
	}
	lines := []string{
		"Parley " + version(),
		row("config", cmp.Or(o.cfg.File, "none, so the defaults apply")),
		row("database", database),
		row("console", o.console),
		row("health", "http://"+o.address.String()+"/healthz"),
	}
	for _, account := range o.cfg.Accounts {
		lines = append(lines, row("account", fmt.Sprintf("%s (DMs: %s, rooms: %s)", account.ID, account.Rules.DMPolicy, account.Rules.GroupPolicy)))
	}
	for i, agent := range o.settings.Agents.Configured {
		lines = append(lines, o.agentLines(agent, o.cfg.Agents[i])...)
	}
	if steps := o.nextSteps(); len(steps) > 0 {
		lines = append(append(lines, ""), steps...)
	}
	return strings.Join(lines, "\n")
}

func row(label, value string) string { return fmt.Sprintf("  %-13s%s", label, value) }

func (o overview) agentLines(agent setup.Agent, configured config.Agent) []string {
	title := "Agent " + agent.ID()
	if configured.Default {
		title += " (default)"
	}
	lines := []string{title, row("model", describeModel(agent.Model()))}
	if fallbacks := configured.Model.Fallbacks; len(fallbacks) > 0 {
		lines = append(lines, row("fallbacks", strings.Join(fallbacks, ", ")))
	}
	lines = append(lines, row("workspace", cmp.Or(configured.Scope.Workspace, "one for each person and thread")))
	if box, ok := agent.Runner().(*sandbox.Sandbox); ok {
		lines = append(lines, row("sandbox", box.Backend()))
	}
	for _, problem := range slices.Concat(agent.FileProblems(), agent.Scope().SkillProblems()) {
		lines = append(lines, row("warning", problem.Error()))
	}
	instructions, err := agent.Instructions()
	for _, instruction := range instructions {
		if instruction.Problem != nil {
			instruction.Path += " (left out: " + instruction.Problem.Error() + ")"
		} else if instruction.Cut {
			instruction.Path += " (cut short or left out: too long for the prompt)"
		}
		lines = append(lines, row("instructions", instruction.Path))
	}
	if err != nil {
		lines = append(lines, row("warning", err.Error()))
	} else if len(instructions) == 0 {
		lines = append(lines, row("instructions", "none found"))
	}
	if !configured.Default && !slices.ContainsFunc(o.cfg.Bindings, func(b rules.Binding) bool { return b.AgentID == agent.ID() }) {
		lines = append(lines, row("warning", "nothing routes to "+agent.ID()+": give it a binding, or make it the default"))
	}
	return lines
}

func describeModel(model llm.Spec) string {
	switch {
	case model.API == llm.EchoAPI:
		return "echo (no AI: it repeats each message, to check the wiring)"
	case model.Price == nil:
		return model.Name() + " (price unknown)"
	default:
		return fmt.Sprintf("%s ($%g in, $%g out per million tokens)", model.Name(), model.Price.Input, model.Price.Output)
	}
}

func (o overview) nextSteps() []string {
	var steps []string
	if len(o.cfg.Accounts) == 0 && o.inService {
		steps = append(steps, "No bot token is set. To add one, run: sudo parley init")
	} else if len(o.cfg.Accounts) == 0 {
		steps = append(steps,
			"No bot token is set. Set "+tokenVariables()+",",
			"and start again. Until then, `parley chat` talks to an agent in the terminal.")
	} else if !o.hasAdmin {
		steps = append(steps, "There is no admin yet. Send the bot a DM, and run this with the code that it gives you:",
			"  "+commandName(o.inService)+" pair approve CODE --admin")
		if !slices.ContainsFunc(o.cfg.Accounts, func(a config.Account) bool { return a.Rules.DMPolicy == rules.DMPairing }) {
			steps = append(steps, "That needs dmPolicy: pairing. Or put the id that /whoami shows into access.admins.")
		}
	}
	if slices.ContainsFunc(o.settings.Agents.Configured, func(a setup.Agent) bool { return a.Model().API == llm.EchoAPI }) {
		steps = append(steps, "For real answers, set a model key such as ANTHROPIC_API_KEY or OPENAI_API_KEY.")
	}
	// An admitted room lets in whoever is there, whatever the DM policy.
	admitsGuests := func(a config.Account) bool {
		return a.Rules.DMPolicy == rules.DMOpen || a.Rules.GroupPolicy != rules.GroupDisabled
	}
	if slices.ContainsFunc(o.cfg.Accounts, admitsGuests) && !o.cfg.Limits.BoundsGuests() {
		steps = append(steps, "warning: guests can use this bot, and there is no limit on what they spend. Set limits.dailyUsd.guests.")
	}
	return steps
}
