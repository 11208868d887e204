package knowledge

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/temoto/robotstxt"

	"parley/agents/knowledge/internal/format"
)

// The bounds of a crawl. Calendars and search pages make up addresses without end, most of them with a query.
const (
	maxAddresses, maxWithQuery = 10_000, 300
	maxLinksDeep               = 20
	maxSitemaps                = 50
	maxFailuresInARow          = 8
	maxAddressBytes            = 2048
	// RFC 9309 asks that this much of a robots.txt be read.
	maxRobotsBytes = 500 << 10
)

// crawler reads the pages below one address. A page's name is its address from there on.
type crawler struct {
	*update
	visitor
	base   *url.URL
	robots *robotstxt.Group
	queue  []link
	seen   map[string]bool
	// withQuery and beyond count the addresses that have one, and those that the bounds have left out.
	withQuery, beyond int
	failures          int
}

type link struct {
	name  string
	depth int
}

// siteBase returns the folder of a site's address, such as /help/ for /help and for /help/index.html.
func siteBase(site string) (start, base *url.URL) {
	start, _ = url.Parse(site) // the config has checked it
	base = &url.URL{Scheme: start.Scheme, Host: start.Host, Path: strings.TrimSuffix(start.Path, "/") + "/"}
	if format.Of(start.Path) != format.Unknown || slices.Contains([]string{".php", ".aspx"}, path.Ext(start.Path)) {
		base.Path, _ = path.Split(start.Path)
	}
	return start, base
}

// crawl asks for each known page again, since one that has not changed does not give its links.
func crawl(ctx context.Context, u *update) error {
	start, base := siteBase(u.Site)
	c := &crawler{update: u, base: base, seen: map[string]bool{}, visitor: newVisitor(start.User)}
	defer c.client.CloseIdleConnections()
	sitemaps, err := c.readRobots(ctx)
	if err != nil {
		return err
	}
	c.follow(base, start.RequestURI(), 0)
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(u.known)), slices.Sorted(maps.Keys(u.skippedBefore))) {
		c.follow(base, "./"+name, 1)
	}
	if err := c.readSitemaps(ctx, append(sitemaps, "sitemap.xml", "/sitemap.xml")); err != nil {
		return err
	}
	for i := 0; i < len(c.queue); i++ {
		u.showProgress(ctx)
		if err := c.visit(ctx, c.queue[i]); err != nil {
			return err
		}
	}
	if c.beyond > 0 {
		u.skip(Skipped{Path: "…", Reason: fmt.Sprintf("%d links lie beyond the bounds of a crawl; narrow it with exclude", c.beyond)})
	}
	if u.report.Pages == 0 {
		why := append(u.report.Skipped, Skipped{Reason: "include and exclude leave none"})
		return fmt.Errorf("no page could be read: %s", why[0].Reason)
	}
	return nil
}

func (c *crawler) readRobots(ctx context.Context) (sitemaps []string, err error) {
	answer, err := c.getMoved(ctx, "/robots.txt")
	switch {
	case err != nil:
		return nil, err
	case answer.mayPass():
		return nil, fmt.Errorf("robots.txt answers %s, so the site may not be crawled now", answer.Status)
	case answer.StatusCode != http.StatusOK:
		answer.body = nil
	case len(answer.body) > maxRobotsBytes:
		answer.body = answer.body[:bytes.LastIndexByte(answer.body[:maxRobotsBytes], '\n')+1]
	}
	robots, err := robotstxt.FromBytes(answer.body)
	if err != nil {
		return nil, fmt.Errorf("robots.txt cannot be understood: %.200s", err.Error())
	}
	c.robots = robots.FindGroup(robotName)
	c.delay = c.robots.CrawlDelay
	return robots.Sitemaps, nil
}

// getMoved follows a file's redirects on the same host.
func (c *crawler) getMoved(ctx context.Context, address string) (a answer, err error) {
	target, err := c.base.Parse(strings.TrimSpace(address))
	for hop := 0; err == nil && hop < 5 && c.isOnHost(target); hop++ {
		if c.base.Scheme == "https" {
			target.Scheme = "https" // or the login would travel in clear
		}
		if a, err = c.get(ctx, target, ""); err != nil || a.Header.Get("Location") == "" {
			return a, err
		}
		target, err = target.Parse(a.Header.Get("Location"))
	}
	return answer{Response: &http.Response{StatusCode: http.StatusNotFound}}, nil
}

func (c *crawler) readSitemaps(ctx context.Context, sitemaps []string) error {
	for i := 0; i < min(len(sitemaps), maxSitemaps) && len(c.queue) < maxAddresses; i++ {
		answer, err := c.getMoved(ctx, sitemaps[i])
		if err != nil || answer.StatusCode != http.StatusOK {
			continue // links find the pages too
		}
		for address, isSitemap := range sitemapEntries(answer.body) {
			if !isSitemap {
				c.follow(c.base, address, 1)
			} else if len(sitemaps) < maxSitemaps {
				sitemaps = append(sitemaps, address)
			}
		}
	}
	return ctx.Err()
}

