package link

import (
	"context"
	"slices"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/graph"
)

// CapturesUnder gives the Captures on which some handles depend. It passes over one that is nil.
func (h *Handles) CapturesUnder(handles ...*Handle) []*Handle {
	return h.capturesUnder(refsOf(handles...))
}

// CapturesUnderLoop gives the Captures on which the tuples of one of the Loops depend.
func (h *Handles) CapturesUnderLoop(t Traversal) []*Handle {
	return h.capturesUnder(core.OuterRefs(t.traversal))
}

func (h *Handles) capturesUnder(refs []graph.Ref) []*Handle {
	inputs := graph.Inputs(refs...)
	return slices.DeleteFunc(slices.Clone(h.Captures), func(c *Handle) bool { return !slices.Contains(inputs, c.ref.Node) })
}

// ReadStep evaluates one of the Steps with the cells as AppendHoles last saw them, and treats arena as that does.
func (s *HandleState) ReadStep(h *Handle, arena *[]byte) (kernel.Value, error) {
	v, err := s.request.Read(h.ref, arena)
	return wrap(v), err
}

// StepHolds is [HandleState.Holds] for one of the Steps.
func (s *HandleState) StepHolds(h *Handle) (bool, error) {
	if h == nil {
		return true, nil
	}
	v, err := s.request.Read(h.ref, nil)
	return err == nil && v.Word != 0, err
}

// OpenLoop opens one of the Loops with the cells as AppendHoles last saw them.
func (s *HandleState) OpenLoop(ctx context.Context, t Traversal) (Sweep, error) {
	w, err := s.state.OpenAsSeen(ctx, t.traversal)
	return Sweep{w}, err
}

// TryCommit gives the error that the state's Commit would give now, and writes nothing.
func (s *HandleState) TryCommit() error { return s.state.TryCommit() }
