package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

var errCutShort = errors.New("the stream ended before the answer was complete")

// Answer gathers the events of one stream.
type Answer interface {
	// Add takes an event's name and data, which it must not keep, and reports whether that was the last.
	Add(name string, data []byte) (last bool, err error)
	// Finished reports whether the answer is whole though its last event has not come, as some servers send none.
	Finished() bool
}

// EventError is the data of an event that reports an error. [Client.Stream] classifies it.
type EventError string

func (e EventError) Error() string { return string(e) }

// Decode reads an event's data.
func Decode[T any](data []byte) (event T, err error) {
	if err := json.Unmarshal(data, &event); err != nil {
		return event, fmt.Errorf("the stream holds an unreadable event: %w", err)
	}
	return event, nil
}

// Stream posts a request, and gives the server-sent events of its response to answer. Unless ctx has
// ended, its error is an [*llm.Error].
func (c Client) Stream(ctx context.Context, path string, body []byte, answer Answer) error {
	c.request = body
	response, err := c.Post(ctx, path, nil, body)
	if err != nil {
		return c.Failed(ctx, err)
	}
	defer func() { _ = response.Body.Close() }()
	counted := &countedAnswer{Answer: answer}
	if err = readEvents(response.Body, counted); err == nil {
		return nil
	}
	if event, ok := errors.AsType[EventError](err); ok {
		err = c.eventFailure([]byte(event), counted.events <= openingEvents)
	}
	return c.Failed(ctx, err)
}

// openingEvents is how many may come before the model has written anything, an error among them.
const openingEvents = 3

type countedAnswer struct {
	Answer
	events int
}

func (a *countedAnswer) Add(name string, data []byte) (last bool, err error) {
	a.events++
	return a.Answer.Add(name, data)
}

func readEvents(stream io.Reader, answer Answer) error {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxStreamBytes)
	var name string
	var data []byte
	for lines.Scan() {
		switch field, value, _ := bytes.Cut(lines.Bytes(), []byte(":")); {
		case string(field) == "event":
			name = string(bytes.TrimSpace(value))
		case string(field) == "data":
			data = append(append(data, value...), '\n')
		case len(lines.Bytes()) == 0:
			if whole := bytes.TrimSpace(data); len(whole) > 0 {
				if last, err := answer.Add(name, whole); last || err != nil {
					return err
				}
			}
			name, data = "", data[:0]
		}
	}
	if answer.Finished() {
		return nil
	}
	return cmp.Or(lines.Err(), errCutShort)
}