func (c *crawler) isOnHost(target *url.URL) bool {
	return strings.EqualFold(target.Host, c.base.Host) && (target.Scheme == "http" || target.Scheme == "https")
}

// follow queues an address, and reports whether it is within the site.
func (c *crawler) follow(from *url.URL, address string, depth int) bool {
	target, err := from.Parse(strings.TrimSpace(address))
	if err != nil || !c.isOnHost(target) || !strings.HasPrefix(path.Clean("/"+target.Path)+"/", c.base.Path) {
		return false
	}
	name, below := strings.CutPrefix(target.EscapedPath(), c.base.EscapedPath())
	if !below {
		name = ""
	}
	query := target.Query()
	maps.DeleteFunc(query, func(key string, _ []string) bool { return strings.HasPrefix(key, "utm_") })
	if name = cmp.Or(name, "./"); len(query) > 0 {
		name += "?" + query.Encode()
	}
	switch {
	case c.seen[name], depth > 0 && c.excludes(name), format.IsAsset(target.Path):
	case len(c.queue) >= maxAddresses, len(name) > maxAddressBytes, depth > maxLinksDeep, len(query) > 0 && c.withQuery >= maxWithQuery:
		c.beyond++
	default:
		c.seen[name], c.withQuery = true, c.withQuery+min(len(query), 1)
		c.queue = append(c.queue, link{name, depth})
	}
	return true
}

func (c *crawler) visit(ctx context.Context, l link) error {
	address, err := c.base.Parse("./" + l.name)
	if err != nil {
		return err
	}
	if start, _ := siteBase(c.Site); l.depth == 0 && len(c.queue) == 1 && start.Path+"/" == address.Path {
		address.Path, address.RawPath = start.Path, "" // as it is written, since some sites know it only so
	}
	if !c.robots.Test(address.RequestURI()) {
		c.skip(Skipped{Path: l.name, Reason: "robots.txt forbids it"})
		return nil
	}
	a, err := c.get(ctx, address, c.version(l.name))
	if err == nil && (a.mayPass() || c.known[l.name] != nil && a.withholds()) {
		err = errors.New("the site answers " + a.Status)
	}
	if c.failures++; err == nil {
		c.failures = 0
	}
	switch {
	case err != nil && (l.depth == 0 || c.failures >= maxFailuresInARow || ctx.Err() != nil):
		return err
	case err != nil:
		c.putOff(Skipped{Path: l.name, Reason: err.Error()})
	case a.StatusCode == http.StatusNotModified:
		if !c.keep(l.name) {
			c.skip(Skipped{Path: l.name, Reason: format.ErrEmpty.Error()})
		}
	case a.Header.Get("Location") != "":
		c.redirect(l, a)
	case a.StatusCode == http.StatusOK:
		return c.take(ctx, l, a)
	case l.depth == 0 || c.known[l.name] == nil && c.skippedBefore[l.name].Path == "": // a page that is gone is named once
		c.skip(Skipped{Path: l.name, Reason: "the site answers " + a.Status})
	}
	return nil
}

// redirect lets a known page go only if it has moved within the site for good. Any other may lead to a login form.
func (c *crawler) redirect(l link, a answer) {
	target := a.Header.Get("Location")
	if !c.follow(a.Request.URL, target, l.depth+1) {
		c.putOff(Skipped{Path: l.name, Reason: fmt.Sprintf("it leads to %.200s, which is not below the site's address", withoutLogin(target))})
	} else if c.known[l.name] != nil && a.StatusCode != http.StatusMovedPermanently && a.StatusCode != http.StatusPermanentRedirect {
		c.putOff(Skipped{Path: l.name, Reason: fmt.Sprintf("it leads to %.200s for now", withoutLogin(target))})
	}
}

func (c *crawler) take(ctx context.Context, l link, a answer) error {
	kind := format.OfContent(a.Header.Get("Content-Type"), a.Request.URL.Path)
	noIndex := strings.Contains(a.Header.Get("X-Robots-Tag"), "noindex")
	if kind == format.HTML {
		a.body = format.InUTF8(a.body, a.Header.Get("Content-Type"))
		outline, from := format.OutlineOf(a.body), a.Request.URL
		if base, err := from.Parse(outline.Base); err == nil && len(outline.Base) <= maxAddressBytes {
			from = base
		}
		for _, target := range outline.Links {
			c.follow(from, target, l.depth+1)
		}
		noIndex = noIndex || outline.NoIndex
	}
	version := a.version()
	if version == "" {
		version = fmt.Sprintf("%.12x", sha256.Sum256(a.body))
	}
	switch {
	case !c.wants(l.name):
	case kind == format.Unknown:
		c.skip(Skipped{Path: l.name, Reason: format.ErrOtherKind.Error(), OtherKind: true})
	case noIndex:
		c.skip(Skipped{Path: l.name, Reason: "it asks not to be indexed"})
	case a.version() != "" || !c.unchanged(l.name, version):
		return c.add(ctx, l.name, version, kind, a.body)
	}
	return nil
}
