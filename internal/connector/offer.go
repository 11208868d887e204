package connector

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"parley/internal/connector/link"
)

// The bounds of an offer, which is stored and goes into requests to a model.
const (
	maxTools            = 200
	maxOfferBytes       = 512 << 10
	maxDescriptionBytes = 2 << 10
	maxSchemaBytes      = 16 << 10
	maxLeftOutNamed     = 10
)

var toolName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`) })

// vet returns the tools that are within the bounds, so that one bad tool does not cost the others.
func vet(offered []link.Tool) (taken []link.Tool, receipt link.Receipt) {
	seen, size := map[string]bool{}, 0
	for _, tool := range offered {
		description := tool.Description[:min(len(tool.Description), maxDescriptionBytes)]
		tool.Description = strings.ToValidUTF8(strings.ReplaceAll(description, "\x00", ""), "")
		tool.Parameters = json.RawMessage(strings.ToValidUTF8(string(tool.Parameters), ""))
		var reason string
		switch {
		case !toolName().MatchString(tool.Name):
			reason = "a name is up to 64 letters, digits, - and _"
		case seen[tool.Name]:
			reason = "another has its name"
		case !json.Valid(tool.Parameters) || len(tool.Parameters) > maxSchemaBytes:
			reason = fmt.Sprintf("it needs a schema of at most %d KiB", maxSchemaBytes>>10)
		case len(taken) == maxTools || size+len(tool.Description)+len(tool.Parameters) > maxOfferBytes:
			reason = fmt.Sprintf("a connector may offer %d tools, in %d KiB", maxTools, maxOfferBytes>>10)
		default:
			seen[tool.Name], taken = true, append(taken, tool)
			size += len(tool.Description) + len(tool.Parameters)
		}
		if reason != "" && len(receipt.LeftOut) < maxLeftOutNamed {
			receipt.LeftOut = append(receipt.LeftOut, fmt.Sprintf("%.64q: %s", tool.Name, reason))
		}
	}
	receipt.Taken = len(taken)
	return taken, receipt
}
