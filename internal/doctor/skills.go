package doctor

import (
	"runtime"
	"slices"
	"strings"

	"parley/internal/config"
	"parley/internal/gateway"
	"parley/scope"
	"parley/scope/sandbox"
)

// skills says what each agent's skills lack. One that needs nothing gets no line.
func skills(cfg *config.Config) (report Report) {
	for _, agent := range cfg.Agents {
		folders := gateway.Inspect(cfg, agent)
		for _, problem := range folders.SkillProblems() {
			report = append(report, warning("skills of "+agent.ID, problem.Error(), "mend or remove that skill, as docs/skills.md describes"))
		}
		for _, skill := range folders.Skills() {
			report = append(report, judgeSkill("skill "+skill.Name+" of "+agent.ID, folders.Fit(skill), agent)...)
		}
	}
	return report
}

// downloaders are of no use without the network, which a skill has no way to declare.
var downloaders = []string{"curl", "gh", "wget"}

func judgeSkill(subject string, fit scope.Fit, agent config.Agent) Report {
	lacks := fit.Lacks
	lacks.Commands = lacks.Commands || fit.Needs.Commands && !mayRunCommands(agent)
	if lacks.Any() {
		details, remedies := explainLacks(lacks)
		return Report{warning(subject, "it is not offered, because "+strings.Join(details, ", and "), strings.Join(remedies, "; "))}
	}
	programs := slices.Concat(fit.Needs.Programs, fit.Needs.AnyProgram)
	downloader := slices.IndexFunc(programs, func(name string) bool { return slices.Contains(downloaders, name) })
	switch {
	case fit.Unread != nil:
		return Report{warning(subject, "what it needs is not known, because "+fit.Unread.Error(), "correct the front matter of its SKILL.md")}
	case downloader >= 0 && !agent.Sandbox.Network && agent.Sandbox.Mode != sandbox.Off:
		return Report{warning(subject, "it uses "+programs[downloader]+", but commands have no network", "set sandbox.network to true")}
	case fit.Needs.Commands:
		return Report{ok(subject, "it runs commands, so it is offered only in turns that have bash")}
	}
	return nil
}

func explainLacks(lacks scope.Needs) (details, remedies []string) {
	const install = "install what is missing under /usr, or add its folder to sandbox.readOnlyPaths and to PATH in sandbox.env"
	add := func(names []string, before, between, remedy string) {
		if len(names) > 0 {
			details, remedies = append(details, before+strings.Join(names, between)), append(remedies, remedy)
		}
	}
	add(lacks.Systems, "this machine runs "+runtime.GOOS+" and the skill needs ", " or ", "remove it, or leave it out of the agent's skills")
	if len(details) > 0 {
		return details, remedies // nothing that is installed would help
	}
	if lacks.Commands {
		add([]string{"bash"}, "it runs commands and the agent does not have ", "", "allow bash in the agent's tools, with a sandbox that works")
	}
	add(lacks.Programs, "commands do not find ", " or ", install)
	add(lacks.AnyProgram, "commands find none of ", ", ", install)
	add(lacks.Variables, "commands are not given ", " or ", "set each variable in sandbox.env")
	add(lacks.Settings, "it asks for OpenClaw's setting ", " and ", "if it works without that, take the setting out of requires.config in its SKILL.md")
	return details, slices.Compact(remedies)
}
