package columns

import (
	"bytes"
	"errors"
	"slices"
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// state says whether a row of a column has a value. A call takes the highest state among its arguments.
type state = byte

const (
	present state = iota
	none
	failed
)

// masked is a column, with the rows that have no value. Those hold a stand-in that is valid for the type, so that a
// column form may run over all the rows, unless no row is present.
type masked struct {
	*value.Column
	// states has an entry for each row, or is empty if all are present.
	states []state
	// computedFrom says that a call other than a choice reads the column. No other reader needs stand-ins.
	computedFrom bool
	// allNone marks a uniform column that is None.
	allNone bool
}

// mask makes every row's state explicit.
func (c *masked) mask() []state {
	if rows := len(c.Words); len(c.states) == 0 {
		c.states = slices.Grow(c.states, rows)[:rows]
		clear(c.states)
	}
	return c.states
}

func (c *masked) state(row int) state {
	if len(c.states) == 0 {
		return present
	}
	return c.states[row]
}

func (c *masked) has(s state) bool { return bytes.IndexByte(c.states, s) >= 0 }

func (c *masked) value(row int) value.Value {
	if c.state(row) != present {
		return value.Value{}
	}
	return c.Value(row)
}

// standIn gives the rows that have no value the word of one that has, and drops a mask that hides nothing.
func (c *masked) standIn() {
	if !c.has(none) && !c.has(failed) {
		c.states = c.states[:0]
	}
	if len(c.states) == 0 || !c.computedFrom {
		return
	}
	var word uint64
	if first := slices.Index(c.states, present); first >= 0 {
		word = c.Words[first]
	}
	words := c.Words[:len(c.states)]
	for i, s := range c.states {
		keep := -value.Bit(s == present)
		words[i] = words[i]&keep | word&^keep
	}
}

// show sets the column's own mask to the rows that have no value.
func (c *masked) show() {
	c.None = c.None[:0]
	if !c.has(failed) { // The two states that are left are the bytes of false and true.
		c.None = append(c.None, unsafe.Slice((*bool)(unsafe.Pointer(unsafe.SliceData(c.states))), len(c.states))...)
		return
	}
	for _, s := range c.states {
		c.None = append(c.None, s != present)
	}
}

// hide is the inverse of show: it moves the column's own mask into the states. A row that has failed stays so.
func (c *masked) hide() {
	states := c.mask()
	for i, absent := range c.None[:min(len(c.None), len(states))] {
		states[i] = max(states[i], none*stateBit(absent))
	}
	c.None = c.None[:0]
}

// publish shows the rows that are None to the readers of a result, in which they are zero or empty.
func (c *masked) publish() {
	c.show()
	simd.ClearMarked(c.Words, c.states)
}

// runMasked runs a step of which some rows may be None or fail.
func (s *step) runMasked() (err error) {
	anyMask := slices.ContainsFunc(s.args, func(a *masked) bool { return len(a.states) > 0 })
	switch traits := s.node.Traits; {
	case s.node.Decl.Choice != nil && (anyMask || s.body.NewColumns == nil):
		err = s.choose()
	case !anyMask && traits&fn.GivesNone == 0:
		err = s.runForm()
	case traits&fn.SeesNone != 0 && s.body.ReadsMasks:
		err = s.runOnMasks()
	case traits&fn.GivesNone != 0, traits&fn.SeesNone != 0 && slices.ContainsFunc(s.args, func(a *masked) bool { return a.has(none) }):
		err = s.runRows()
	default:
		err = s.runPresent()
	}
	if err != nil {
		return err
	}
	first := s.results[0]
	first.standIn()
	for _, c := range s.results[1:] {
		c.states = append(c.states[:0], first.states...)
		c.standIn()
	}
	return nil
}

// runOnMasks runs a column form that deals with None itself, and may give it. A row has failed if it has in any argument.
func (s *step) runOnMasks() error {
	for _, a := range s.args {
		if a.show(); a.has(failed) {
			for i, states := 0, s.results[0].mask(); i < len(states); i++ {
				states[i] |= a.states[i] & failed
			}
		}
	}
	rows := len(s.out[0].Words)
	err := s.form(s.out, s.in)
	for _, c := range s.in {
		c.None = c.None[:0]
	}
	if err != nil && !errors.Is(err, value.ErrArenaFull) {
		return s.runRowsAgain(rows)
	}
	if result := s.results[0]; err == nil && len(result.None) > 0 {
		result.hide()
	}
	return err
}

// runRowsAgain is runRows after a column form has given up, and may have left its results short.
func (s *step) runRowsAgain(rows int) error {
	for _, c := range s.out {
		c.Words = c.Words[:rows]
	}
	return s.runRows()
}

// runPresent runs the column form over stand-ins too. A row is missing in the results if it is in any argument.
func (s *step) runPresent() error {
	states := s.results[0].mask()
	for _, a := range s.args {
		for i, state := range a.states {
			states[i] = max(states[i], state)
		}
	}
	if slices.Contains(states, present) {
		return s.runForm()
	}
	for _, c := range s.out {
		c.SetArena(c.Arena())
	}
	return nil
}

// runForm runs the column form, and marks the rows in which it fails.
func (s *step) runForm() error {
	rows := len(s.out[0].Words)
	err := s.form(s.out, s.in)
	if err == nil || errors.Is(err, value.ErrArenaFull) {
		return err
	}
	known, ok := errors.AsType[*fn.FailedRows](err)
	if !ok {
		return s.runRowsAgain(rows)
	}
	fresh, states := len(s.results[0].states) == 0, s.results[0].mask()
	if fresh {
		for i, bad := range known.Rows[:len(states)] {
			states[i] = failed * stateBit(bad)
		}
		return nil
	}
	for i, bad := range known.Rows[:len(states)] {
		states[i] |= failed & -(stateBit(bad) & stateBit(states[i] == present))
	}
	return nil
}

// runRows runs the scalar body on each row that has what it needs.
func (s *step) runRows() error {
	if s.scalar == nil {
		s.frame, s.scalar = s.body.Alone(len(s.in), len(s.out))
	}
	states, f := s.results[0].mask(), &s.frame
	for _, c := range s.out {
		c.Reset()
	}
	for i := range states {
		states[i] = present
		for k, a := range s.args {
			f.Put(fn.Slot(k), a.value(i))
			states[i] = max(states[i], a.state(i))
		}
		if states[i] == none && s.node.Traits&fn.SeesNone != 0 {
			states[i] = present
		}
		copy(f.Types[len(s.in):], s.node.Types)
		if states[i] == present {
			switch err := s.scalar(f); {
			case errors.Is(err, value.ErrTooLarge): // One row of this is costly enough.
				return err
			case err != nil:
				states[i] = failed
			case f.Types[len(s.in)] == value.None:
				states[i] = none
			}
		}
		for k, c := range s.out {
			if err := push(c, f.Get(fn.Slot(len(s.in)+k)), states[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func push(c *value.Column, v value.Value, s state) error {
	if s != present {
		v = value.Value{Type: c.Type}
	}
	if c.Push(v); len(c.Bytes) > value.MaxArena {
		return value.ErrArenaFull
	}
	return nil
}

func stateBit(x bool) state { return state(value.Bit(x)) }
