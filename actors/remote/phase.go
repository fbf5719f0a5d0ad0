package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/fiber/load"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// phase is the coordinator's side of one execution of a phase.
type phase struct {
	job      *load.Job
	schedule workload.Schedule
	book     *book
	began    time.Time
	// leasing holds from the start of the clock until the phase starts to end.
	leasing bool
	// doubtful counts the ops that lost workers may have run.
	doubtful uint64
	err      error
}

// Run is how a runtime hands the crew a phase; only package actors can call it. It fails if no worker is left.
func (c *Crew) Run(ctx context.Context, w *workload.Workload, a delegation.Assignment, job *load.Job, drain <-chan struct{}) error {
	if c == nil {
		return errors.New("the crew is nil: make one with remote.Dial")
	}
	c.running.Lock()
	defer c.running.Unlock()
	if c.workload = cmp.Or(c.workload, w); c.workload != w {
		return errors.New("the crew has run another workload: close it, and dial again")
	}
	if job.Units() == 0 {
		return nil
	}
	data, err := c.wrap(a)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	p, workers := c.assign(job, a.Schedule, data), len(c.members)
	defer func() {
		c.phase = nil
		job.Spread(workers, p.doubtful)
	}()

	// The first Ctrl-C ends the waits for work, as the second does, but not the wait for the ops in flight.
	working, stopWork := context.WithCancel(ctx)
	defer stopWork()
	go func() {
		select {
		case <-drain:
			stopWork()
		case <-working.Done():
		}
	}()
	c.await(working, func() bool { return p.err != nil || c.all(func(m *member) bool { return m.ready }) })
	if working.Err() == nil && p.err == nil {
		c.lease(working)
	}
	return c.conclude(ctx, working.Err() != nil)
}

// wrap makes a phase's parcel, with what the workers do not have yet.
func (c *Crew) wrap(a delegation.Assignment) ([]byte, error) {
	p := parcel{Assignment: a}
	bundle, err := c.config.Bundle.MarshalBinary()
	if err != nil {
		return nil, err
	}
	if c.bundleSize == 0 {
		source, overrides := c.workload.Origin()
		p.Setup = &setup{c.workload.File, source, overrides, c.config.Libs, c.config.Strict}
	}
	if len(bundle) != c.bundleSize {
		p.Bundle = bundle
	}
	var out bytes.Buffer
	if err := gob.NewEncoder(&out).Encode(p); err != nil {
		return nil, err
	}
	if out.Len() > maxParcel {
		return nil, fmt.Errorf("the workload and its files take %d MiB, and workers can be sent %d MiB", out.Len()>>20, maxParcel>>20)
	}
	c.bundleSize = len(bundle)
	return out.Bytes(), nil
}

func (c *Crew) assign(job *load.Job, schedule workload.Schedule, parcel []byte) *phase {
	var due func(uint64) time.Duration
	if schedule.Rate > 0 {
		due = job.Due
	}
	c.phases++
	c.phase = &phase{job: job, schedule: schedule, book: newBook(job.Units(), due, schedule.Concurrency, len(c.members))}
	for i, m := range c.members {
		m.account, m.ready, m.done = c.phase.book.accounts[i], false, false
	}
	// A large parcel must not hold up the reports, or the workers would seem silent.
	for piece := range slices.Chunk(parcel, pieceSize) {
		for _, m := range c.members {
			m.send(message{Kind: kindPiece, Data: piece})
		}
		c.mu.Unlock()
		time.Sleep(time.Microsecond)
		c.mu.Lock()
	}
	for _, m := range c.members {
		m.send(message{Kind: kindAssign, Phase: c.phases, Fibers: int(m.account.fibers)}) //nolint:gosec // It came from an int.
	}
	return c.phase
}

// lease starts the clock, and keeps the workers supplied until the work or the time runs out.
func (c *Crew) lease(ctx context.Context) {
	p := c.phase
	p.began, p.leasing = time.Now(), true
	p.job.StartClock(p.began)
	for _, m := range c.members {
		m.send(message{Kind: kindBegin, Phase: c.phases, Elapsed: time.Since(p.began)})
	}
	c.deal()
	if s := p.schedule; s.Duration > 0 {
		limit := s.Warmup + s.Duration
		if s.Rate > 0 {
			limit += s.Grace
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, p.began.Add(limit))
		defer cancel()
	}
	c.await(ctx, func() bool { return !p.leasing || p.book.finished() || len(c.members) == 0 })
	p.leasing = false
}

// conclude stops the workers, and takes in their last figures.
func (c *Crew) conclude(ctx context.Context, stopped bool) error {
	p := c.phase
	allDone := func() bool { return c.all(func(m *member) bool { return m.done }) }
	if p.book.finished() && p.err == nil {
		c.broadcast(kindEnd) // Every figure is in, so there is nothing to wait for.
		return nil
	}
	if stopped {
		c.broadcast(kindDrain)
	} else {
		c.broadcast(kindEnd)
	}
	c.await(ctx, func() bool { return p.err != nil || allDone() })
	switch err := cmp.Or(ctx.Err(), p.err); {
	case err != nil:
		c.broadcast(kindCancel)
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWords)
		defer cancel()
		c.await(last, allDone)
		return err
	case len(c.members) == 0:
		return fmt.Errorf("no worker is left: %w", errors.Join(c.lost...))
	case !stopped && p.schedule.Rate > 0:
		p.book.unclaimed(p.job.MissUnits) // The workers have counted what was left of the units that they claimed.
	}
	return nil
}

func (c *Crew) deal() {
	if p := c.phase; p != nil && p.leasing {
		p.book.deal(time.Since(p.began))
		for _, m := range c.members {
			c.flush(m)
		}
	}
}

func (c *Crew) flush(m *member) {
	const most = 4096 // The leases that surely fit in a message.
	for leases := range slices.Chunk(m.account.unsent, most) {
		m.send(message{Kind: kindLease, Phase: c.phases, Leases: leases})
	}
	m.account.unsent = nil
}

// settle takes in a worker's report.
func (c *Crew) settle(m *member, r progress) {
	p := c.phase
	if len(r.Figures) > 0 {
		if err := p.job.MergeFigures(r.Figures); err != nil {
			c.dismiss(m, err.Error())
			return
		}
	}
	if !m.account.settle(r.Claimed, r.Open, time.Since(p.began)) {
		c.dismiss(m, "it reported work that it was not given")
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
	p.leasing = p.leasing && !r.Done
	if p.leasing && p.book.due == nil {
		p.book.refill(m.account)
		c.flush(m)
	}
	if r.Ready != m.ready || r.Done || p.book.finished() {
		nudge(c.changed)
	}
	m.ready, m.done = r.Ready, r.Done
}

// orphan takes back a lost worker's units. It cannot have run those that are not due yet.
func (p *phase) orphan(a *account) {
	held, now := p.book.strike(a), time.Since(p.began)
	for unit := range held.units {
		if p.job.Due(unit) <= now {
			p.doubtful += p.job.OpsIn(unit)
		}
	}
}
