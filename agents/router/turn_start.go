package router

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"parley/agents/router/attachments"
	"parley/agents/router/delivery"
	"parley/agents/router/helpdesk"
	"parley/agents/router/history"
	"parley/agents/router/phrases"
	"parley/agents/router/sessions"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/agents/tools/memory"
	"parley/channels"
	"parley/scope"
)

// load finds the item whose turn is open or next, and reads what that turn needs.
func (h *host) load(tx Change, id session.ID) error {
	found, err := h.owner.headStart.read(tx, id)
	if err != nil {
		return err
	}
	h.record, h.items = found.record, h.passOverStranded(found.items)
	at := slices.IndexFunc(h.items, func(item state.Item) bool {
		return item.Input.Status == session.Claimed || item.Input.Status == session.Halted
	})
	if next, waits := sessions.Inputs(h.items).Opener(); at < 0 && waits {
		at = slices.IndexFunc(h.items, func(item state.Item) bool { return item.Input.ID == next.ID })
	} else if at < 0 {
		return nil
	}
	h.opener = h.items[at]
	return tx.Together(
		func() error { return h.checkRank(tx) },
		func() error { return h.loadSurroundings(tx) },
		txn.Into(&h.lessons, func() (string, error) { return helpdesk.Lessons(tx, h.record.Agent) }),
		func() (err error) {
			if input := h.opener.Input; input.Status == session.Waiting && input.Kind != session.Decision && !h.opener.Unattended && h.record.Parent == "" {
				h.backlog, err = h.router.courier.Backlog(tx, h.opener)
			}
			return err
		},
		func() (err error) {
			if !h.record.Empty {
				h.log, err = tx.Sessions().Tail(id)
			}
			return err
		},
	)
}

// checkRank looks at the rank of the opener's sender again.
func (h *host) checkRank(tx Tx) error {
	input := &h.opener.Input
	rank := input.Speaker.Rank
	if user, overHTTP := strings.CutPrefix(input.Speaker.ID, state.APIPerson("")); overHTTP {
		now, err := tx.APIUsers().Rank(user)
		if h.revoked = errors.Is(err, state.ErrNotFound); err != nil && !h.revoked {
			return err
		}
		rank = min(rank, now)
	} else if h.opener.Sender != nil && h.record.Place.Account.Platform != state.API {
		now, err := h.router.gate.Identify(tx, h.opener.ReplyTo.Account, *h.opener.Sender)
		if rank, h.revoked = min(rank, now.Rank), now.Blocked; err != nil {
			return err
		}
	}
	// An open turn does not go on with rights that are lost, nor a sub-agent's outside its parent's call.
	if input.Status == session.Claimed && (h.revoked || rank < input.Speaker.Rank || h.runsInParent()) {
		input.Status = session.Halted
	}
	input.Speaker.Rank = rank
	return nil
}

func (h *host) loadSurroundings(tx Change) (err error) {
	if to := h.opener.ReplyTo; to.Chat != "" && !to.Direct {
		chat, err := tx.Places().Get(channels.Place{Account: to.Account, Chat: cmp.Or(h.opener.Room.Place.Chat, to.Chat)})
		h.roomName = chat.Name
		return err
	}
	h.machines, err = h.ownMachines(tx)
	return err
}

// admit finds the turn's agent, and reports whether the turn can run now.
func (h *host) admit(ctx context.Context) (ready, more bool, err error) {
	var known bool
	if h.agent, known = h.router.setup.Agents.Load(h.record.Agent); !known {
		if h.agentAppears(ctx) {
			return false, true, nil
		}
		return false, false, h.update(ctx, h.abandon)
	}
	if account := h.opener.ReplyTo.Account; h.stranded(h.opener) {
		// Its work is kept for the account's return, unless that would hold up others in the session.
		others := slices.DeleteFunc(slices.Clone(h.items), h.stranded)
		if _, wait := sessions.Inputs(others).Opener(); !wait {
			h.logger.Warn("a message waits for an account that is not set up", "account", account.String())
			return false, false, nil
		}
		h.logger.Warn("stopping a turn whose account is not set up, since others wait", "account", account.String())
		h.opener.Input.Status = session.Halted
	}
	switch {
	case h.opener.Input.Status == session.Halted:
	case !h.opener.Retry.At.IsZero():
		return false, false, nil // retryTurns wakes it
	case h.backlog > longestBacklog:
		return false, false, h.update(ctx, h.awaitBacklog)
	}
	return true, false, nil
}

