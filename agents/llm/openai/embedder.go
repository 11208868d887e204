package openai

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"parley/agents/llm"
	"parley/agents/llm/internal/wire"
)

// Embedder turns texts into vectors. It is safe for concurrent use, and never retries.
type Embedder struct {
	spec llm.Spec
	http wire.Client
}

// NewEmbedder returns the embedding model at an endpoint.
func NewEmbedder(endpoint llm.Endpoint) *Embedder {
	return &Embedder{spec: endpoint.Spec, http: wire.NewClient(endpoint).ForJSON()}
}

// Name returns "provider/model".
func (e *Embedder) Name() string { return e.spec.Name() }

// Embed returns a vector for each text. Unless ctx has ended, the error is an [*llm.Error].
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := e.post(ctx, texts)
	if err != nil {
		return nil, e.http.Failed(ctx, err)
	}
	return vectors, nil
}

func (e *Embedder) post(ctx context.Context, texts []string) ([][]float32, error) {
	body, err := json.Marshal(struct {
		Model string   `json:"model"`
		Input []string `json:"input"`
	}{e.spec.ID, texts})
	if err != nil {
		return nil, err
	}
	response, err := e.http.Post(ctx, "embeddings", nil, body)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct {
		Data []struct {
			Index     int
			Embedding []float32
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(texts))
	for position, each := range answer.Data {
		if each.Index == 0 && len(vectors[0]) > 0 { // some servers number none
			each.Index = position
		}
		if each.Index >= 0 && each.Index < len(vectors) {
			vectors[each.Index] = each.Embedding
		}
	}
	if slices.ContainsFunc(vectors, func(vector []float32) bool { return len(vector) == 0 }) {
		return nil, errors.New("the answer lacks a vector, so check the provider's baseUrl")
	}
	return vectors, nil
}
