package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"parley/agents/llm"
	"parley/agents/router/state"
	"parley/agents/session"
)

// toolLists holds the tools of request headers, each list once. They are most of a header, and the same
// in most sessions.
type toolLists struct{ tx }

// recentLists spares hashing and decoding the same few lists again and again. A list is named by its
// content, so none is ever stale. They are shared, and so never changed.
var recentLists, _ = lru.New[string, []llm.ToolSpec](8) // fails only for a size of 0

func hashTools(tools []llm.ToolSpec) string {
	for _, hash := range recentLists.Keys() {
		if known, _ := recentLists.Peek(hash); slices.EqualFunc(known, tools, llm.ToolSpec.Equal) {
			return hash
		}
	}
	digest := sha256.New()
	for _, tool := range tools {
		for _, field := range []string{tool.Name, tool.Description, string(tool.Parameters)} {
			_, _ = fmt.Fprintf(digest, "%d:%s", len(field), field) // a hash takes every write
		}
	}
	hash := hex.EncodeToString(digest.Sum(nil))
	recentLists.Add(hash, slices.Clip(slices.Clone(tools)))
	return hash
}

func decodeTools(hash string, data []byte) (tools []llm.ToolSpec, err error) {
	if tools, known := recentLists.Get(hash); known {
		return tools, nil
	}
	if err := json.Unmarshal(data, &tools); err != nil {
		return nil, err
	}
	tools = slices.Clip(tools)
	recentLists.Add(hash, tools)
	return tools, nil
}

// add returns the list's hash, and the bytes that it has added to the database.
func (t toolLists) add(tools []llm.ToolSpec) (hash string, added int, err error) {
	hash = hashTools(tools)
	if _, err := one(t.tx, column[int], `SELECT 1 FROM tool_lists WHERE hash = ?`, hash); !errors.Is(err, state.ErrNotFound) {
		return hash, 0, err
	}
	data, err := json.Marshal(tools)
	if err != nil {
		return "", 0, err
	}
	return hash, len(data), t.exec(`INSERT INTO tool_lists (hash, data) VALUES (?, ?) ON CONFLICT DO NOTHING`, hash, string(data))
}

func (t toolLists) of(id session.ID) (hashes []string, err error) {
	return all(t.tx, column[string], `SELECT DISTINCT tools FROM events WHERE session = ? AND tools IS NOT NULL`, id)
}

// release removes those that no log names any more, since a list can tell of one person's tools.
func (t toolLists) release(hashes []string) error {
	for _, hash := range hashes {
		if err := t.exec(`DELETE FROM tool_lists WHERE hash = ?1 AND NOT EXISTS (SELECT 1 FROM events WHERE tools = ?1)`, hash); err != nil {
			return err
		}
	}
	return nil
}
