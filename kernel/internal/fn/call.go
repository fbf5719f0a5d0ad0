package fn

import "unsafe"

// Bound is a body tied to its slots, in the form that is quickest to run.
type Bound struct {
	word2   func(a, b uint64) uint64
	word1   func(uint64) uint64
	a, b, r Slot
	step    Step
}

// NewBound ties a body to the slots of its arguments and results.
func NewBound(body Body, in, out []Slot) Bound {
	switch {
	case body.Word2 != nil:
		return Bound{word2: body.Word2, a: in[0], b: in[1], r: out[0]}
	case body.Word1 != nil:
		return Bound{word1: body.Word1, a: in[0], r: out[0]}
	default:
		return Bound{step: body.Bind(in, out)}
	}
}

// Run runs the bodies in turn, up to the first failure. The frame must be of their graph, since slots are not checked.
func Run(f *Frame, bodies []Bound) error {
	words := unsafe.Pointer(unsafe.SliceData(f.Words))
	for i := range bodies {
		switch c := &bodies[i]; {
		case c.word2 != nil:
			*wordAt(words, c.r) = c.word2(*wordAt(words, c.a), *wordAt(words, c.b))
		case c.word1 != nil:
			*wordAt(words, c.r) = c.word1(*wordAt(words, c.a))
		default:
			if err := c.step(f); err != nil {
				return err
			}
		}
	}
	return nil
}

func wordAt(words unsafe.Pointer, s Slot) *uint64 { return (*uint64)(unsafe.Add(words, 8*int(s))) }
