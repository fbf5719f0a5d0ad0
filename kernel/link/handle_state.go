package link

import (
	"errors"
	"slices"
	"strings"
	"unsafe"

	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// HandleState reads and writes the handles of a program in one of its states.
type HandleState struct {
	state   *core.State
	handles *Handles
	// request reads the condition, the holes and the steps together, and readings each handle by itself, from its first pull.
	request  core.Reading
	readings []core.Reading
}

// In gives the handles in a state of their program.
func (h *Handles) In(s *kernel.PolydatState) HandleState {
	state := (*core.State)(s)
	refs := slices.Concat(refsOf(h.Holes...), refsOf(h.Condition), refsOf(h.Steps...))
	for _, t := range h.Loops {
		refs = append(refs, core.OuterRefs(t.traversal)...)
	}
	return HandleState{state: state, handles: h, request: state.NewReading(refs...)}
}

// SetLane hands the state to the fiber that has the lane.
func (s *HandleState) SetLane(lane counters.Lane) { s.state.SetLane(lane) }

// Pull reads a handle.
func (s *HandleState) Pull(h *Handle) (kernel.Value, error) {
	if s.readings == nil {
		s.readings = make([]core.Reading, s.handles.count)
	}
	r := &s.readings[h.index]
	if *r == (core.Reading{}) {
		*r = s.state.NewReading(h.ref)
	}
	if err := r.Sync(); err != nil {
		return kernel.Value{}, err
	}
	v, err := r.Read(h.ref, nil)
	return wrap(v), err
}

// Holds tests the condition or the verdict. One that the program lacks holds, and one that is None does not.
func (s *HandleState) Holds(h *Handle) (bool, error) {
	if h == nil {
		return true, nil
	}
	v, err := s.Pull(h)
	return unwrap(v).Word != 0, err
}

// Set writes a capture or a part of the reply, for this state alone.
func (s *HandleState) Set(h *Handle, v kernel.Value) error {
	return s.state.SetPrivate(h.ref.Node, unwrap(v))
}

// AppendHoles appends the value of each hole at a cycle, if the condition holds there. They and the condition see one
// value of each cell. If arena is not nil, computed text is put at its end, and is good until the arena is reused.
func (s *HandleState) AppendHoles(values []kernel.Value, cycle uint64, arena *[]byte) (_ []kernel.Value, holds bool, _ error) {
	s.state.SetCycle(cycle)
	condition := s.handles.Condition
	if condition != nil {
		if holds, err := s.Holds(condition); !holds { // It may guard a wire of an outer scope that would fail.
			return values, false, err
		}
	}
	if err := s.request.Sync(); err != nil {
		return values, false, err
	}
	if condition != nil { // A cell may have moved meanwhile.
		if v, err := s.request.Read(condition.ref, nil); v.Word == 0 {
			return values, false, err
		}
	}
	// A kernel.Value is a value.Value with its fields hidden.
	inner := (*[]value.Value)(unsafe.Pointer(&values))
	var err error
	*inner, err = s.request.Append(*inner, s.handles.holes, arena)
	return values, err == nil, err
}

// U64 is kernel.ValueOf for a number, which it does not box.
func U64(n uint64) kernel.Value { return wrap(value.OfU64(n)) }

// Detach copies a value whose text may lie in an arena.
func Detach(v kernel.Value) kernel.Value {
	x := unwrap(v)
	if x.Type == value.Str || x.Type == value.JSON || x.Type == value.Bytes {
		x.Span = strings.Clone(x.Span)
	}
	return wrap(x)
}

// WithoutText gives an error's message without any text that a conversion refused, since that may be a captured token.
func WithoutText(err error) string {
	if refusal, ok := errors.AsType[*adapt.RefusalError](err); ok {
		return strings.ReplaceAll(err.Error(), refusal.Error(), refusal.WithoutText())
	}
	return err.Error()
}
