package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxMessageBytes bounds what a server sends in one piece.
const maxMessageBytes = 32 << 20

// Launcher starts a command from its Args. The command and all that it starts must end when cut is
// called, and when this process dies. It keeps the hidden paths from it where it can.
type Launcher func(cmd *exec.Cmd, hidden []string) (cut func(), err error)

// inherited is all that a server gets of this process's environment. Without them npx, uvx and
// docker find neither their programs nor their caches.
var inherited = []string{"HOME", "PATH"}

func environment(configured map[string]string) []string {
	values := map[string]string{}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			values[name] = value
		}
	}
	maps.Copy(values, configured)
	env := []string{} // nil would pass on everything
	for _, name := range slices.Sorted(maps.Keys(values)) {
		env = append(env, name+"="+values[name])
	}
	return env
}

// localTransport returns the way to a server that runs as a child process. Each connection starts one.
func localTransport(settings Settings, launch Launcher, logger *slog.Logger) sdk.Transport {
	return program{settings, launch, logger.With("server", settings.Name)}
}

type program struct {
	settings Settings
	launch   Launcher
	logger   *slog.Logger
}

func (p program) Connect(ctx context.Context) (sdk.Connection, error) {
	if p.settings.Dir != "" && p.settings.MakeDir {
		if err := os.MkdirAll(p.settings.Dir, 0o700); err != nil {
			return nil, err
		}
	}
	child := &process{processLog: newProcessLog(p.logger, p.settings.masker().Replace)}
	child.cmd = &exec.Cmd{
		Args: append([]string{p.settings.Command}, p.settings.Args...), Env: environment(p.settings.Env), Dir: p.settings.Dir,
		Stderr: child.processLog, WaitDelay: time.Second,
	}
	var inErr, outErr, err error
	child.input, inErr = child.cmd.StdinPipe()
	child.output, outErr = child.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if child.cut, err = p.launch(child.cmd, p.settings.Hidden); err != nil {
		return nil, err
	}
	child.lines = bufio.NewScanner(child.output)
	child.lines.Buffer(nil, maxMessageBytes)
	// A server that has stopped reading would hold up a write, and with it the session's Close.
	child.forget = context.AfterFunc(ctx, child.hangUp)
	return (&sdk.IOTransport{Reader: child, Writer: child, MaxLineLength: -1}).Connect(ctx)
}

// process is a running server, as the stream of its messages.
type process struct {
	cmd        *exec.Cmd
	cut        func()
	forget     func() bool
	input      io.WriteCloser
	output     io.ReadCloser
	lines      *bufio.Scanner
	unread     bytes.Buffer
	processLog *processLog

	ending sync.Once
	exit   error
}

// Read passes over what is no message, since many servers print a banner among them.
func (p *process) Read(into []byte) (int, error) {
	for p.unread.Len() == 0 {
		if !p.lines.Scan() {
			if errors.Is(p.lines.Err(), bufio.ErrTooLong) {
				return 0, fmt.Errorf("it sent a message of more than %d MiB", maxMessageBytes>>20)
			}
			return 0, p.end()
		}
		line := bytes.TrimSpace(p.lines.Bytes())
		if bytes.Contains(line, []byte(`"jsonrpc"`)) && json.Valid(line) {
			p.unread.Write(line)
			p.unread.WriteByte('\n')
		} else {
			p.processLog.logLine(line)
		}
	}
	return p.unread.Read(into)
}

func (p *process) Write(message []byte) (int, error) {
	n, err := p.input.Write(message)
	if err != nil {
		return n, p.end()
	}
	return n, nil
}

func (p *process) Close() error {
	p.forget()
	_ = p.end() // it has ended as it was told to
	return nil
}

func (p *process) hangUp() {
	_ = p.input.Close()
	p.cut()
}

// end waits until the process and all of its own are gone, and says how it ended.
func (p *process) end() error {
	p.ending.Do(func() {
		p.hangUp()
		_ = p.cmd.Wait() // the state says it all
		p.exit = fmt.Errorf("its process ended (%s)%s", p.cmd.ProcessState, p.processLog.tail())
	})
	return p.exit
}
