package agents

// Isolated returns the agent with its conversations' files and memory under dir: see [scope.Scope.Isolated].
func (a *Agent) Isolated(dir string) *Agent {
	isolated := *a
	isolated.settings.Scope = a.settings.Scope.Isolated(dir)
	return &isolated
}
