// Package inquiry asks a provider for a model's limits.
package inquiry

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"parley/agents/llm"
	"parley/agents/llm/internal/wire"
)

const (
	timeout = 5 * time.Second
	// An operator who has raised Ollama's context length should not wait long to see it used.
	ollamaKeep  = time.Minute
	hostedKeep  = 24 * time.Hour
	failureKeep = 30 * time.Second
	modelsKept  = 256
)

type subject struct{ baseURL, model string }

type memory struct {
	// turn is held by the one caller who may read or ask.
	turn  chan struct{}
	told  llm.Told
	until time.Time
}

// known outlasts a reload of the config, as the pool of connections does.
var known, _ = lru.New[subject, *memory](modelsKept) // The size is valid.

// Ask returns what an endpoint's provider tells of its model. If it fails to, that is what it told
// last, or nothing. Most calls make no request.
func Ask(ctx context.Context, endpoint llm.Endpoint) llm.Told {
	key, m := subject{endpoint.BaseURL, endpoint.Spec.ID}, &memory{turn: make(chan struct{}, 1)}
	if earlier, found, _ := known.PeekOrAdd(key, m); found {
		m = earlier
	}
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return llm.Told{}
	}
	if time.Now().Before(m.until) {
		return m.told
	}
	ask, keep := askAnthropic, hostedKeep
	switch endpoint.Inquiry {
	case llm.AskOllama:
		ask, keep = askOllama, ollamaKeep
	case llm.AskOpenRouter:
		ask = askOpenRouter
	}
	if told, err := ask(ctx, endpoint); err == nil {
		m.told, m.until = told, time.Now().Add(keep)
	} else if ctx.Err() == nil {
		m.until = time.Now().Add(failureKeep)
	}
	return m.told
}

func askAnthropic(ctx context.Context, endpoint llm.Endpoint) (llm.Told, error) {
	model, err := wire.Fetch[struct {
		Input  int `json:"max_input_tokens"`
		Output int `json:"max_tokens"`
	}](ctx, wire.NewAnthropicClient(endpoint), timeout, "v1/models/"+url.PathEscape(endpoint.Spec.ID), nil)
	return llm.Told{ContextWindow: model.Input, MaxOutputTokens: model.Output}, err
}

type openRouterModel struct {
	ID      string `json:"id"`
	Context int    `json:"context_length"`
	Top     struct {
		Output int `json:"max_completion_tokens"`
	} `json:"top_provider"`
	Architecture struct {
		Inputs []string `json:"input_modalities"`
	} `json:"architecture"`
	// Prices are in USD a token, and negative where they depend on the route.
	Prices struct {
		Input      string `json:"prompt"`
		Output     string `json:"completion"`
		CacheRead  string `json:"input_cache_read"`
		CacheWrite string `json:"input_cache_write"`
	} `json:"pricing"`
}

func askOpenRouter(ctx context.Context, endpoint llm.Endpoint) (llm.Told, error) {
	list, err := wire.Fetch[struct{ Data []openRouterModel }](ctx, wire.NewClient(endpoint), timeout, "models", nil)
	i := slices.IndexFunc(list.Data, func(m openRouterModel) bool { return m.ID == endpoint.Spec.ID })
	if err != nil || i < 0 {
		return llm.Told{}, err
	}
	model := list.Data[i]
	told := llm.Told{ContextWindow: model.Context, MaxOutputTokens: model.Top.Output}
	if inputs := model.Architecture.Inputs; len(inputs) > 0 {
		told.Images = new(slices.Contains(inputs, "image"))
	}
	perMillion := func(text string) (float64, error) { return strconv.ParseFloat(text+"e6", 64) }
	input, inputErr := perMillion(model.Prices.Input)
	output, outputErr := perMillion(model.Prices.Output)
	if errors.Join(inputErr, outputErr) == nil && input >= 0 && output >= 0 {
		read, _ := perMillion(model.Prices.CacheRead) // Many models have none.
		write, _ := perMillion(model.Prices.CacheWrite)
		told.Price = &llm.Price{Input: input, Output: output, CacheRead: max(read, 0)}
		if write > input {
			told.Price.CacheWrite = write
		}
	}
	return told, nil
}
