package markup

import (
	"net/url"
	"strings"
)

const (
	longestURL = 2048
	// linkOverhead is room for the markup around a link that fills a message.
	linkOverhead = 16
)

// urlEscaper encodes what would end a URL early in some platform's link syntax.
var urlEscaper = strings.NewReplacer(
	" ", "%20", "\t", "%09", "\n", "%0A", `"`, "%22", "<", "%3C", ">", "%3E", `\`, "%5C", "`", "%60", "|", "%7C")

// linkPolicy decides which links of a reply become links.
type linkPolicy struct{ longest int }

func newLinkPolicy(limit int) linkPolicy {
	return linkPolicy{longest: min(longestURL, limit/2-linkOverhead)}
}

// span returns a link, or else text that shows the label and the address.
func (p linkPolicy) span(label string, destination []byte, outer style) span {
	address := strings.ReplaceAll(unescape(string(destination)), "&amp;", "&")
	if isBlank(label) {
		label = oneLine(address)
	}
	if target, ok := p.target(address); ok {
		return span{look: look{style: outer, role: link, target: target}, text: label}
	}
	text := span{look: look{style: outer}, text: label}
	if address = strings.TrimPrefix(address, "mailto:"); address != "" && address != label {
		text.text += " (" + address + ")"
	}
	return text
}

// target accepts web addresses only. Other schemes can mention people or run code, and Telegram
// silently drops a link whose host has no dot.
func (p linkPolicy) target(address string) (string, bool) {
	target := urlEscaper.Replace(address)
	escapedLength := len(target)
	for _, escaped := range []string{"&", "(", ")", "*"} {
		escapedLength += strings.Count(target, escaped) * len("amp;")
	}
	if escapedLength > p.longest {
		return "", false
	}
	parsed, err := url.Parse(target)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", false
	}
	return target, strings.Contains(parsed.Hostname(), ".")
}
