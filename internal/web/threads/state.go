package threads

import (
	"encoding/json"
	"net/http"
	"time"

	"parley/internal/threads"
	"parley/internal/web/route"
)

type stateBody struct {
	Values             valuesBody      `json:"values"`
	CheckpointID       string          `json:"checkpoint_id"`
	ParentCheckpointID string          `json:"parent_checkpoint_id,omitempty"`
	Checkpoint         checkpointBody  `json:"checkpoint"`
	ParentCheckpoint   *checkpointBody `json:"parent_checkpoint"`
	Next               []string        `json:"next"`
	Tasks              [0]struct{}     `json:"tasks"` // LangGraph's clients expect the list
	Metadata           metadata        `json:"metadata"`
	CreatedAt          time.Time       `json:"created_at"`
}

type checkpointBody struct {
	ThreadID     string `json:"thread_id"`
	Namespace    string `json:"checkpoint_ns"`
	CheckpointID string `json:"checkpoint_id"`
}

func newStateBody(s threads.Snapshot, outputs []threads.File) stateBody {
	body := stateBody{
		Values: newValuesBody(s, outputs), CheckpointID: s.Log.Checkpoint(), Checkpoint: checkpointBody{ThreadID: s.ID, CheckpointID: s.Log.Checkpoint()},
		Next: []string{}, Metadata: newThreadBody(s.Summary).Metadata, CreatedAt: stamp(s.Created),
	}
	if len(s.Log) > 0 {
		body.ParentCheckpointID, body.CreatedAt = s.Log.BeforeLastTurn().Checkpoint(), stamp(s.Log[len(s.Log)-1].Time)
		body.ParentCheckpoint = &checkpointBody{ThreadID: s.ID, CheckpointID: body.ParentCheckpointID}
	}
	if s.Log.Open() {
		body.Next = []string{"agent"}
	}
	return body
}

func getState(c *call) error {
	snapshot, err := c.service.GetAt(c.ctx, c.user, c.id, threads.Point{Checkpoint: c.r.PathValue("checkpoint_id")})
	if err != nil {
		return err
	}
	return route.Respond(c.w, http.StatusOK, newStateBody(snapshot, c.outputs(snapshot)))
}

// checkpointRef is a checkpoint's id, which clients send bare or in either of two wrappings.
type checkpointRef string

func (r *checkpointRef) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(r))
	}
	return json.Unmarshal(data, &struct {
		ID           *checkpointRef `json:"checkpoint_id"`
		Configurable *checkpointRef `json:"configurable"`
	}{r, r})
}

func history(c *call) error {
	const mostStates = 100
	request := struct {
		Limit  int           `json:"limit"`
		Before checkpointRef `json:"before"`
	}{Limit: 10}
	if err := route.Decode(c.r, &request); err != nil {
		return err
	}
	if err := between("limit", request.Limit, 1, mostStates); err != nil {
		return err
	}
	snapshot, err := c.service.GetAt(c.ctx, c.user, c.id, threads.Point{Checkpoint: string(request.Before)})
	if err != nil {
		return err
	}
	log, outputs, states := snapshot.Log, c.outputs(snapshot), []stateBody{}
	if request.Before != "" {
		log = log.BeforeLastTurn()
	}
	for ; len(log) > 0 && len(states) < request.Limit; log = log.BeforeLastTurn() {
		states = append(states, newStateBody(snapshot.With(log), outputs))
	}
	return route.Respond(c.w, http.StatusOK, states)
}
