package doctor

import (
	"os"

	"parley/agents/tools"
	"parley/internal/config"
	"parley/scope/sandbox"
)

// sandboxes tries the sandbox of each agent that may run commands.
func sandboxes(agents []config.Agent) (report Report) {
	for _, agent := range agents {
		if !mayRunCommands(agent) {
			continue
		}
		subject := "sandbox of " + agent.ID
		if box, err := sandbox.New(agent.Sandbox, nil); err != nil {
			report = append(report, failure(subject, "none is usable, so bash is withheld", err.Error()+"; or add bash to the agent's tools.deny"))
		} else {
			report = append(report, judgeSandbox(subject, sandbox.Mode(box.Backend()), os.Geteuid() == 0))
		}
	}
	return report
}

func mayRunCommands(agent config.Agent) bool {
	bash := tools.Bash(nil)
	return tools.NewSet(bash).Narrow(agent.Tools.Policy).Has(bash.Name)
}

func judgeSandbox(subject string, backend sandbox.Mode, asRoot bool) Finding {
	switch {
	case backend == sandbox.Off:
		return warning(subject, "it is off, so commands can do all that Parley can, and read its secrets", "set sandbox.mode to auto")
	case backend == sandbox.Landlock && asRoot:
		return warning(subject, "Landlock as root lets a command change the modes of the system's files",
			"run Parley as an ordinary user, or use bubblewrap")
	default:
		return ok(subject, string(backend))
	}
}
