package threads

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"parley/agents/session"
	"parley/internal/threads"
	"parley/internal/web/route"
)

type runBody struct {
	RunID       string            `json:"run_id"`
	ThreadID    string            `json:"thread_id"`
	AssistantID string            `json:"assistant_id"`
	Status      threads.RunStatus `json:"status"`
	CreatedAt   time.Time         `json:"created_at"`
	UpdatedAt   time.Time         `json:"updated_at"`
}

func newRunBody(thread threads.Summary, run threads.Run) runBody {
	return runBody{
		RunID: name(run.ID), ThreadID: thread.ID, AssistantID: assistant(thread), Status: run.Status,
		CreatedAt: stamp(run.Created), UpdatedAt: stamp(run.Updated),
	}
}

// following is a call together with the run that it has started or joined.
type following struct {
	*call
	feed  *threads.Feed
	run   threads.Run
	modes names
	// joined says that the client has, or can get, what was logged before it came.
	joined bool
}

// starting returns the handler that starts a run, and then answers in the given way.
func starting(answer func(*following) error) func(*call) error {
	return func(c *call) error {
		var request runRequest
		if err := route.Decode(c.r, &request); err != nil {
			return err
		}
		input, err := c.prepare(request)
		if err != nil {
			return err
		}
		return c.start(input, func(f *following) error {
			f.modes = request.StreamMode
			err := answer(f)
			if request.OnDisconnect == "cancel" && c.ctx.Err() != nil {
				_ = c.service.Cancel(context.WithoutCancel(c.ctx), c.user, c.id, f.run.ID) // it may have ended, and nobody is left to tell
			}
			return err
		})
	}
}

func (c *call) prepare(request runRequest) (input threads.Request, err error) {
	if err := request.check(); err != nil {
		return input, err
	}
	input = threads.Request{
		Kind: session.Followup, Text: request.text(), Strategy: cmp.Or(request.Strategy, threads.Reject),
		Checkpoint: cmp.Or(request.CheckpointID, string(request.Checkpoint)), Uploads: request.Uploads,
	}
	if request.IfNotExists == "create" {
		_, err = c.create(&c.id, request.assistant(), threads.Settings{})
	}
	if err == nil && request.assistant() != "" {
		input.AgentID, err = c.agent(request.assistant())
	}
	return input, err
}

func (c *call) start(input threads.Request, answer func(*following) error) error {
	input.Key = c.key()
	run, feed, err := c.service.Start(c.ctx, c.user, c.id, input)
	if err != nil {
		return err
	}
	defer feed.Close()
	c.w.Header().Set("Content-Location", "/api/threads/"+c.id+"/runs/"+name(run.ID))
	return answer(&following{call: c, feed: feed, run: run})
}

// joining returns the handler that finds the path's run, and then answers in the given way.
func joining(answer func(*following) error) func(*call) error {
	return func(c *call) error {
		feed, err := c.service.Follow(c.ctx, c.user, c.id)
		if err != nil {
			return err
		}
		defer feed.Close()
		snapshot, err := c.service.Get(c.ctx, c.user, c.id)
		if err != nil {
			return err
		}
		id, _ := strconv.ParseInt(c.r.PathValue("run_id"), 10, 64) // no run has the id 0
		run, found := snapshot.Run(session.InputID(id))
		if !found {
			return threads.ErrNoRun
		}
		return answer(&following{call: c, feed: feed, run: run, joined: true, modes: queryNames(c.r.URL.Query()["stream_mode"])})
	}
}

// next takes in what has happened since it was last called.
func (f *following) next() (updates []threads.Update, reread bool, err error) {
	if updates, reread, err = f.feed.Next(f.ctx); reread && err == nil {
		f.run, _ = f.feed.Run(f.run.ID)
	}
	return updates, reread, err
}

// wait returns once the run has ended or needs an approval.
func (f *following) wait() error {
	for {
		if _, _, err := f.next(); err != nil || !f.run.Active() {
			return err
		}
	}
}

func describeRun(f *following) error {
	return route.Respond(f.w, http.StatusOK, newRunBody(f.feed.Summary, f.run))
}

