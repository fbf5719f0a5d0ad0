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
	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/actors/internal/wire"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// phase is the coordinator's side of one execution of a phase. Only the goroutine of [Pool.run] touches it, and that hears
// of the workers from the phase's actor.
type phase struct {
	number    uint64
	job       *load.Job
	extent    load.Extent
	allocator *allocator
	// parts are those of the live workers, in the order of the allocator's holdings.
	parts    []*part
	news     chan news
	steering <-chan delegation.Steering
	ticker   *time.Ticker
	began    time.Time
	// leasing holds from the start of the clock until the phase starts to end.
	leasing bool
	// recalls counts the reasons to lease nothing for now, and recalled is closed when the workers have given all back.
	recalls  int
	recalled chan<- struct{}
	// doubtful counts the ops that lost workers may have run.
	doubtful uint64
	err      error
}

// part is a worker's in a phase.
type part struct {
	*member
	holding     *holding
	ready, done bool
	// steered counts the steerings that it has been sent, and recall is that count at the last recall.
	steered, recall uint64
}

var errNoWorker = errors.New("no worker is left")

// Workers gives the pool in the form that [actors.Load] takes. A run fails if no worker is left.
func (pool *Pool) Workers() actors.Workers { return actors.Workers(delegation.Coordinator(pool.run)) }

func (pool *Pool) run(ctx context.Context, w *plan.Plan, a delegation.Assignment, job *load.Job, steering <-chan delegation.Steering) error {
	if pool == nil {
		return errors.New("the pool is nil: make one with remote.Dial")
	}
	p := &phase{job: job, extent: job.Extent(), news: make(chan news), steering: steering, ticker: time.NewTicker(beat)}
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
	if p.extent.Units == 0 && !p.extent.EndsByTime {
		return nil
	}
	reads := pool.config.Bundle.Reads()
	m := &wire.Assign{Assignment: a.Encode()}
	if pool.started == 0 {
		m.Setup = delegation.EncodeSetup(w, pool.config.Libs, pool.config.Strict)
	}
	var parts []*wire.Bundle
	if pool.started == 0 || !slices.Equal(reads, pool.reads) {
		parts = delegation.EncodeBundle(reads)
		parts, m.Bundle = parts[:len(parts)-1], parts[len(parts)-1]
	}
	size := proto.Size(m)
	for _, part := range parts {
		size += proto.Size(part)
	}
	if err := checkSize("the workload and its files", size); err != nil {
		return err
	}
	pool.reads = reads

	pool.mu.Lock()
	defer pool.mu.Unlock()
	pool.started++
	p.number, p.allocator = pool.started, newAllocator(p.extent.Units, p.due(), p.job.Concurrency(), len(pool.members))
	pool.phases[p.number] = relay(pool.node.system, p.news, over)
	for i, member := range pool.members {
		p.parts = append(p.parts, &part{member: member, holding: p.allocator.holdings[i]})
		for _, part := range parts {
			member.send(&wire.Order{Kind: &wire.Order_Part{Part: part}})
		}
		member.send(&wire.Order{Phase: p.number, Kind: &wire.Order_Assign{Assign: &wire.Assign{
			Assignment: m.Assignment, Setup: m.Setup, Bundle: m.Bundle, Fibers: partOf(p.job.Concurrency(), i, len(pool.members)),
		}}})
	}
	return nil
}

// due is nil while the phase is not paced.
func (p *phase) due() func(unit uint64) time.Duration {
	if p.extent.Paced {
		return p.job.Due
	}
	return nil
}

func checkSize(what string, size int) error {
	if size > maxMessage {
		return fmt.Errorf("%s take %d MiB, and workers can be sent %d MiB", what, size>>20, maxMessage>>20)
	}
	return nil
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
		if p.recalled != nil && (!p.leasing || p.allRecalled()) {
			p.noteProgress()
			p.job.NoteRecall(p.allocator.orphans.ranges(), p.allocator.next)
			close(p.recalled)
			p.recalled = nil
		}
	}
}

// recall takes back all that has not been claimed. Nothing is leased until resume.
func (p *phase) recall() {
	p.recalls++
	p.deal()
}

func (p *phase) resume() {
	p.recalls--
	p.deal()
}

