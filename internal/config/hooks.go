package config

import (
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"parley/heartbeat"
	"parley/internal/webhook"
)

func (r *resolver) checkHooks(agents []Agent, accounts []Account) {
	r.checkNames("hooks", idsOf(r.doc.Hooks, func(hook webhook.Settings) string { return hook.ID }))
	for i := range r.doc.Hooks {
		hook, path := &r.doc.Hooks[i], item("hooks", i)
		key := func(name string) string { return join(path, name) }
		hook.Agent = r.checkAgent(key("agent"), hook.Agent, agents)
		r.checkTarget(heartbeat.Settings{Target: hook.Target, To: hook.To, AccountID: hook.AccountID}, accounts, key)
		hook.Prompt, hook.Message = strings.TrimSpace(hook.Prompt), strings.TrimSpace(hook.Message)
		switch err := hook.CheckSecret(); {
		case r.refusedWithin(path):
		case hook.Verify == "":
			r.fail(path, "does not say how its requests are verified; set verify to one of %s", strings.Join(hook.Verify.Choices(), ", "))
		case hook.Secret == "":
			r.fail(path, "has no secret, so anyone could call it; set secret to the one that its sender has")
		case err != nil:
			r.fail(key("secret"), "%v", err)
		case (hook.Prompt == "") == (hook.Message == ""):
			r.fail(path, "needs either a prompt for the agent, or a message to post as it is, but not both")
		}
	}
}

// readFilter returns a type of ours, into which viper does not look, so that the paths keep their dots and letter case.
func (r *reader) readFilter(node *yaml.Node, path string) any {
	filter := webhook.Filter{}
	if node.Kind != yaml.MappingNode {
		r.fail(path, "expected fields of the payload, each with the values to accept; write {action: [opened, closed]}")
		return nil
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		name, values := node.Content[i], []*yaml.Node{follow(node.Content[i+1])}
		at := join(path, name.Value)
		if r.places[at] = (place{file: r.file, line: name.Line, key: at}); filter[name.Value] != nil {
			r.fail(at, "is set twice; keep one, with a list of values")
		}
		if list := values[0]; list != nil && list.Kind == yaml.SequenceNode && len(list.Content) > 0 {
			values = list.Content
		}
		for _, value := range values {
			if value == nil || value.Kind != yaml.ScalarNode {
				r.fail(at, "needs a value or a list of values; write a deeper path with dots, such as workflow_run.conclusion: [failure]")
				break
			}
			text, _ := r.scalar(value, at)
			filter[name.Value] = append(filter[name.Value], text.text)
		}
	}
	return filter
}

func filterNode(value reflect.Value) *yaml.Node {
	filter, _ := value.Interface().(webhook.Filter)
	node := new(yaml.Node)
	if len(filter) == 0 || node.Encode(filter) != nil {
		return nil
	}
	return node
}
