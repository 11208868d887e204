package config

import (
	"errors"
	"slices"
	"strings"

	"parley/agents/llm"
)

// A modelCheck resolves the models that the agents name.
type modelCheck struct {
	*report
	catalog *llm.Catalog
	// broken are the providers that have been reported, so that their models need not be.
	broken []string
	// needsPrice says that there is a cost limit.
	needsPrice bool
}

func (r *resolver) catalog(agents []Agent) *llm.Catalog {
	env := r.env
	check := modelCheck{report: r.report, catalog: llm.NewCatalog(r.doc.Providers, func(name string) string {
		value, _ := env.lookup(name)
		return value
	})}
	check.providers(r.doc.Providers)
	r.checkIDs("providers", idsOf(r.doc.Providers, func(p llm.ProviderSettings) string { return p.ID }))
	for i, provider := range r.doc.Providers {
		r.checkIDs(join(item("providers", i), "models"), idsOf(provider.Models, func(m llm.ModelSettings) string { return m.ID }))
	}
	if name := r.doc.Transcription.Model; name != "" {
		check.onOpenAI("transcription.model", name, "openai/gpt-transcribe")
	}
	if name := r.doc.Embeddings.Model; name != "" {
		check.onOpenAI("embeddings.model", name, "openai/text-embedding-3-small")
	}
	check.needsPrice = r.doc.Limits.NeedsPrices()
	for i, agent := range agents {
		check.required(r.agentKey(i, "model.primary"), agent.Model.Primary)
		for n, name := range agent.Model.Fallbacks {
			check.fallback(item(r.agentKey(i, "model.fallbacks"), n), name)
		}
		if agent.Heartbeat.Enabled() && agent.Heartbeat.Model != "" {
			check.required(r.agentKey(i, "heartbeat.model"), agent.Heartbeat.Model)
		}
	}
	for i, hook := range r.doc.Hooks {
		if hook.Model != "" {
			check.required(join(item("hooks", i), "model"), hook.Model)
		}
	}
	for i, job := range r.doc.Schedules {
		if job.Model != "" {
			check.required(join(item("schedules", i), "model"), job.Model)
		}
	}
	return check.catalog
}

func (c *modelCheck) providers(providers []llm.ProviderSettings) {
	for i, provider := range providers {
		path := item("providers", i)
		if strings.Contains(provider.ID, "/") {
			c.fail(join(path, "id"), "holds a /, which separates a provider from its model; remove it")
		}
		if provider.ID != "" && !c.refusedWithin(path) {
			if err := c.resolve(provider.ID + "/any"); err != nil && !lacksKey(err) {
				c.fail(path, "%v", err)
			}
		}
		if provider.ID == "" || c.refusedWithin(path) {
			c.broken = append(c.broken, provider.ID)
		}
	}
}

func (c *modelCheck) required(path, name string) {
	if err := c.resolve(name); lacksKey(err) {
		c.fail(path, "%v in the environment or in .env", err)
	} else if err != nil {
		c.fail(path, "%v", err)
	}
}

func (c *modelCheck) onOpenAI(path, name, example string) {
	c.required(path, name)
	if endpoint, err := c.catalog.Resolve(name); err == nil && endpoint.Spec.API != llm.OpenAI && endpoint.Spec.API != llm.OpenAIResponses {
		c.fail(path, "is not on an OpenAI-compatible endpoint; write one such as %s", example)
	}
}

func (c *modelCheck) fallback(path, name string) {
	if err := c.resolve(name); lacksKey(err) {
		c.warn(path, "this fallback is skipped, as %v", err)
	} else if err != nil {
		c.fail(path, "%v", err)
	}
}

func (c *modelCheck) resolve(name string) error {
	provider, _, _ := strings.Cut(name, "/")
	if slices.ContainsFunc(c.broken, func(id string) bool { return id == provider || id == "" || name == llm.Auto }) {
		return nil
	}
	endpoint, err := c.catalog.Resolve(name)
	if err != nil && !lacksKey(err) {
		return scalar{text: name, quoted: quote(name)}.unquoted(err)
	}
	c.secrets = append(c.secrets, endpoint.APIKey)
	if err == nil && c.needsPrice && endpoint.Spec.Price == nil {
		return errors.New("its price is not known, so limits.dailyUsd cannot be enforced; give it a price under providers, or use limits.dailyTokens")
	}
	return err
}

func lacksKey(err error) bool {
	_, ok := errors.AsType[*llm.MissingKeyError](err)
	return ok
}
