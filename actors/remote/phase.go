package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/actors/internal/load"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// phase is the coordinator's side of one execution of a phase.
type phase struct {
	job       *load.Job
	schedule  plan.Schedule
	allocator *allocator
	began     time.Time
	// leasing holds from the start of the clock until the phase starts to end.
	leasing bool
	// doubtful counts the ops that lost workers may have run.
	doubtful uint64
	err      error
}

// Workers gives the pool in the form that [actors.Load] takes. A run fails if no worker is left.
func (pool *Pool) Workers() actors.Workers { return actors.Workers(delegation.Coordinator(pool.run)) }

func (pool *Pool) run(ctx context.Context, w *plan.Plan, a delegation.Assignment, job *load.Job, _ <-chan delegation.Steering) error {
	if pool == nil {
		return errors.New("the pool is nil: make one with remote.Dial")
	}
	if !pool.running.TryLock() {
		return errors.New("the pool's workers are running another phase: each run at once needs workers of its own")
	}
	defer pool.running.Unlock()
	pool.workload = cmp.Or(pool.workload, w)
	if first := pool.workload; first.File != w.File || first.Source != w.Source || !maps.Equal(first.Included, w.Included) ||
		!maps.Equal(first.Overrides, w.Overrides) {
		return errors.New("the pool has run another workload: close it, and dial again")
	}
	if job.Units() == 0 && !job.EndsByTime() {
		return nil
	}
	data, err := pool.wrap(a)
	if err != nil {
		return err
	}
	pool.mu.Lock()
	defer pool.mu.Unlock()
	p, workers := pool.assign(job, a.Schedule, data), len(pool.members)
	defer func() {
		pool.phase = nil
		job.Spread(workers, p.doubtful)
	}()

	// The first Ctrl-C ends the waits for work, as the second does, but not the wait for the ops in flight.
	working, stopWork := context.WithCancel(ctx)
	defer stopWork()
	go func() {
		select {
		case <-job.Draining():
			stopWork()
		case <-working.Done():
		}
	}()
	pool.await(working, func() bool { return p.err != nil || pool.all(func(m *member) bool { return m.ready }) })
	if working.Err() == nil && p.err == nil {
		pool.lease(working)
	}
	return pool.conclude(ctx, working.Err() != nil)
}

// wrap makes a phase's parcel, with what the workers do not have yet.
func (pool *Pool) wrap(a delegation.Assignment) ([]byte, error) {
	p := parcel{Assignment: a}
	bundle, err := pool.config.Bundle.MarshalBinary()
	if err != nil {
		return nil, err
	}
	if pool.bundleSize == 0 {
		w := pool.workload
		p.Setup = &setup{w.File, []byte(w.Source), w.Included, w.Overrides, pool.config.Libs, pool.config.Strict, w.Declarations}
	}
	if len(bundle) != pool.bundleSize {
		p.Bundle = bundle
	}
	var out bytes.Buffer
	if err := gob.NewEncoder(&out).Encode(p); err != nil {
		return nil, err
	}
	if out.Len() > maxParcel {
		return nil, fmt.Errorf("the workload and its files take %d MiB, and workers can be sent %d MiB", out.Len()>>20, maxParcel>>20)
	}
	pool.bundleSize = len(bundle)
	return out.Bytes(), nil
}

func (pool *Pool) assign(job *load.Job, schedule plan.Schedule, parcel []byte) *phase {
	var due func(uint64) time.Duration
	if schedule.Rates() != nil {
		due = job.Due
	}
	pool.phases++
	pool.phase = &phase{job: job, schedule: schedule, allocator: newAllocator(job.Units(), due, schedule.Concurrency, len(pool.members))}
	for i, m := range pool.members {
		m.holding, m.ready, m.done = pool.phase.allocator.holdings[i], false, false
	}
	// A large parcel must not hold up the reports, or the workers would seem silent.
	for piece := range slices.Chunk(parcel, pieceSize) {
		for _, m := range pool.members {
			m.send(message{Kind: kindPiece, Data: piece})
		}
		pool.mu.Unlock()
		time.Sleep(time.Microsecond)
		pool.mu.Lock()
	}
	for _, m := range pool.members {
		m.send(message{Kind: kindAssign, Phase: pool.phases, Fibers: int(m.holding.fibers)}) //nolint:gosec // It came from an int.
	}
	return pool.phase
}

