package threads

import (
	"net/http"
	"time"

	"parley/internal/threads"
	"parley/internal/web/route"
)

type approvalBody struct {
	ID          string    `json:"id"`
	AssistantID string    `json:"assistant_id"`
	SessionID   string    `json:"session_id"`
	RunID       string    `json:"run_id"`
	AskedBy     string    `json:"asked_by"`
	AskedByName string    `json:"asked_by_name"`
	Tool        string    `json:"tool"`
	Subject     string    `json:"subject"`
	ExpiresAt   time.Time `json:"expires_at"`
	// Service is set if the call waits for whoever asked to connect it, and not for a decision.
	Service string `json:"service,omitempty"`
	// Question is set if the call waits for its answer in the chat.
	Question string `json:"question,omitempty"`
}

func newApprovalBody(a threads.Approval) approvalBody {
	body := approvalBody{
		ID: a.ID, AssistantID: a.Agent, SessionID: string(a.Session), RunID: name(a.Turn), AskedBy: a.Item.Input.Speaker.ID,
		AskedByName: a.Item.Input.Speaker.Name, Tool: a.Call.Name, Subject: a.Subject, ExpiresAt: stamp(a.Expires),
	}
	if a.Consent != nil {
		body.Service = a.Consent.Service
	} else if a.Choice != nil {
		body.Question = a.Choice.Question
	}
	return body
}

func listApprovals(c *call) error {
	open, err := c.service.Approvals(c.ctx, c.user)
	if err != nil {
		return err
	}
	return route.Respond(c.w, http.StatusOK, bodies(open, newApprovalBody))
}

func decide(c *call) error {
	var request struct {
		Approved *bool `json:"approved"`
		Always   bool  `json:"always"`
	}
	if err := route.Decode(c.r, &request); err != nil {
		return err
	} else if request.Approved == nil {
		return invalid("approved must be true or false")
	}
	approval, err := c.service.Decide(c.ctx, c.user, c.r.PathValue("approval_id"), *request.Approved, request.Always)
	if err != nil {
		return err
	}
	return route.Respond(c.w, http.StatusOK, newApprovalBody(approval))
}
