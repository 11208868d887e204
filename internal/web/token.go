package web

import (
	"parley/internal/config"
	"parley/internal/secretfile"
)

// AdminToken returns server.token, or else the one in the state folder, which it makes if need be.
func AdminToken(cfg *config.Config) (string, error) {
	if cfg.Server.Token != "" {
		return cfg.Server.Token, nil
	}
	return secretfile.Read(cfg.TokenFile())
}
