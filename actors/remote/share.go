package remote

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/actors/internal/load"
	"github.com/pdrun/pdrun/actors/internal/wire"
)

// share is a worker's side of one execution of a phase. It is the fibers' [load.UnitSource].
type share struct {
	channel *channel
	ctx     context.Context //nolint:containedctx // It is the share's life.
	cancel  context.CancelFunc
	// actor keeps the steering in order until the phase takes it.
	actor    *actor.PID
	steering chan delegation.Steering
	// urgent asks for a report before the next beat.
	urgent chan struct{}
	// begun is closed when began is set, drain when no more ops are to start, and done when the fibers have stopped.
	begun, drain, done chan struct{}
	began              time.Time

	mu sync.Mutex
	// supplied is closed, and replaced, to wake the fibers that wait for units.
	supplied     chan struct{}
	waiting      queue
	open         map[uint64]struct{}
	ended, paced bool
	// awaitsRate says that a rate is on its way to the job, which would take the leases that follow it for unpaced ones.
	awaitsRate bool
	// low is the size of the queue at which an unpaced worker asks for more, or 0 once it has.
	low uint64
	// reported is when the last report was made, and next is the one to come.
	reported time.Time
	next     *wire.Report
	job      *load.Job
}

func newShare(c *channel, phase uint64) *share {
	s := &share{
		channel: c, steering: make(chan delegation.Steering), urgent: make(chan struct{}, 1),
		begun: make(chan struct{}), drain: make(chan struct{}), done: make(chan struct{}), supplied: make(chan struct{}),
		open: map[uint64]struct{}{}, reported: time.Now(), next: &wire.Report{Phase: phase},
	}
	s.ctx, s.cancel = context.WithCancel(c.life)
	s.actor = relay(c.system, s.steering, s.done)
	go s.speak()
	return s
}

func (s *share) prepare(paced bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.paced = paced
}

func (s *share) measure(job *load.Job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.job = job
}

func (s *share) obey(order *wire.Order) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch m := order.Kind.(type) {
	case *wire.Order_Begin:
		s.begin(time.Duration(m.Begin))
	case *wire.Order_Grant:
		if s.waiting.push(wire.Each(m.Grant.GetLeases(), decodeLease)...); !s.paced {
			s.low = s.waiting.size/2 + 1
		}
	case *wire.Order_Steering:
		change := delegation.DecodeSteering(m.Steering)
		s.channel.system.Root.Send(s.actor, change)
		if s.next.Steered++; change.Pace != nil {
			s.awaitsRate = change.Pace.Rates != nil && (s.awaitsRate || !s.paced)
			s.paced = change.Pace.Rates != nil
		}
		if m.Steering.GetRecall() {
			s.waiting = queue{}
			s.hurry()
		}
	case *wire.Order_Halt:
		if m.Halt == wire.Halt_DRAIN && !isClosed(s.drain) {
			close(s.drain)
		}
		s.ended = true
		s.begin(0)
	}
	s.wake()
}

func (s *share) hurry() { offer(s.urgent, struct{}{}) }

func (s *share) wake() {
	close(s.supplied)
	s.supplied = make(chan struct{})
}

func (s *share) begin(elapsed time.Duration) {
	if s.began.IsZero() {
		s.began = time.Now().Add(-elapsed)
		close(s.begun)
	}
}

// Begin implements [load.UnitSource].
func (s *share) Begin(ctx context.Context) (time.Time, error) {
	s.mu.Lock()
	s.next.Ready = true
	s.mu.Unlock()
	s.hurry()
	select {
	case <-s.begun:
		return s.began, nil
	case <-ctx.Done():
		return time.Time{}, ctx.Err()
	}
}

// Claim implements [load.UnitSource].
func (s *share) Claim(isDue func(unit uint64) bool) load.Offer {
	s.mu.Lock()
	defer s.mu.Unlock()
	offer := load.Offer{Ended: s.ended, Changed: s.supplied}
	s.awaitsRate = s.awaitsRate && !s.job.Extent().Paced
	// After a freeze the leases may be another's, so none is taken.
	if s.ended || s.awaitsRate || s.waiting.size == 0 || s.wasFrozen() {
		return offer
	}
	first := s.waiting.leases[0]
	offer.Unit, offer.HasUnit = first.unit(first.Lo), true
	if offer.Taken = isDue(offer.Unit); offer.Taken {
		s.waiting.pop(1)
		s.open[offer.Unit] = struct{}{}
		s.next.Claimed++
		if s.waiting.size < s.low {
			s.low = 0
			s.hurry()
		}
	}
	return offer
}

// Finish implements [load.UnitSource].
func (s *share) Finish(unit uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.open, unit); len(s.open) == 0 && s.waiting.size == 0 {
		s.hurry()
	}
}

func (s *share) wasFrozen() bool { return time.Since(s.reported) >= workerPatience }

func (s *share) warn(f load.Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next.Warnings = append(s.next.Warnings, delegation.EncodeFailure(f))
}

// fail passes on a failure ahead of the end of its unit, or the coordinator might find all the work done and pass the phase.
func (s *share) fail(f load.Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next.Failure = delegation.EncodeFailure(f)
	s.hurry()
}

// conclude notes how the fibers stopped.
func (s *share) conclude(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && s.ctx.Err() == nil && s.next.Failure == nil {
		s.next.Error = []byte(err.Error())
	}
	s.next.Done = true
	s.cancel()
	s.channel.system.Root.Stop(s.actor)
	close(s.done)
}

// speak sends the reports. Each reads the units before the figures, so that a unit is never reported as finished ahead of its ops.
func (s *share) speak() {
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for done := false; !done; {
		select {
		case <-ticker.C:
		case <-s.urgent:
		case <-s.done:
		}
		s.mu.Lock()
		if s.wasFrozen() {
			s.channel.cut(fmt.Errorf("the worker was frozen for over %v", workerPatience))
			s.ended = true
		}
		r, job := s.next, s.job
		r.Open, s.reported, done = slices.Collect(maps.Keys(s.open)), time.Now(), r.Done
		s.next = &wire.Report{Phase: r.Phase, Ready: r.Ready, Claimed: r.Claimed, Steered: r.Steered, Failure: r.Failure}
		s.mu.Unlock()
		if job != nil {
			r.Figures = job.TakeFigures()
		}
		s.channel.send(r)
	}
}
