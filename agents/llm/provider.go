package llm

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// For a model outside the catalog. A server of one's own often has a small window.
const (
	defaultOutputTokens = 4096
	defaultHostedWindow = 128_000
	defaultOwnWindow    = 32_000
)

// compactAt keeps each message of a long-lived chat cheap, unless the operator has chosen a window.
const compactAt = 100_000

// provider is a built-in provider, a configured one, or the one laid over the other.
type provider struct {
	id  string
	api API
	// service is the built-in provider whose traits apply, if any.
	service string
	baseURL string
	apiKey  string
	// keyVariable is empty for a provider that is not built in.
	keyVariable string
	// hosted is false for a server that the operator chose, of which nothing can be assumed.
	hosted bool
	// choices are auto's models, best first.
	choices    []string
	listed     []listedModel
	configured []ModelSettings
}

// listedModel is what the built-in catalog says of a model.
type listedModel struct {
	ModelSettings
	reasons bool
	efforts []string
}

func (p *provider) override(settings ProviderSettings) {
	if settings.BaseURL != "" && hostOf(settings.BaseURL) != hostOf(p.baseURL) {
		p.hosted = false
	}
	p.id = settings.ID
	p.api = cmp.Or(settings.API, p.api)
	p.baseURL = cmp.Or(settings.BaseURL, p.baseURL)
	p.apiKey = cmp.Or(strings.TrimSpace(settings.APIKey), p.apiKey)
	p.service = cmp.Or(serviceAt(p.baseURL), p.service)
	for _, service := range []string{ollama, "mistral"} { // The catalog has neither.
		if p.service == "" && strings.Contains(strings.ToLower(p.id), service) {
			p.service = service
		}
	}
	p.configured = settings.Models
	if !p.hosted && len(settings.Models) > 0 {
		p.choices = nil
		for _, model := range settings.Models {
			p.choices = append(p.choices, model.ID)
		}
	}
}

func (p *provider) lacksKey() bool { return p.hosted && p.apiKey == "" }

func (p *provider) validate() error {
	if !slices.Contains(p.api.Choices(), string(p.api)) {
		return fmt.Errorf("the provider %s needs an api: set it to openai, openai-responses or anthropic", p.id)
	}
	// The URL is not quoted, since it may hold a password.
	base, err := url.Parse(p.baseURL)
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return fmt.Errorf("the provider %s needs a baseUrl that starts with http:// or https://", p.id)
	}
	return nil
}

// endpoint takes each fact from the first that has it: the config, the provider's own word, the
// catalog, an earlier model of the same family, and the traits.
func (p *provider) endpoint(modelID string, contextWindow int, told Told) Endpoint {
	known := traitsOf(p.service, modelID)
	listed, isListed := p.find(modelID)
	if !isListed {
		listed = p.guess(modelID)
	}
	var configured ModelSettings
	if i := slices.IndexFunc(p.configured, func(m ModelSettings) bool { return m.ID == modelID }); i >= 0 {
		configured = p.configured[i]
	}
	output := cmp.Or(max(told.MaxOutputTokens, 0), listed.MaxOutputTokens, known.output, defaultOutputTokens)
	spec := Spec{
		Provider:        p.id,
		ID:              modelID,
		API:             p.api,
		MaxOutputTokens: cmp.Or(max(configured.MaxOutputTokens, 0), min(output, cmp.Or(known.mostOutput, output))),
		// An unknown model is tried with images, since a refusal can be mended.
		SeesImages: *cmp.Or(configured.Images, told.Images, listed.Images, new(true)),
		Quirks:     known.quirks,
		Local:      isLocal(p.baseURL),
	}
	if price := cmp.Or(configured.Price, told.Price, known.price, listed.Price); price != nil {
		spec.Price, spec.LongPrompt = new(*price), known.longPrompt
	}
	if spec.Efforts, spec.ThinkingBudget = known.thinking(p.api, listed.reasons, listed.efforts); told.CannotThink {
		spec.Efforts, spec.ThinkingBudget = Efforts{Off: spec.Efforts.Off}, false
	}

	chosen := cmp.Or(max(contextWindow, 0), max(configured.ContextWindow, 0))
	if chosen == 0 {
		spec.CompactAt = compactAt
	}
	usual := defaultOwnWindow
	if p.hosted {
		usual = defaultHostedWindow
	}
	window := cmp.Or(chosen, max(told.ContextWindow, 0), listed.ContextWindow, known.window, usual)
	if known.quirks.CutsPrompts && told.ContextWindow > 0 {
		window = min(window, told.ContextWindow)
	}
	endpoint := Endpoint{Spec: spec.WithContextWindow(window), BaseURL: p.baseURL, APIKey: p.apiKey}
	if known.quirks.CutsPrompts || !isListed && (chosen == 0 || configured.MaxOutputTokens == 0) {
		endpoint.Inquiry = known.inquiry
	}
	return endpoint
}

