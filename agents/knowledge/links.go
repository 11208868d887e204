package knowledge

import (
	"net/url"
	"path"
	"strings"

	"parley/agents/knowledge/internal/format"
)

// link returns where a page is published, or "".
func (s Settings) link(name string) string {
	if s.Site != "" {
		_, base := siteBase(s.Site)
		return base.String() + strings.TrimPrefix(name, "./")
	} else if s.URL == "" {
		return ""
	}
	// A site's generator drops the extension of what it converts. A repository's own pages show files.
	if format.Of(name).IsMarkup() && !strings.Contains(s.URL, "/blob/") {
		if name = strings.TrimSuffix(name, path.Ext(name)); path.Base(name) == "index" || path.Base(name) == "_index" {
			name, _ = path.Split(name)
		}
	}
	return strings.TrimSuffix(s.URL, "/") + (&url.URL{Path: "/" + name}).EscapedPath()
}

// relink makes the links in a page's text absolute. Where the page is not published, they become paths in its source.
func (s Settings) relink(name, text string) string {
	own, _ := url.Parse(s.link(name))
	return format.Relink(text, func(target string) string {
		ref, err := url.Parse(target)
		switch {
		case err != nil || own == nil || ref.IsAbs():
			return target
		case s.Site == "" && ref.Host == "" && ref.Path != "" && !path.IsAbs(ref.Path):
			other := path.Join(path.Dir(name), ref.Path)
			if fragment := (&url.URL{Fragment: ref.Fragment}).String(); s.URL == "" {
				return strings.ReplaceAll(other, " ", "%20") + fragment
			} else if !strings.HasPrefix(other, "..") {
				return s.link(other) + fragment
			}
		case !own.IsAbs():
			return target
		}
		return own.ResolveReference(ref).String()
	})
}
