package budget

import (
	"sync"
	"time"

	"parley/agents/router/state"
)

// pressure remembers the limits that have had no room for a whole call lately. A hold that fails
// also fails the commits that go with it, which then have to be sent again.
type pressure struct {
	// turns has calls under pressure look and hold one at a time, since all that wait wake together.
	turns sync.Mutex

	mu    sync.Mutex
	until map[state.Limit]time.Time
}

func (p *pressure) note(l state.Limit) {
	const lasts, most = 10 * time.Second, 10_000
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.until == nil || len(p.until) >= most {
		p.until = map[state.Limit]time.Time{}
	}
	p.until[l] = time.Now().Add(lasts)
}

func (p *pressure) isOn(l state.Limit) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Now().Before(p.until[l])
}
