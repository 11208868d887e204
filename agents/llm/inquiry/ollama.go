package inquiry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"parley/agents/llm"
	"parley/agents/llm/internal/wire"
)

const (
	// The turn's first request would wait as long for the model to load.
	loadTimeout = 2 * time.Minute
	// leastDefaultContext is what Ollama gives a model on a small graphics card.
	leastDefaultContext = 4096
)

type ollamaModel struct {
	Parameters   string                     `json:"parameters"`
	Info         map[string]json.RawMessage `json:"model_info"` // by keys such as "llama.context_length"
	Capabilities []string                   `json:"capabilities"`
	RemoteHost   string                     `json:"remote_host"`
}

var numCtx = regexp.MustCompile(`(?m)^num_ctx\s+(\d+)`)

// askOllama finds the context that the model runs with. That is seldom the one that it was trained
// for, and unless its Modelfile sets it, it shows only once the model is loaded.
func askOllama(ctx context.Context, endpoint llm.Endpoint) (llm.Told, error) {
	endpoint.BaseURL = wire.Root(endpoint.BaseURL)
	client, id := wire.NewClient(endpoint), endpoint.Spec.ID
	naming, _ := json.Marshal(struct { // Strings always encode.
		Model  string `json:"model"`
		Stream bool   `json:"stream"`
	}{Model: id})
	model, err := wire.Fetch[ollamaModel](ctx, client, timeout, "api/show", naming)
	if err != nil {
		return llm.Told{}, err
	}
	if model.Info == nil && model.Capabilities == nil && model.Parameters == "" {
		return llm.Told{}, errors.New("the server is no Ollama")
	}
	var told llm.Told
	if can := model.Capabilities; len(can) > 0 {
		told.Images, told.CannotThink = new(slices.Contains(can, "vision")), !slices.Contains(can, "thinking")
	}
	trained := model.trainedContext()
	if model.RemoteHost != "" || strings.HasSuffix(id, "cloud") || strings.HasSuffix(endpoint.BaseURL, "//ollama.com") {
		told.ContextWindow = trained
		return told, nil
	}
	if match := numCtx.FindStringSubmatch(model.Parameters); match != nil {
		told.ContextWindow, _ = strconv.Atoi(match[1]) // The trained context bounds one that is out of range.
	}
	if told.ContextWindow == 0 {
		told.ContextWindow = loadedContext(ctx, client, id)
	}
	if told.ContextWindow == 0 {
		// A request without a prompt only loads the model.
		_, err := wire.Fetch[struct{}](ctx, client, loadTimeout, "api/generate", naming)
		if failure, ok := errors.AsType[*llm.Error](err); err != nil && (!ok || failure.Failure == llm.Unavailable) {
			return llm.Told{}, err
		}
		told.ContextWindow = cmp.Or(loadedContext(ctx, client, id), leastDefaultContext)
	}
	if trained > 0 {
		told.ContextWindow = min(told.ContextWindow, trained)
	}
	return told, nil
}

func (m ollamaModel) trainedContext() (tokens int) {
	for key, value := range m.Info {
		if _, name, _ := strings.Cut(key, "."); name == "context_length" {
			tokens, _ = strconv.Atoi(string(value)) // 0 is unknown.
		}
	}
	return tokens
}

// loadedContext returns 0 if the model is not loaded, or the server does not say.
func loadedContext(ctx context.Context, client wire.Client, id string) int {
	loaded, _ := wire.Fetch[struct {
		Models []struct {
			Name    string `json:"name"`
			Context int    `json:"context_length"`
		}
	}](ctx, client, timeout, "api/ps", nil)
	for _, model := range loaded.Models {
		if strings.EqualFold(model.Name, id) || strings.EqualFold(model.Name, id+":latest") {
			return model.Context
		}
	}
	return 0
}
