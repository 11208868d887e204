package attachments

import (
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"parley/agents/router/internal/phrases"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/scope"
)

// Uploaded is [Open] for files that are in the conversation's uploads already. A run has only its
// answer to say things in, so the model is asked to pass on each problem.
func Uploaded(ctx context.Context, agent setup.Agent, conversation scope.Conversation, item state.Item) session.Input {
	r := newReader(agent, item.Input, "")
	folder, _ := agent.Scope().Folders(conversation)
	var notes []string
	for _, name := range item.Uploads {
		result, saved := r.refuse(phrases.FileNotFetched, name), path.Join(folder, name)
		if content, err := load(ctx, agent.Scope().Files(conversation), saved); err == nil {
			if result, _ = r.read(ctx, file{name: name, content: content}); r.hasTools {
				result = result.savedAs(saved)
			}
		}
		notes = append(notes, result.line(name, "tell them"))
	}
	r.input.Text = strings.Join(append(notes, r.input.Text), "\n")
	return r.input
}

func load(ctx context.Context, files scope.Files, name string) ([]byte, error) {
	saved, err := files.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(saved, maxFileBytes))
	return content, errors.Join(err, saved.Close())
}
