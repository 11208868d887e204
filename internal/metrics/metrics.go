// Package metrics counts what the gateway does, for Prometheus. No label holds anything that a
// person, a model or an API user can choose.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"parley/agents/router"
	"parley/internal/store"
)

// Metrics are one gateway's.
type Metrics struct {
	registry                            *prometheus.Registry
	messages, turns, modelCalls, tokens *prometheus.CounterVec
	cost, unpriced                      prometheus.Counter
}

// New returns metrics whose gauges are read from db and health at each scrape.
func New(db *store.Store, health func() []router.AccountHealth) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), newLevels(db, health))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &Metrics{
		registry:   registry,
		messages:   counter("parley_messages_total", "Incoming messages, by the rule that decided on them.", "platform", "rule"),
		turns:      counter("parley_turns_total", "Turns, by the reason for which they ended.", "reason"),
		modelCalls: counter("parley_model_calls_total", "Requests to models, by ok or the kind of failure.", "outcome"),
		tokens:     counter("parley_tokens_total", "Tokens that the models' providers reported.", "kind"),
		cost:       counter("parley_cost_usd_total", "What was charged to the budgets, in US dollars.").WithLabelValues(),
		unpriced:   counter("parley_unpriced_tokens_total", "Tokens of unknown price, which the cost leaves out.").WithLabelValues(),
	}
}

// Handler serves a scrape. If the database cannot be read, it serves the rest.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}
