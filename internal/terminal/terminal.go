// Package terminal is the channel of "parley chat": a DM with whoever sits at the terminal.
package terminal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"

	"parley/channels"
)

// The terminal's platform, and the id of its one user.
const (
	Platform channels.Platform = "terminal"
	UserID   string            = "local"
)

const maxMessageBytes = 1 << 20

var errTooLong = errors.New("the message is over 1 MiB")

// Channel reads messages from In and writes replies to Out.
type Channel struct {
	In  io.Reader
	Out io.Writer
	// Interactive prompts for each line. Otherwise all of In is one message.
	Interactive bool
}

// Place returns the terminal's one chat.
func (c Channel) Place() channels.Place {
	return channels.Place{Account: c.Account(), Chat: UserID, Direct: true}
}

// Account implements [channels.Channel].
func (Channel) Account() channels.Account {
	return channels.Account{Platform: Platform, ID: channels.DefaultAccount}
}

// Limits implements [channels.Channel].
func (Channel) Limits() channels.Limits {
	return channels.Limits{Markup: channels.Markdown, Transient: true}
}

// Listen returns at the end of the input.
func (c Channel) Listen(ctx context.Context, receiver channels.Receiver) error {
	if !c.Interactive {
		return c.listenOnce(ctx, receiver)
	}
	lines := bufio.NewScanner(c.In)
	lines.Buffer(nil, maxMessageBytes)
	for id := 1; ; id++ {
		if _, err := io.WriteString(c.Out, "> "); err != nil {
			return err
		}
		if !lines.Scan() {
			_, err := io.WriteString(c.Out, "\n")
			return errors.Join(lines.Err(), err)
		}
		if text := strings.TrimSpace(lines.Text()); text != "" {
			if err := receiver.Handle(ctx, c.message(id, text)); err != nil {
				return err
			}
		}
	}
}

func (c Channel) listenOnce(ctx context.Context, receiver channels.Receiver) error {
	input, err := io.ReadAll(io.LimitReader(c.In, maxMessageBytes+1))
	text := strings.TrimSpace(strings.TrimPrefix(string(input), "\uFEFF"))
	switch {
	case err != nil:
		return err
	case len(input) > maxMessageBytes:
		return errTooLong
	case text == "":
		return errors.New("the input is empty: pipe a message in, or run this in a terminal")
	default:
		return receiver.Handle(ctx, c.message(1, text))
	}
}

func (c Channel) message(id int, text string) channels.Message {
	return channels.Message{
		ID: strconv.Itoa(id), Place: c.Place(), Sender: channels.Sender{ID: UserID, Name: "operator"},
		Text: text, Command: channels.ParseCommand(text), Time: time.Now(),
	}
}

// Send implements [channels.Channel].
func (c Channel) Send(_ context.Context, reply channels.Reply) (string, error) {
	text := reply.Chunk.Text
	if reply.File != nil {
		text = save(*reply.File)
	}
	if _, err := fmt.Fprintln(c.Out, Printable(text)); err != nil {
		return "", &channels.SendError{Refusal: channels.Rejected, Err: err}
	}
	return "", nil
}

// save puts a file in a private temporary folder, and says what became of it.
func save(file channels.File) string {
	folder, err := os.MkdirTemp("", "parley-")
	path := filepath.Join(folder, filepath.Base(file.Name))
	if err == nil {
		err = os.WriteFile(path, file.Content, 0o600)
	}
	if err != nil {
		return fmt.Sprintf("[%s could not be saved: %v]", file.Name, err)
	}
	return "[saved as " + path + "]"
}

// Typing implements [channels.Channel].
func (Channel) Typing(context.Context, channels.Address) error { return nil }

// Printable drops the control characters by which someone else's text could command a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
