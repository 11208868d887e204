package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"parley/channels"
	"parley/channels/internal/lanes"
)

// A poll returns no more than this.
const updatesPerPoll = 100

// dispatcher hands the updates of one poll to the handler.
type dispatcher struct {
	reader  reader
	presses *pressAnswerer
	handler channels.Handler
	logger  *slog.Logger
}

// job is one update, and how its handling ended.
type job struct {
	updateID int64
	message  *channels.Message // nil if there is nothing to report
	err      error
}

// dispatch returns the offset that confirms the updates before the first one that was not handled,
// or 0 if there are none.
func (d dispatcher) dispatch(ctx context.Context, updates []json.RawMessage) (offset int64, err error) {
	jobs := make([]job, len(updates))
	for i, raw := range updates {
		jobs[i] = d.prepare(ctx, raw)
	}
	d.handleAll(ctx, jobs)
	for _, job := range jobs {
		if job.err != nil {
			return offset, fmt.Errorf("handling update %d: %w", job.updateID, job.err)
		}
		if job.updateID != 0 {
			offset = job.updateID + 1
		}
	}
	if offset == 0 && len(updates) > 0 {
		// Polling again at once would fetch the same ones, without end.
		return 0, errors.New("telegram getUpdates: no update has an id")
	}
	return offset, nil
}

func (d dispatcher) prepare(ctx context.Context, raw json.RawMessage) job {
	incoming, err := decodeUpdate(raw)
	prepared := job{updateID: incoming.ID}
	switch {
	case incoming.Press != nil && err == nil: // it is checked against its message, so all of that must be read
		d.presses.answer(ctx, incoming.Press.ID)
		prepared.message = d.reader.readPress(incoming.Press)
	case incoming.Edit != nil:
		prepared.message = d.reader.readEdit(incoming.Edit)
	default:
		prepared.message = d.reader.read(incoming.Message, time.Time{})
	}
	if err != nil {
		d.logger.Warn("part of an update cannot be read", "update", incoming.ID, "skipped", prepared.message == nil, "error", err)
	}
	return prepared
}

func (d dispatcher) handleAll(ctx context.Context, jobs []job) {
	if len(jobs) == 1 && jobs[0].message != nil { // as most polls bring, and a new goroutine would first have to grow its stack
		jobs[0].err = d.handler.Handle(ctx, *jobs[0].message)
		return
	}
	// A group that has become a supergroup is still one chat, whose messages must stay in order.
	formerChats := map[string]string{}
	for _, job := range jobs {
		if job.message != nil && job.message.FormerChat != "" {
			formerChats[job.message.Place.Chat] = job.message.FormerChat
		}
	}
	latest := map[string]*job{} // by lane
	chats := lanes.New(updatesPerPoll)
	defer chats.Wait()
	for i := range jobs {
		this := &jobs[i]
		if this.message == nil {
			continue
		}
		lane := cmp.Or(formerChats[this.message.Place.Chat], this.message.Place.Chat)
		previous := latest[lane]
		latest[lane] = this
		if err := chats.Go(ctx, lane, func() { this.err = d.handleAfter(ctx, previous, *this.message) }); err != nil {
			this.err = err
			return
		}
	}
}

// handleAfter holds a message back if the one before it failed, which it would otherwise overtake.
func (d dispatcher) handleAfter(ctx context.Context, previous *job, message channels.Message) error {
	if previous != nil && previous.err != nil {
		return previous.err
	}
	return d.handler.Handle(ctx, message)
}
