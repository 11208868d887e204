package wizard

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"parley/agents/llm"
	"parley/agents/router/rules"
	"parley/channels"
)

// plan is what will be written. Its methods return changed copies, so that an answer can be tried first.
type plan struct {
	// secrets are for .env, by variable.
	secrets map[string]string
	apiURLs map[channels.Platform]string
	model   modelChoice
	shell   shellChoice
	budget  rules.DollarBudget
	docs    string
}

// These are the visible ASCII characters that mean nothing between single quotes in .env.
var secretText = regexp.MustCompile(`^[!-&(-\[\]-~]+$`)

// withSecret ignores an empty value.
func (p plan) withSecret(variable, value string) (plan, error) {
	if value = strings.TrimSpace(value); value == "" {
		return p, nil
	}
	if !secretText.MatchString(value) {
		return p, badAnswer("the value for %s holds a space, a quote or another character that no token has; copy it again", variable)
	}
	p.secrets = maps.Clone(p.secrets)
	p.secrets[variable] = value
	return p, nil
}

func (p plan) without(tokens []channels.Token) plan {
	p.secrets = maps.Clone(p.secrets)
	for _, t := range tokens {
		delete(p.secrets, t.Variable)
	}
	return p
}

func (p plan) configText(platforms channels.Platforms) string {
	return `# Tokens and keys are in .env, beside this file. A saved change applies at once.
# "parley config show" prints every setting, and "parley doctor" checks them.
` + p.channelsText(platforms) + p.providersText() + `
agents:
  defaults:
    model: ` + scalar(cmp.Or(p.model.name, llm.Auto)) + `
` + p.docsText() + p.shell.configText() + `
# Dollars a day for each guest, all guests, and all heartbeats, schedules and hooks. 0 is no limit.
limits:
  dailyUsd: ` + fmt.Sprintf("{guest: %v, guests: %v, jobs: %v}\n", p.budget.Guest, p.budget.Guests, p.budget.Jobs)
}

func (p plan) channelsText(platforms channels.Platforms) string {
	var text string
	for _, each := range platforms {
		address := p.apiURLs[each.Name]
		if address == "" && p.secrets[each.Tokens[0].Variable] == "" {
			continue
		}
		text += "  " + string(each.Name) + ":\n"
		if address != "" {
			text += "    apiUrl: " + scalar(address) + "\n"
		}
		text += "    dmPolicy: pairing # a stranger's DM gets a code for you to approve\n" +
			"    groupPolicy: allowlist # a room is ignored until an admin types /allow\n"
	}
	if text == "" {
		return ""
	}
	return "\nchannels:\n" + text
}

func (p plan) providersText() string {
	model := p.model
	if model.url == "" {
		return ""
	}
	text := "\nproviders:\n  - id: " + scalar(model.provider) + "\n"
	// A compatible server has chat completions, which are not the default of the provider openai.
	if !model.builtIn || model.provider == "openai" {
		text += "    api: openai\n"
	}
	return text + "    baseUrl: " + scalar(model.url) + "\n    apiKey: ${" + model.keyVariable + ":-}\n"
}

var plainScalar = regexp.MustCompile(`^[a-z][\w./:-]*\w$`)

func scalar(text string) string {
	if plainScalar.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}