func waitForRun(f *following) error {
	if err := f.wait(); err != nil {
		return err
	}
	values := f.values(f.feed.Snapshot)
	if f.run.Status == threads.RunFailed {
		values.Error = &errorBody{Error: f.run.Reason, Message: f.run.Failure}
	}
	return route.Respond(f.w, http.StatusOK, values)
}

func cancelRun(f *following) error {
	wait, err := f.flag("wait")
	if err = cmp.Or(err, oneOf("action", f.r.URL.Query().Get("action"), "interrupt")); err != nil {
		return err
	}
	if err := f.service.Cancel(f.ctx, f.user, f.id, f.run.ID); err != nil {
		return err
	}
	if !wait {
		f.w.WriteHeader(http.StatusAccepted)
	} else if err = f.wait(); err == nil {
		f.w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func listRuns(c *call) error {
	query := c.r.URL.Query()
	limit, limitErr := number("limit", query.Get("limit"), 10)
	offset, offsetErr := number("offset", query.Get("offset"), 0)
	snapshot, err := c.service.Get(c.ctx, c.user, c.id)
	if err = cmp.Or(limitErr, offsetErr, err); err != nil {
		return err
	}
	status := threads.RunStatus(query.Get("status"))
	runs := slices.DeleteFunc(snapshot.Runs(), func(run threads.Run) bool { return status != "" && run.Status != status })
	slices.Reverse(runs)
	runs = runs[min(offset, len(runs)):]
	return route.Respond(c.w, http.StatusOK, bodies(runs[:min(limit, len(runs))], func(run threads.Run) runBody { return newRunBody(snapshot.Summary, run) }))
}

func confirmPlan(c *call) error {
	return c.start(threads.Request{Kind: session.Followup, Strategy: threads.Reject, ConfirmsPlan: true}, describeRun)
}

func retry(c *call) error {
	return c.start(threads.Request{Kind: session.Followup, Strategy: threads.Reject, Retries: true}, describeRun)
}

type replyBody struct {
	Text   string `json:"text"`
	Thread string `json:"thread_id,omitempty"`
}

func command(c *call) error {
	var request struct {
		Text    string   `json:"text"`
		Uploads []string `json:"uploads"`
	}
	if err := route.Decode(c.r, &request); err != nil {
		return err
	}
	reply, err := c.service.Command(c.ctx, c.user, c.id, threads.Request{Text: strings.TrimSpace(request.Text), Uploads: request.Uploads, Key: c.key()})
	if err != nil {
		return err
	}
	return route.Respond(c.w, http.StatusOK, replyBody(reply))
}

func addToInbox(c *call) error {
	var request struct {
		Kind session.Kind `json:"kind"`
		Text string       `json:"text"`
	}
	if err := route.Decode(c.r, &request); err != nil {
		return err
	}
	if err := oneOf("kind", cmp.Or(request.Kind, "missing"), "followup", "steer", "inject"); err != nil {
		return err
	}
	return c.start(threads.Request{Kind: request.Kind, Text: strings.TrimSpace(request.Text), Strategy: threads.Enqueue}, func(f *following) error {
		if request.Kind == session.Inject {
			f.w.Header().Del("Content-Location")
			f.run.ID = 0 // it is no run
		}
		return route.Respond(f.w, http.StatusAccepted, newRunBody(f.feed.Summary, f.run))
	})
}

type compactionBody struct {
	ThreadID     string `json:"thread_id"`
	Compacted    bool   `json:"compacted"`
	Reason       string `json:"reason,omitempty"`
	CheckpointID string `json:"checkpoint_id"`
}

func compact(c *call) error {
	return c.start(threads.Request{Kind: session.Compact, Strategy: threads.Reject}, func(f *following) error {
		if err := f.wait(); err != nil {
			return err
		}
		log := f.feed.Log
		body := compactionBody{ThreadID: c.id, CheckpointID: log.Checkpoint(), Compacted: log.Compacted(f.run.ID)}
		if !body.Compacted {
			body.Reason = cmp.Or(f.run.Failure, "nothing was summarized")
		}
		return route.Respond(c.w, http.StatusOK, body)
	})
}
