package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/actors/internal/load"
	"github.com/pdrun/pdrun/actors/internal/wire"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// phase is the coordinator's side of one execution of a phase. Only the goroutine of [Pool.run] touches it, and that hears
// of the workers from the phase's actor.
type phase struct {
	number    uint64
	job       *load.Job
	schedule  plan.Schedule
	allocator *allocator
	// parts are those of the live workers, in the order of the allocator's holdings.
	parts    []*part
	news     chan news
	steering <-chan delegation.Steering
	ticker   *time.Ticker
	began    time.Time
	// leasing holds from the start of the clock until the phase starts to end.
	leasing bool
	// doubtful counts the ops that lost workers may have run.
	doubtful uint64
	err      error
}

// part is a worker's in a phase.
type part struct {
	*member
	holding     *holding
	ready, done bool
}

var errNoWorker = errors.New("no worker is left")

// Workers gives the pool in the form that [actors.Load] takes. A run fails if no worker is left.
func (pool *Pool) Workers() actors.Workers { return actors.Workers(delegation.Coordinator(pool.run)) }

func (pool *Pool) run(ctx context.Context, w *plan.Plan, a delegation.Assignment, job *load.Job, steering <-chan delegation.Steering) error {
	if pool == nil {
		return errors.New("the pool is nil: make one with remote.Dial")
	}
	p := &phase{job: job, schedule: a.Schedule, news: make(chan news), steering: steering, ticker: time.NewTicker(beat)}
	defer p.ticker.Stop()
	over := make(chan struct{})
	defer close(over)
	if err := pool.assign(p, w, a, over); err != nil || p.allocator == nil {
		return err
	}
	workers := len(p.parts)
	err := p.run(ctx)
	p.halt(wire.Halt_CANCEL)
	job.Spread(workers, p.doubtful)

	pool.mu.Lock()
	defer pool.mu.Unlock()
	pool.node.system.Root.Stop(pool.phases[p.number])
	if delete(pool.phases, p.number); errors.Is(err, errNoWorker) {
		return fmt.Errorf("%w: %w", err, errors.Join(pool.lost...))
	}
	return err
}

// assign sends each worker its share, with what it does not have yet, unless the phase has nothing to do.
func (pool *Pool) assign(p *phase, w *plan.Plan, a delegation.Assignment, over <-chan struct{}) error {
	pool.assigning.Lock()
	defer pool.assigning.Unlock()
	pool.workload = cmp.Or(pool.workload, w)
	if first := pool.workload; first.File != w.File || first.Source != w.Source || !maps.Equal(first.Included, w.Included) ||
		!maps.Equal(first.Overrides, w.Overrides) {
		return errors.New("the pool has run another workload: close it, and dial again")
	}
	if p.job.Units() == 0 && !p.job.EndsByTime() {
		return nil
	}
	bundle, err := pool.config.Bundle.MarshalBinary()
	if err != nil {
		return err
	}
	m := &wire.Assign{Assignment: a.Encode()}
	if pool.bundleSize == 0 {
		m.Setup = delegation.EncodeSetup(w, pool.config.Libs, pool.config.Strict)
	}
	if len(bundle) != pool.bundleSize {
		m.Bundle = bundle
	}
	if err := checkSize("the workload and its files", m); err != nil {
		return err
	}
	pool.bundleSize = len(bundle)

	var due func(uint64) time.Duration
	if p.schedule.Rates() != nil {
		due = p.job.Due
	}
	pool.mu.Lock()
	defer pool.mu.Unlock()
	pool.started++
	p.number, p.allocator = pool.started, newAllocator(p.job.Units(), due, p.job.Concurrency(), len(pool.members))
	pool.phases[p.number] = relay(pool.node.system, p.news, over)
	for i, member := range pool.members {
		p.parts = append(p.parts, &part{member: member, holding: p.allocator.holdings[i]})
		member.send(&wire.Order{Phase: p.number, Kind: &wire.Order_Assign{Assign: &wire.Assign{
			Assignment: m.Assignment, Setup: m.Setup, Bundle: m.Bundle, Fibers: partOf(p.job.Concurrency(), i, len(pool.members)),
		}}})
	}
	return nil
}

func checkSize(what string, m proto.Message) error {
	if size := proto.Size(m); size > maxMessage {
		return fmt.Errorf("%s take %d MiB, and workers can be sent %d MiB", what, size>>20, maxMessage>>20)
	}
	return nil
}

// partOf is the i'th worker's part of the fibers.
func partOf(fibers, i, workers int) uint32 {
	return uint32((fibers + workers - 1 - i) / workers) //nolint:gosec // It is a number of fibers.
}

func (p *phase) run(ctx context.Context) error {
	// The first Ctrl-C ends the waits for work, as the second does, but not the wait for the ops in flight.
	working, stopWork := context.WithCancel(ctx)
	defer stopWork()
	go func() {
		select {
		case <-p.job.Draining():
			stopWork()
		case <-working.Done():
		}
	}()
	p.await(working, func() bool {
		return p.err != nil || !slices.ContainsFunc(p.parts, func(w *part) bool { return !w.ready })
	})
	if working.Err() == nil && p.err == nil {
		p.lease(working)
	}
	return p.conclude(ctx, working.Err() != nil)
}

// await follows the workers, the steering and the clock until something holds, or ctx ends.
func (p *phase) await(ctx context.Context, holds func() bool) {
	for ctx.Err() == nil && !holds() {
		select {
		case n := <-p.news:
			p.hear(n)
		case s := <-p.steering:
			p.steer(s)
		case <-p.ticker.C:
			p.deal()
		case <-ctx.Done():
		}
	}
}