const threadTimeout = 15 * time.Second

// prepare does for a waiting input what takes too long for the transaction that stores it. If it is
// not ready afterwards, the inbox has to be read again.
func (h *host) prepare(ctx context.Context) (ready bool, err error) {
	if h.runsInParent() || h.revoked {
		return false, h.drop(ctx, "no-access") // its parent was cut off, or its sender lost access, before it could begin
	}
	if wait := time.Until(h.opener.NotBefore); wait > 0 {
		txn.Sleep(ctx, wait)
		return false, ctx.Err()
	}
	if h.opener.Room.Line != 0 {
		if err := txn.View(ctx, h.router.db, func(tx Tx) error { return h.addContext(tx, &h.opener) }); err != nil {
			return false, err
		}
	}
	if h.opener.ThreadBefore != "" && h.record.Empty {
		h.fetchThread(ctx)
	}
	// A help desk downloads nothing for a message that it stays out of. Any other may have its question in a voice note.
	steps := []func(context.Context) (bool, error){h.openFiles, h.consult}
	if h.opener.Room.ForHelpDesk {
		slices.Reverse(steps)
	}
	for _, step := range steps {
		if ready, err := step(ctx); !ready {
			return false, err
		}
	}
	if h.record.Empty && h.record.Parent == "" {
		h.recall(ctx)
	}
	if h.opener.Input.Kind != session.Decision {
		h.opener.Input.Text = cmp.Or(h.opener.Input.Text, "(a mention, with no text)")
	}
	return true, nil
}

// recall gives a conversation's first message the notes of its audience. They stay out of a session that
// all DMs share, and a question is answered without them if they cannot be read.
func (h *host) recall(ctx context.Context) {
	const maxBytes, timeout = 2 << 10, 3 * time.Second
	input := &h.opener.Input
	files, has := h.agent.Scope().Memory(h.conversation())
	if !has || h.record.Place.Direct && h.record.Owner == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var err error
	if input.Notes, err = memory.Recall(ctx, files, input.Text, maxBytes); err != nil {
		h.logger.Warn("could not read the memory", "error", err)
	}
}

