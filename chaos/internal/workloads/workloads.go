// Package workloads plays rounds in which several workloads share a host's cells. Their rates and fiber counts change,
// their driver fails and panics, and they are drained, cancelled and ended. The driver's own record judges them.
package workloads

import (
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

const (
	eachCycleOnce  round.Guarantee = "each cycle of a phase runs exactly once"
	capturesStay   round.Guarantee = "a capture is private to its stanza"
	reportIsTrue   round.Guarantee = "a report counts what the driver did"
	sessionsClosed round.Guarantee = "a session serves one fiber, and is closed once"
	phasesInOrder  round.Guarantee = "a phase starts after the one before it has ended"
)

// hostSource has the cells that all the workloads share. They add to the first two, and the host writes the others.
const hostSource = `
shared successes := 0
shared tickets := 0
shared stamp := 0
shared pace := 4000
shared width := 3
`

// host is the scope above all the workloads.
type host struct {
	*round.Round
	scope *actors.Scope
	// stamp is the last value whose write to the wire of that name has returned.
	stamp atomic.Uint64
	// serial is the last ticket that any driver has given.
	serial atomic.Uint64
	// running counts the workloads that have not ended.
	running atomic.Int64
}

// Play plays one round.
func Play(r *round.Round) error {
	// Only the driver panics, so that its record has the outcome of every op.
	r.SetOdds(round.Pick(r.Rand, 0.02, 0.2), round.Pick(r.Rand, 0, 0.01, 0.03), 0)
	before := r.Runtime.Live()
	scope, err := r.Runtime.Root().Child("host", hostSource, r.Engine())
	if err != nil {
		return err
	}
	h := &host{Round: r, scope: scope}
	tenants := make([]*tenant, 2+r.Rand.IntN(2))
	for i := range tenants {
		if tenants[i], err = newTenant(h, i); err != nil {
			return err
		}
		r.Go(tenants[i].run)
	}
	h.running.Store(int64(len(tenants)))
	dice := r.Dice()
	r.Go(func() { h.steer(dice, tenants) })
	r.Storm()

	var successes, tickets uint64
	for _, t := range tenants {
		successes, tickets = successes+t.ledger.successes, tickets+t.ledger.tickets
	}
	h.expectTotal("successes", successes)
	h.expectTotal("tickets", tickets)
	if fibers := r.Runtime.Live().Fibers; fibers != 0 {
		r.Broke(round.NoLeak, "every workload has ended, but %d fibers are live", fibers)
	}
	if err := scope.End(); err != nil {
		return err
	}
	if live := r.Runtime.Live(); live != before {
		r.Broke(round.NoLeak, "the runtime had %+v before the workloads, and has %+v after them", before, live)
	}
	return nil
}

func (h *host) expectTotal(wire string, want uint64) {
	v, err := h.scope.Pull(wire)
	if !h.Expect(err) {
		return
	}
	if got, err := kernel.As[uint64](v); h.Expect(err) && got != want {
		h.Broke(round.CountsAddUp, "the ops that succeeded added %d to '%s', but it is %d", want, wire, got)
	}
}

// steer changes rates and fiber counts while the workloads run. It ends on values with which they can finish.
func (h *host) steer(dice *rand.Rand, tenants []*tenant) {
	const changes = 40
	for n := uint64(1); n <= changes && h.running.Load() > 0 && h.Context().Err() == nil; n++ {
		h.Expect(h.scope.SetWire("stamp", n))
		h.stamp.Store(n)
		switch dice.IntN(3) {
		case 0:
			h.Expect(h.scope.SetWire("pace", round.Pick[uint64](dice, 0, 2000, 4000, 8000, 50_000)))
		case 1:
			h.Expect(h.scope.SetWire("width", round.Pick[uint64](dice, 0, 1, 2, 4, 8)))
		default:
			phase, err := round.Pick(dice, tenants...).scope.Find(round.Pick(dice, daemon, left, right))
			if h.Expect(err, actors.ErrNoScope, scopetree.ErrEnded) {
				h.Expect(phase.SetWire("target_concurrency", 1+dice.Uint64N(6)), scopetree.ErrEnded)
			}
		}
		h.Injected(1)
		time.Sleep(time.Duration(dice.Int64N(int64(time.Millisecond))))
	}
	h.Expect(h.scope.SetWire("pace", uint64(20_000)))
	h.Expect(h.scope.SetWire("width", uint64(4)))
}
