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

	"parley/agents/llm"
	"parley/agents/router/delivery"
	"parley/agents/router/setup"
	"parley/agents/router/txn"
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

// tools returns those that reach into the chat.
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

// ownMachines returns the opener's connectors, if they are present in their own DM or console. So no
// room, job or hook gets any, nor a sub-agent.
func (h *host) ownMachines(tx txn.Tx) (own []setup.Connector, err error) {
	connectors := h.router.setup.Connectors
	if connectors == nil || !h.isAttended() || !h.opener.ReplyTo.Direct {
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
