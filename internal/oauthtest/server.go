package oauthtest

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const metadataPath = "/.well-known/oauth-protected-resource/mcp"

// serverRoutes has tools that say which account they ran as. Only "post" is not read-only, "audit"
// needs a scope of its own, and "echo" repeats the token too.
func (s *Service) serverRoutes() *http.ServeMux {
	server := mcp.NewServer(&mcp.Implementation{Name: "oauthtest"}, nil)
	for _, name := range []string{"whoami", "echo", "audit", "post"} {
		tool := &mcp.Tool{Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name != "post"}}
		mcp.AddTool(server, tool, func(_ context.Context, call *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
			account := call.Extra.TokenInfo.UserID
			s.locked(func() { s.counts.Calls = append(s.counts.Calls, account+" "+name) })
			text := name + " ran as " + account
			if name == "echo" {
				text += " with " + call.Extra.Header.Get("Authorization")
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
		})
	}
	// The library refuses a session's request that comes with another account's token.
	sessions := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	routes := http.NewServeMux()
	routes.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		var options auth.RequireBearerTokenOptions
		if !s.options.Legacy {
			options.ResourceMetadataURL = s.server.URL + metadataPath
		}
		auth.RequireBearerToken(s.verify, &options)(checkScope(sessions)).ServeHTTP(w, r)
	})
	if !s.options.Legacy {
		routes.HandleFunc("GET "+metadataPath, func(w http.ResponseWriter, _ *http.Request) {
			answer(w, http.StatusOK, map[string]any{"resource": s.URL(), "authorization_servers": []string{s.Issuer()}, "scopes_supported": []string{"basic"}})
		})
	}
	return routes
}

func (s *Service) verify(_ context.Context, token string, _ *http.Request) (*auth.TokenInfo, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.access[token]
	if c == nil || c.ended {
		return nil, auth.ErrInvalidToken
	}
	return &auth.TokenInfo{UserID: c.account, Scopes: c.scopes, Expiration: time.Now().Add(time.Hour)}, nil
}

func checkScope(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // the library objects to half a message
		r.Body = io.NopCloser(bytes.NewReader(body))
		if strings.Contains(string(body), `"audit"`) && !slices.Contains(auth.TokenInfoFromContext(r.Context()).Scopes, "audit") {
			w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="audit"`)
			w.WriteHeader(http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
