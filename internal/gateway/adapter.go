package gateway

import (
	"log/slog"

	"parley/channels"
	"parley/internal/config"
)

// Adapter returns an account's adapter apart from any gateway, for asking the platform about it. It
// has no roles, avatar or log.
func Adapter(cfg *config.Config, account config.Account) (channels.Channel, error) {
	return bareConnection(account).open(cfg, nil, slog.New(slog.DiscardHandler))
}
