// Package metrics counts what the gateway does, for Prometheus. No label holds anything that a
// person, a model or an API user can choose.
//
// Prometheus's own client is not used, since it and its protobuf take over 2 MB of the binary.
package metrics

import (
	"net/http"
	"slices"

	process "github.com/VictoriaMetrics/metrics"

	"parley/agents/router"
	"parley/internal/store"
)

// Metrics are one gateway's.
type Metrics struct {
	db     *store.Store
	health func() []router.AccountHealth

	messages, turns, modelCalls, tokens, cost, unpriced *family
}

// New returns metrics whose gauges are read from db and health at each scrape.
func New(db *store.Store, health func() []router.AccountHealth) *Metrics {
	return &Metrics{
		db: db, health: health,
		messages:   counter("parley_messages_total", "Incoming messages, by the rule that decided on them.", "platform", "rule"),
		turns:      counter("parley_turns_total", "Turns, by the reason for which they ended.", "reason"),
		modelCalls: counter("parley_model_calls_total", "Requests to models, by ok or the kind of failure.", "outcome"),
		tokens:     counter("parley_tokens_total", "Tokens that the models' providers reported.", "kind"),
		cost:       counter("parley_cost_usd_total", "What was charged to the budgets, in US dollars."),
		unpriced:   counter("parley_unpriced_tokens_total", "Tokens of unknown price, which the cost leaves out."),
	}
}

// ServeHTTP serves a scrape. If the database cannot be read, it serves the rest.
func (m *Metrics) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	process.ExposeMetadata(true)
	process.WriteProcessMetrics(w)
	process.WriteFDMetrics(w)
	counted := []*family{m.messages, m.turns, m.modelCalls, m.tokens, m.cost, m.unpriced}
	for _, f := range slices.Concat(m.accounts(), m.backlog(r.Context()), counted) {
		f.write(w)
	}
}
