package llm

import "cmp"

// WithOutputLimit returns a model that asks for answers of at most so many tokens.
func WithOutputLimit(model Model, tokens int) Model { return shorter{model, tokens} }

type shorter struct {
	Model
	tokens int
}

// Spec has the limit too, so that the request can be rebuilt from the log.
func (s shorter) Spec() Spec {
	spec := s.Model.Spec()
	spec.MaxOutputTokens = s.tokens
	return spec
}

func (s shorter) Encode(request Request) ([]byte, error) {
	request.MaxOutputTokens = cmp.Or(request.MaxOutputTokens, s.tokens)
	return s.Model.Encode(request)
}
