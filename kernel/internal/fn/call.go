package fn

import (
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Bound is a body tied to its slots, in the form that is quickest to run.
type Bound struct {
	// Word2 or Word1, if set, computes slot R from slots A and B. Otherwise there is a step.
	Word2   func(a, b uint64) uint64
	Word1   func(uint64) uint64
	A, B, R Slot
	step    Step
}

// NewBound ties a body to the slots of its arguments and results.
func NewBound(body Body, in, out []Slot) Bound {
	switch {
	case body.Word2 != nil:
		return Bound{Word2: body.Word2, A: in[0], B: in[1], R: out[0]}
	case body.Word1 != nil:
		return Bound{Word1: body.Word1, A: in[0], R: out[0]}
	default:
		return Bound{step: body.Bind(in, out)}
	}
}

// Run runs the bodies in turn, up to the first failure. The frame must be of their graph, since slots are not checked.
func Run(f *Frame, bodies []Bound) error {
	words := unsafe.Pointer(unsafe.SliceData(f.Words))
	for i := range bodies {
		switch c := &bodies[i]; {
		case c.Word2 != nil:
			*wordAt(words, c.R) = c.Word2(*wordAt(words, c.A), *wordAt(words, c.B))
		case c.Word1 != nil:
			*wordAt(words, c.R) = c.Word1(*wordAt(words, c.A))
		default:
			if err := c.step(f); err != nil {
				return err
			}
		}
	}
	return nil
}

func wordAt(words unsafe.Pointer, s Slot) *uint64 { return (*uint64)(unsafe.Add(words, 8*int(s))) }

// Apply runs the body once, outside any graph, and gives its results of the given types.
func (b Body) Apply(args []value.Value, results []value.Type) ([]value.Value, error) {
	f, step := b.Alone(len(args), len(results))
	for i, v := range args {
		f.Put(Slot(i), v)
	}
	copy(f.Types[len(args):], results)
	if err := step(&f); err != nil {
		return nil, err
	}
	values := make([]value.Value, len(results))
	for i := range values {
		values[i] = f.Get(Slot(len(args) + i))
	}
	return values, nil
}

// Alone binds the body to a frame of its own, whose slots are the arguments and then the results.
func (b Body) Alone(args, results int) (Frame, Step) {
	slots := make([]Slot, args+results)
	for i := range slots {
		slots[i] = Slot(i)
	}
	return NewFrame(len(slots)), b.Bind(slots[:args], slots[args:])
}
