package threads

import (
	"cmp"
	"errors"
	"time"

	"parley/agents"
	"parley/agents/session"
	"parley/internal/threads"
	"parley/internal/web/route"
)

type liveEvent struct {
	Type agents.LiveType `json:"type"`
	Time time.Time       `json:"time"`
	Data liveData        `json:"data"`
}

type liveData struct {
	Status    agents.Status `json:"status,omitempty"`
	MessageID string        `json:"message_id,omitempty"`
	Text      string        `json:"text,omitempty"`
	Replace   bool          `json:"replace,omitempty"`
}

func streamEvents(c *call) error {
	after, err := number("Last-Event-ID", cmp.Or(c.r.Header.Get("Last-Event-ID"), c.r.URL.Query().Get("after")), 0)
	if err != nil {
		return err
	}
	feed, err := c.service.Follow(c.ctx, c.user, c.id)
	if err != nil {
		return err
	}
	defer feed.Close()
	out := route.NewStream(c.w)
	for {
		updates, reread, err := feed.Next(c.ctx)
		switch {
		case errors.Is(err, threads.ErrRewound), err == nil && after > len(feed.Log):
			// The id 0 has a client that reconnects by itself read the new log from its start.
			_ = out.Send("0", "thread/rewound", liveEvent{Type: "thread/rewound", Time: stamp(time.Now())}) // it ends either way
			return nil
		case errors.Is(err, threads.ErrNoThread), c.ctx.Err() != nil:
			return nil
		case err != nil:
			c.gateway.Logger.Error("a thread's events broke off", "thread", c.id, "error", err)
			return nil
		case reread && len(updates) == 0 && out.Ping() != nil:
			return nil
		}
		for _, update := range updates {
			if c.sendEvent(out, update, int64(after)) != nil {
				return nil // the client has left
			}
		}
	}
}

func (c *call) sendEvent(out *route.Stream, update threads.Update, after int64) error {
	event := liveEvent{Time: stamp(time.Now())}
	switch {
	case update.Delta != nil:
		event.Type, event.Data = agents.TextDelta, liveData{MessageID: name(update.Delta.Message), Text: update.Delta.Text, Replace: update.Delta.Replace}
	case update.Live != nil:
		event.Type, event.Data = update.Live.Type, liveData{Status: update.Live.Status, Text: update.Live.Text}
	case update.Logged.Seq > after:
		return out.Send(name(update.Logged.Seq), update.Logged.Type(), c.shown(*update.Logged))
	default:
		return nil
	}
	return out.Send("", string(event.Type), event)
}

// shown takes out the model's internal text, and for all but the operator the agent's instructions.
func (c *call) shown(event session.Event) session.Event {
	switch data := event.Data.(type) {
	case session.AssistantMessage:
		data.Text, _ = session.Visible(data.Text)
		data.Reasoning = nil
		event.Data = data
	case session.RequestHeader:
		if !c.user.Operator {
			event.Data = session.RequestHeader{Thinking: data.Thinking, Rank: data.Rank}
		}
	}
	return event
}
