package llm

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

// Endpoint is a model and the way to reach it.
type Endpoint struct {
	Spec    Spec
	BaseURL string
	APIKey  string // empty for a server that needs none
	// Successors are set for [Auto]: the provider's other models, as "provider/model", best first. Each
	// takes over when the one before it does not exist or has no quota.
	Successors []string
	// Inquiry, if set, is how the provider can be asked for what the catalog does not know.
	Inquiry Inquiry
	// StallTimeout is how long the server may stay silent during a call. 0 means three minutes.
	StallTimeout time.Duration
}

// Inquiry is a way to ask a provider about a model.
type Inquiry string

// The providers that tell.
const (
	AskAnthropic  Inquiry = "anthropic"
	AskOpenRouter Inquiry = "openrouter"
	AskOllama     Inquiry = "ollama"
)

// Told is what a provider says of a model. A zero field is one that it has not told.
type Told struct {
	ContextWindow, MaxOutputTokens int
	Price                          *Price
	Images                         *bool
	CannotThink                    bool
}

// Catalog turns model names into endpoints. It is safe for concurrent use.
type Catalog struct {
	configured []ProviderSettings
	getenv     func(string) string
	builtin    builtin
}

// NewCatalog lays the configured providers over the built-in ones, whose keys come from getenv.
func NewCatalog(providers []ProviderSettings, getenv func(string) string) *Catalog {
	return &Catalog{configured: providers, getenv: getenv}
}

// Resolve finds the endpoint of "provider/model", "echo" or [Auto]. If only the key is lacking,
// the error is a [*MissingKeyError].
func (c *Catalog) Resolve(name string) (Endpoint, error) { return c.ResolveWith(name, 0, Told{}) }

// ResolveWith is Resolve for an agent whose contextWindow is set, unless that is 0, and with what the provider has told.
func (c *Catalog) ResolveWith(name string, contextWindow int, told Told) (Endpoint, error) {
	switch name = strings.TrimSpace(name); name {
	case Auto:
		return c.auto(contextWindow, told)
	case "echo", Echo().Spec().Name():
		return Endpoint{Spec: Echo().Spec()}, nil
	}
	providerID, modelID, _ := strings.Cut(name, "/")
	if providerID == "" || modelID == "" {
		return Endpoint{}, fmt.Errorf(
			"the model %q is not named as provider/model: write it like anthropic/claude-sonnet-4-6, or use auto", name)
	}
	provider, err := c.provider(providerID)
	if err != nil {
		return Endpoint{}, err
	}
	if provider.lacksKey() {
		return Endpoint{}, &MissingKeyError{Provider: provider.id, Variable: provider.keyVariable}
	}
	return provider.endpoint(modelID, contextWindow, told), nil
}

func (c *Catalog) auto(contextWindow int, told Told) (Endpoint, error) {
	candidates := c.configuredIDs()
	for _, id := range autoOrder {
		if c.key(usualKeyVariable(id)) != "" {
			candidates = append(candidates, id)
		}
	}
	var noModel error
	for _, id := range candidates {
		provider, err := c.provider(id)
		switch {
		case err != nil:
			return Endpoint{}, err
		case provider.lacksKey():
		case len(provider.choices) > 0:
			endpoint := provider.endpoint(provider.choices[0], contextWindow, told)
			for _, successor := range provider.choices[1:] {
				endpoint.Successors = append(endpoint.Successors, provider.id+"/"+successor)
			}
			return endpoint, nil
		case noModel == nil:
			noModel = errors.New("the provider " + id + " lists no model for auto to choose: " +
				"add one under its models, or set the agent's model to " + id + "/NAME")
		}
	}
	if noModel != nil {
		return Endpoint{}, noModel
	}
	return Endpoint{Spec: Echo().Spec()}, nil
}

func (c *Catalog) provider(id string) (provider, error) {
	found, known := c.builtin.provider(id)
	if found.keyVariable != "" {
		found.apiKey = c.key(found.keyVariable)
	}
	if i := slices.Index(c.configuredIDs(), id); i >= 0 {
		found.override(c.configured[i])
	} else if !known {
		return provider{}, c.unknownProvider(id)
	}
	if known && (found.api == "" || found.baseURL == "") {
		return provider{}, fmt.Errorf(
			"the provider %s has no built-in endpoint that Parley can use: give it an api and a baseUrl under providers", id)
	}
	return found, found.validate()
}

func (c *Catalog) key(variable string) string { return strings.TrimSpace(c.getenv(variable)) }

func (c *Catalog) configuredIDs() []string {
	ids := make([]string, len(c.configured))
	for i, settings := range c.configured {
		ids[i] = settings.ID
	}
	return ids
}

func (c *Catalog) unknownProvider(id string) error {
	lower := strings.ToLower(id)
	nearest, alias := commonNames[lower]
	if !alias {
		distance := func(name string) int { return levenshtein.ComputeDistance(lower, strings.ToLower(name)) }
		nearest = slices.MinFunc(append(c.configuredIDs(), builtinIDs()...), func(a, b string) int {
			return distance(a) - distance(b)
		})
	}
	return fmt.Errorf("there is no provider %q: the nearest is %q; to add a new one, list it under providers", id, nearest)
}

// commonNames are what people call a provider, where no spelling distance leads to its id.
var commonNames = map[string]string{"google": "gemini", "claude": "anthropic", "grok": "xai", "kimi": "moonshot"}
