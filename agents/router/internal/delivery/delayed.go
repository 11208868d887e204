package delivery

import (
	"context"
	"sync"
	"time"
)

// Delayed is work that is not needed if an answer comes soon. It takes no goroutine until it begins.
type Delayed struct {
	timer   *time.Timer
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// After has work begin when the wait is over. Its context ends with ctx, or with Stop.
func After(ctx context.Context, wait time.Duration, work func(context.Context)) *Delayed {
	ctx, cancel := context.WithCancel(ctx)
	d := &Delayed{cancel: cancel}
	d.running.Add(1)
	d.timer = time.AfterFunc(wait, func() {
		defer d.running.Done()
		if ctx.Err() == nil {
			work(ctx)
		}
	})
	return d
}

// Stop returns when the work has ended, or will never begin. A nil Delayed is stopped already.
func (d *Delayed) Stop() {
	if d == nil {
		return
	}
	if d.cancel(); d.timer.Stop() {
		d.running.Done()
	}
	d.running.Wait()
}
