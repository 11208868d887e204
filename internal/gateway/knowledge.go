package gateway

import (
	"log/slog"

	"parley/agents/knowledge"
	"parley/agents/llm/openai"
	"parley/internal/config"
	"parley/internal/store"
)

// Knowledge is a library with the index that it is stored in.
type Knowledge struct {
	*knowledge.Library
	index *store.Index
}

// OpenKnowledge does no I/O before the first search or refresh. The caller closes it, before the store.
func OpenKnowledge(cfg *config.Config, db *store.Store, logger *slog.Logger) Knowledge {
	index := db.Index(cfg.IndexDir())
	return Knowledge{knowledge.NewLibrary(index, cfg.IndexDir(), logger), index}
}

// Close ends the refreshes under way.
func (k Knowledge) Close() {
	k.Library.Close()
	_ = k.index.Close() // all of it can be read again
}

// Of returns the base that consists of some sources.
func (k Knowledge) Of(cfg *config.Config, sources []knowledge.Settings) *knowledge.Base {
	if cfg.EmbeddingsModel != "" {
		if endpoint, err := cfg.Catalog.Resolve(cfg.EmbeddingsModel); err == nil { // the config has checked it
			return k.Base(sources, openai.NewEmbedder(endpoint))
		}
	}
	return k.Base(sources, nil)
}

// All returns the base that has the sources of every agent.
func (k Knowledge) All(cfg *config.Config) *knowledge.Base {
	var sources []knowledge.Settings
	for _, agent := range cfg.Agents {
		sources = append(sources, agent.Knowledge...)
	}
	return k.Of(cfg, append(sources, cfg.Custom.Base.Knowledge...))
}
