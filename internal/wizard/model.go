package wizard

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"parley/agents/llm"
	"parley/channels"
	"parley/internal/config"
	"parley/internal/doctor"
	"parley/internal/models"
)

// modelChoice is a model and the way to reach it. The zero value leaves the choice to auto.
type modelChoice struct {
	// name is "provider/model".
	name, provider string
	// anyOfProvider says that the user named only the provider.
	anyOfProvider bool
	// url is empty for a provider's own server.
	url string
	// builtIn says that the catalog knows the provider's protocol.
	builtIn bool
	// keyVariable is empty if no key is taken.
	keyVariable string
}

var providerName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9-]{0,23}$`) })

// newModelChoice quotes neither argument until it looks right, since it may be a key in the wrong place.
func newModelChoice(name, address string) (modelChoice, error) {
	if name == llm.Auto && address == "" {
		return modelChoice{}, nil
	}
	if name == "echo" {
		return modelChoice{name: llm.Echo().Spec().Name()}, nil
	}
	provider, id, _ := strings.Cut(name, "/")
	if !providerName().MatchString(provider) {
		return modelChoice{}, AnswerError("write the model as provider/model, with the provider in lower case")
	}
	variable, unknown := models.KeyVariable(provider)
	choice := modelChoice{name: name, provider: provider, url: address, builtIn: unknown == nil, keyVariable: variable}
	if address == "" && unknown != nil {
		return choice, AnswerError(unknown.Error())
	}
	if address != "" {
		parsed, err := url.Parse(address)
		if err != nil || parsed.Host == "" || parsed.User != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return choice, AnswerError("write the server's URL like http://127.0.0.1:11434/v1, with no password in it")
		}
		if variable == "" {
			choice.keyVariable = strings.ToUpper(strings.ReplaceAll(provider, "-", "_")) + "_API_KEY"
		}
	}
	if id == "" {
		if choice.name, choice.anyOfProvider = models.Default(provider); !choice.anyOfProvider {
			return choice, badAnswer("%s has no default model; write %[1]s/NAME", provider)
		}
	}
	return choice, nil
}

// defaultEndpoint returns the default agent's model.
func defaultModel(cfg *config.Config) string {
	return cfg.Agents[slices.IndexFunc(cfg.Agents, func(a config.Agent) bool { return a.Default })].Model.Primary
}

func defaultEndpoint(cfg *config.Config) llm.Endpoint {
	endpoint, _ := cfg.Catalog.Resolve(defaultModel(cfg)) // the config would not have loaded
	return endpoint
}

// chooseModel checks the model that is known already, or else asks for one.
func (w *Wizard) chooseModel(ctx context.Context) error {
	cfg, err := w.preview(w.plan)
	if err != nil {
		return err
	}
	known := defaultEndpoint(cfg).Spec
	if known.API != llm.EchoAPI || w.plan.model.name != "" || w.Terminal == nil {
		outcome, err := w.checkModel(ctx, cfg)
		if err != nil {
			return err
		}
		if outcome == keep {
			w.keepExportedKey(known.Provider)
			return nil
		}
		w.plan = w.plan.without([]channels.Token{{Variable: w.plan.model.keyVariable}})
		w.plan.model = modelChoice{}
	}
	for {
		outcome, err := w.tryModel(ctx)
		if !w.toldOfMistake(err) && (err != nil || outcome == keep) {
			return err
		}
	}
}

// keepExportedKey lets the gateway start from a shell that lacks the key which auto has found in this one.
func (w *Wizard) keepExportedKey(provider string) {
	variable, _ := models.KeyVariable(provider) // only a built-in provider has one
	if _, planned := w.plan.secrets[variable]; planned {
		return
	}
	if withKey, err := w.plan.withSecret(variable, w.exported(variable)); err == nil {
		w.plan = withKey
	}
}

func (w *Wizard) checkModel(ctx context.Context, cfg *config.Config) (verdict, error) {
	return w.settle(func() doctor.Report { return doctor.Model(ctx, cfg, defaultModel(cfg)) })
}

func (w *Wizard) tryModel(ctx context.Context) (verdict, error) {
	model, err := w.askForModel()
	if err != nil || model.name == "" {
		return keep, err
	}
	trial := w.plan
	trial.model = model
	if model.keyVariable != "" {
		prompt := "API key (hidden): "
		if model.url != "" {
			prompt = "API key (hidden; Enter if it takes none): "
		}
		key, err := w.Terminal.askSecret(prompt)
		if err != nil {
			return replace, err
		}
		if trial, err = trial.withSecret(model.keyVariable, key); err != nil {
			return replace, err
		}
	}
	cfg, err := w.preview(trial)
	if err == nil {
		err = w.checkModelAgreement(cfg, model)
	}
	if err != nil {
		return replace, err
	}
	outcome, err := w.checkModel(ctx, cfg)
	if outcome == keep {
		w.plan = trial
	}
	return outcome, err
}

func (w *Wizard) askForModel() (modelChoice, error) {
	const other, own, none = "another provider", "Ollama, or another OpenAI-compatible server", "none for now"
	provider, err := w.Terminal.choose("Which model provider should the bot use?", "anthropic", "openai", "gemini", "openrouter", "deepseek", other, own, none)
	var name, address string
	switch {
	case err != nil || provider == none:
		return modelChoice{}, err
	case provider == other:
		name, err = w.Terminal.ask("Provider, or provider/model", "")
	case provider == own:
		if address, err = w.Terminal.ask("URL", "http://127.0.0.1:11434/v1"); err == nil {
			name, err = w.Terminal.ask("Model's name on that server", "")
			name = "local/" + name
		}
	case w.keepsConfig: // which names the model, or leaves it to auto
		name = provider
	default:
		usual, _ := models.Default(provider) // each of those offered has one
		name, err = w.Terminal.ask("Model", strings.TrimPrefix(usual, provider+"/"))
		name = provider + "/" + strings.TrimPrefix(name, provider+"/")
	}
	if err != nil {
		return modelChoice{}, err
	}
	return newModelChoice(name, address)
}
