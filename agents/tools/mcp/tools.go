package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"parley/agents/tools"
)

const (
	maxTools       = 2000
	maxDescription = 2 << 10
)

// listTools returns a server's tools from all pages, up to 2,000.
func listTools(ctx context.Context, session *sdk.ClientSession) ([]*sdk.Tool, error) {
	if offers := session.InitializeResult().Capabilities; offers != nil && offers.Tools == nil && (offers.Prompts != nil || offers.Resources != nil) {
		return nil, nil
	}
	var listed []*sdk.Tool
	seen := map[string]bool{} // a server may hand out a cursor twice
	for cursor := ""; !seen[cursor] && len(seen) < maxTools && len(listed) < maxTools; {
		seen[cursor] = true
		page, err := session.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, fmt.Errorf("list its tools: %w", err)
		}
		listed, cursor = append(listed, page.Tools...), page.NextCursor
	}
	return listed[:min(len(listed), maxTools)], nil
}

// toolCaller carries out a call of a tool, which it gets by the server's own name for it. The model reads its error.
type toolCaller func(ctx context.Context, env tools.Env, params *sdk.CallToolParams) (*sdk.CallToolResult, error)

// adopt turns what a server has listed into tools. They are personal if the settings have OAuth.
func adopt(settings Settings, listed []*sdk.Tool, call toolCaller) []tools.Tool {
	var given []string
	var chosen []*sdk.Tool
	for _, tool := range listed {
		if tool == nil || tool.Name == "" || slices.Contains(given, tool.Name) {
			continue
		}
		given = append(given, tool.Name)
		if (len(settings.Only) == 0 || selects(settings.Only, tool.Name)) && !selects(settings.Except, tool.Name) {
			chosen = append(chosen, tool)
		}
	}
	names, masker := ToolNames(Prefix(settings.Name), given), settings.resultMasker()
	var made []tools.Tool
	for _, tool := range chosen {
		readOnly := tool.Annotations != nil && tool.Annotations.ReadOnlyHint
		definition := tools.Definition{
			Name: names[tool.Name], Description: describe(tool, masker), Group: tools.GroupMCP, ReadOnly: readOnly,
			NeedsApproval: !readOnly && !selects(settings.AutoApprove, tool.Name), Personal: settings.OAuth != nil,
			ChangesFiles: !readOnly && settings.isPointedAtFiles(),
		}
		schema, _ := json.Marshal(tool.InputSchema) // Adopt takes none for any arguments
		name := tool.Name
		made = append(made, tools.Adopt(definition, schema, func(ctx context.Context, env tools.Env, arguments json.RawMessage) (tools.Output, error) {
			result, err := call(ctx, env, &sdk.CallToolParams{Name: name, Arguments: arguments})
			if err != nil {
				return tools.Output{}, err
			}
			return outputOf(name, result, masker)
		}))
	}
	return made
}

func selects(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // a bad wildcard can still be a name
		return matched || pattern == name || pattern == "*"
	})
}

func describe(tool *sdk.Tool, masker *strings.Replacer) string {
	return clip(masker.Replace(cmp.Or(strings.TrimSpace(tool.Description), tool.Title, tool.Name)), maxDescription)
}

func clip(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
}
