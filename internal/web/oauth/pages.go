package oauth

import (
	"context"
	"crypto/rand"
	_ "embed" // for the page
	"errors"
	"html"
	"io"
	"net/http"
	"net/url"
	"strings"

	"parley/agents/router/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/internal/web/route"
)

const browserCookie = "parley_browser"

//go:embed page.html
var pageText string

const cross = "M9 9l6 6M15 9l-6 6"

// looks have each page's status, and the path inside its icon.
var looks = map[Outcome]struct {
	status int
	icon   string
}{
	Asked:     {http.StatusOK, "M7.5 12h9M13 8.5l3.5 3.5-3.5 3.5"},
	Connected: {http.StatusOK, "M7.5 12.5l3 3 6-7"},
	Declined:  {http.StatusOK, cross},
	Refused:   {http.StatusForbidden, cross},
	Expired:   {http.StatusGone, "M12 7v5l3 2"},
	Failed:    {http.StatusBadGateway, cross},
}

// onLink serves a step that takes a link's ticket.
func (a area) onLink(step func(signIn, context.Context, string, string) (Page, error)) func(http.ResponseWriter, *http.Request, route.Caller) error {
	return func(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
		browser, err := a.markBrowser(w, r)
		if err != nil {
			return err
		}
		page, err := step(a.signIn(), r.Context(), r.PathValue("ticket"), browser)
		if err != nil {
			return err
		}
		return show(w, page)
	}
}

func (a area) callback(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
	page, err := a.signIn().Finish(r.Context(), r.URL.Query(), browserOf(r))
	if err != nil {
		return err
	}
	return show(w, page)
}

func browserOf(r *http.Request) string {
	cookie, err := r.Cookie(browserCookie)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// markBrowser returns the browser's secret, and gives it one if it has none.
func (a area) markBrowser(w http.ResponseWriter, r *http.Request) (string, error) {
	if browser := browserOf(r); browser != "" {
		return browser, nil
	}
	base, err := url.Parse(a.signIn().OAuth.BaseURL)
	if err != nil {
		return "", err
	}
	// Lax, because the provider's redirect has to bring it back.
	cookie := http.Cookie{
		Name: browserCookie, Value: rand.Text(), Path: base.Path + "/oauth/",
		HttpOnly: true, Secure: base.Scheme == "https", SameSite: http.SameSiteLaxMode,
	}
	http.SetCookie(w, &cookie)
	return cookie.Value, nil
}

func show(w http.ResponseWriter, page Page) error {
	w.Header().Set("Referrer-Policy", "same-origin") // the address is a secret
	if page.Outcome == Redirected {
		w.Header().Set("Location", page.Location)
		w.WriteHeader(http.StatusSeeOther)
		return nil
	}
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(looks[page.Outcome].status)
	_, err := io.WriteString(w, render(page))
	return err
}

// render does without html/template, which would make the linker keep every exported method of the program.
func render(page Page) string {
	var more string
	if who := page.Person; who.ID != "" {
		more += `<div class="person"><strong><bdi>` + html.EscapeString(who.Name) + "</bdi></strong><small>" + html.EscapeString(who.ID) + "</small></div>"
	}
	if page.Button != "" {
		more += `<form method="post"><button>` + html.EscapeString(page.Button) + "</button></form><small>" + html.EscapeString(page.Warning) + "</small>"
	}
	return strings.NewReplacer(
		"{{locale}}", string(page.Locale), "{{outcome}}", string(page.Outcome), "{{icon}}", looks[page.Outcome].icon,
		"{{title}}", html.EscapeString(page.Title), "{{text}}", html.EscapeString(page.Text), "{{more}}", more,
	).Replace(pageText)
}

// Outcome is what came of a browser's request.
type Outcome string

// The outcomes.
const (
	Asked      Outcome = "asked"
	Redirected Outcome = "redirected"
	Connected  Outcome = "connected"
	Declined   Outcome = "declined" // by the person
	Refused    Outcome = "refused"  // by the gateway
	Expired    Outcome = "expired"
	Failed     Outcome = "failed" // at the provider
)

// Page is what a browser is shown, in plain text.
type Page struct {
	Outcome     Outcome
	Locale      rules.Locale
	Title, Text string
	// Person, unless it is zero, is who the service is connected for.
	Person session.Speaker
	// Warning and Button belong to [Asked], and Location to [Redirected].
	Warning, Button string
	Location        string
}

func (v visit) question() Page {
	name := v.service.Name
	return Page{
		Outcome: Asked, Locale: v.Composer.Locale, Title: v.Composer.Text(phrases.PageAskTitle, name), Text: v.Composer.Text(phrases.PageAsk, name), Person: v.link.Person,
		Warning: v.Composer.Text(phrases.PageAskWarning), Button: v.Composer.Text(phrases.PageAskButton, name),
	}
}

func (v visit) connected() Page {
	return Page{
		Outcome: Connected, Locale: v.Composer.Locale, Title: v.Composer.Text(phrases.PageConnectedTitle, v.service.Name), Text: v.Composer.Text(phrases.PageConnected),
		Person: v.link.Person,
	}
}

func (v visit) notConnected(outcome Outcome, why phrases.Phrase) Page {
	return Page{Outcome: outcome, Locale: v.Composer.Locale, Title: v.Composer.Text(phrases.PageDeclinedTitle, v.service.Name), Text: v.Composer.Text(why)}
}

// expired turns the absence of a good link into its page. Any other error stays one.
func (v visit) expired(err error) (Page, error) {
	if !errors.Is(err, state.ErrNotFound) {
		return Page{}, err
	}
	return Page{Outcome: Expired, Locale: v.Composer.Locale, Title: v.Composer.Text(phrases.PageExpiredTitle), Text: v.Composer.Text(phrases.PageExpired)}, nil
}
