package store

import (
	"context"
	"encoding/json"
	"errors"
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

	staffPriority, guestPriority, reminderPriority = 1, 2, 3

	// River knows no way to end a running job from outside but to mark it as cancelled. It tidies those up within an hour.
	notCancelled = `metadata -> 'cancel_attempted_at' IS NULL`
)

// sessionJob is a session that waits for a node with a free worker. One too many costs a look at the session.
type sessionJob struct {
	Session session.ID `json:"session"`
}

func (sessionJob) Kind() string { return "parley_session" }

func newJob(id session.ID, priority int) river.InsertManyParams {
	return river.InsertManyParams{Args: sessionJob{id}, InsertOpts: &river.InsertOpts{Priority: priority}}
}

func priorityOf(rank scope.Rank) int {
	if rank >= scope.Member {
		return staffPriority
	}
	return guestPriority
}

// Enqueue has a node give up sessions to the queue.
func (p *Postgres) Enqueue(ctx context.Context, node NodeID, sessions []session.ID) error {
	_, err := p.enqueue(ctx, `node = $1 AND session = ANY ($2)`, int64(node), sessions)
	return err
}

// Remind has sessions looked at once nothing else waits. Most will be in the queue or have an owner already.
func (p *Postgres) Remind(ctx context.Context, sessions []session.ID) error {
	jobs := make([]river.InsertManyParams, len(sessions))
	for i, id := range sessions {
		jobs[i] = newJob(id, reminderPriority)
	}
	_, err := p.jobs.InsertManyFast(withDeadlines(ctx), jobs)
	return err
}

// enqueue takes the sessions that meet a condition from their owners.
func (p *Postgres) enqueue(ctx context.Context, condition string, args ...any) (count int, err error) {
	err = pgx.BeginFunc(ctx, p.pool, func(t pgx.Tx) error {
		rows, _ := t.Query(ctx, `WITH ended AS (DELETE FROM session_owners WHERE `+condition+` RETURNING session, rank, since)
			SELECT session, rank FROM ended ORDER BY since`, args...) // CollectRows reports the error
		jobs, err := pgx.CollectRows(rows, func(r pgx.CollectableRow) (river.InsertManyParams, error) {
			var w Wake
			err := r.Scan(&w.Session, &w.Rank)
			return newJob(w.Session, priorityOf(w.Rank)), err
		})
		if len(jobs) > 0 {
			count, err = p.jobs.InsertManyFastTx(ctx, t, jobs)
		}
		return err
	})
	return count, err
}

// HasWork reports whether any session is in the queue or has an owner. It looks twice, since one may be on its way between them.
func (p *Postgres) HasWork(ctx context.Context) bool {
	isOwned := func() bool {
		owned, _ := one(tx{sql: p.store.readers}, column[bool], `SELECT EXISTS (SELECT FROM session_owners)`)
		return owned
	}
	return isOwned() || p.hasJob(ctx, rivertype.JobStateAvailable, rivertype.JobStateRunning) || isOwned()
}

// hasJob reports false if the database does not answer.
func (p *Postgres) hasJob(ctx context.Context, states ...rivertype.JobState) bool {
	found, err := p.jobs.JobList(withDeadlines(ctx), sessionJobs(states...).First(1))
	return err == nil && len(found.Jobs) > 0
}

func sessionJobs(states ...rivertype.JobState) *river.JobListParams {
	return river.NewJobListParams().Kinds(sessionJob{}.Kind()).States(states...).Where(notCancelled)
}

// Queue hands sessions to one node, for as long as that is present.
type Queue struct {
	river.WorkerDefaults[sessionJob]
	postgres *Postgres
	node     NodeID
	client   *river.Client[pgx.Tx]
	limit    int
	work     func(context.Context, Wake) error

	mu      sync.Mutex
	working map[int64]bool
}

