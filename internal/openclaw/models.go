package openclaw

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"parley/agents/llm"
)

// service is what Parley has to be told about one of OpenClaw's built-in providers.
type service struct {
	// id is Parley's name for it, if that differs. baseURL is set for one that Parley does not know.
	id, baseURL string
	// variable is one that OpenClaw reads its key from, and Parley would not.
	variable string
	// subscription says that OpenClaw signs in to it with an account.
	subscription bool
}

var services = map[string]service{
	"google":            {id: "gemini", variable: "GOOGLE_API_KEY"},
	"google-gemini-cli": {id: "gemini", subscription: true},
	"claude-cli":        {id: "anthropic", subscription: true},
	"codex":             {id: "openai", subscription: true},
	"codex-cli":         {id: "openai", subscription: true},
	"openai-codex":      {id: "openai", subscription: true},
	"minimax-portal":    {id: "minimax", subscription: true},
	"minimax-cn":        {id: "minimax-china"},
	"kimi":              {id: "kimi-coding", variable: "KIMI_API_KEY"},
	"kimi-code":         {id: "kimi-coding", variable: "KIMI_API_KEY"},
	"kimi-coding":       {variable: "KIMI_API_KEY"},
	"opencode":          {id: "opencode-zen", variable: "OPENCODE_ZEN_API_KEY"},
	"vercel-ai-gateway": {id: "vercel", variable: "AI_GATEWAY_API_KEY"},
	"z.ai":              {id: "zai"},
	"z-ai":              {id: "zai"},
	"huggingface":       {variable: "HUGGINGFACE_HUB_TOKEN"},
	"deepinfra":         {baseURL: "https://api.deepinfra.com/v1/openai", variable: "DEEPINFRA_API_KEY"},
	"mistral":           {baseURL: "https://api.mistral.ai/v1", variable: "MISTRAL_API_KEY"},
	"nvidia":            {baseURL: "https://integrate.api.nvidia.com/v1", variable: "NVIDIA_API_KEY"},
	"together":          {baseURL: "https://api.together.xyz/v1", variable: "TOGETHER_API_KEY"},
}

var protocols = map[string]string{
	"": "openai", "openai-completions": "openai", "ollama": "openai", "openai-responses": "openai-responses", "anthropic-messages": "anthropic",
}

func (t *translation) providers() {
	all := t.from.at("models.providers")
	for _, name := range all.keys() {
		from := all.fields[name]
		api, address := from.at("api").take(), from.at("baseUrl").take()
		id := name
		switch protocol := protocols[api]; {
		case protocol != "" && address != "" && (api != "" || !strings.Contains(address, ".googleapis.com")):
			if api == "ollama" { // which also speaks OpenAI's protocol, there
				address = strings.TrimSuffix(strings.TrimRight(address, "/"), "/v1") + "/v1"
			}
			t.provider(id).set("api", protocol)
			t.provider(id).set("baseUrl", address)
		case t.builtIn(name) == "":
			from.leave("Parley cannot use this provider. It needs a baseUrl that speaks OpenAI's or Anthropic's protocol.")
			continue
		default:
			if id = t.builtIn(name); address != "" {
				from.at("baseUrl").leave("Parley does not speak this address's protocol, so it sends requests to the provider's usual address.")
			}
		}
		t.providerIDs[strings.ToLower(name)] = id
		to := t.provider(id)
		to.set("apiKey", t.secret(from.at("apiKey"), id, "API_KEY"))
		for _, model := range from.at("models").list() {
			to.add("models").carry(model, "id", "contextWindow", "maxTokens>maxOutputTokens",
				"cost.input>price.input", "cost.output>price.output", "cost.cacheRead>price.cacheRead", "cost.cacheWrite>price.cacheWrite")
		}
	}
}

// provider returns the entry of that id in the new config, which it adds if need be.
func (t *translation) provider(id string) section {
	if list := t.to.get("providers"); list != nil {
		for _, entry := range list.Content {
			if (section{entry}).text("id") == id {
				return section{entry}
			}
		}
	}
	entry := t.to.add("providers")
	entry.set("id", id)
	return entry
}