func (h *host) openFiles(ctx context.Context) (ready bool, err error) {
	if len(h.opener.Attachments) > 0 {
		g := h.router.setup
		via, _ := g.Accounts.Get(h.opener.ReplyTo.Account)
		source := attachments.Source{Channel: via.Channel, Transcriber: g.Transcriber, Meter: h.meter, Locale: h.composer().Locale, Logger: h.logger}
		opened := source.Open(ctx, h.agent, h.conversation(), h.opener)
		h.opener.Input = opened.Input
		h.notices = h.router.composer.Compose(delivery.Draft{To: h.opener.ReplyTo, From: h.agent.Identity(), Text: strings.Join(opened.Problems, "\n")})
		if opened.Empty {
			return false, h.drop(ctx, "unreadable")
		}
	}
	if len(h.opener.Uploads) > 0 {
		h.opener.Input = attachments.Uploaded(ctx, h.agent, h.conversation(), h.opener)
	}
	if len(h.opener.Attachments)+len(h.opener.Uploads) > 0 {
		h.opener.Input.Private = true
		if h.opener.Input.Speaker.Rank < scope.Admin && !h.agent.Scope().SharesWorkspace() {
			if err := h.lapseStanding(ctx); err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

// addContext gives an input what its room has said since the one before it.
func (h *host) addContext(tx Tx, item *state.Item) error {
	after := h.record.Heard
	for id, heard := range h.heard {
		if id < item.Input.ID {
			after = max(after, heard)
		}
	}
	if h.heard == nil {
		h.heard = map[session.InputID]state.LineID{}
	}
	h.heard[item.Input.ID] = item.Room.Line
	return history.AddContext(tx, h.agent, item, after)
}

// drop removes the input without a turn.
func (h *host) drop(ctx context.Context, ending string) error {
	return h.update(ctx, func(c Change) error {
		c.Post(h.notices...)
		if err := c.Inbox().Move(h.record.ID, h.opener.Input.ID, session.Waiting, session.Waiting); err != nil {
			return err
		}
		return errors.Join(c.Inbox().Remove(h.opener.Input.ID), c.Receipts().SetEnding(h.opener.Receipt, ending))
	})
}

// fetchThread is worth trying, but the question is answered without it too.
func (h *host) fetchThread(ctx context.Context) {
	place := h.opener.ReplyTo.Place
	account, _ := h.router.setup.Accounts.Get(place.Account)
	historian, ok := account.Channel.(channels.Historian)
	if !ok {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, threadTimeout)
	defer cancel()
	earlier, err := historian.Earlier(ctx, place, h.opener.ThreadBefore, h.agent.GroupChat.HistoryLimit)
	if err == nil && len(earlier) > 0 {
		err = txn.View(ctx, h.router.db, func(tx Tx) error { return history.AddThread(tx, h.router.gate, h.agent, &h.opener, earlier) })
	}
	if err != nil {
		h.logger.Warn("could not fetch a thread's earlier messages", "account", place.Account.String(), "error", err)
	}
}

const (
	// configLag is how far a node's config may be behind that of the node which stored a message.
	configLag = 30 * time.Second
	lookAgain = time.Second
)

// agentAppears waits for an agent that a node of a cluster only seems to lack: the config that has it
// is on its way there, or a custom agent's definition could not be read over one connection.
func (h *host) agentAppears(ctx context.Context) bool {
	cluster := h.router.setup.Cluster
	warn := sync.OnceFunc(func() {
		h.logger.Warn("a message waits for an agent that this node does not have", "agent", h.record.Agent)
	})
	for began := time.Now(); cluster != nil && time.Since(began) < configLag; {
		if !txn.Sleep(ctx, lookAgain) {
			return false
		}
		if _, known := h.owner.current.Load().setup.Agents.Load(h.record.Agent); known || cluster.Alone(ctx) {
			return known
		}
		warn()
	}
	return false
}

// stranded reports whether an item came through an account that has left the config.
func (h *host) stranded(item state.Item) bool {
	_, known := h.router.setup.Accounts.Get(item.ReplyTo.Account)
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
func (h *host) abandon(c Change) error {
	var notices []state.Outgoing
	for _, item := range h.items {
		if err := errors.Join(c.Inbox().Remove(item.Input.ID), c.Receipts().SetEnding(item.Receipt, "no-agent")); err != nil {
			return err
		}
		if !item.Unattended && item.Input.Kind != session.Inject {
			notices = append(notices, h.router.composer.Compose(delivery.Draft{To: item.ReplyTo, Text: h.router.composer.For(item.Sender).Text(phrases.AgentUnavailable)})...)
		}
	}
	if err := sessions.CloseApprovals(c, func(a state.Approval) bool { return a.Session == h.record.ID }); err != nil {
		return err
	}
	notices, err := delivery.EndPreview(c, h.record.ID, notices)
	c.Post(notices...)
	return err
}

// setAside ends a turn that cannot even be logged as failed, so that it holds no worker and its
// session's next message gets its chance.
func (h *host) setAside(ctx context.Context, id session.ID, failure error) (more bool, err error) {
	h.router.setup.Logger.Error("a turn is set aside, since it fails each time", "session", id, "turn", h.opener.Input.ID, "error", failure)
	if h.opener.Input.ID == 0 {
		return false, nil
	}
	err = h.update(ctx, func(c Change) error {
		if err := errors.Join(c.Inbox().Release(id), c.Inbox().Remove(h.opener.Input.ID), c.Receipts().SetEnding(h.opener.Receipt, string(session.Broken))); err != nil {
			return err
		} else if h.opener.Unattended {
			return h.router.jobs.Finish(c, h.opener, session.Answer{Reason: session.Broken})
		} else if h.opener.ReportsTo != nil {
			return h.reportBack(c, session.Answer{Reason: session.Broken})
		}
		notice := h.router.composer.Compose(delivery.Draft{To: h.opener.ReplyTo, Text: h.composer().Text(phrases.Broken)})
		notice, err := delivery.EndPreview(c, id, notice)
		c.Post(notice...)
		return err
	})
	if err != nil && !txn.IsUnavailable(err) && ctx.Err() == nil {
		h.logger.Error("could not set a turn aside", "error", err)
		return false, nil
	}
	return true, err
}
