package connector

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"parley/agents/router/state"
	"parley/agents/tools"
	"parley/agents/tools/mcp"
	"parley/internal/connector/link"
	"parley/internal/store"
)

const (
	// callTimeout is for a connector that keeps its link up and never answers. Its own limits are shorter.
	callTimeout = 10 * time.Minute
	offersKept  = 32
)

// offers keeps the tools that were made of recent offers, since a schema is costly to rewrite.
type offers = lru.Cache[offerKey, []tools.Tool]

type offerKey struct {
	connector string
	hash      [sha256.Size]byte
}

func newOffers() *offers {
	cache, _ := lru.New[offerKey, []tools.Tool](offersKept) // it only refuses a size below 1
	return cache
}

// source is one connector as a turn uses it.
type source struct {
	*Dock
	connector store.Connector
}

func (s source) Prefix() string { return s.connector.Name + tools.Separator }

func (s source) Tools(ctx context.Context, _ tools.Asker) []tools.Tool {
	made, err := s.adopt(ctx)
	if err != nil && !errors.Is(err, state.ErrNotFound) && ctx.Err() == nil {
		s.logger.Warn("could not read a connector's tools", "connector", s.connector.Name, "owner", s.connector.Owner, "error", err)
	}
	return made
}

func (s source) adopt(ctx context.Context) ([]tools.Tool, error) {
	stored, err := store.Read(ctx, s.store, func(tx store.Tx) (json.RawMessage, error) { return tx.Connectors().Offer(s.connector.ID) })
	if err != nil {
		return nil, err
	}
	key := offerKey{s.connector.ID, sha256.Sum256(stored)}
	made, kept := s.offers.Get(key)
	if kept {
		return made, nil
	}
	var offered []link.Tool
	if err := json.Unmarshal(stored, &offered); err != nil {
		return nil, err
	}
	var given []string
	for _, tool := range offered {
		given = append(given, tool.Name)
	}
	names := mcp.ToolNames(s.Prefix(), given)
	for _, tool := range offered {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		made = append(made, tools.Adopt(tools.Definition{
			Name: names[tool.Name], Description: tool.Description, Group: tools.GroupMCP, Personal: true,
			ReadOnly: tool.ReadOnly, NeedsApproval: !tool.ReadOnly && !tool.AutoApprove,
		}, tool.Parameters, func(ctx context.Context, _ tools.Env, arguments json.RawMessage) (tools.Output, error) {
			return s.call(ctx, request{Tool: tool.Name, Arguments: arguments})
		}))
	}
	s.offers.Add(key, made)
	return made, nil
}

// call looks the link up anew, so that a removal counts at once and a new link is found in mid-turn.
func (s source) call(ctx context.Context, r request) (tools.Output, error) {
	name := s.connector.Name
	now, err := store.Read(ctx, s.store, func(tx store.Tx) (store.Connector, error) { return tx.Connectors().Get(s.connector.ID) })
	if errors.Is(err, state.ErrNotFound) {
		return tools.Output{}, fmt.Errorf("the connector %s has been removed, so nothing was done", name)
	} else if err != nil {
		s.logger.Warn("could not look up a connector", "connector", name, "owner", s.connector.Owner, "error", err)
		return tools.Output{}, fmt.Errorf("the gateway could not look up the connector %s, so nothing was done", name)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	switch answer := s.exchange.put(ctx, now.Link, r); answer.Fate {
	case answered:
		return answer.Result.Output()
	case offline:
		return tools.Output{}, fmt.Errorf("the connector %s is offline, so nothing was done; "+
			"ask the person to run `parley connect` on that machine, and do not try again before then", name)
	}
	what := "went offline before it answered"
	if ctx.Err() != nil {
		what = fmt.Sprintf("has not answered in %v", callTimeout)
	}
	return tools.Output{}, fmt.Errorf("outcome unknown: the connector %s %s, and the call may or may not have had its effect; "+
		"check before you make it again", name, what)
}
