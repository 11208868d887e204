package store

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"parley/agents/session"
	"parley/scope"
)

const (
	// River announces no job that comes within the cooldown of another, which the poll then finds.
	fetchCooldown = time.Millisecond
	fetchPoll     = 250 * time.Millisecond

	staffPriority, guestPriority = 1, 2
)

// sessionJob is the work that a session has. River keeps it unique, and hands it to one node at a
// time, so the job is also the session's lock. Work that comes while it runs marks it as woken.
//
// Four statements here write River's table, because its API (v0.51) cannot change a job's priority, and
// neither deletes nor retries a job that is running. Check them when River is upgraded.
type sessionJob struct {
	Session session.ID `json:"session"`
}

func (sessionJob) Kind() string { return "parley_session" }

type wake struct {
	session session.ID
	rank    scope.Rank
}

// enqueue makes sure, within a transaction, that each of the sessions is looked at after its commit.
func (p *Postgres) enqueue(ctx context.Context, t pgx.Tx, wakes []wake) error {
	if len(wakes) == 0 {
		return nil
	}
	ranks := map[session.ID]scope.Rank{}
	for _, w := range wakes {
		ranks[w.session] = max(ranks[w.session], w.rank)
	}
	var jobs []river.InsertManyParams
	for _, id := range slices.Sorted(maps.Keys(ranks)) {
		options := &river.InsertOpts{Priority: guestPriority, UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: unfinished}}
		if ranks[id] >= scope.Member {
			options.Priority = staffPriority
		}
		jobs = append(jobs, river.InsertManyParams{Args: sessionJob{id}, InsertOpts: options})
	}
	results, err := p.jobs.InsertManyTx(ctx, t, jobs)
	if err != nil {
		return err
	}
	marks := &pipeline{to: t}
	for i, result := range results {
		if !result.UniqueSkippedAsDuplicate {
			continue
		}
		if err := marks.exec(`UPDATE river_job SET metadata = metadata || '{"woken": true}', priority = least(priority, ?) WHERE id = ?`,
			[]any{jobs[i].InsertOpts.Priority, result.Job.ID}); err != nil {
			return err
		}
	}
	return marks.flush()
}

var unfinished = []rivertype.JobState{
	rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable, rivertype.JobStateRunning, rivertype.JobStateScheduled,
}

// HasQueued reports whether any session is known to have work.
func (p *Postgres) HasQueued(ctx context.Context) bool {
	return p.hasJob(ctx, unfinished...)
}

// hasJob reports false if the database does not answer.
func (p *Postgres) hasJob(ctx context.Context, states ...rivertype.JobState) bool {
	found, err := p.jobs.JobList(withDeadlines(ctx), river.NewJobListParams().Kinds(sessionJob{}.Kind()).States(states...).First(1))
	return err == nil && len(found.Jobs) > 0
}

// TurnFunc runs a session's next turn until it ends or ctx does, and reports whether another may be waiting.
type TurnFunc func(ctx context.Context, id session.ID) (more bool)

// Queue hands sessions to one node, for as long as that is present.
type Queue struct {
	river.WorkerDefaults[sessionJob]
	postgres *Postgres
	node     NodeID
	client   *river.Client[pgx.Tx]
	limit    int
	turn     TurnFunc
	draining chan struct{}

	mu      sync.Mutex
	working map[int64]bool
}

// StartQueue runs up to limit sessions at once. When ctx ends, their turns are cut off.
func (p *Postgres) StartQueue(ctx context.Context, node NodeID, limit int, turn TurnFunc, logger *slog.Logger) (q *Queue, err error) {
	q = &Queue{postgres: p, node: node, limit: min(limit, river.QueueNumWorkersMax), turn: turn, draining: make(chan struct{}), working: map[int64]bool{}}
	workers := river.NewWorkers()
	river.AddWorker(workers, q)
	q.client, err = river.NewClient(riverpgxv5.New(p.pool), &river.Config{
		ID: strconv.FormatInt(int64(node), 10), Workers: workers, Logger: logger, JobTimeout: -1,
		FetchCooldown: fetchCooldown, FetchPollInterval: fetchPoll,
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: q.limit}},
	})
	if err != nil {
		return nil, err
	}
	return q, q.client.Start(withDeadlines(ctx))
}