// StartQueue calls work for up to limit sessions at once, until ctx ends. One for which it fails goes back to the queue.
func (p *Postgres) StartQueue(ctx context.Context, node NodeID, limit int, work func(context.Context, Wake) error, logger *slog.Logger) (q *Queue, err error) {
	q = &Queue{postgres: p, node: node, limit: min(limit, river.QueueNumWorkersMax), work: work, working: map[int64]bool{}}
	workers := river.NewWorkers()
	river.AddWorker(workers, q)
	q.client, err = river.NewClient(riverpgxv5.New(p.pool), &river.Config{
		ID: strconv.FormatInt(int64(node), 10), Workers: workers, Logger: logger, JobTimeout: -1,
		FetchCooldown: fetchCooldown, FetchPollInterval: fetchPoll, CompletedJobRetentionPeriod: time.Second,
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: q.limit}},
	})
	if err != nil {
		return nil, err
	}
	return q, q.client.Start(withDeadlines(ctx))
}

// Stop takes no further session, and returns when the work under way has ended.
func (q *Queue) Stop() {
	_ = q.client.Stop(context.Background()) // fails only with its context
}

// Work implements [river.Worker].
func (q *Queue) Work(ctx context.Context, job *river.Job[sessionJob]) error {
	q.note(job.ID, true)
	defer q.note(job.ID, false)
	if q.work(ctx, Wake{Session: job.Args.Session, Rank: rankOf(job.JobRow), Node: q.node}) != nil {
		return river.JobSnooze(0)
	}
	return nil
}

func rankOf(job *rivertype.JobRow) scope.Rank {
	if job.Priority == staffPriority {
		return scope.Member
	}
	return scope.Guest
}

func (q *Queue) note(job int64, working bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.working[job] = true; !working {
		delete(q.working, job)
	}
}

// OthersWait reports whether a session waits for which this node has no worker.
func (q *Queue) OthersWait(ctx context.Context) bool {
	q.mu.Lock()
	full := len(q.working) >= q.limit
	q.mu.Unlock()
	return full && q.HasWaiting(ctx)
}

// HasWaiting reports whether there is a session that no node has fetched.
func (q *Queue) HasWaiting(ctx context.Context) bool {
	return q.postgres.hasJob(ctx, rivertype.JobStateAvailable)
}

// Rescue enqueues the sessions of nodes that are gone.
func (q *Queue) Rescue(ctx context.Context) (rescued int, err error) {
	rescued, err = q.postgres.enqueue(ctx, `session IN (SELECT session FROM session_owners WHERE node != $1 AND `+isGone("node")+` FOR UPDATE SKIP LOCKED)`, int64(q.node))
	return rescued, errors.Join(err, q.replaceFetched(ctx))
}

// replaceFetched deals with the jobs that were fetched by such a node, or by this one without its hearing
// of it. River would wait an hour for them.
func (q *Queue) replaceFetched(ctx context.Context) error {
	const lastNode, atOnce = `attempted_by[cardinality(attempted_by)]::bigint`, 500
	q.mu.Lock()
	working := slices.AppendSeq([]int64{}, maps.Keys(q.working))
	q.mu.Unlock()
	client := q.postgres.jobs
	found, err := client.JobList(ctx, sessionJobs(rivertype.JobStateRunning).First(atOnce).Where(
		`CASE WHEN kind != @own THEN false WHEN `+lastNode+` = @node THEN id != ALL (@working) AND attempted_at < now() - @lease::interval ELSE `+isGone(lastNode)+` END`,
		river.NamedArgs{"own": sessionJob{}.Kind(), "node": int64(q.node), "working": working, "lease": Lease}))
	if err != nil || len(found.Jobs) == 0 {
		return err
	}
	jobs := make([]river.InsertManyParams, len(found.Jobs))
	for i, job := range found.Jobs {
		var args sessionJob
		if err := json.Unmarshal(job.EncodedArgs, &args); err != nil {
			return err
		}
		jobs[i] = newJob(args.Session, job.Priority)
	}
	_, err = client.InsertManyFast(ctx, jobs)
	for i := 0; i < len(jobs) && err == nil; i++ {
		_, err = client.JobCancel(ctx, found.Jobs[i].ID)
	}
	return err
}
