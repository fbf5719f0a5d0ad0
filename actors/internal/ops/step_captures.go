package ops

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

func (a *attempt) store(to target, c captured) error {
	a.captured[to.taken] = c
	return cmp.Or(a.set(to.wire, c.value), a.set(a.handles.Taken[to.taken], c.value), a.set(to.skip, link.U64(0)))
}

// isUnset reports whether a capture has no value: from a statement, an earlier op, a default or a shared wire.
func (a *attempt) isUnset(to target) bool {
	if a.captured[to.taken].taken || to.skip != nil {
		return false
	}
	return to.wire == nil || a.lacks(to.wire) || !slices.Contains(a.inherited, to.wire) && to.wire.Default().IsNone()
}

// refuseMissing lets a hole bind a NULL that a statement or an earlier op returned, but not a capture that is missing.
func (a *attempt) refuseMissing(hole *link.Handle, v kernel.Value, needs []link.Need) error {
	for i, need := range needs {
		switch to, own := a.targets[need.Name]; {
		case !need.Always && !v.IsNone():
		case !own || a.Plan.Transaction.Implied:
			if err := a.refuseLacked(hole, v, needs[i:i+1]); err != nil {
				return err
			}
		case a.captured[to.taken].missing:
			return fmt.Errorf("%s has no value, since the statement that captures '%s' returned no row that has it; guard this one with 'if'", hole.Name, need.Name)
		case a.isUnset(to):
			return fmt.Errorf("%s has no value, since the statement that captures '%s' was skipped; guard this one with 'if'", hole.Name, need.Name)
		}
	}
	return nil
}

// turnCapture is a capture that each turn of a loop starts without, with the last that a turn took.
type turnCapture struct {
	target
	last captured
}

// unset appends those of a loop's captures that have no value before it.
func (a *attempt) unset(taken []target, fresh []turnCapture) []turnCapture {
	for _, to := range taken {
		if a.isUnset(to) {
			fresh = append(fresh, turnCapture{target: to})
		}
	}
	return fresh
}

// endTurn keeps the next turn from reading this one's captures in place of those that it skips.
func (a *attempt) endTurn(fresh []turnCapture) (err error) {
	for i, c := range fresh {
		if now := a.captured[c.taken]; now.taken {
			fresh[i].last, err = now, cmp.Or(err, a.store(c.target, captured{}))
		}
	}
	return err
}

// endLoop gives the steps after a loop the last value of each of its captures.
func (a *attempt) endLoop(fresh []turnCapture) (err error) {
	for _, c := range fresh {
		err = cmp.Or(err, a.store(c.target, c.last))
	}
	return err
}