func (p *phase) allDone() bool {
	return !slices.ContainsFunc(p.parts, func(w *part) bool { return !w.done })
}

func (p *phase) halt(how wire.Halt) {
	for _, w := range p.parts {
		w.send(&wire.Order{Phase: p.number, Kind: &wire.Order_Halt{Halt: how}})
	}
}

// lease starts the clock, and keeps the workers supplied until the work or the time runs out.
func (p *phase) lease(ctx context.Context) {
	p.began, p.leasing = time.Now(), true
	p.job.StartClock(p.began)
	for _, w := range p.parts {
		w.send(&wire.Order{Phase: p.number, Kind: &wire.Order_Begin{Begin: int64(time.Since(p.began))}})
	}
	p.deal()
	if s := p.schedule; s.Duration > 0 {
		p.await(ctx, func() bool { return p.allocator.finishedBelow(p.job.FewestUnits()) || !p.leasing || p.allDone() })
		limit := max(s.Warmup+s.Duration, time.Since(p.began))
		if s.Rates() != nil {
			limit += s.Grace
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, p.began.Add(limit))
		defer cancel()
	}
	p.await(ctx, func() bool { return !p.leasing || p.allocator.finished() || len(p.parts) == 0 })
	p.leasing = false
	if p.allocator.finished() && p.job.EndsByTime() { // The time after the last op is part of the phase, as a closing pause is.
		rest, cancel := context.WithDeadline(ctx, p.began.Add(p.job.End()))
		defer cancel()
		p.await(rest, func() bool { return p.err != nil })
	}
}

// conclude stops the workers, and takes in their last figures.
func (p *phase) conclude(ctx context.Context, stopped bool) error {
	if p.allocator.finished() && p.err == nil {
		return nil // Every figure is in, so there is nothing to wait for.
	}
	if stopped || p.err != nil {
		p.halt(wire.Halt_DRAIN)
	} else {
		p.halt(wire.Halt_END)
	}
	p.await(ctx, func() bool {
		_, opFailed := errors.AsType[load.Failure](p.err)
		return p.err != nil && (!opFailed || !p.job.Ordered()) || p.allDone()
	})
	switch err := cmp.Or(p.err, ctx.Err()); {
	case err != nil:
		p.halt(wire.Halt_CANCEL)
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWords)
		defer cancel()
		p.await(last, p.allDone)
		return err
	case len(p.parts) == 0:
		return errNoWorker
	case !stopped && p.schedule.Rates() != nil:
		p.allocator.unclaimed(p.job.MissUnits) // The workers have counted what was left of the units that they claimed.
	}
	return nil
}

func (p *phase) steer(s delegation.Steering) {
	shared := s.Encode()
	if err := checkSize("the values written to wires", shared); err != nil {
		p.err, p.leasing = cmp.Or(p.err, err), false
		return
	}
	for i, w := range p.parts {
		m := &wire.Steering{Pace: shared.Pace, Asked: shared.Asked, Writes: shared.Writes, Stop: shared.Stop}
		if s.Fibers != nil {
			m.Fibers = new(partOf(*s.Fibers, i, len(p.parts)))
		}
		w.send(&wire.Order{Phase: p.number, Kind: &wire.Order_Steering{Steering: m}})
	}
}

func (p *phase) deal() {
	if p.leasing {
		p.allocator.deal(time.Since(p.began))
		for _, w := range p.parts {
			p.flush(w)
		}
	}
}

func (p *phase) flush(w *part) {
	if len(w.holding.unsent) > 0 {
		w.send(&wire.Order{Phase: p.number, Kind: &wire.Order_Grant{Grant: &wire.Grant{Leases: wire.Each(w.holding.unsent, lease.encode)}}})
		w.holding.unsent = nil
	}
}

func (p *phase) hear(n news) {
	i := slices.IndexFunc(p.parts, func(w *part) bool { return w.member == n.from })
	if i < 0 {
		return // It has been given up.
	}
	w := p.parts[i]
	if n.report != nil {
		err := p.settle(w, n.report)
		if err == nil {
			return
		}
		w.cut(err)
		<-w.gone
	}
	if p.parts = slices.Delete(p.parts, i, i+1); !w.done {
		p.orphan(w.holding)
	}
}

// settle takes in a worker's report, unless it cannot be true.
func (p *phase) settle(w *part, r *wire.Report) error {
	if r.Figures != nil {
		if err := p.job.MergeFigures(r.Figures); err != nil {
			return err
		}
	}
	if !w.holding.settle(r.Claimed, r.Open, time.Since(p.began)) {
		return errors.New("it reported work that it was not given")
	}
	for _, warning := range r.Warnings {
		p.job.Warn(delegation.DecodeFailure(warning))
	}
	switch {
	case p.err != nil:
	case r.Failure != nil:
		p.err = delegation.DecodeFailure(r.Failure)
	case len(r.Error) > 0:
		p.err = fmt.Errorf("worker %s: %s", w.address, r.Error)
	}
	// A worker stops unasked only for an error, or because the time is up.
	p.leasing = p.leasing && !r.Done && p.err == nil
	if p.leasing && p.allocator.due == nil {
		p.allocator.refill(w.holding)
		p.flush(w)
	}
	w.ready, w.done = r.Ready, r.Done
	return nil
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