// Drain takes no further session or turn, and returns when those under way have ended. Call it once.
func (q *Queue) Drain() {
	close(q.draining)
	_ = q.client.Stop(context.Background()) // fails only with its context
}

// Work implements [river.Worker]. What it cannot finish goes back to the queue at once.
func (q *Queue) Work(ctx context.Context, job *river.Job[sessionJob]) error {
	q.note(job.ID, true)
	defer q.note(job.ID, false)
	for !q.isDraining() && ctx.Err() == nil {
		if more := q.turn(ctx, job.Args.Session); ctx.Err() != nil || more && q.othersWait(ctx) {
			break
		} else if more {
			continue
		}
		if done, err := q.finish(ctx, job.ID); done {
			return nil
		} else if err != nil {
			break
		}
	}
	return river.JobSnooze(0)
}

// othersWait keeps a busy session from holding a worker that another needs.
func (q *Queue) othersWait(ctx context.Context) bool {
	q.mu.Lock()
	full := len(q.working) >= q.limit
	q.mu.Unlock()
	return full && q.postgres.hasJob(ctx, rivertype.JobStateAvailable)
}

func (q *Queue) isDraining() bool {
	select {
	case <-q.draining:
		return true
	default:
		return false
	}
}

func (q *Queue) note(job int64, working bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.working[job] = true; !working {
		delete(q.working, job)
	}
}

// finish removes a job unless it has been woken, whose mark it then takes off. River's own completion
// comes too late for that: work that arrived just before it would be taken for a duplicate, and be lost.
// Locking the job with JobUpdateTx and ending it with JobCompleteTx took 3.7 ms, where this takes 1.6 ms.
func (q *Queue) finish(ctx context.Context, job int64) (done bool, err error) {
	removed, err := q.postgres.pool.Exec(ctx, `DELETE FROM river_job WHERE id = $1 AND NOT metadata ? 'woken'`, job)
	if err != nil || removed.RowsAffected() > 0 {
		return err == nil, err
	}
	unmarked, err := q.postgres.pool.Exec(ctx, `UPDATE river_job SET metadata = metadata - 'woken' WHERE id = $1`, job)
	return err == nil && unmarked.RowsAffected() == 0, err // with no row left, it has been rescued
}

// Rescue enqueues anew the sessions of nodes that are gone, for which River would wait an hour, and
// those that this node has fetched without hearing of it. Each gets a new job, so that a node that was
// only paused finds none to finish or to give back.
func (q *Queue) Rescue(ctx context.Context) (rescued int, err error) {
	q.mu.Lock()
	working := slices.AppendSeq([]int64{}, maps.Keys(q.working))
	q.mu.Unlock()
	const lastNode = `attempted_by[cardinality(attempted_by)]::bigint`
	err = pgx.BeginFunc(ctx, q.postgres.pool, func(t pgx.Tx) error {
		rows, _ := t.Query(ctx, `DELETE FROM river_job WHERE id IN (SELECT id FROM river_job WHERE state = 'running'
			AND CASE WHEN kind != $1 THEN false WHEN `+lastNode+` = $2 THEN id != ALL ($3) AND attempted_at < now() - $4::interval
				ELSE `+isGone(lastNode)+` END
			FOR UPDATE SKIP LOCKED) RETURNING args ->> 'session', priority`,
			sessionJob{}.Kind(), int64(q.node), working, Lease) // CollectRows reports the error
		wakes, err := pgx.CollectRows(rows, scanWake)
		if rescued = len(wakes); err != nil {
			return err
		}
		return q.postgres.enqueue(ctx, t, wakes)
	})
	return rescued, err
}

func scanWake(r pgx.CollectableRow) (w wake, err error) {
	var priority int
	if err = r.Scan(&w.session, &priority); priority == staffPriority {
		w.rank = scope.Member
	}
	return w, err
}
