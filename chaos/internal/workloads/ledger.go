package workloads

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// outcome is how an op ended: the name of its error, if it has one.
type outcome string

const (
	succeeded outcome = "success"
	refused   outcome = "Refused"
	panicked  outcome = "Panic"
	fatal     outcome = "Fatal"
	abandoned outcome = "Cancelled"
)

var errFatal = errors.New("an injected error that stops the run")

// ledger is the driver of one workload. It injects errors and panics, and records what became of each cycle.
type ledger struct {
	*host
	tenant int
	// due is closed at the op at which the workload's ending should strike. If stops is set, that op is the ending.
	due   chan struct{}
	dueAt int
	stops bool

	mu             sync.Mutex
	dice           *rand.Rand
	errors, panics float64
	// outcomes has those of each phase, by cycle.
	outcomes           map[string]map[uint64]outcome
	ops, open          int
	successes, tickets uint64
	gaveFatal          bool
}

func newLedger(h *host, tenant int, stops bool) *ledger {
	l := &ledger{
		host: h, tenant: tenant, due: make(chan struct{}), dueAt: h.Rand.IntN(120), stops: stops,
		dice: h.Dice(), errors: round.Pick(h.Rand, 0, 0.05, 0.3), panics: round.Pick(h.Rand, 0, 0.02, 0.2),
		outcomes: map[string]map[uint64]outcome{daemon: {}, first: {}, left: {}, right: {}},
	}
	if l.dueAt < 15 { // The ending races with the start.
		l.dueAt = 0
		close(l.due)
	}
	return l
}

func (l *ledger) Open(_ context.Context, ops []*workload.Op) (driver.Session, error) {
	l.Disturb(false)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open++
	phase, _, _ := strings.Cut(ops[0].Name, "_")
	return &session{ledger: l, phase: phase, floor: l.stamp.Load()}, nil
}

func (l *ledger) expectClosed(call string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open != 0 {
		l.Broke(sessionsClosed, "%s has returned, but %d sessions of workload %d are open", call, l.open, l.tenant)
	}
}

// record chooses the outcome of an op, and keeps it. The ticket is 0 unless the op gives one.
func (l *ledger) record(ctx context.Context, phase string, cycle, ticket uint64) (o outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if earlier, ran := l.outcomes[phase][cycle]; ran {
		l.Broke(eachCycleOnce, "cycle %d of phase %s was sent again, after its %s", cycle, phase, earlier)
	}
	if phase == first && len(l.outcomes[left])+len(l.outcomes[right]) > 0 {
		l.Broke(phasesInOrder, "cycle %d of phase %s was sent after an op of the next phases", cycle, phase)
	}
	if l.ops++; l.ops == l.dueAt {
		close(l.due)
	}
	switch draw := l.dice.Float64(); {
	case ctx.Err() != nil:
		o = abandoned
	case l.stops && !l.gaveFatal && l.ops >= l.dueAt:
		o, l.gaveFatal = fatal, true
	case draw < l.errors:
		o = refused
	case draw < l.errors+l.panics:
		o = panicked
	default:
		o, l.successes, l.tickets = succeeded, l.successes+1, l.tickets+ticket
	}
	l.outcomes[phase][cycle] = o
	return o
}

type session struct {
	*ledger
	phase        string
	busy, closed atomic.Bool
	// floor is a stamp that was written before the next op's wires are read.
	floor uint64
	// ticket is what the op before gave, if that was a put of the cycle putAt which succeeded.
	ticket, putAt uint64
}

func (s *session) Do(ctx context.Context, op int, args []kernel.Value) (driver.Reply, error) {
	if s.busy.Swap(true) || s.closed.Load() {
		s.Broke(sessionsClosed, "a session of phase %s got an op while it was busy or closed", s.phase)
	}
	defer s.busy.Store(false)
	var words [3]uint64
	for i, v := range args {
		var err error
		words[i], err = kernel.As[uint64](v)
		s.Expect(err)
	}
	cycle, stamp, ticket := words[0], words[1], words[2]
	if stamp < s.floor {
		s.Broke(round.NoStaleRead, "cycle %d of phase %s read the stamp %d, after %d was written", cycle, s.phase, stamp, s.floor)
	}
	isPut := op == 0
	if !isPut && (s.ticket == 0 || ticket != s.ticket || cycle != s.putAt+1) {
		s.Broke(capturesStay, "cycle %d of phase %s has the ticket %d, but its fiber last got %d, at cycle %d", cycle, s.phase, ticket, s.ticket, s.putAt)
	}
	s.Disturb(false)
	s.Checked(1)

	s.ticket, s.floor = 0, s.stamp.Load()
	if ticket = 0; isPut {
		ticket = s.serial.Add(1)
	}
	o := s.record(ctx, s.phase, cycle, ticket)
	if o == succeeded {
		s.ticket, s.putAt = ticket, cycle
		return driver.Reply{Body: fmt.Appendf(nil, `{"ticket": %d}`, ticket)}, nil
	}
	s.Injected(1)
	return driver.Reply{}, inject(ctx, o)
}

func inject(ctx context.Context, o outcome) error {
	switch o {
	case panicked:
		panic(round.ErrInjected)
	case fatal:
		return &driver.Error{Name: string(o), Err: errFatal}
	case abandoned:
		return ctx.Err()
	default:
		return &driver.Error{Name: string(o), Err: round.ErrInjected}
	}
}

func (s *session) Close() error {
	s.Disturb(false)
	if s.closed.Swap(true) || s.busy.Load() {
		s.Broke(sessionsClosed, "a session of phase %s was closed twice, or during an op", s.phase)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open--
	return nil
}