// lease starts the clock, and keeps the workers supplied until the work or the time runs out.
func (pool *Pool) lease(ctx context.Context) {
	p := pool.phase
	p.began, p.leasing = time.Now(), true
	p.job.StartClock(p.began)
	for _, m := range pool.members {
		m.send(message{Kind: kindBegin, Phase: pool.phases, Elapsed: time.Since(p.began)})
	}
	pool.deal()
	if s := p.schedule; s.Duration > 0 {
		pool.await(ctx, func() bool {
			return p.allocator.finishedBelow(p.job.FewestUnits()) || !p.leasing || pool.all(func(m *member) bool { return m.done })
		})
		limit := max(s.Warmup+s.Duration, time.Since(p.began))
		if s.Rates() != nil {
			limit += s.Grace
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, p.began.Add(limit))
		defer cancel()
	}
	pool.await(ctx, func() bool { return !p.leasing || p.allocator.finished() || len(pool.members) == 0 })
	p.leasing = false
	if p.allocator.finished() && p.job.EndsByTime() { // The time after the last op is part of the phase, as a closing pause is.
		rest, cancel := context.WithDeadline(ctx, p.began.Add(p.job.End()))
		defer cancel()
		pool.await(rest, func() bool { return p.err != nil })
	}
}

// conclude stops the workers, and takes in their last figures.
func (pool *Pool) conclude(ctx context.Context, stopped bool) error {
	p := pool.phase
	allDone := func() bool { return pool.all(func(m *member) bool { return m.done }) }
	if p.allocator.finished() && p.err == nil {
		pool.broadcast(kindEnd) // Every figure is in, so there is nothing to wait for.
		return nil
	}
	if stopped || p.err != nil {
		pool.broadcast(kindDrain)
	} else {
		pool.broadcast(kindEnd)
	}
	pool.await(ctx, func() bool {
		_, opFailed := errors.AsType[load.Failure](p.err)
		return p.err != nil && (!opFailed || !p.job.Ordered()) || allDone()
	})
	switch err := cmp.Or(p.err, ctx.Err()); {
	case err != nil:
		pool.broadcast(kindCancel)
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWords)
		defer cancel()
		pool.await(last, allDone)
		return err
	case len(pool.members) == 0:
		return fmt.Errorf("no worker is left: %w", errors.Join(pool.lost...))
	case !stopped && p.schedule.Rates() != nil:
		p.allocator.unclaimed(p.job.MissUnits) // The workers have counted what was left of the units that they claimed.
	}
	return nil
}

func (pool *Pool) deal() {
	if p := pool.phase; p != nil && p.leasing {
		p.allocator.deal(time.Since(p.began))
		for _, m := range pool.members {
			pool.flush(m)
		}
	}
}

func (pool *Pool) flush(m *member) {
	const most = 4096 // The leases that surely fit in a message.
	for leases := range slices.Chunk(m.holding.unsent, most) {
		m.send(message{Kind: kindLease, Phase: pool.phases, Leases: leases})
	}
	m.holding.unsent = nil
}

// settle takes in a worker's report.
func (pool *Pool) settle(m *member, r progress) {
	p := pool.phase
	if len(r.Figures) > 0 {
		if err := p.job.MergeFigures(r.Figures); err != nil {
			pool.dismiss(m, err.Error())
			return
		}
	}
	if !m.holding.settle(r.Claimed, r.Open, time.Since(p.began)) {
		pool.dismiss(m, "it reported work that it was not given")
		return
	}
	for _, warning := range r.Warnings {
		p.job.Warn(warning)
	}
	switch {
	case p.err != nil:
	case r.Failure != nil:
		p.err = *r.Failure
	case r.Error != "":
		p.err = fmt.Errorf("worker %s: %s", m.address, r.Error)
	}
	// A worker stops unasked only for an error, or because the time is up.
	p.leasing = p.leasing && !r.Done && p.err == nil
	if p.leasing && p.allocator.due == nil {
		p.allocator.refill(m.holding)
		pool.flush(m)
	}
	if r.Ready != m.ready || r.Done || p.err != nil || p.allocator.finished() {
		nudge(pool.changed)
	}
	m.ready, m.done = r.Ready, r.Done
}

// orphan takes back a lost worker's units. It cannot have run those that are not due yet.
func (p *phase) orphan(a *holding) {
	held, now := p.allocator.remove(a), time.Since(p.began)
	for unit := range held.units {
		if p.job.Due(unit) <= now {
			p.doubtful += p.job.OpsIn(unit)
		}
	}
}
