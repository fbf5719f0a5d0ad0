package ops

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// captured is what an attempt holds of a statement's capture. Its flags tell a NULL from a value that is missing.
type captured struct {
	value        kernel.Value
	taken, noRow bool
}

func appendValues(values []kernel.Value, list []captured) []kernel.Value {
	for _, c := range list {
		values = append(values, c.value)
	}
	return values
}

// lacksRow reports whether a capture reads a row that a statement did not return.
func lacksRow(c plan.Capture, rows uint64) bool {
	if len(c.Path) > 0 {
		if row, err := strconv.ParseUint(c.Path[0], 10, 64); err == nil {
			return row >= rows
		}
	}
	return rows == 0
}

func (a *attempt) store(to target, c captured) error {
	a.captured[to.taken] = c
	return cmp.Or(a.set(to.wire, c.value), a.set(a.handles.Taken[to.taken], c.value), a.set(to.skip, link.U64(0)))
}

// isUnset reports whether a capture has no value: from a statement, an earlier op, a default or a shared wire.
func (a *attempt) isUnset(to target) bool {
	return !a.captured[to.taken].taken && to.skip == nil && (to.wire == nil || a.recall(to.wire).IsNone())
}

// refuseMissing is for a hole that is None. It may bind a NULL that a statement returned, but not a capture that is missing.
func (a *attempt) refuseMissing(hole *link.Handle, needs []target) error {
	for _, to := range needs {
		switch name := a.handles.Taken[to.taken].Name; {
		case a.captured[to.taken].noRow:
			return fmt.Errorf("%s has no value, since the statement that captures '%s' returned no row; guard this one with 'if'", hole.Name, name)
		case a.isUnset(to):
			return fmt.Errorf("%s has no value, since the statement that captures '%s' was skipped; guard this one with 'if'", hole.Name, name)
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
