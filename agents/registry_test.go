package agents

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"parley/agents/session"
	"parley/scope"
)

var quiet = slog.New(slog.DiscardHandler)

func TestNoWakeIsLostAndNoLimitPassed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const limit = 3
		var (
			mu      sync.Mutex
			waiting = map[session.ID]int{}
			running = map[session.ID]bool{}
			busiest int
		)
		registry := NewRegistry(t.Context(), limit, func(_ context.Context, id session.ID) (bool, error) {
			mu.Lock()
			if running[id] {
				t.Errorf("%s runs twice at once", id)
			}
			running[id], waiting[id] = true, max(waiting[id]-1, 0)
			busiest = max(busiest, len(running))
			more := waiting[id] > 0
			mu.Unlock()
			time.Sleep(time.Second)
			mu.Lock()
			defer mu.Unlock()
			delete(running, id)
			return more, nil
		}, quiet)
		for i := range 200 {
			id := session.ID(fmt.Sprint(i * i % 7))
			mu.Lock()
			waiting[id]++
			mu.Unlock()
			registry.Wake(id, scope.Rank(i%11/10))
			time.Sleep(time.Duration(i%5) * 150 * time.Millisecond)
		}
		registry.Wait()
		for id, left := range waiting {
			if left > 0 {
				t.Errorf("%s has %d turns left", id, left)
			}
		}
		if busiest != limit || len(registry.live) > 0 {
			t.Errorf("%d ran at once, and %d sessions are still kept", busiest, len(registry.live))
		}
	})
}

func TestATurnIsTriedAgainAfterAnErrorOrAnInterrupt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := 0
		registry := NewRegistry(t.Context(), 1, func(ctx context.Context, _ session.ID) (bool, error) {
			switch calls++; calls {
			case 1:
				return false, errors.New("the disk is full")
			case 2:
				<-ctx.Done()
			}
			return false, ctx.Err()
		}, quiet)
		registry.Wake("a", scope.Guest)
		time.Sleep(time.Minute)
		registry.Interrupt("a", AnyTurn)
		registry.Wait()
		if calls != 3 {
			t.Errorf("the turn was called %d times", calls)
		}
	})
}

func TestALateInterruptLeavesTheNextTurnAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var registry *Registry
		var running context.Context
		registry = NewRegistry(t.Context(), 1, func(ctx context.Context, id session.ID) (bool, error) {
			running = ctx
			registry.Begin(id, 2)
			<-ctx.Done()
			return false, nil
		}, quiet)
		registry.Wake("a", scope.Guest)
		synctest.Wait()
		if registry.Interrupt("a", 1); running.Err() != nil {
			t.Error("the first turn's interrupt has cancelled the second")
		}
		registry.Interrupt("a", 2)
		registry.Wait()
	})
}

func TestUnderLoadStaffGoFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var order []session.ID
		registry := NewRegistry(t.Context(), 1, func(_ context.Context, id session.ID) (bool, error) {
			order = append(order, id)
			time.Sleep(time.Second)
			return false, nil
		}, quiet)
		registry.Wake("running", scope.Guest)
		synctest.Wait()
		registry.Wake("guest", scope.Guest)
		registry.Wake("room", scope.Guest)
		registry.Wake("member", scope.Member)
		registry.Wake("room", scope.Admin)
		registry.Wait()
		if want := []session.ID{"running", "member", "room", "guest"}; !slices.Equal(order, want) {
			t.Errorf("got %v, want %v", order, want)
		}
	})
}

func TestAnAgentLivesOnlyWhileItHasWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry := NewRegistry(t.Context(), 1, func(context.Context, session.ID) (bool, error) {
			time.Sleep(time.Second)
			return false, nil
		}, quiet)
		var seen []string
		stop := registry.Subscribe("a", func(event LiveEvent) { seen = append(seen, string(event.Type)+" "+string(event.Status)) })
		registry.Wake("a", scope.Guest)
		registry.Wake("b", scope.Guest)
		synctest.Wait()
		running, _ := registry.Lookup("a")
		queued, _ := registry.Lookup("b")
		registry.Wait()
		stop()
		if _, live := registry.Lookup("a"); running != Running || queued != Idle || live || len(registry.sessions) > 0 {
			t.Errorf("got %s and %s, and afterwards live is %v", running, queued, live)
		}
		if want := []string{"agent/created ", "agent/status running", "agent/status idle", "agent/disposed "}; !slices.Equal(seen, want) {
			t.Errorf("got %q, want %q", seen, want)
		}
	})
}

func TestARaisedLimitServesThoseWhoWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry := NewRegistry(t.Context(), 1, func(context.Context, session.ID) (bool, error) {
			time.Sleep(time.Second)
			return false, nil
		}, quiet)
		began := time.Now()
		for i := range 6 {
			registry.Wake(session.ID(fmt.Sprint(i)), scope.Guest)
		}
		registry.SetLimit(3)
		if registry.Wait(); time.Since(began) != 2*time.Second {
			t.Errorf("six turns of a second took %v", time.Since(began))
		}
	})
}
