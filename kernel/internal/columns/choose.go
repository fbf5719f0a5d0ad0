package columns

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// bytesPerRow is the size up to which copying all the bytes of two arms beats copying the spans that are chosen.
const bytesPerRow = 256

// choose gives each row the value and the state of the argument that its selectors choose.
func (s *step) choose() error {
	needed, _ := s.node.Split()
	out, states := s.out[0], s.results[0].mask()
	if len(needed) == 1 && s.chooseOfTwo() {
		return nil
	}
	out.Reset()
	for i := range states {
		var v value.Value
		if v, states[i] = s.chosen(len(needed), i); push(out, v, states[i]) != nil {
			return value.ErrArenaFull
		}
	}
	return nil
}

func (s *step) chosen(selectors, row int) (value.Value, state) {
	s.selectors = s.selectors[:0]
	for _, a := range s.args[:selectors] {
		if a.state(row) == failed {
			return value.Value{}, failed
		}
		s.selectors = append(s.selectors, a.value(row))
	}
	switch i, err := s.node.Decl.Choice.Choose(s.selectors); {
	case err != nil:
		return value.Value{}, failed
	case i == fn.NoArm:
		return value.Value{}, none
	default:
		return s.args[i].value(row), s.args[i].state(row)
	}
}

func (s *step) armFor(selector value.Value) int {
	s.selectors = append(s.selectors[:0], selector)
	i, _ := s.node.Decl.Choice.Choose(s.selectors) // With one selector it cannot fail.
	return i
}

// chooseOfTwo is choose for an "if", a fallback or a test for null, and reports whether it applied. It has no branch
// for a row, since a condition is often as good as random.
func (s *step) chooseOfTwo() bool {
	selector, states := s.args[0], s.results[0].states
	yes, no, absent := s.armFor(value.OfU64(1)), s.armFor(value.OfU64(0)), s.armFor(value.Value{})
	conditions := selector.Words
	switch {
	case yes == no && absent != fn.NoArm: // Only the selector's presence matters.
		conditions, no = s.presence(selector), absent
	case selector.Type != value.U64, absent != fn.NoArm && len(selector.states) > 0:
		return false
	}
	a, b := s.args[yes], s.args[no]
	if !pick(s.out[0], conditions, a, b) {
		return false
	}
	switch {
	case len(a.states) == 0 && b.allNone:
		simd.Mark(states, conditions, 0)
	case len(b.states) == 0 && a.allNone:
		simd.Mark(states, conditions, 1)
	default:
		keepWhere(states, a.states, conditions, 1)
		keepWhere(states, b.states, conditions, 0)
	}
	for i, state := range selector.states {
		if absent == fn.NoArm && state != present || state == failed {
			states[i] = state
		}
	}
	return true
}

// presence gives a word for each row, which is 0 where the column has no value.
func (s *step) presence(c *masked) []uint64 {
	s.conditions = slices.Grow(s.conditions[:0], simd.Padded(len(c.Words)))[:len(c.Words)]
	for i := range s.conditions {
		s.conditions[i] = value.Bit(c.state(i) == present)
	}
	return s.conditions
}

// pick takes the words of a where the condition holds, and otherwise those of b, unless their spans are too large.
func pick(out *value.Column, conditions []uint64, a, b *masked) bool {
	switch out.Uniform = false; {
	case a.allNone:
		a = b
		fallthrough
	case b.allNone:
		copy(out.Words, a.Words)
		out.Bytes = a.Bytes
	case out.Type.IsWord():
		simd.Select(out.Words, conditions, a.Words, b.Words)
	case len(a.Bytes)+len(b.Bytes) > bytesPerRow*len(out.Words):
		return false
	default:
		out.SetArena(append(append(out.Arena(), a.Bytes...), b.Bytes...))
		simd.AddConst(out.Words, b.Words, value.SpanAt(len(a.Bytes), 0))
		simd.Select(out.Words, conditions, a.Words, out.Words)
	}
	return true
}

// keepWhere adds an arm's states to dst in the rows whose condition has the given truth.
func keepWhere(dst, arm []state, conditions []uint64, truth state) {
	dst, conditions = dst[:len(arm)], conditions[:len(arm)]
	for i, s := range arm {
		dst[i] |= s & (stateBit(conditions[i] != 0) ^ truth - 1)
	}
}
