package metrics

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"parley/agents/router"
	"parley/channels"
	"parley/internal/store"
)

func TestPrometheusReadsAScrape(t *testing.T) {
	db, err := store.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	account := channels.Account{Platform: "telegram", ID: "a \"b\" \\ é\n"}
	m := New(db, func() []router.AccountHealth {
		return []router.AccountHealth{{Account: account, State: router.Connected, Sent: 2_000_000}}
	})
	m.tokens.add(7, "input")
	m.tokens.add(-3, "input")
	m.cost.add(0.25)

	scrape := httptest.NewRecorder()
	m.ServeHTTP(scrape, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(scrape.Body)
	if err != nil {
		t.Fatal(err)
	}
	var understood strings.Builder
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&understood, family); err != nil {
			t.Fatal(err)
		}
	}
	for _, want := range []string{
		"# HELP parley_inbox_depth Inputs whose turn has not ended.\n# TYPE parley_inbox_depth gauge\nparley_inbox_depth 0\n",
		"# TYPE parley_tokens_total counter\n" + `parley_tokens_total{kind="input"} 7` + "\n",
		"parley_cost_usd_total 0.25\n", "parley_unpriced_tokens_total 0\n", "# TYPE go_goroutines gauge\n",
		`parley_sends_total{account="a \"b\" \\ é\n",outcome="sent",platform="telegram"} 2e+06`,
		`state="connected"} 1`, `state="stopped"} 0`,
	} {
		if !strings.Contains(understood.String(), want) {
			t.Errorf("Prometheus finds no %q", want)
		}
	}
}
