package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"parley/agents/llm"
	"parley/agents/router/state"
	"parley/internal/config"
	"parley/internal/models"
)

// A model that cannot stop reasoning needs this much room before it calls a tool.
const trialTokens = 1024

var trialTool = llm.ToolSpec{
	Name: "report", Description: "Reports a status.",
	Parameters: json.RawMessage(`{"type":"object","properties":{"status":{"type":"string"}},"required":["status"]}`),
}

// modelsInUse leaves out a fallback without a key, of which the config warns.
func modelsInUse(cfg *config.Config) (names []string) {
	for _, agent := range cfg.Agents {
		wanted := append([]string{agent.Model.Primary}, agent.Model.Fallbacks...)
		if agent.Heartbeat.Enabled() && agent.Heartbeat.Model != "" {
			wanted = append(wanted, agent.Heartbeat.Model)
		}
		for _, name := range wanted {
			if _, err := cfg.Catalog.Resolve(name); err == nil && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// Model asks one of the config's models to call a tool.
func Model(ctx context.Context, cfg *config.Config, name string) Report {
	return newTrials(cfg).check(ctx, name).printable(cfg.Secrets())
}

// trials calls each model once, however many names lead to it.
type trials struct {
	source models.Source

	mu      sync.Mutex
	byModel map[string]func() trial
}

func newTrials(cfg *config.Config) *trials {
	return &trials{source: models.Source{Catalog: cfg.Catalog}, byModel: map[string]func() trial{}}
}

// check goes on to the successors of auto as the gateway does.
func (t *trials) check(ctx context.Context, name string) Report {
	var passedOver []trial
	for _, candidate := range append([]string{name}, t.source.Successors(name)...) {
		model, err := t.source.Open(candidate)
		if err != nil {
			return Report{failure("model "+candidate, err.Error(), "correct the model's name or its provider")}
		}
		if model.Spec().API == llm.EchoAPI {
			return Report{warning("model echo", "this is no AI: it repeats each message", "run parley init, or set a key such as ANTHROPIC_API_KEY")}
		}
		tried := t.once(ctx, model)
		if failed := failureOf(tried.err); failed == llm.UnknownModel || failed == llm.NoQuota {
			passedOver = append(passedOver, tried)
		} else if len(passedOver) > 0 {
			return Report{handover(passedOver[0], tried), tried.finding()}
		} else {
			return Report{tried.finding()}
		}
	}
	finding := passedOver[0].finding()
	if others := len(passedOver) - 1; others > 0 {
		finding.Detail += fmt.Sprintf("; auto tried %d more of the provider's models in vain", others)
	}
	return Report{finding}
}

func handover(first, successor trial) Finding {
	name := successor.spec.Name()
	return warning("model auto", "it goes on to "+name+", since for "+first.spec.Name()+" "+first.finding().Detail,
		"nothing has to change; to stay with this one, set the agent's model to "+name)
}

func (t *trials) once(ctx context.Context, model llm.Model) trial {
	name := model.Spec().Name()
	t.mu.Lock()
	if t.byModel[name] == nil {
		t.byModel[name] = sync.OnceValue(func() trial { return try(ctx, model) })
	}
	result := t.byModel[name]
	t.mu.Unlock()
	return result()
}

// trial is what came of a call. Only a call shows that a key has credit and may use the model.
type trial struct {
	spec                   llm.Spec
	inquired, refusesTools bool
	response               llm.Response
	err                    error
}

func try(ctx context.Context, model llm.Model) (t trial) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if inquirer, can := model.(llm.Inquirer); can {
		model, t.inquired = inquirer.Inquire(ctx), true
	}
	t.spec = model.Spec()
	ask := func(text string, tools ...llm.ToolSpec) (llm.Response, error) {
		body, err := model.Encode(llm.Request{
			Messages: []llm.Message{{Role: llm.User, Text: text}}, Tools: tools, MaxOutputTokens: min(trialTokens, t.spec.MaxOutputTokens),
		})
		if err != nil {
			return llm.Response{}, err
		}
		return model.Stream(ctx, body, nil)
	}
	t.response, t.err = ask("Call the tool report with the status OK.", trialTool)
	if t.refusesTools = failureOf(t.err) == llm.NoTools; t.refusesTools {
		t.response, t.err = ask("Say OK.")
	}
	return t
}

func failureOf(err error) llm.Failure {
	if failed, classified := errors.AsType[*llm.Error](err); classified {
		return failed.Failure
	}
	return ""
}

func (t trial) finding() Finding {
	const (
		lost   = "use files, memory, the shell, the web, schedules or MCP servers"
		choose = "for those, choose a model that calls tools; a server of your own may need tool calling switched on"
	)
	subject := "model " + t.spec.Name()
	switch {
	case failureOf(t.err) == llm.NoAnswer:
		return warning(subject, "it gave neither text nor a proper tool call ("+errors.Unwrap(t.err).Error()+"), so it may be unable to "+lost+t.facts(), choose)
	case t.err != nil:
		return judgeFailure(t.spec, t.err)
	case t.refusesTools:
		return warning(subject, "it answers, but takes no tools, so it can chat but cannot "+lost+t.facts(), choose)
	case slices.ContainsFunc(t.response.Message.Calls, func(call llm.ToolCall) bool { return call.Name == trialTool.Name }):
		return ok(subject, "it answers and calls tools"+t.facts())
	case t.response.Finish == llm.Truncated:
		return warning(subject, "it answers, but used up the trial's tokens before it called the tool"+t.facts(), "ask it in a chat to read a file, to see that it calls tools")
	default:
		return warning(subject, "it answers, but did not call the tool, so it may be unable to "+lost+t.facts(), choose)
	}
}

// facts are the call's cost, and the limits of a model whose provider tells them.
func (t trial) facts() (text string) {
	switch amount := state.AmountOf(t.spec, t.response.Usage); {
	case amount == state.Amount{} && t.spec.Price == nil:
		text = "; price unknown"
	case amount == state.Amount{}:
		text = "; the provider did not say what the call used, so its cost is unknown"
	case amount.PriceUnknown():
		text = fmt.Sprintf("; the call took %d tokens, %s", amount.Tokens, amount.Cost())
	default:
		text = fmt.Sprintf("; the call took %d tokens and cost %s", amount.Tokens, amount.Cost())
	}
	if t.inquired {
		text += fmt.Sprintf("; its window is %d tokens, and an answer may have %d", t.spec.ContextWindow, t.spec.MaxOutputTokens)
	}
	return text
}

func judgeFailure(spec llm.Spec, err error) Finding {
	const unreachable = "check the network, and the provider's baseUrl if it has one; then try again"
	subject := "model " + spec.Name()
	failed, classified := errors.AsType[*llm.Error](err)
	if !classified {
		return failure(subject, "no answer came: "+err.Error(), unreachable)
	}
	said := " (" + failed.Err.Error() + ")"
	switch failed.Failure {
	case llm.Unauthorized:
		return failure(subject, "the key was refused"+said, "get a new key from "+spec.Provider+", and put it in "+keyPlace(spec.Provider))
	case llm.OutOfCredit:
		return failure(subject, "the account has no credit"+said, "add credit, or raise the spending limit, at "+spec.Provider)
	case llm.UnknownModel:
		return failure(subject, "the provider has no such model"+said, "name a model that "+spec.Provider+" offers to this key")
	case llm.NoQuota:
		return failure(subject, "the key's plan has no quota at all"+said, "waiting will not help: name a model that the plan includes, or set up billing at "+spec.Provider)
	case llm.RateLimited:
		return warning(subject, "the provider limits this key's rate"+said, "try again in a minute; if it lasts, raise the limit at "+spec.Provider)
	case llm.Unavailable:
		return failure(subject, "no answer came"+said, unreachable)
	default:
		return failure(subject, "the request was refused"+said, "check the model's name, and the provider's api and baseUrl if it has them")
	}
}

func keyPlace(provider string) string {
	const configured = "the provider's apiKey"
	if variable, _ := models.KeyVariable(provider); variable != "" {
		return variable + " (or in " + configured + ", if the config sets that)"
	}
	return configured
}