var familyAndVersion = regexp.MustCompile(`^(\D+)(\d+)(?:[-.](\d)\b)?`)

// lineage reads "claude-sonnet-4-6" as the family "claude-sonnet-" at 4.6.
func lineage(modelID string) (family string, version float64) {
	match := familyAndVersion.FindStringSubmatch(modelID)
	if match == nil {
		return "", 0
	}
	version, _ = strconv.ParseFloat(match[2]+"."+match[3], 64) // They are digits.
	return match[1], version
}

// guess gives a model outside the catalog the limits of the newest earlier one of its family, but not its price.
func (p *provider) guess(modelID string) listedModel {
	family, version := lineage(modelID)
	var earlier listedModel
	var newest float64
	for _, model := range p.listed {
		if f, v := lineage(model.ID); f == family && v < version && v > newest {
			earlier, newest = model, v
		}
	}
	guessed := listedModel{reasons: true, efforts: earlier.efforts}
	guessed.ContextWindow, guessed.MaxOutputTokens = earlier.ContextWindow, earlier.MaxOutputTokens
	if len(guessed.efforts) == 0 {
		// Whoever sets a thinking level for an unknown model knows best.
		guessed.efforts = []string{"minimal", "low", "medium", "high"}
	}
	return guessed
}

var dateSuffix = regexp.MustCompile(`-\d{4}-?\d\d-?\d\d$`)

// find takes a dated model and its undated alias for the same, since the catalog lists only one.
func (p *provider) find(modelID string) (listedModel, bool) {
	i := slices.IndexFunc(p.listed, func(m listedModel) bool { return m.ID == modelID })
	if i < 0 {
		undated := dateSuffix.ReplaceAllString(modelID, "")
		i = slices.IndexFunc(p.listed, func(m listedModel) bool { return dateSuffix.ReplaceAllString(m.ID, "") == undated })
	}
	if i < 0 {
		return listedModel{}, false
	}
	return p.listed[i], true
}

func serviceAt(baseURL string) string {
	base, err := url.Parse(baseURL)
	if err != nil {
		return ""
	}
	for service, address := range addresses() {
		if address.MatchString(hostOf(baseURL) + ":" + base.Port()) {
			return service
		}
	}
	return ""
}

func hostOf(baseURL string) string {
	base, err := url.Parse(baseURL)
	if err != nil {
		return ""
	}
	return strings.ToLower(base.Hostname())
}

// isLocal goes by an address's spelling, since a name could resolve differently at each call.
func isLocal(baseURL string) bool {
	parsed, err := url.Parse(baseURL)
	if err != nil {
		return false
	}
	host := strings.ToLower(parsed.Hostname())
	if address, err := netip.ParseAddr(host); err == nil {
		tailnet := netip.MustParsePrefix("100.64.0.0/10")
		return address.IsLoopback() || address.IsPrivate() || address.IsUnspecified() || tailnet.Contains(address)
	}
	dot := strings.LastIndexByte(host, '.')
	return dot < 0 || slices.Contains([]string{"localhost", "local", "internal", "lan", "svc"}, host[dot+1:])
}
