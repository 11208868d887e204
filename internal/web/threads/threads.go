package threads

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"parley/internal/custom"
	"parley/internal/threads"
	"parley/internal/web/route"
	"parley/scope"
)

var threadID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`) })

// metadata is the client's own, and is kept as it came.
type metadata = map[string]json.RawMessage

type threadBody struct {
	ThreadID    string         `json:"thread_id"`
	Status      threads.Status `json:"status"`
	CreatedAt   time.Time      `json:"created_at"`
	UpdatedAt   time.Time      `json:"updated_at"`
	Metadata    metadata       `json:"metadata"`
	Title       string         `json:"title"`
	AssistantID string         `json:"assistant_id"`
	SessionID   string         `json:"session_id"`
	Channel     string         `json:"channel"`
	ReadOnly    bool           `json:"read_only"`
	Mode        scope.Mode     `json:"mode"`

	AwaitsAnswer       bool        `json:"awaits_answer,omitempty"`
	Excerpt            string      `json:"excerpt,omitempty"`
	Values             *valuesBody `json:"values,omitempty"`
	ParentThreadID     string      `json:"parent_thread_id,omitempty"`
	ParentCheckpointID string      `json:"parent_checkpoint_id,omitempty"`
}

func newThreadBody(s threads.Summary) threadBody {
	if s.Metadata == nil {
		s.Metadata = metadata{}
	}
	return threadBody{
		ThreadID: s.ID, Status: s.Status, CreatedAt: stamp(s.Created), UpdatedAt: stamp(s.Session.Updated), Metadata: s.Metadata,
		Title: s.Title, AssistantID: assistant(s), SessionID: string(s.Session.ID),
		Channel: cmp.Or(string(s.Session.Place.Account.Platform), "schedule"), ReadOnly: s.User == "", Mode: cmp.Or(s.NextMode, scope.AgentMode),
		AwaitsAnswer: s.AwaitsAnswer(), Excerpt: s.Excerpt, ParentThreadID: s.Source,
	}
}

// assistant spells a user's own agent by the name that they gave it.
func assistant(s threads.Summary) string {
	return strings.TrimPrefix(s.Session.Agent, custom.ID(s.User, ""))
}

func stamp(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

// bodies never returns nil, which would be null in JSON.
func bodies[From, Body any](all []From, convert func(From) Body) []Body {
	converted := make([]Body, len(all))
	for i, one := range all {
		converted[i] = convert(one)
	}
	return converted
}

type settingsRequest struct {
	Metadata metadata   `json:"metadata"`
	Mode     scope.Mode `json:"mode"`
}

func (s settingsRequest) check() error { return oneOf("mode", s.Mode, s.Mode.Choices()...) }

func create(c *call) error {
	var request struct {
		settingsRequest
		ThreadID    *string `json:"thread_id"`
		AssistantID string  `json:"assistant_id"`
		IfExists    string  `json:"if_exists"`
	}
	if err := route.Decode(c.r, &request); err != nil {
		return err
	}
	if err := cmp.Or(request.check(), oneOf("if_exists", request.IfExists, "do_nothing", "raise")); err != nil {
		return err
	}
	created, err := c.create(request.ThreadID, request.AssistantID, threads.Settings(request.settingsRequest))
	if err != nil {
		return err
	} else if !created && request.IfExists == "raise" {
		return route.Error(http.StatusConflict, "the thread %s exists", c.id)
	}
	return get(c)
}

// create makes the thread the call's. A nil id is made up.
func (c *call) create(id *string, assistant string, settings threads.Settings) (created bool, err error) {
	if id != nil && !threadID().MatchString(*id) {
		return false, invalid("thread_id must be 1 to 64 letters, digits, hyphens and underscores")
	}
	agent, err := c.agent(assistant)
	if err == nil {
		c.id, created, err = c.service.Create(c.ctx, c.user, *cmp.Or(id, new(string)), agent, settings)
	}
	return created, err
}

func get(c *call) error {
	snapshot, err := c.service.Get(c.ctx, c.user, c.id)
	if err != nil {
		return err
	}
	body := newThreadBody(snapshot.Summary)
	body.Values = new(c.values(snapshot))
	return route.Respond(c.w, http.StatusOK, body)
}

func search(c *call) error {
	const mostThreads = 1000
	request := struct {
		Metadata metadata       `json:"metadata"`
		Status   threads.Status `json:"status"`
		Limit    int            `json:"limit"`
		Offset   int            `json:"offset"`
		Text     string         `json:"query"`
	}{Limit: 100}
	if err := route.Decode(c.r, &request); err != nil {
		return err
	}
	if err := cmp.Or(oneOf("status", request.Status, "idle", "busy", "interrupted", "error"),
		between("limit", request.Limit, 1, mostThreads), between("offset", request.Offset, 0, math.MaxInt32)); err != nil {
		return err
	}
	found, err := c.service.Search(c.ctx, c.user, threads.Query(request))
	if err != nil {
		return err
	}
	return route.Respond(c.w, http.StatusOK, bodies(found, newThreadBody))
}

func change(c *call) error {
	var request settingsRequest
	if err := route.Decode(c.r, &request); err != nil {
		return err
	}
	if err := request.check(); err != nil {
		return err
	}
	if err := c.service.Change(c.ctx, c.user, c.id, threads.Settings(request)); err != nil {
		return err
	}
	return get(c)
}

func remove(c *call) error {
	keepFiles, err := c.flag("keep_files")
	if err != nil {
		return err
	}
	deleted, err := c.service.Delete(c.ctx, c.user, c.id, keepFiles)
	if err != nil {
		return err
	}
	return route.Respond(c.w, http.StatusOK, newThreadBody(deleted))
}

func branch(c *call) error {
	var request struct {
		CheckpointID string  `json:"checkpoint_id"`
		MessageID    string  `json:"message_id"`
		Seq          int64   `json:"seq"`
		Title        *string `json:"title"`
	}
	if err := route.Decode(c.r, &request); err != nil {
		return err
	}
	var settings threads.Settings
	if request.Title != nil {
		settings = threads.Titled(*request.Title)
	}
	at := threads.Point{Checkpoint: request.CheckpointID, Message: request.MessageID, Seq: request.Seq}
	id, checkpoint, err := c.service.Branch(c.ctx, c.user, c.id, at, settings)
	if err != nil {
		return err
	}
	snapshot, err := c.service.Get(c.ctx, c.user, id)
	if err != nil {
		return err
	}
	body := newThreadBody(snapshot.Summary)
	body.ParentCheckpointID = checkpoint
	return route.Respond(c.w, http.StatusOK, body)
}
