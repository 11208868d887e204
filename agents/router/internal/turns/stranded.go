package turns

import (
	"slices"

	"parley/agents/router/internal/delivery"
	"parley/agents/router/internal/hub"
	"parley/agents/router/internal/phrases"
	"parley/agents/router/internal/preview"
	"parley/agents/router/state"
	"parley/agents/session"
)

// stranded reports whether an item came through an account that has left the config.
func (h *host) stranded(item state.Item) bool {
	_, known := h.Hub.Account(item.ReplyTo.Account)
	return !known && item.ReplyTo.Account.Platform != ""
}

// passOverStranded hides the messages that cannot be answered, if there is other work. They stay in the inbox.
func (h *host) passOverStranded(items []state.Item) []state.Item {
	passed := func(item state.Item) bool {
		return item.Input.Status == session.Waiting && item.Input.Kind != session.Inject && item.Input.Decision == nil && h.stranded(item)
	}
	if !slices.ContainsFunc(items, passed) {
		return items
	}
	rest := slices.DeleteFunc(slices.Clone(items), passed)
	if !slices.ContainsFunc(rest, func(item state.Item) bool { return item.Input.Kind != session.Inject }) {
		return items
	}
	return rest
}

// abandon clears the inbox of a session whose agent has left the config. No other agent takes it
// over, since that would carry its history into another scope.
func (h *host) abandon(c *hub.Change) error {
	var notices []state.Outgoing
	for _, item := range h.items {
		if err := c.Inbox().Remove(item.Input.ID); err != nil {
			return err
		}
		if !item.Unattended && item.Input.Kind != session.Inject {
			notices = append(notices, c.Courier.Compose(delivery.Draft{To: item.ReplyTo, Text: c.Text(phrases.AgentUnavailable)})...)
		}
	}
	if _, err := c.CloseApprovals(func(a state.Approval) bool { return a.Session == h.record.ID }); err != nil {
		return err
	}
	notices, err := preview.Finish(c.Tx, h.record.ID, notices)
	c.Post(notices...)
	return err
}