func (p *phase) allRecalled() bool {
	return !slices.ContainsFunc(p.parts, func(w *part) bool { return w.holding.recalled })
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
	p.began, p.leasing, p.allocator.end = time.Now(), true, p.job.End()
	p.job.StartClock(p.began)
	for _, w := range p.parts {
		w.send(&wire.Order{Phase: p.number, Kind: &wire.Order_Begin{Begin: int64(time.Since(p.began))}})
	}
	p.deal()
	defer func() { p.leasing = false }()
	b := p.allocator
	// The time after the last op is part of the phase, since it may be a closing pause, and a higher rate may yet fill it.
	over := func() bool { return !p.leasing || len(p.parts) == 0 || b.finished() && !p.extent.EndsByTime }
	if p.job.End() == pace.Never {
		p.await(ctx, over)
		return
	}
	p.await(ctx, func() bool { return over() || b.finishedBelow(p.job.FewestUnits()) })
	end := max(p.job.End(), time.Since(p.began))
	inTime, cancel := context.WithDeadline(ctx, p.began.Add(end))
	defer cancel()
	if p.await(inTime, over); p.extent.Paced {
		inGrace, cancel := context.WithDeadline(ctx, p.began.Add(end+p.job.Grace()))
		defer cancel()
		p.await(inGrace, func() bool { return over() || b.finished() })
	} else {
		soon, cancel := context.WithDeadline(ctx, p.began.Add(end+min(p.job.Grace()/2, maxCatchUp)))
		defer cancel()
		p.catchUp(soon, over)
	}
}

// catchUp runs the units that lie before the last one that has started, since each worker has gone at its own speed.
func (p *phase) catchUp(ctx context.Context, over func() bool) {
	if ctx.Err() != nil || over() {
		return
	}
	b := p.allocator
	p.recall()
	if p.await(ctx, func() bool { return over() || p.allRecalled() }); ctx.Err() == nil && !over() {
		b.stopAtLastStarted()
		for _, w := range p.parts {
			p.tell(w, &wire.Steering{CatchUp: true})
		}
		p.resume()
		p.await(ctx, func() bool { return over() || b.finished() })
	}
}

// conclude stops the workers, and takes in their last figures.
func (p *phase) conclude(ctx context.Context, stopped bool) error {
	if p.allocator.finished() && p.err == nil && (len(p.parts) > 0 || !p.extent.EndsByTime) {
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
	case !stopped && p.extent.Paced:
		p.allocator.unclaimed(p.job.MissUnits) // The workers have counted what was left of the units that they claimed.
	}
	return nil
}

func (p *phase) steer(s delegation.Steering) {
	switch {
	case s.Recalled != nil:
		p.recalled = s.Recalled
		p.recall()
		return
	case s.Resume:
		p.resume()
		return
	}
	shared := s.Encode()
	if err := checkSize("the values written to wires", proto.Size(shared)); err != nil {
		p.err, p.leasing = cmp.Or(p.err, err), false
		return
	}
	if s.Pace != nil {
		p.extent = p.job.Extent()
		p.allocator.units, p.allocator.due = p.extent.Units, p.due()
	}
	if s.Fibers != nil {
		p.allocator.resize(*s.Fibers)
	}
	for _, w := range p.parts {
		m := &wire.Steering{Pace: shared.Pace, Asked: shared.Asked, Writes: shared.Writes, Stop: shared.Stop}
		if s.Fibers != nil {
			m.Fibers = new(uint32(w.holding.fibers)) //nolint:gosec // It is a number of fibers.
		}
		p.tell(w, m)
	}
	if s.Pace != nil || s.Fibers != nil {
		p.deal()
	}
}

func (p *phase) tell(w *part, m *wire.Steering) {
	w.steered++
	w.send(&wire.Order{Phase: p.number, Kind: &wire.Order_Steering{Steering: m}})
}

func (p *phase) deal() {
	if !p.leasing {
		return
	}
	now := time.Since(p.began)
	for _, w := range p.parts {
		if a := w.holding; p.allocator.misplaced(a, now) || p.recalls > 0 && !a.recalled && a.waiting.size > 0 {
			p.tell(w, &wire.Steering{Recall: true})
			w.holding.recalled, w.recall = true, w.steered
		}
	}
	if p.recalls > 0 {
		return
	}
	p.allocator.deal(now)
	for _, w := range p.parts {
		p.flush(w)
	}
	p.noteProgress()
}

func (p *phase) noteProgress() { p.job.NoteLeases(p.allocator.progress()) }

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
		p.steer(delegation.Steering{Fibers: new(p.allocator.concurrency)}) // The others take over its fibers.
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
	if w.holding.recalled && r.Steered >= w.recall {
		p.allocator.takeBack(w.holding)
		p.deal()
	} else if p.leasing && !p.extent.Paced && p.recalls == 0 {
		p.allocator.refill(w.holding, time.Since(p.began))
		p.flush(w)
		p.noteProgress()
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
