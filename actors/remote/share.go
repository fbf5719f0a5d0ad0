package remote

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pdrun/pdrun/actors/internal/load"
)

// maxWarnings is the most that a worker passes on in one report. All are counted.
const maxWarnings = 100

// share is a worker's side of one execution of a phase. It is the fibers' [load.UnitSource].
type share struct {
	phase  uint64
	cancel context.CancelFunc
	urgent chan<- struct{}
	// begun is closed when began is set, and drain when no more ops are to start.
	begun, drain chan struct{}
	began        time.Time

	mu sync.Mutex
	// supplied is closed, and replaced, to wake the fibers that wait for units.
	supplied        chan struct{}
	waiting         queue
	open            map[uint64]struct{}
	ended, draining bool
	paced           bool
	// low is the size of the queue at which an unpaced worker asks for more, or 0 once it has.
	low uint64
	// heard is when the worker last found its session alive.
	heard time.Time
	job   *load.Job
	next  progress
}

func newShare(phase uint64, cancel context.CancelFunc, urgent chan<- struct{}) *share {
	return &share{
		phase: phase, cancel: cancel, urgent: urgent, heard: time.Now(),
		begun: make(chan struct{}), drain: make(chan struct{}), supplied: make(chan struct{}),
		open: map[uint64]struct{}{},
	}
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

// obey takes a message from the coordinator.
func (s *share) obey(m message) {
	if m.Phase != s.phase {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch m.Kind {
	case kindBegin:
		s.begin(m.Elapsed)
	case kindLease:
		s.waiting.push(m.Leases...)
		if !s.paced {
			s.low = s.waiting.size/2 + 1
		}
	case kindCancel:
		s.cancel()
	case kindDrain, kindEnd:
		if m.Kind == kindDrain && !s.draining {
			s.draining = true
			close(s.drain)
		}
		s.ended = true
		s.begin(0)
	default:
		return
	}
	s.wake()
}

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
	nudge(s.urgent)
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
	// After a freeze the leases may be another's, so they wait until the session is found to be alive.
	if s.ended || s.waiting.size == 0 || time.Since(s.heard) >= workerPatience {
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
			nudge(s.urgent)
		}
	}
	return offer
}

// Finish implements [load.UnitSource].
func (s *share) Finish(unit uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.open, unit); len(s.open) == 0 && s.waiting.size == 0 {
		nudge(s.urgent)
	}
}

func (s *share) warn(f load.Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.Message = clip(f.Message); len(s.next.Warnings) < maxWarnings {
		s.next.Warnings = append(s.next.Warnings, f)
	}
}

// fail passes on a failure ahead of the end of its unit, or the coordinator might find all the work done and pass the phase.
func (s *share) fail(f load.Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f.Message = clip(f.Message)
	s.next.Failure = &f
	nudge(s.urgent)
}

// conclude notes how the fibers stopped.
func (s *share) conclude(ctx context.Context, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && ctx.Err() == nil && s.next.Failure == nil {
		s.next.Error = clip(err.Error())
	}
	s.next.Done = true
	nudge(s.urgent)
}

// report is called only while the session is alive. It reads the units before the figures, so that a unit is never
// reported as finished ahead of its ops.
func (s *share) report() progress {
	s.mu.Lock()
	if time.Since(s.heard) >= workerPatience {
		s.wake()
	}
	r, job := s.next, s.job
	r.Open, s.next.Warnings, s.heard = slices.Collect(maps.Keys(s.open)), nil, time.Now()
	s.mu.Unlock()
	if job != nil {
		var err error
		if r.Figures, err = job.TakeFigures(); err != nil {
			r.Done, r.Error = true, err.Error()
		}
	}
	return r
}
