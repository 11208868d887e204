package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"parley/scope"
)

type bashArgs struct {
	Command string `json:"command"`
}

// Bash returns the tool that runs shell commands.
func Bash(runner scope.Runner) Tool {
	definition := Definition{
		Name: "bash",
		Description: "Run a bash command in the workspace. Each call is a new shell with a time limit, and background " +
			"processes end with it. Other folders and the network may be out of reach; use $TMPDIR for scratch files.",
		Group: GroupRuntime, ChangesFiles: true,
	}
	return Define(definition, func(ctx context.Context, env Env, args bashArgs) (string, error) {
		return bash(ctx, runner, env, args.Command)
	})
}

func bash(ctx context.Context, runner scope.Runner, env Env, script string) (string, error) {
	if strings.TrimSpace(script) == "" {
		return "", errors.New("the command is empty")
	}
	if env.Scope == nil {
		return "", errors.New("this turn has no workspace to run a command in")
	}
	var output commandOutput
	exit, err := env.Scope.Run(ctx, runner, env.Conversation, scope.Command{Script: script, Network: env.Network, Output: &output})
	var notes strings.Builder
	for _, note := range exit.Notes {
		notes.WriteString("[" + note + "]\n")
	}
	// How it ended comes first, because of a long result the model gets only the head.
	switch {
	case err != nil:
		return "", err
	case exit.TimedOut:
		return "", fmt.Errorf("the command timed out and was killed, perhaps with its work half done; "+
			"split it into shorter commands. Its output until then:\n%s%s", &notes, &output)
	default:
		return fmt.Sprintf("[Exit status %d]\n%s%s", exit.Status, &notes, &output), nil
	}
}

// keptBytes is how much is kept of each end of a command's output.
const keptBytes = 2 << 20

// commandOutput keeps the head and the tail of what is written to it.
type commandOutput struct {
	head []byte
	// tail is a ring once it is full, and oldest is where it then begins.
	tail    []byte
	oldest  int
	dropped int64
}

func (o *commandOutput) Write(p []byte) (int, error) {
	rest := fill(&o.tail, fill(&o.head, p))
	o.dropped += int64(len(rest))
	for len(rest) > 0 {
		n := copy(o.tail[o.oldest:], rest)
		o.oldest, rest = (o.oldest+n)%keptBytes, rest[n:]
	}
	return len(p), nil
}

// fill appends to part as much of p as it has room for, and returns the rest.
func fill(part *[]byte, p []byte) []byte {
	n := min(len(p), keptBytes-len(*part))
	*part = append(*part, p[:n]...)
	return p[n:]
}

func (o *commandOutput) String() string {
	if len(o.head) == 0 {
		return "[No output.]"
	}
	gap := ""
	if o.dropped > 0 {
		gap = fmt.Sprintf("\n[%d bytes are left out here.]\n", o.dropped)
	}
	return string(o.head) + gap + string(o.tail[o.oldest:]) + string(o.tail[:o.oldest])
}
