package knowledge

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
)

func crawlerOf(site string) *crawler {
	_, base := siteBase(site)
	return &crawler{update: new(update), base: base, seen: map[string]bool{}, visitor: newVisitor(nil)}
}

func FuzzACrawlAsksOnlyBelowItsAddress(f *testing.F) {
	f.Add("a/../b%2Fc?utm_x=1&d=e#f")
	f.Add("//DOCS.test/help/%2e%2e/a")
	f.Fuzz(func(t *testing.T, address string) {
		c := crawlerOf("https://docs.test/help")
		c.follow(c.base, address, 1)
		for _, l := range c.queue {
			asked, err := c.base.Parse("./" + l.name)
			if err != nil || asked.Host != "docs.test" || !strings.HasPrefix(path.Clean(asked.Path)+"/", "/help/") || len(l.name) > maxAddressBytes {
				t.Fatalf("it asks for %v: %v", asked, err)
			}
		}
	})
}

func FuzzASitemapGivesBackItsAddresses(f *testing.F) {
	f.Add("https://docs.test/a?b&c", "<url><image:loc>d</image:loc><loc><![CDATA[e]]></loc></url><sitemap><loc>")
	f.Fuzz(func(t *testing.T, address, rest string) {
		var escaped strings.Builder
		if _ = xml.EscapeText(&escaped, []byte(address)); strings.Contains(escaped.String(), "\uFFFD") || len(address) > maxAddressBytes {
			return
		}
		var got []string
		for each, isSitemap := range sitemapEntries([]byte("<urlset><url><image:loc>a</image:loc><loc>" + escaped.String() + "</loc></url>" + rest)) {
			got = append(got, fmt.Sprint(isSitemap, " ", each))
		}
		if len(got) == 0 || got[0] != "false "+address || len(got) > 1+strings.Count(rest, "loc")/2+strings.Count(rest, "/>") {
			t.Fatalf("it gives %q", got)
		}
	})
}

func TestACrawlHasBounds(t *testing.T) {
	c, asked := crawlerOf("https://docs.test/"), 0
	c.client.Transport = inMemory(func(w http.ResponseWriter, r *http.Request) {
		switch asked++; r.URL.Path {
		case "/robots.txt":
			_, _ = fmt.Fprint(w, "User-agent: *\nDisallow: /early\n", strings.Repeat("# a remark\n", maxRobotsBytes/10), "Disallow: /late\n")
		case "/endless":
			_, _ = fmt.Fprint(w, strings.Repeat("<sitemap><loc>/endless</loc></sitemap>", 2))
		default:
			for page := range maxAddresses + 1 {
				_, _ = fmt.Fprintf(w, "<url><loc>/%d</loc></url>", page)
			}
		}
	})
	if _, err := c.readRobots(t.Context()); err != nil || c.robots.Test("/early") || !c.robots.Test("/late") {
		t.Errorf("the start of robots.txt alone is not obeyed: %v", err)
	}
	if err := c.readSitemaps(t.Context(), []string{"/endless"}); err != nil || asked != 1+maxSitemaps {
		t.Errorf("%d requests: %v", asked, err)
	}
	c.follow(c.base, strings.Repeat("a", maxAddressBytes+1), 1)
	if err := c.readSitemaps(t.Context(), []string{"/pages", "/more"}); err != nil || len(c.queue) != maxAddresses || c.beyond != 2 {
		t.Errorf("%d addresses are queued, and %d left out: %v", len(c.queue), c.beyond, err)
	}
}
