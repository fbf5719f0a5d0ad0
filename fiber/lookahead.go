package fiber

import (
	"context"
	"fmt"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
)

// lookahead lists the tuples of a traversal ahead of the planner, and starts their activations together, in columns. A
// traversal is open only once at a time, so one serves all its sweeps.
type lookahead struct {
	starter link.Starter
	width   int
	// inner are the traversals of the activation that the starter was made from.
	inner []*scopetree.Sweep
	// records are those of the activations in hand, and taken counts those that the planner has had.
	records []kernel.Value
	taken   int
	// started says that the starter could start them all.
	started bool
	// err is the failure that follows them.
	err error
}

// next gives the record of the sweep's next activation. It waits for one until first ends, and for more until search does.
func (l *lookahead) next(first, search context.Context, sweep *scopetree.Sweep) (record []kernel.Value, more bool, err error) {
	if l.taken*l.width == len(l.records) {
		if err, l.err = l.err, nil; err != nil {
			return nil, false, err
		}
		l.taken = 0
		if l.records, more, err = sweep.NextRecord(first, l.records[:0]); !more || err != nil {
			return nil, false, err
		}
		l.listMore(search, sweep)
		l.started = l.starter.Start(l.records)
	}
	l.taken++
	return l.records[(l.taken-1)*l.width:][:l.width], true, nil
}

func (l *lookahead) listMore(search context.Context, sweep *scopetree.Sweep) {
	defer func() {
		if r := recover(); r != nil {
			l.err = listingPanic(r)
		}
	}()
	for more, full := true, l.starter.Limit()*l.width; more && len(l.records) < full; {
		l.records, more, l.err = sweep.NextRecord(search, l.records)
	}
	if timedOut(search, l.err) {
		l.err = nil
	}
}

func listingPanic(r any) error { return fmt.Errorf("listing a traversal: panic: %v", r) }