// builtIn returns Parley's id for a provider that OpenClaw knows without being told, or "" if Parley cannot use it.
func (t *translation) builtIn(name string) string {
	name = strings.ToLower(name)
	id := cmp.Or(services[name].id, name)
	_, err := t.catalog.Resolve(id + "/any")
	if _, keyless := errors.AsType[*llm.MissingKeyError](err); err != nil && !keyless && services[name].baseURL == "" {
		return ""
	}
	return id
}

// model returns Parley's name for a model, and sees to its provider. It returns "" for one that Parley cannot use.
func (t *translation) model(from *node) string {
	written := from.take()
	if written == "" || strings.Contains(written, "${") {
		return written
	}
	name, model, _ := strings.Cut(t.wholeName(strings.TrimSpace(written)), "/")
	name = strings.ToLower(name)
	id := cmp.Or(t.providerIDs[name], t.builtIn(name))
	if id == "" || model == "" {
		from.leave("Parley has no provider for " + written + ", so another model answers in its place. To use it, add its service under providers, and name it as the model.")
		return ""
	}
	known := services[name]
	if known.subscription {
		t.report.change(from.path, "OpenClaw used this model through a subscription. Parley needs an API key, for which the provider charges by use.")
	}
	if known.baseURL != "" {
		t.provider(id).set("api", "openai")
		t.provider(id).set("baseUrl", known.baseURL)
	}
	t.findKey(name, id)
	return id + "/" + model
}

// wholeName adds the provider to a model's alias, or to a name that tells whose model it is.
func (t *translation) wholeName(name string) string {
	if strings.Contains(name, "/") {
		return name
	}
	models := t.from.at("agents.defaults.models")
	for _, whole := range models.keys() {
		if alias := models.fields[whole].at("alias"); alias != nil && strings.EqualFold(alias.text, name) {
			return whole
		}
	}
	family, _, _ := strings.Cut(name, "-")
	return map[string]string{"claude": "anthropic", "gpt": "openai", "gemini": "google"}[family] + "/" + name
}

// findKey looks where OpenClaw would and Parley would not, unless the config has given the provider a key.
func (t *translation) findKey(name, id string) {
	if configured := t.from.at("models.providers").field(name); configured.at("apiKey") != nil {
		return
	}
	known := services[name]
	switch key := t.storedKey(name); {
	case key != nil:
		t.provider(id).set("apiKey", t.secret(key, id, "API_KEY"))
	case known.variable != "" && t.isSet(known.variable) && (known.baseURL != "" || !t.isSet(variableFor(id, "API_KEY"))):
		t.provider(id).set("apiKey", "${"+known.variable+"}")
	case known.baseURL != "":
		t.provider(id).set("apiKey", "${"+known.variable+"}")
		t.need(known.variable, "The provider "+id+" needs an API key, and none was found.")
	}
}

// storedKey returns an API key that OpenClaw's setup has saved for a provider. A subscription's tokens stay where they are.
func (t *translation) storedKey(provider string) *node {
	stored, _ := parse(t.readFile("agents/main/agent/auth-profiles.json")) // nil holds nothing
	profiles := stored.at("profiles")
	names := profiles.keys()
	at := slices.IndexFunc(names, func(name string) bool {
		return profiles.fields[name].at("provider").take() == provider && profiles.fields[name].at("type").take() == "api_key"
	})
	if at < 0 {
		return nil
	}
	return cmp.Or(profiles.fields[names[at]].at("keyRef"), profiles.fields[names[at]].at("key"))
}

// modelChoice lets the first fallback take the place of a primary that Parley cannot use.
func (t *translation) modelChoice(from *node, to section) {
	if from.isScalar() {
		to.set("model", t.model(from))
		return
	}
	primary := t.model(from.at("primary"))
	var fallbacks []string
	for _, entry := range from.at("fallbacks").list() {
		if name := t.model(entry); primary == "" && from.at("primary") != nil {
			primary = name
		} else if name != "" {
			fallbacks = append(fallbacks, name)
		}
	}
	if to.set("model.primary", primary); from.at("fallbacks") != nil {
		to.setList("model.fallbacks", fallbacks)
	}
}
