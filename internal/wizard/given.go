package wizard

import (
	"cmp"
	"strings"

	"parley/agents/router/rules"
	"parley/channels"
	"parley/internal/config"
)

// takeGiven makes a plan of the answers given in advance, and of the tokens in the environment.
func (w *Wizard) takeGiven() (err error) {
	given := w.Given
	w.plan = plan{secrets: map[string]string{}, apiURLs: given.APIURLs, budget: config.DefaultBudget, docs: given.Docs}
	for _, p := range w.Platforms {
		for _, token := range p.Tokens {
			if w.plan, err = w.plan.withSecret(token.Variable, cmp.Or(given.Tokens[token.Variable], w.exported(token.Variable))); err != nil {
				return err
			}
		}
	}
	for name := range given.APIURLs {
		if _, known := w.Platforms.Find(name); !known {
			return badAnswer("--api-url takes PLATFORM=URL, for one of %s", strings.Join(w.Platforms.Names(), ", "))
		}
	}
	if given.Admin != "" {
		if admin, err := rules.ParsePrincipal(given.Admin, w.Platforms); err != nil {
			return AnswerError(err.Error())
		} else if admin.IsRole() {
			return AnswerError("--admin takes a person; a role belongs under access.admins")
		}
	}
	if err := w.takeGivenModel(); err != nil {
		return err
	}
	cfg, err := w.preview(w.plan)
	if err != nil {
		return err
	}
	return w.checkModelAgreement(cfg, w.plan.model)
}

func (w *Wizard) takeGivenModel() error {
	given := w.Given
	if given.Model == "" {
		if given.ModelKey != "" || given.ModelURL != "" {
			return AnswerError("--model-key and --model-url need --model, which names the provider")
		}
		return nil
	}
	model, err := newModelChoice(given.Model, given.ModelURL)
	if err != nil {
		return err
	}
	if model.keyVariable == "" && given.ModelKey != "" {
		return badAnswer("%s takes no key", model.name)
	}
	w.plan.model = model
	w.plan, err = w.plan.withSecret(model.keyVariable, cmp.Or(given.ModelKey, w.exported(model.keyVariable)))
	return err
}

// exported returns a variable of the process's own environment.
func (w *Wizard) exported(variable string) string {
	value, _ := w.Getenv(variable)
	return strings.TrimSpace(value)
}

// checkModelAgreement refuses a model that only a change of the existing config could honour.
func (w *Wizard) checkModelAgreement(cfg *config.Config, model modelChoice) error {
	if !w.keepsConfig || model.name == "" {
		return nil
	}
	endpoint := defaultEndpoint(cfg)
	switch {
	case model.url != "" && endpoint.BaseURL != model.url:
		return w.needsEdit("the server under providers, and agents.defaults.model to " + model.name + ",")
	case endpoint.Spec.Name() == model.name, model.anyOfProvider && endpoint.Spec.Provider == model.provider:
		return nil
	default:
		return w.needsEdit("agents.defaults.model to " + model.name)
	}
}

func (w *Wizard) needsEdit(setting string) error {
	return badAnswer("%s exists, and init does not change it; set %s there, or name a new file with --config", w.Path, setting)
}

// ownAccount returns the account that takes a platform's usual variables.
func ownAccount(cfg *config.Config, name channels.Platform) (config.Account, bool) {
	for _, account := range cfg.Accounts {
		if account.ID == (channels.Account{Platform: name, ID: channels.DefaultAccount}) {
			return account, true
		}
	}
	return config.Account{}, false
}
