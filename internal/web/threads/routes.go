// Package threads serves the thread routes, in the shapes that LangGraph's and DeerFlow's clients know.
package threads

import (
	"context"
	"crypto/sha256"
	_ "embed" // for the OpenAPI document
	"encoding/hex"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"parley/internal/gateway"
	"parley/internal/threads"
	"parley/internal/web/route"
	"parley/scope"
)

// OpenAPI describes the routes.
//
//go:embed openapi.yaml
var OpenAPI []byte

// Routes returns those of threads and approvals.
func Routes(g *gateway.Gateway) []route.Route {
	const (
		thread = "/api/threads/{thread_id}"
		run    = thread + "/runs/{run_id}"
	)
	on := func(method, path string, handle func(*call) error) route.Route {
		return route.Route{Method: method, Path: path, Handle: func(w http.ResponseWriter, r *http.Request, caller route.Caller) error {
			user := threads.User{Name: caller.User, Rank: caller.Rank, Operator: caller.Operator}
			return refusal(handle(&call{w: w, r: r, ctx: r.Context(), gateway: g, service: g.Threads(), user: user, id: r.PathValue("thread_id")}))
		}}
	}
	uploads := on(http.MethodPost, thread+"/uploads", upload)
	uploads.MaxBody = maxUploadBody
	commands := on(http.MethodPost, thread+"/commands", command)
	commands.OperatorOnly = true
	return []route.Route{
		on(http.MethodPost, "/api/threads", create),
		on(http.MethodPost, "/api/threads/search", search),
		on(http.MethodGet, thread, get),
		on(http.MethodPatch, thread, change),
		on(http.MethodDelete, thread, remove),
		on(http.MethodGet, thread+"/state", getState),
		on(http.MethodGet, thread+"/state/{checkpoint_id}", getState),
		on(http.MethodPost, thread+"/history", history),
		on(http.MethodPost, thread+"/branches", branch),
		on(http.MethodGet, thread+"/runs", listRuns),
		on(http.MethodPost, thread+"/runs", starting(describeRun)),
		on(http.MethodPost, thread+"/runs/wait", starting(waitForRun)),
		on(http.MethodPost, thread+"/runs/stream", starting(streamRun)),
		on(http.MethodGet, run, joining(describeRun)),
		on(http.MethodGet, run+"/join", joining(waitForRun)),
		on(http.MethodGet, run+"/stream", joining(streamRun)),
		on(http.MethodPost, run+"/cancel", joining(cancelRun)),
		on(http.MethodPost, thread+"/compact", compact),
		on(http.MethodPost, thread+"/plan/confirm", confirmPlan),
		on(http.MethodPost, thread+"/retry", retry),
		commands,
		on(http.MethodPost, thread+"/inbox", addToInbox),
		on(http.MethodGet, thread+"/events", streamEvents),
		uploads,
		on(http.MethodGet, thread+"/uploads/list", listUploads),
		on(http.MethodGet, thread+"/uploads/files/{path...}", downloadUpload),
		on(http.MethodDelete, thread+"/uploads/{filename}", removeUpload),
		on(http.MethodGet, thread+"/artifacts", listArtifacts),
		on(http.MethodGet, thread+"/artifacts/{path...}", download),
		{Method: http.MethodGet, Path: "/artifacts/{secret}", Open: true, Handle: followLink(g)},
		on(http.MethodGet, "/api/approvals", listApprovals),
		on(http.MethodPost, "/api/approvals/{approval_id}", decide),
	}
}

// call is one request.
type call struct {
	w       http.ResponseWriter
	r       *http.Request
	ctx     context.Context
	gateway *gateway.Gateway
	service *threads.Service
	user    threads.User
	// id is the thread's.
	id string
}

var statuses = map[int][]error{
	http.StatusNotFound:            {threads.ErrNoThread, threads.ErrNoRun, threads.ErrNoCheckpoint, threads.ErrNoApproval, threads.ErrNoFile},
	http.StatusConflict:            {threads.ErrReadOnly, threads.ErrBusy, threads.ErrEnded, threads.ErrNoPlan, threads.ErrNoFailure, threads.ErrNoAgent, threads.ErrRewound},
	http.StatusUnprocessableEntity: {threads.ErrNoInput, threads.ErrTakesNoFiles, threads.ErrMetadata},
	http.StatusTooManyRequests:     {threads.ErrThrottled, threads.ErrInboxFull},
	http.StatusServiceUnavailable:  {scope.ErrDriveDown},
	http.StatusForbidden:           {threads.ErrAdminsOnly, threads.ErrTooMany, threads.ErrStorageFull},
}

func refusal(err error) error {
	if errors.Is(err, context.Canceled) {
		return route.Error(http.StatusServiceUnavailable, "the gateway is stopping") // or else nobody is listening
	}
	for status, known := range statuses {
		if slices.ContainsFunc(known, func(target error) bool { return errors.Is(err, target) }) {
			return route.Error(status, "%v", err)
		}
	}
	return err
}

func invalid(format string, args ...any) error {
	return route.Error(http.StatusUnprocessableEntity, format, args...)
}

// oneOf lets an empty value pass.
func oneOf[Name ~string](field string, value Name, choices ...string) error {
	if value == "" || slices.Contains(choices, string(value)) {
		return nil
	}
	return invalid("%s must be one of %s", field, strings.Join(choices, ", "))
}

func between(field string, value, least, most int) error {
	if value < least || value > most {
		return invalid("%s must be from %d to %d", field, least, most)
	}
	return nil
}

// key returns the request's Idempotency-Key in a form of one length, and of no other route's.
func (c *call) key() string {
	given := c.r.Header.Get("Idempotency-Key")
	if given == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(c.r.Pattern + " " + given))
	return hex.EncodeToString(sum[:12])
}

// flag reads a query parameter. A mistyped one is refused, since it may stand between files and their deletion.
func (c *call) flag(name string) (bool, error) {
	if !c.r.URL.Query().Has(name) {
		return false, nil
	}
	value, err := strconv.ParseBool(c.r.URL.Query().Get(name))
	if err != nil {
		return false, invalid("%s must be true or false", name)
	}
	return value, nil
}

func number(field, text string, otherwise int) (int, error) {
	if text == "" {
		return otherwise, nil
	}
	value, err := strconv.Atoi(text)
	if err != nil || value < 0 {
		return 0, invalid("%s must be a whole number", field)
	}
	return value, nil
}

// agent returns the id of the agent that the caller means.
func (c *call) agent(name string) (string, error) {
	agent, found := c.gateway.AgentFor(c.user.Name, name)
	if !found {
		return "", route.Error(http.StatusNotFound, "there is no agent %q", name)
	}
	return agent.ID(), nil
}
