package router

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"parley/agents"
	"parley/agents/llm"
	"parley/agents/router/delivery"
	"parley/agents/router/helpdesk"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/agents/tools"
	"parley/channels"
)

// A file waits in the outbox whole, so both are bounded.
const (
	maxSentBytes    = 50 << 20
	maxFilesPerTurn = 10
)

type sendFileArguments struct {
	Path string `json:"path"`
}

var sendFile = sync.OnceValue(func() tools.Declaration[sendFileArguments] {
	return tools.Declare[sendFileArguments](tools.Definition{Name: "send_file", Group: tools.GroupWrite, Description: "Post a file or picture in this chat."})
})

// tools returns those that reach into the chat. A sub-agent has none.
func (h *host) tools() []tools.Tool {
	account, _ := h.router.setup.Accounts.Get(h.opener.ReplyTo.Account)
	if _, hasFiles := account.Channel.(channels.Downloader); !hasFiles {
		return nil
	}
	limit, sent := min(cmp.Or(account.Channel.Limits().MaxUpload, maxSentBytes), maxSentBytes), 0
	return []tools.Tool{sendFile().Bind(func(ctx context.Context, env tools.Env, args sendFileArguments) (string, error) {
		if sent >= maxFilesPerTurn {
			return "", fmt.Errorf("one turn may send %d files", maxFilesPerTurn)
		}
		content, err := readFile(ctx, env, args.Path, limit)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(h.router.setup.Secrets, func(secret string) bool { return bytes.Contains(content, []byte(secret)) }) {
			return "", errors.New("the file holds one of the gateway's own tokens or keys, so it cannot be posted")
		}
		sent++
		message := delivery.Blank(h.opener.ReplyTo, h.agent.Identity())
		message.Answers = h.opener.Receipt
		message.File = &channels.File{Name: path.Base(args.Path), Content: content}
		return "The file is on its way.", h.update(ctx, func(c Change) error {
			c.Post(message)
			return nil
		})
	})}
}

func readFile(ctx context.Context, env tools.Env, name string, limit int64) ([]byte, error) {
	file, err := env.Files.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	switch err = errors.Join(err, file.Close()); {
	case err != nil:
		return nil, err
	case len(content) == 0:
		return nil, errors.New("the file is empty, and a chat takes no empty file")
	case int64(len(content)) > limit:
		return nil, fmt.Errorf("the file is too large: this chat takes up to %d MB", limit/1e6)
	default:
		return content, nil
	}
}

// Spawn implements [agents.Host].
func (h *host) Spawn(ctx context.Context, agentID string, input session.Input) (*agents.Agent, agents.Session, func(), error) {
	agent, known := h.router.setup.Agents.Load(agentID)
	if !known || agent.Owner != "" && agentID != h.record.Agent { // allowAgents: "*" does not reach users' own
		return nil, agents.Session{}, nil, errors.New("there is no such agent")
	}
	child := &host{owner: h.owner, router: h.router, logger: h.logger, agent: agent, record: h.record}
	child.record.ID, child.record.Agent, child.record.Parent, child.record.Created = session.NewID(), agentID, h.record.ID, time.Now()
	child.opener = state.Item{Session: child.record.ID, Input: input, Sender: h.opener.Sender, Unattended: h.opener.Unattended}
	if err := h.update(ctx, func(tx Change) error {
		if err := tx.Sessions().Add(child.record); err != nil {
			return err
		}
		if err := tx.Inbox().Add(child.opener); err != nil {
			return err
		}
		items, err := tx.Inbox().Of(child.record.ID)
		if err == nil {
			child.opener = items[0]
		}
		return err
	}); err != nil {
		return nil, agents.Session{}, nil, err
	}
	var err error
	if child.reference, err = helpdesk.OpenIn(ctx, h.router.db, agent); err != nil {
		return nil, agents.Session{}, nil, err
	}
	child.open()
	return agent.Agent, child.session(), func() {
		if child.close(); !child.ended {
			_ = h.wake(h.owner.lifetime, child.record.ID) // which ends its turn in the log; at worst it stays open
		}
	}, nil
}

// wakeOrphans ends the turns of the sub-agents that were cut off with this one, which no queue knows of.
func (h *host) wakeOrphans(ctx context.Context) error {
	var orphans []session.ID
	if err := txn.View(ctx, h.router.db, func(tx Tx) error {
		children, err := tx.Sessions().List(state.SessionFilter{Folder: h.record.Folder, Parent: h.record.ID})
		for i := 0; i < len(children) && err == nil; i++ {
			var items []state.Item
			if items, err = tx.Inbox().Of(children[i].ID); len(items) > 0 {
				orphans = append(orphans, children[i].ID)
			}
		}
		return err
	}); err != nil || len(orphans) == 0 {
		return err
	}
	return h.wake(ctx, orphans...)
}

func (h *host) wake(ctx context.Context, ids ...session.ID) error {
	return h.update(ctx, func(c Change) error {
		for _, id := range ids {
			c.Wake(id, h.opener.Input.Speaker.Rank)
		}
		return nil
	})
}

// ownMachines returns the opener's connectors, if they are present in their own DM or console. So no
// room, job or hook gets any, nor a sub-agent, whose host is not loaded.
func (h *host) ownMachines(tx txn.Tx) (own []setup.Connector, err error) {
	connectors := h.router.setup.Connectors
	if connectors == nil || h.opener.Sender == nil || h.opener.Unattended || !h.opener.ReplyTo.Direct {
		return nil, nil
	}
	paired, err := connectors.Of(tx, h.opener.Input.Speaker.ID)
	for _, connector := range paired {
		if connector.Source != nil && !slices.ContainsFunc(own, func(m setup.Connector) bool { return m.Name == connector.Name }) {
			own = append(own, connector)
		}
	}
	return own, err
}

// machineFor returns the id of the connector that a call would go to, or "".
func (h *host) machineFor(call llm.ToolCall) string {
	for _, machine := range h.machines {
		if strings.HasPrefix(call.Name, machine.Source.Prefix()) {
			return machine.ID
		}
	}
	return ""
}
