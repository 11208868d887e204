package approvals

import (
	"context"
	"maps"
	"sync"
)

// Runs are the commands that this process is running by a standing approval. Whoever would make that
// approval lapse waits for them, or could change a script just after its command was let through.
type Runs struct {
	mu sync.Mutex
	// workspaces has each run's, under the channel that is closed at its end.
	workspaces map[chan struct{}]string
}

// Begin must come before the approval is looked up.
func (r *Runs) Begin(workspace string) (end func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.workspaces == nil {
		r.workspaces = map[chan struct{}]string{}
	}
	ended := make(chan struct{})
	r.workspaces[ended] = workspace
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.workspaces, ended)
		close(ended)
	}
}

// Await returns when those that are under way in a workspace have ended.
func (r *Runs) Await(ctx context.Context, workspace string) error {
	r.mu.Lock()
	underWay := maps.Clone(r.workspaces)
	r.mu.Unlock()
	for ended, where := range underWay {
		if where == workspace {
			select {
			case <-ended:
			case <-ctx.Done():
			}
		}
	}
	return ctx.Err()
}
